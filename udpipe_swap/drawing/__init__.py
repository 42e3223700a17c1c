"""Trees as pictures: for a terminal, as SVG, and as a page."""

from collections.abc import Callable

from udpipe_swap.drawing.diagram import Diagram
from udpipe_swap.drawing.page import html_page
from udpipe_swap.drawing.svg import svg_file
from udpipe_swap.drawing.terminal import text_trees

DRAWERS: dict[str, Callable[[list[Diagram]], str]] = {
    "text": text_trees,
    "svg": svg_file,
    "html": html_page,
}
