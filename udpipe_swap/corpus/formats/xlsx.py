"""Excel's workbooks, through openpyxl: a document a row in, and a word a row out."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import chain, dropwhile, islice
from typing import IO, Any, BinaryIO

from udpipe_swap.corpus.formats.header import HEAD_ROWS, NO_DELIMITER, Row, filled, find_header
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.formats.rows import ABOVE_HEADER, as_cell, as_records, name_cells
from udpipe_swap.corpus.formats.word_table import Columns, TableWriter
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError, UdpipeSwapError, require_extra

SOURCE_SHEET = "source_sheet"
MAX_ROWS, MAX_CELL_CHARACTERS = 1_048_575, 32_767
# A workbook writes as _x000D_ what XML cannot hold, and an underscore that would begin such a code.
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")


@contextmanager
def _as_input_error(source: str) -> Iterator[None]:
    try:
        yield
    # zipfile, the XML parser and openpyxl each have errors of their own.
    except Exception as error:
        raise InputError(f"{source}: not an .xlsx workbook, or damaged: {error}") from None


def _open(stream: IO[bytes], computed: bool) -> Any:
    import openpyxl

    # It warns of the styles and extensions that it does not keep.
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(stream, read_only=True, data_only=computed, keep_links=False)
    for sheet in book.worksheets:
        # Some programs state a wrong size, and the rows past it would be left out.
        sheet.reset_dimensions()
    return book


def _rows(sheet: Any, computed_book: Any, source: str) -> Iterator[Row]:
    """A formula gives its result. One with none is text that a program took for a formula."""
    results: Iterator[tuple[Any, ...]] | None = None
    with _as_input_error(source):
        for number, cells in enumerate(sheet.iter_rows(), 1):
            values = [cell.value for cell in cells]
            if results is None and any(cell.data_type == "f" for cell in cells):
                results = computed_book()[sheet.title].iter_rows(number, values_only=True)
            if results:
                pairs = zip(values, next(results), strict=True)
                values = [typed if result is None else result for typed, result in pairs]
            yield number, [_ESCAPED.sub(lambda m: chr(int(m[1], 16)), as_cell(v)) for v in values]


def _padded(rows: Iterable[Row], width: int) -> Iterator[Row]:
    return ((number, cells + [""] * (width - len(cells))) for number, cells in rows)


def read_xlsx(stream: IO[bytes], source: str, reading: Reading) -> Iterator[Record]:
    """Every sheet that has the column of text."""
    require_extra("tables", "openpyxl")
    with _as_input_error(source):
        sheets = _open(stream, computed=False).worksheets
    computed_book = cache(partial(_open, stream, computed=True))
    unread: list[tuple[str, InputError]] = []
    has_table = False
    for sheet in sheets:
        place = f"{source}[{sheet.title}]" if len(sheets) > 1 else source
        rows = dropwhile(lambda row: not filled(row[1]), _rows(sheet, computed_book, place))
        if not (head := list(islice(rows, HEAD_ROWS))):
            continue
        width = max(len(cells) for _, cells in head)
        head = list(_padded(head, width))
        try:
            header, _ = find_header({NO_DELIMITER: head}, place, reading.columns[0])
        except InputError as error:
            unread.append((sheet.title, error))
            continue
        has_table = True
        if header is not head[0]:
            reading.warn(head[0][0], ABOVE_HEADER)
        body = chain(head[head.index(header) + 1 :], _padded(rows, width))
        named = name_cells(header, body, place, reading.columns, reading)
        own = {SOURCE_SHEET: sheet.title} if len(sheets) > 1 else {}
        for record in as_records(named, place, reading):
            yield replace(record, fields=record.fields | own)
    if not has_table:
        raise unread[0][1] if unread else InputError(f"{source}: the workbook is empty")
    for title, _ in unread:
        reading.warn(1, f"the sheet {title!r} has no column {reading.columns[0]}, and is not read")


def _too_large(limit: str) -> UdpipeSwapError:
    return UdpipeSwapError(f"an Excel sheet holds at most {limit}: write .csv or .parquet")


class XlsxWriter(TableWriter):
    """All text is stored as text, so nothing is run, or taken for a date or a number."""

    rows = 0

    def __init__(self, file: BinaryIO, is_joined: bool = False) -> None:
        require_extra("tables", "openpyxl")
        super().__init__(file)

    def write(self, record: Record, sentences: list[Sentence]) -> None:
        self.rows += sum(map(len, sentences))
        if self.rows > MAX_ROWS:
            raise _too_large(f"{MAX_ROWS:,} words")
        super().write(record, sentences)

    def write_table(self, names: list[str], parts: Iterator[Columns]) -> None:
        import openpyxl

        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet("words")
        sheet.freeze_panes = "A2"

        def cell(value: object) -> object:
            if not isinstance(value, str):
                return value
            text = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
            if len(text) > MAX_CELL_CHARACTERS:
                sheet.close()
                raise _too_large(f"{MAX_CELL_CHARACTERS:,} characters in a cell")
            if not text.startswith(("=", "#")):
                return text
            # openpyxl would take it for a formula, or for an error's code.
            typed = openpyxl.cell.WriteOnlyCell(sheet, text)
            typed.data_type = "s"
            return typed

        rows = (row for part in parts for row in zip(*part.values(), strict=True))
        for row in chain([names], rows):
            sheet.append(list(map(cell, row)))
        book.save(self.file)
