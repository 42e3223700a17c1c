"""Arc diagrams in HTML: a page of their own, or a notebook's cell."""

from html import escape

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.drawing import svg
from udpipe_swap.drawing.diagram import Diagram

_IN_A_NOTEBOOK = 30


def _figure(diagram: Diagram) -> str:
    direction = "rtl" if diagram.is_right_to_left else "ltr"
    return (
        f'<figure dir="{direction}" style="margin:1em 0"><figcaption>{escape(diagram.title)}'
        f'</figcaption><div tabindex="0" style="overflow-x:auto">'
        f'<div style="width:max-content">{svg.svg_element(diagram)}</div></div></figure>\n'
    )


def html_page(diagrams: list[Diagram]) -> str:
    keys = [f'<span style="color:{svg.CROSSING}">Purple</span> arcs are non-projective.']
    if any(diagram.sentence.confidence is not None for diagram in diagrams):
        keys.append(f'<span style="background:{svg.DOUBT}">Shaded</span> words are in doubt.')
    if any(diagram.corrections for diagram in diagrams):
        keys.append(
            f'<span style="color:{svg.WRONG}">Red</span> differs from the gold file, which has '
            f'what is <span style="color:{svg.GOLD}">green and dashed</span>.'
        )
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Dependency trees</title>\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<body style="font-family:sans-serif;color:{svg.INK};background:#fff">\n'
        f"<p>{' '.join(keys)}</p>\n{''.join(map(_figure, diagrams))}</body></html>\n"
    )


def notebook_cell(sentences: list[Sentence]) -> str:
    figures = "".join(_figure(Diagram(sentence)) for sentence in sentences[:_IN_A_NOTEBOOK])
    rest = len(sentences) - _IN_A_NOTEBOOK
    more = f"<p>… and {rest:,} more sentences</p>" * (rest > 0)
    # Otherwise Jupyter would read dollar signs in the text as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{figures}{more}</div>'
