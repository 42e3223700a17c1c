"""Whether the quotation marks of a TSV file quote its cells, or are part of the text.

A spreadsheet quotes as CSV does. Most programs never quote, and their text may begin with a mark.
"""

import csv
import re

from udpipe_swap.corpus.formats.header import filled

QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"((?:[^"]|"")*+)"(?![^\t\r\n])')
# Spreadsheets also quote a cell for one of these, each by its own locale.
SEPARATORS = ",;"


def _misfits(rows: list[list[str]], width: int) -> int:
    return sum(len(cells) != width for cells in rows if filled(cells))


def is_quoted(lines: list[str], width: int, earlier: str, is_whole: bool) -> bool | None:
    """Judged from the `lines` that begin with the first mark; None if both readings are sound.

    `earlier` are the `SEPARATORS` that unquoted cells held before them.
    """
    reader, rows, used = csv.reader(lines, delimiter="\t", strict=True), [], len(lines)
    try:
        for cells in reader:
            rows.append(cells)
            used = reader.line_num
    except csv.Error:
        # Unless the sample has merely ended inside a cell.
        if is_whole or reader.line_num < len(lines):
            return False
    plain = [line.rstrip("\r\n").split("\t") for line in lines[:used]]
    if _misfits(plain, width) and not _misfits(rows, width):
        return True
    text = "".join(lines[:used])
    quoted, rest = QUOTED_CELL.findall(text), QUOTED_CELL.sub("", text)
    if '"' in rest:
        return False
    if any('"' in cell for cell in quoted):
        return True
    if any(cell.strip() == cell != "" and not set(cell) & set("\t\r\n,;") for cell in quoted):
        # Nothing in this cell calls for quotes. But some programs quote all text.
        return None if len(quoted) >= len(rows) > 2 else False
    held = set("".join(quoted))
    if held & set("\t\r\n"):
        return None
    reasons = held & set(SEPARATORS)
    return not reasons or not reasons <= set(earlier + rest)
