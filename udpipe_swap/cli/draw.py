"""`udpipe-swap draw`."""

from dataclasses import replace
from pathlib import Path

from udpipe_swap.cli.sentences import chosen, protect_inputs, read_sentences, write_parts
from udpipe_swap.errors import require_choice

_FORMATS = {".svg": "svg", ".html": "html", ".htm": "html"}


def draw(
    file: str = "-",
    *,
    output: str = "-",
    format: str | None = None,
    gold: str | None = None,
    sentences: str | None = None,
    basic: bool = False,
) -> None:
    """Draw the trees of a CoNLL-U file.

    Words parsed with --confidence are shaded where it is low.

    Args:
        file: The CoNLL-U file. With none, or -, it reads standard input.
        output: The file to write, in place of standard output.
        format: text (a tree for the terminal), svg or html (one page that needs nothing else). By
            default from the ending of --output, or else text.
        gold: A CoNLL-U file with the right trees for the same text. The differences are marked.
        sentences: Only these, counted from 1, such as 3 or 1,5-8.
        basic: Leave out the enhanced arcs that DEPS adds to the tree.
    """
    from udpipe_swap.drawing import DRAWERS
    from udpipe_swap.drawing.diagram import Diagram
    from udpipe_swap.evaluation.corrections import corrected

    format = format or _FORMATS.get(Path(output).suffix.lower(), "text")
    require_choice("format", format, list(DRAWERS))
    protect_inputs(output, file, gold)
    parsed = read_sentences(file)
    diagrams = (
        corrected(read_sentences(gold), parsed, (gold, file)) if gold else map(Diagram, parsed)
    )
    shown = (replace(each, shows_enhanced=not basic) for each in chosen(diagrams, sentences))
    write_parts(output, DRAWERS[format](shown))
