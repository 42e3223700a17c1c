"""A tree in box-drawing characters, a word a line in the sentence's order."""

from collections.abc import Iterable, Iterator

from udpipe_swap.drawing.diagram import Diagram, columns_of, printable
from udpipe_swap.drawing.levels import stack_spans

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_STROKES = " │││─╯╮┤─╰╭├─┴┬┼"


def text_trees(diagrams: Iterable[Diagram]) -> Iterator[str]:
    for number, diagram in enumerate(diagrams):
        yield "\n" * (number > 0) + _tree(diagram)


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(columns_of, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - columns_of(cell))
            for cell, width in zip(row, widths, strict=True)
            if width
        ).rstrip()
        for row in rows
    ]


def _branches(heads: list[int]) -> list[str]:
    """A head's dependents share one upright line. Where lines cross, the upright one is on top."""
    families: dict[int, list[int]] = {}
    for row, head in enumerate(heads):
        if head > 0:
            families.setdefault(head - 1, [head - 1]).append(row)
    levels = stack_spans([(min(rows), max(rows) + 1) for rows in families.values()])
    width = 2 * max(levels, default=0) + 2
    grid = [bytearray(width) for _ in heads]
    for rows, level in zip(families.values(), levels, strict=True):
        first, last, members = min(rows), max(rows), set(rows)
        for row in range(first, last + 1):
            strokes = _UP * (row > first) | _DOWN * (row < last) | _RIGHT * (row in members)
            grid[row][width - 1 - 2 * level] = strokes
    lines = []
    for cells, head in zip(grid, heads, strict=True):
        start = 0 if head == 0 else next((n for n, c in enumerate(cells) if c & _RIGHT), width) + 1
        for column in range(start, width):
            if not cells[column] or cells[column] & _RIGHT:
                cells[column] |= _LEFT | _RIGHT
        lines.append("".join(_STROKES[cell] for cell in cells) + (">" if head >= 0 else " "))
    return lines


def _tree(diagram: Diagram) -> str:
    sentence, crossing, rows = diagram.sentence, diagram.crossing, []
    tokens = {n: t.form for t in sentence.multiwords for n in range(t.first, t.last + 1)}
    extra: dict[int, list[str]] = {}
    for head, dependent, label in diagram.extra_arcs:
        extra.setdefault(dependent, []).append(f"also {diagram.arc_in_words(head, label)}")
    for word, branch in zip(sentence.words, _branches(sentence.heads), strict=True):
        doubt = diagram.doubt(word.id)
        notes = [
            f"in {tokens[word.id]}" if word.id in tokens else "",
            "non-projective" * (word.id in crossing),
            "" if doubt is None else f"confidence {doubt:.2f}",
            diagram.remark(word.id),
            *extra.get(word.id, ()),
        ]
        cells = [
            word.form,
            word.upos or "",
            word.deprel or "",
            "" if word.head is None else str(word.head),
            "; ".join(filter(None, notes)),
        ]
        rows.append([f"{branch} {word.id}", *map(printable, cells)])
    return "\n".join([f"# {diagram.title}", *aligned(rows)]) + "\n"
