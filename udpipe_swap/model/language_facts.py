"""The one table of what is particular to a language. docs/tokenization.md explains its rows."""

from functools import cache
from pathlib import Path

_TABLE = Path(__file__).with_name("language_facts.tsv")


@cache
def _rows() -> list[list[str]]:
    return [line.split("\t") for line in _TABLE.read_text("utf-8").splitlines()]


@cache
def fact(name: str, language: str) -> tuple[str, ...]:
    """The items of all the rows that state this fact for the language."""
    rows = (row for row in _rows() if row[0] == name and {language, "*"} & {*row[1].split()})
    return tuple(item for row in rows for item in row[2].split())


def replacements(name: str, language: str) -> dict[str, str]:
    """A fact whose items are written `old>new`, with Python's escapes for what cannot be seen."""
    items = (item.encode("raw_unicode_escape") for item in fact(name, language))
    return dict(item.decode("raw_unicode_escape").split(">") for item in items)
