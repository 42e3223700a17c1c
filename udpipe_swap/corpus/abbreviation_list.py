"""A user's list of abbreviations."""

import re
import unicodedata
from pathlib import Path

from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.decoding import read_blocks, split_lines
from udpipe_swap.errors import input_error

_LONGEST_ENTRY = 60


def read_abbreviations(path: Path) -> tuple[str, ...]:
    """A user's list: one a line, with or without its last full stop. `#` starts a comment."""
    entries = []
    for number, line in split_lines(read_blocks(path), str(path)):
        # A spreadsheet quotes its cells, and pads a row with empty ones.
        cells = [visible(cell).strip('" ') for cell in re.split(r"[\t,;|]", line)]
        cells = [unicodedata.normalize("NFC", cell) for cell in cells if cell]
        if not cells or cells[0].startswith("#") or line.startswith("sep="):
            continue
        entry = cells[0]
        if len(cells) > 1 or (" " in entry and "." not in entry) or len(entry) > _LONGEST_ENTRY:
            cause = "is not one abbreviation: put one on each line, and # before a comment"
        elif not entry[0].isalnum() or not any(map(str.isalpha, entry)):
            cause = "is no abbreviation: one has letters, and does not begin with a mark"
        else:
            entries.append(entry.removesuffix("."))
            continue
        raise input_error(str(path), number, f"{visible(line)[:_LONGEST_ENTRY]!r} {cause}")
    return tuple(entries)
