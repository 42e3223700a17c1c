"""Reading CSV and TSV as spreadsheets and programs save them."""

import csv
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.decoding import split_lines
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.limits import MAX_RECORD_CHARACTERS
from udpipe_swap.errors import InputError, input_error

DELIMITERS = "\t,;|"
# A table of one column has none, and its cells need no quotes around a comma.
_NO_DELIMITER = "\uffff"
_HEADER_LINES, _SHOWN_NAMES = 50, 12

Row = tuple[int, list[str]]


def _rows(lines: Iterator[tuple[int, str]], source: str, delimiter: str) -> Iterator[Row]:
    """The rows that are not empty, each with its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    taken: list[tuple[int, str]] = []
    returned: deque[tuple[int, str]] = deque()

    def take() -> str | None:
        line = returned.popleft() if returned else next(lines, None)
        taken.extend([line] if line else [])
        return line and line[1] + "\n"

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(iter(take, None), delimiter=delimiter, strict=True), None)
        except csv.Error as error:
            if delimiter != "\t":
                raise input_error(source, taken[0][0], _cause(error)) from None
            # Spreadsheets quote their TSV. Programs do not, and then a quote is only text.
            cells = taken[0][1].split("\t")
            returned.extendleft(reversed(taken[1:]))
        if cells is None:
            return
        if any(map(str.strip, cells)):
            yield taken[0][0], cells


def _cause(error: csv.Error) -> str:
    if "limit" in str(error):
        return f"a cell is over {MAX_RECORD_CHARACTERS:,} characters: is a closing quote missing?"
    return 'a quoted cell is not closed where it should be: inside one, a quote is written ""'


def find_name(name: str, names: Iterable[str]) -> str | None:
    """The name as typed, or failing that in another letter case or with other spaces."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFC", visible(text)).casefold()

    matches = [other for other in names if folded(other) == folded(name)]
    return name if name in matches else next(iter(matches), None)


def missing_name(source: str, line: int, name: str, names: Sequence[str]) -> InputError:
    shown = ", ".join(visible(other)[:30] for other in names[:_SHOWN_NAMES])
    return input_error(source, line, f"the column {name} is missing: there is only {shown}")


def _find_header(head: list[tuple[int, str]], source: str, name: str) -> tuple[int, str]:
    """The line and the delimiter. Titles may stand above it, and may even hold the name."""
    found: list[tuple[bool, int, int, str]] = []
    widest = 1, [""]
    for delimiter in DELIMITERS + _NO_DELIMITER:
        for number, line in head:
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter), [])
            filled = [cell for cell in cells if cell.strip()]
            if find_name(name, filled) is not None:
                # A title is one cell, and the rows of a table of one column are prose.
                is_plain = len(filled) > 1 and not any(c[:1] == " " for c in cells if found)
                found.append((not is_plain, number, -len(cells), delimiter))
            if len(filled) > len(widest[1]) and number <= widest[0] + 5 * (len(widest[1]) == 1):
                widest = number, filled
    if not found:
        number, cells = widest if len(widest[1]) > 1 else (head[0][0], [head[0][1]])
        raise missing_name(source, number, name, cells)
    _, number, width, delimiter = min(found)
    return number, delimiter if width < -1 else _NO_DELIMITER


def _column_names(cells: list[str], wanted: Sequence[str], source: str, line: int) -> list[str]:
    """Each distinct, and the wanted ones spelt as they were asked for."""
    names = [visible(cell) for cell in cells]
    for name in wanted:
        found = find_name(name, names)
        if found is None:
            raise missing_name(source, line, name, names)
        if names.count(found) > 1:
            raise input_error(source, line, f"two columns are named {found}: rename one")
        names[names.index(found)] = name
    while not names[-1]:
        names.pop()
    seen: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        seen[name if name and name not in seen else f"{name or 'column'}_{place}"] = None
    return list(seen)


def read_rows(
    blocks: Iterable[str], source: str, wanted: Sequence[str], warn: Callable[[int, str], None]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and cells, under the header that has the `wanted` columns."""
    lines = split_lines(blocks, source, MAX_RECORD_CHARACTERS)
    first = next(((n, line) for n, line in lines if line.strip(DELIMITERS + " ")), None)
    if first is None:
        raise input_error(source, 1, f"the column {wanted[0]} is missing: the file is empty")
    head = [first, *islice(lines, _HEADER_LINES)]
    start, delimiter = _find_header(head, source, wanted[0])
    rows = _rows(chain(head[start - first[0] :], lines), source, delimiter)
    _, header = next(rows)
    names = _column_names(header, wanted, source, start)
    # A blank column, as a margin, has no name and no cells.
    unnamed = [name for name, cell in zip(names, header, strict=False) if not cell.strip()]
    needed = max(map(names.index, wanted)) + 1
    for line, cells in rows:
        if any(map(str.strip, cells[len(names) :])):
            cause = f"the row has more cells than the header: quote a cell that holds {delimiter!r}"
            raise input_error(source, line, cause)
        if len(cells) < len(names):
            cause = "the row has fewer cells than the header: quote a cell that holds a line break"
            if len(cells) < needed:
                raise input_error(source, line, cause)
            warn(line, cause)
        # Files joined with cat repeat their header.
        if len(names) == 1 or [cells[0].lstrip("\ufeff"), *cells[1:]] != header:
            row = dict(zip(names, chain(cells, [""] * len(names)), strict=False))
            yield line, {name: cell for name, cell in row.items() if cell or name not in unnamed}


def as_records(
    rows: Iterable[tuple[int, dict[str, str]]], source: str, reading: Reading
) -> Iterator[Record]:
    """A document a row. Without a column of ids, the rows are numbered."""
    for number, (line, row) in enumerate(rows, 1):
        name = row[reading.id_column].strip() if reading.id_column else str(number)
        text = row.pop(reading.text_column or "")
        row.pop(reading.id_column or "", None)
        if not visible(text):
            reading.warn(line, f"{reading.text_column} is empty, so the row gives no sentence")
        elif not name:
            raise input_error(source, line, f"{reading.id_column} is empty: give each row an id")
        else:
            yield Record(text, line, id=name, fields=row)


def read_csv(blocks: Iterable[str], source: str, reading: Reading) -> Iterator[Record]:
    wanted = [name for name in (reading.text_column, reading.id_column) if name]
    return as_records(read_rows(blocks, source, wanted, reading.warn), source, reading)
