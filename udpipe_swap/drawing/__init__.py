"""Trees as pictures: for a terminal, as SVG, and as a page."""

from collections.abc import Callable, Iterable, Iterator

from udpipe_swap.drawing.diagram import Diagram
from udpipe_swap.drawing.page import html_page
from udpipe_swap.drawing.svg import svg_file
from udpipe_swap.drawing.terminal import text_trees

# Each gives its picture in parts, so that a corpus of any size can be drawn.
DRAWERS: dict[str, Callable[[Iterable[Diagram]], Iterator[str]]] = {
    "text": text_trees,
    "svg": svg_file,
    "html": html_page,
}
