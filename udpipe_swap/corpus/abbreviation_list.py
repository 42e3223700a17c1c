"""A user's list of abbreviations."""

import re
import unicodedata
from pathlib import Path

from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.decoding import SAVE_AS_UTF8, read_blocks, split_lines
from udpipe_swap.corpus.formats.csv import NO_ROW
from udpipe_swap.errors import input_error

_LONGEST_ENTRY = 60
# After a space comes more of "z. B." or "et al.", and never a whole word or a bracket.
_ONE_ABBREVIATION = (
    r"[^\s=()\[\]]+(?: (?=\w)[^\s=()\[\]]{1,6}\.| \w{1,2}(?= ))*(?:(?<=\.) \w{1,2})?(?<![:–—-])"
)


def read_abbreviations(path: Path) -> tuple[str, ...]:
    """A user's list: one a line, with or without its last full stop. `#` starts a comment."""
    entries = []
    for number, line in split_lines(read_blocks(path, remedy=SAVE_AS_UTF8), str(path)):
        # A spreadsheet quotes its cells, and pads a row with empty ones.
        cells = [visible(c).strip('" ') for c in re.split(r"[\t,;|]", line.partition("#")[0])]
        cells = [unicodedata.normalize("NFC", cell) for cell in cells if cell]
        if not cells or NO_ROW.fullmatch(line):
            continue
        entry = cells[0]
        if (
            len(cells) > 1
            or len(entry) > _LONGEST_ENTRY
            or not re.fullmatch(_ONE_ABBREVIATION, entry)
        ):
            cause = (
                "is not one abbreviation: put one on each line, with its full stops, "
                "and # before a comment"
            )
        elif not entry[0].isalnum() or not any(map(str.isalpha, entry)):
            cause = "is no abbreviation: one has letters, and does not begin with a mark"
        else:
            entry = entry.removesuffix(".")
            entries += [entry, entry.replace("'", "’"), entry.replace("’", "'")]
            continue
        raise input_error(str(path), number, f"{visible(line)[:_LONGEST_ENTRY]!r} {cause}")
    return tuple(dict.fromkeys(entries))
