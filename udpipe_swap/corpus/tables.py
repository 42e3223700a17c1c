"""Tables of tab-separated values, as a spreadsheet may save them and may safely open them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from udpipe_swap.corpus.decoding import SAVE_AS_UTF8, read_blocks
from udpipe_swap.corpus.formats.csv import read_rows
from udpipe_swap.corpus.formats.records import Reading

# Excel takes a CSV file without it to be in the system's own encoding.
BYTE_ORDER_MARK = "\ufeff"
# Dashes and negative numbers are no formulas.
_FORMULA = re.compile(r"(?!-+\Z|-[0-9]+(?:[.,][0-9]+)?\Z)\s*[-=+@]|[\t\r]")


def read_table(path: Path, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row's line and cells."""
    rows = read_rows(read_blocks(path, remedy=SAVE_AS_UTF8), str(path), columns, Reading())
    return [(line, {name: cell.strip() for name, cell in row.items()}) for line, _, row in rows]


def as_text_cell(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def _text(value: object) -> str:
    return f"{value:.2f}" if isinstance(value, float) else " ".join(str(value).split())


def _cell(value: object) -> str:
    # A spreadsheet would run such a cell as a formula, or read on past its end.
    is_risky = isinstance(value, str) and _text(value)[:1] in tuple('=+-@"')
    return "'" * is_risky + _text(value)


def as_tsv(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> str:
    lines = [columns, *([row.get(name, "") for name in columns] for row in rows)]
    return "".join("\t".join(map(_cell, line)) + "\n" for line in lines)


def as_markdown(rows: Sequence[Mapping[str, object]]) -> str:
    """Aligned, so that it reads well in a terminal too."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    escapes = str.maketrans({mark: f"\\{mark}" for mark in "|<[`*\\"})
    lines = [
        [_text(row.get(name, "")).translate(escapes) for name in columns]
        for row in ({name: name for name in columns}, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "".join(
        "| "
        + " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        + " |\n"
        for line in lines
    )
