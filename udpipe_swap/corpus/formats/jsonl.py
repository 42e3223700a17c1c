"""Reading JSON Lines: an object a line, and a document an object."""

import json
from collections.abc import Iterable, Iterator

from udpipe_swap.corpus.characters import find_surrogate
from udpipe_swap.corpus.decoding import split_lines
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.formats.rows import NamedRow, as_records, object_as_row
from udpipe_swap.corpus.limits import MAX_RECORD_CHARACTERS
from udpipe_swap.errors import input_error


def _row(text: str, source: str, line: int, reading: Reading) -> NamedRow:
    try:
        values = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        cause = f"not JSON Lines, which has one whole object a line: {getattr(error, 'msg', error)}"
        raise input_error(source, line, cause) from None
    if not isinstance(values, dict):
        raise input_error(source, line, "not JSON Lines, which has one object a line and no list")
    row = object_as_row(values, source, line, reading)
    if find_surrogate("".join([*row.cells, *row.cells.values()])) is not None:
        raise input_error(source, line, "a lone surrogate is no character: is an emoji cut in two?")
    return row


def read_jsonl(blocks: Iterable[str], source: str, reading: Reading) -> Iterator[Record]:
    rows = (
        _row(text, source, number, reading)
        for number, line in split_lines(blocks, source, MAX_RECORD_CHARACTERS)
        if (text := line.lstrip("\ufeff").strip())
    )
    return as_records(rows, source, reading)
