"""`udpipe-swap draw`."""

import sys
from pathlib import Path

from udpipe_swap.cli.sentences import chosen_numbers, read_sentences
from udpipe_swap.errors import UsageError, require_choice
from udpipe_swap.system.files import write_atomically

_FORMATS = {".svg": "svg", ".html": "html", ".htm": "html"}


def draw(
    file: str = "-",
    *,
    output: str = "-",
    format: str | None = None,
    gold: str | None = None,
    sentences: str | None = None,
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
    """
    from udpipe_swap.drawing import DRAWERS
    from udpipe_swap.drawing.diagram import Diagram

    format = format or _FORMATS.get(Path(output).suffix.lower(), "text")
    require_choice("format", format, list(DRAWERS))
    for name in (file, gold):
        if name and Path(name).is_file() and Path(output).is_file() and Path(name).samefile(output):
            raise UsageError(f"--output {output} would overwrite an input: choose another name")
    parsed = read_sentences(file)
    diagrams = [Diagram(sentence) for sentence in parsed]
    if gold:
        from udpipe_swap.evaluation.corrections import corrections

        fixes = corrections(read_sentences(gold), parsed, (gold, file))
        diagrams = [Diagram(*pair) for pair in zip(parsed, fixes, strict=True)]
    picture = DRAWERS[format]([diagrams[n - 1] for n in chosen_numbers(sentences, len(parsed))])
    if output == "-":
        sys.stdout.buffer.write(picture.encode())
    else:
        write_atomically(Path(output), picture)
