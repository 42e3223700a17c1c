"""Tables of tab-separated values, as a spreadsheet may save them and may safely open them."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from udpipe_swap.corpus.decoding import read_blocks
from udpipe_swap.errors import InputError, input_error


def read_table(path: Path, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row's line and cells. Quotes, CRLF, UTF-16, commas and empty rows make no difference."""
    try:
        text = "".join(read_blocks(path))
    except InputError:
        text = "".join(read_blocks(path, "cp1252"))
    delimiter = max("\t,;", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
    try:
        rows = [
            (reader.line_num, [c.strip() for c in cells])
            for cells in reader
            if "".join(cells).strip()
        ]
    except csv.Error as error:
        raise input_error(str(path), reader.line_num, str(error)) from None
    header = rows[0][1] if rows else []
    if missing := [name for name in columns if name not in header]:
        raise input_error(str(path), 1, f"the column {missing[0]} is missing")
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise input_error(str(path), line, "the row has more cells than the header")
    return [
        (line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))
        for line, cells in rows[1:]
    ]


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
