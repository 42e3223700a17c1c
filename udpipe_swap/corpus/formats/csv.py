"""Reading CSV and TSV as spreadsheets and programs save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice

from udpipe_swap.corpus.decoding import split_lines
from udpipe_swap.corpus.formats.header import HEAD_ROWS, NO_DELIMITER, Row, find_header
from udpipe_swap.corpus.formats.quoting import QUOTED_CELL, SEPARATORS, is_quoted
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.formats.rows import ABOVE_HEADER, NamedRow, as_records, name_cells
from udpipe_swap.corpus.limits import MAX_RECORD_CHARACTERS
from udpipe_swap.errors import input_error

DELIMITERS = "\t,;|"
# An empty row, or Excel's line that names the delimiter.
NO_ROW = re.compile(rf'[\s{DELIMITERS}]*|"?sep=."?\s*')
_SAMPLE_CHARACTERS = 1_000_000
_AMBIGUOUS = (
    "this quotation mark may quote a cell, or be part of the text: "
    "say --quoted true for a spreadsheet's TSV, or --quoted false for plain TSV"
)

# Its number, and its text with its end.
Line = tuple[int, str]


def _quoted_rows(
    lines: Iterable[Line], source: str, delimiter: str, strict: bool = True, is_spaced: bool = False
) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    numbers: list[int] = []

    def texts() -> Iterator[str]:
        for number, text in lines:
            numbers.append(number)
            yield text

    try:
        for cells in csv.reader(
            texts(), delimiter=delimiter, strict=strict, skipinitialspace=is_spaced
        ):
            yield numbers[0], cells
            numbers.clear()
    except csv.Error as error:
        raise input_error(source, numbers[0], _cause(error)) from None


def _cause(error: csv.Error) -> str:
    if "limit" in str(error):
        return f"a cell is over {MAX_RECORD_CHARACTERS:,} characters: is a closing quote missing?"
    return 'a quoted cell is not closed where it should be: inside one, a quote is written ""'


def _plain_rows(lines: Iterable[Line], delimiter: str) -> Iterator[Row]:
    return ((number, text.rstrip("\r\n").split(delimiter)) for number, text in lines)


def _rows_of_either_kind(lines: Iterator[Line], source: str, width: int) -> Iterator[Row]:
    """The two kinds of TSV are alike up to the first quotation mark."""
    separators = ""
    for number, text in lines:
        if '"' in text:
            break
        separators = "".join(mark for mark in SEPARATORS if mark in separators or mark in text)
        yield number, text.rstrip("\r\n").split("\t")
    else:
        return
    sample, size = [(number, text)], len(text)
    while size < _SAMPLE_CHARACTERS and (line := next(lines, None)):
        sample.append(line)
        size += len(line[1])
    quoted = is_quoted([text for _, text in sample], width, separators, size < _SAMPLE_CHARACTERS)
    if quoted is None:
        raise input_error(source, number, _AMBIGUOUS)
    rest = chain(sample, lines)
    yield from _quoted_rows(rest, source, "\t") if quoted else _plain_rows(rest, "\t")


def read_rows(
    blocks: Iterable[str],
    source: str,
    wanted: Sequence[str],
    reading: Reading,
    is_tsv: bool = False,
) -> Iterator[NamedRow]:
    """The rows under the header that has the `wanted` columns, whatever its delimiter."""
    lines: Iterator[Line] = dropwhile(
        lambda line: NO_ROW.fullmatch(line[1]),
        split_lines(blocks, source, MAX_RECORD_CHARACTERS, keep_ends=True),
    )
    head = list(islice(lines, HEAD_ROWS))
    if not head:
        raise input_error(source, 1, f"the column {wanted[0]} is missing: the file is empty")
    starts = [(number, text[: MAX_RECORD_CHARACTERS // HEAD_ROWS]) for number, text in head]
    used = [mark for mark in DELIMITERS if any(mark in text for _, text in starts)]
    heads = {d: list(_quoted_rows(starts, source, d, strict=False)) for d in [*used, NO_DELIMITER]}
    (start, _), delimiter = find_header(heads, source, wanted[0])
    if start > head[0][0]:
        reading.warn(head[0][0], ABOVE_HEADER)
    head = head[start - head[0][0] :]
    lines = chain(head, lines)
    header = next(_quoted_rows(lines, source, delimiter, strict=False))
    quoted = reading.quoted
    if quoted is None and QUOTED_CELL.search(head[0][1]):
        quoted = True
    if quoted is None and (delimiter == "\t" or (is_tsv and delimiter == NO_DELIMITER)):
        rows = _rows_of_either_kind(lines, source, len(header[1]))
    elif quoted is False:
        rows = _plain_rows(lines, delimiter)
    else:
        # As it is typed by hand, with a space after each delimiter.
        is_spaced = len(header[1]) > 1 and all(cell[:1] == " " for cell in header[1][1:])
        rows = _quoted_rows(lines, source, delimiter, is_spaced=is_spaced)
    return name_cells(header, rows, source, wanted, reading)


def read_csv(
    blocks: Iterable[str], source: str, reading: Reading, is_tsv: bool = False
) -> Iterator[Record]:
    return as_records(read_rows(blocks, source, reading.columns, reading, is_tsv), source, reading)
