"""A user's lexicon: the lemmas, and perhaps the tags, that some forms are to have."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from udpipe_swap.corpus.characters import as_form
from udpipe_swap.corpus.decoding import read_blocks, split_lines
from udpipe_swap.corpus.formats.csv import DELIMITERS
from udpipe_swap.corpus.sentence import BLANK, UPOS_TAGS, Sentence, sorted_feats
from udpipe_swap.errors import InputError, input_error

_UPOS = frozenset([*UPOS_TAGS.split(), BLANK])
_FEATURE = re.compile(r"[A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9,]*")
_COLUMNS = ("form", "lemma", "upos", "feats")
_OTHER_NAMES = {"word": "form", "token": "form", "pos": "upos", "features": "feats"}
_TITLE_LINES = 10


class LexiconEntry(NamedTuple):
    lemma: str
    upos: str
    feats: str


def _cells(line: str, delimiter: str) -> list[str]:
    is_bare = delimiter == "\t" and line.count('"') % 2
    cells = line.split("\t") if is_bare else next(csv.reader([line], delimiter=delimiter))
    return [as_form(cell, verbatim=False) for cell in cells]


def _header(cells: list[str]) -> list[str]:
    names = [_OTHER_NAMES.get(cell.lower(), cell.lower()) for cell in cells]
    return names if {"form", "lemma"} <= set(names) else []


def _entry(row: dict[str, str], source: str, line: int) -> LexiconEntry:
    upos, feats = row.get("upos", "").upper() or BLANK, row.get("feats", "") or BLANK
    if not row.get("form") or not row.get("lemma"):
        raise input_error(source, line, "a row needs a form and a lemma, with a tab between them")
    if upos not in _UPOS:
        raise input_error(source, line, f"{row['upos']!r} is no UPOS, such as NOUN or VERB")
    if feats != BLANK and not all(map(_FEATURE.fullmatch, feats.split("|"))):
        raise input_error(source, line, f"{feats!r} is no FEATS, such as Gender=Neut|Number=Sing")
    return LexiconEntry(row["lemma"], upos, sorted_feats(feats))


class Lexicon:
    """A form in lower case stands for every case. A header row is optional."""

    def __init__(self, path: Path) -> None:
        source = str(path)
        lines = [p for p in split_lines(read_blocks(path), source) if p[1].strip(DELIMITERS + " ")]
        sample = [line for _, line in lines[:100]]
        delimiter = max(DELIMITERS[:3], key=lambda mark: sum(mark in line for line in sample))
        rows = [(number, _cells(line, delimiter)) for number, line in lines]
        start = next((n for n, row in enumerate(rows[:_TITLE_LINES]) if _header(row[1])), None)
        names = list(_COLUMNS) if start is None else _header(rows[start][1])
        self.entries: dict[str, list[LexiconEntry]] = {}
        for number, cells in rows if start is None else rows[start + 1 :]:
            if cells[0].startswith("# "):
                continue
            if any(cells[len(names) :]):
                raise input_error(source, number, f"the row has more cells than {', '.join(names)}")
            row = dict(zip(names, cells, strict=False))
            entry = _entry(row, source, number)
            others = self.entries.setdefault(row["form"], [])
            if any(other[1:] == entry[1:] and other != entry for other in others):
                raise input_error(
                    source, number, f"{row['form']} has another lemma on an earlier row"
                )
            others.append(entry)
        if not self.entries:
            raise InputError(f"{source}: the lexicon has no rows")

    def find(self, form: str, small: str) -> list[LexiconEntry]:
        """`small` is the form in lower case."""
        return self.entries.get(form) or self.entries.get(small, [])


def fill_from(entries: list[LexiconEntry], sentence: Sentence, guess: Sentence, index: int) -> None:
    """Fill a word's blanks from the entry nearest to the model's `guess`."""
    features = set(guess.feats[index].split("|"))

    def nearness(entry: LexiconEntry) -> tuple[bool, bool, int]:
        shared = len(features.intersection(entry.feats.split("|")))
        return entry.upos == guess.upos[index], entry.upos == BLANK, shared

    for column, value in zip(
        (sentence.lemmas, sentence.upos, sentence.feats), max(entries, key=nearness), strict=True
    ):
        column[index] = value if column[index] == BLANK else column[index]
