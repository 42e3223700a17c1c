"""Telling a table's header from the titles above it, and from the rows under it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from udpipe_swap.corpus.characters import visible
from udpipe_swap.errors import InputError, input_error

# A row's first line, and its cells.
Row = tuple[int, list[str]]

HEAD_ROWS = 50
# A table of one column has no delimiter, and its cells need no quotes around a comma.
NO_DELIMITER = "\uffff"
_SHOWN_NAMES = 12
_NUMBER = re.compile(r"\s*[-+]?[0-9][0-9.,:/ -]*")


def find_name(name: str, names: Iterable[str]) -> str | None:
    """The name as typed, or failing that in another letter case or with other spaces."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFC", visible(text)).casefold()

    wanted = folded(name)
    matches = [other for other in names if folded(other) == wanted]
    return name if name in matches else next(iter(matches), None)


def missing_name(source: str, line: int, name: str, names: Sequence[str]) -> InputError:
    shown = ", ".join(visible(other)[:30] for other in names[:_SHOWN_NAMES])
    return input_error(source, line, f"the column {name} is missing: there is only {shown}")


def filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _is_prose(cells: list[str]) -> bool:
    """Whether it is one cell, or a sentence that its commas have divided."""
    return all(cell[0] == " " for cell in filled(cells)[1:])


def _is_under_titles(rows: list[Row], index: int) -> bool:
    """Whether what stands above a row can be titles, and not a table's header and rows."""
    above, names = [cells for _, cells in rows[:index] if filled(cells)], filled(rows[index][1])
    if not above:
        return True
    if not any(filled(cells) for _, cells in rows[index + 1 :]):
        return False
    is_set_off = not filled(rows[index - 1][1])
    if all(len(filled(cells)) == 1 for cells in above):
        return len(names) > 1 or is_set_off or len(above) == 1
    if any(map(_NUMBER.fullmatch, names)):
        return False
    return is_set_off or all(_is_prose(c) or len(filled(c)) < len(names) for c in above)


def _replaces(rows: list[Row], index: int, line: int) -> bool:
    """Whether a row heads a table so clearly that the name on `line` is only in a title."""
    names = rows[index][1]
    between = [cells for number, cells in rows[:index] if number > line]
    below = [cells for _, cells in rows[index + 1 :] if filled(cells)]
    is_next = not any(map(filled, between)) or not filled(between[-1])
    fitting = sum(len(cells) == len(names) for cells in below)
    return is_next and 2 * fitting > len(below) and not any(map(_NUMBER.fullmatch, names))


def find_header(heads: Mapping[str, list[Row]], source: str, name: str) -> tuple[Row, str]:
    """The header and its delimiter, from the first rows as each delimiter divides them."""
    holders = sorted(
        (line, -len(cells), delimiter, index)
        for delimiter, rows in heads.items()
        for index, (line, cells) in enumerate(rows)
        if (len(cells) > 1 or delimiter == NO_DELIMITER) and find_name(name, cells) is not None
    )
    found: tuple[Row, str] | None = None
    for _, _, delimiter, index in holders:
        rows = heads[delimiter]
        if not _is_under_titles(rows, index):
            continue
        if not _is_prose(rows[index][1]) and (not found or _replaces(rows, index, found[0][0])):
            return rows[index], delimiter
        found = found or (rows[index], delimiter)
    if found:
        return found
    tops = [[row for row in rows if filled(row[1])][:6] for rows in heads.values()]
    line, cells = min(
        (row for rows in tops for row in rows),
        key=lambda row: (_is_prose(row[1]), row[0], -len(row[1])),
    )
    error = missing_name(source, line, name, filled(cells))
    if holders:
        hint = f"if line {holders[0][0]} is the header, remove what stands above it"
        raise InputError(f"{error}; {hint}")
    raise error


def column_names(header: Row, wanted: Sequence[str], source: str) -> list[str]:
    """Each distinct, and the wanted ones spelt as they were asked for."""
    line, names = header[0], [visible(cell) for cell in header[1]]
    for name in wanted:
        found = find_name(name, names)
        if found is None:
            raise missing_name(source, line, name, names)
        if names.count(found) > 1:
            raise input_error(source, line, f"two columns are named {found}: rename one")
        names[names.index(found)] = name
    seen: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        while not name or name in seen:
            name = f"{name or 'column'}_{place}"
        seen[name] = None
    return list(seen)
