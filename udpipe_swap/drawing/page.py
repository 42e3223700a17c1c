"""Arc diagrams in HTML: a page of their own, or a notebook's cell."""

from collections.abc import Iterable, Iterator
from html import escape
from tempfile import TemporaryFile

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.drawing import svg
from udpipe_swap.drawing.diagram import Diagram, printable

_IN_A_NOTEBOOK = 30
PAGE_START = (
    '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Dependency trees</title>\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    f'<body style="font-family:sans-serif;color:{svg.INK};background:#fff">\n'
)
PAGE_END = "</body></html>\n"


def figure(diagram: Diagram) -> str:
    direction = "rtl" if diagram.is_right_to_left else "ltr"
    name = diagram.lit and diagram.sentence.sent_id
    name = f'<small dir="auto">{escape(printable(name))}</small> ' if name else ""
    return (
        f'<figure dir="{direction}" style="margin:1em 0"><figcaption>{name}{escape(diagram.title)}'
        f'</figcaption><div tabindex="0" style="overflow-x:auto">'
        f'<div style="width:max-content">{svg.svg_element(diagram)}</div></div></figure>\n'
    )


def html_page(diagrams: Iterable[Diagram], heading: str = "") -> Iterator[str]:
    """The key comes first, and depends on all the figures, so they wait in a file."""
    has_doubt = has_gold = has_extra = has_match = False
    with TemporaryFile("w+", encoding="utf-8") as figures:
        for diagram in diagrams:
            has_doubt |= diagram.sentence.confidence is not None
            has_gold |= bool(diagram.corrections)
            has_extra |= bool(diagram.extra_arcs)
            has_match |= bool(diagram.lit)
            figures.write(figure(diagram))
        keys = [f'<span style="color:{svg.CROSSING}">Purple</span> arcs are non-projective.']
        if has_extra:
            keys.append(f'<span style="color:{svg.ENHANCED}">Blue</span> arcs are enhanced.')
        if has_match:
            keys.append(f'<span style="background:{svg.LIT}">Lit</span> words match the request.')
        if has_doubt:
            keys.append(f'<span style="background:{svg.DOUBT}">Shaded</span> words are in doubt.')
        if has_gold:
            keys.append(
                f'<span style="color:{svg.WRONG}">Red</span> differs from the gold file, which has '
                f'what is <span style="color:{svg.GOLD}">green and dashed</span>.'
            )
        yield PAGE_START + f"<pre>{escape(heading)}</pre>\n" * bool(heading)
        yield f"<p>{' '.join(keys)}</p>\n"
        figures.seek(0)
        yield from figures
    yield PAGE_END


def notebook_cell(sentences: list[Sentence]) -> str:
    figures = "".join(figure(Diagram(sentence)) for sentence in sentences[:_IN_A_NOTEBOOK])
    rest = len(sentences) - _IN_A_NOTEBOOK
    more = f"<p>… and {rest:,} more sentences</p>" * (rest > 0)
    # Otherwise Jupyter would read dollar signs in the text as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{figures}{more}</div>'
