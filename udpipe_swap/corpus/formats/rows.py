"""What all tables share: rows under a header, and a document a row."""

import datetime
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.formats.header import Row, column_names, find_name, missing_name
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.limits import MAX_RECORD_CHARACTERS
from udpipe_swap.corpus.seen import SeenIds
from udpipe_swap.errors import input_error

ABOVE_HEADER = "what stands above the header is taken for a title, and not read"
_MORE = (
    "the row has more cells than the header: "
    "name every column, and quote a cell that holds the delimiter"
)
_REPEATED = "the header is repeated, as in files that were joined, and is not read"
_FEWER = "the row has fewer cells than the header: quote a cell that holds a line break"


class NamedRow(NamedTuple):
    """`number` counts from 1 under the header, empty rows too, so that it leads back to the row."""

    line: int
    number: int
    cells: dict[str, str]


def as_cell(value: object) -> str:
    """A value of JSON, Parquet or a workbook, as text."""
    if isinstance(value, str):
        return value
    # pandas has NaN for no value.
    if value is None or value != value:
        return ""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def object_as_row(
    values: dict[str, object], source: str, number: int, reading: Reading
) -> NamedRow:
    for name in reading.columns:
        found = name if name in values else find_name(name, values)
        if found is not None:
            values[name] = values.pop(found)
        elif name == reading.lang_column:
            reading.warn(number, f"a row has no {name}, so its language is told from its text")
        else:
            raise missing_name(source, number, name, list(values))
    if isinstance(text := values[reading.columns[0]], dict | list | bytes):
        kind = "bytes" if isinstance(text, bytes) else "a list or an object"
        raise input_error(source, number, f"{reading.text_column} is {kind}, not text")
    return NamedRow(number, number, {name: as_cell(value) for name, value in values.items()})


def name_cells(
    header: Row, rows: Iterable[Row], source: str, wanted: Sequence[str], reading: Reading
) -> Iterator[NamedRow]:
    names, titles = column_names(header, wanted, source), header[1]
    # A blank column, as a margin, has no name and no cells.
    unnamed = [name for name, title in zip(names, titles, strict=True) if not title.strip()]
    width = max(place for place, title in enumerate(titles, 1) if title.strip())
    needed = max(names.index(name) for name in wanted if name != reading.lang_column) + 1
    for number, (line, cells) in enumerate(rows, 1):
        if not any(map(str.strip, cells)):
            continue
        if any(map(str.strip, cells[width:])):
            raise input_error(source, line, _MORE)
        if len(cells) < needed:
            raise input_error(source, line, _FEWER)
        if len(cells) < width:
            reading.warn(line, _FEWER)
        if width > 1 and [cells[0].lstrip("\ufeff"), *cells[1:]] == titles:
            reading.warn(line, _REPEATED)
            continue
        row = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
        for name in unnamed:
            if not row[name]:
                del row[name]
        yield NamedRow(line, number, row)


def as_records(rows: Iterable[NamedRow], source: str, reading: Reading) -> Iterator[Record]:
    """A document a row. Without a column of ids, its number is its id."""
    seen: SeenIds | None = SeenIds() if reading.id_column else None
    for line, number, row in rows:
        name = row[reading.id_column].strip() if reading.id_column else str(number)
        text = row.pop(reading.text_column or "")
        row.pop(reading.id_column or "", None)
        if len(text) > MAX_RECORD_CHARACTERS:
            cause = f"the text is over the limit of {MAX_RECORD_CHARACTERS:,} characters: divide it"
            raise input_error(source, line, cause)
        if not visible(text):
            reading.warn(line, f"{reading.text_column} is empty, so the row gives no sentence")
            continue
        if not name:
            raise input_error(source, line, f"{reading.id_column} is empty: give each row an id")
        if seen and seen.count(name) > 1:
            cause = f"the {reading.id_column} {name[:40]!r} is repeated, and others may be"
            reading.warn(line, f"{cause}: without --id-column, each row has its own number")
            seen = None
        yield Record(text, line, id=name, fields=row)
