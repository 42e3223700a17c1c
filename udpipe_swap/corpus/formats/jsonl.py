"""Reading JSON Lines: an object a line, and a document an object."""

import json
from collections.abc import Iterable, Iterator

from udpipe_swap.corpus.characters import find_surrogate
from udpipe_swap.corpus.decoding import split_lines
from udpipe_swap.corpus.formats.csv import as_records, find_name, missing_name
from udpipe_swap.corpus.formats.records import Reading, Record
from udpipe_swap.corpus.limits import MAX_RECORD_CHARACTERS
from udpipe_swap.errors import input_error


def _cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _row(text: str, source: str, line: int, reading: Reading) -> dict[str, str]:
    try:
        values = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        cause = f"not JSON Lines, which has one whole object a line: {getattr(error, 'msg', error)}"
        raise input_error(source, line, cause) from None
    if not isinstance(values, dict):
        raise input_error(source, line, "not JSON Lines, which has one object a line and no list")
    for name in filter(None, (reading.text_column, reading.id_column)):
        found = name if name in values else find_name(name, values)
        if found is None:
            raise missing_name(source, line, name, list(values))
        values[name] = values.pop(found)
    if isinstance(values[reading.text_column], dict | list):
        raise input_error(source, line, f"{reading.text_column} is a list or an object, not text")
    row = {name: _cell(value) for name, value in values.items()}
    if find_surrogate("".join([*row, *row.values()])) is not None:
        raise input_error(source, line, "a lone surrogate is no character: is an emoji cut in two?")
    return row


def read_jsonl(blocks: Iterable[str], source: str, reading: Reading) -> Iterator[Record]:
    rows = (
        (number, _row(text, source, number, reading))
        for number, line in split_lines(blocks, source, MAX_RECORD_CHARACTERS)
        if (text := line.lstrip("\ufeff").strip())
    )
    return as_records(rows, source, reading)
