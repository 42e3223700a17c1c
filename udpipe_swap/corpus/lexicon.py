"""A user's lexicon: the lemmas, and perhaps the tags, that some forms are to have."""

import csv
import logging
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from udpipe_swap.corpus.characters import as_form
from udpipe_swap.corpus.decoding import SAVE_AS_UTF8, read_blocks, split_lines
from udpipe_swap.corpus.formats.csv import DELIMITERS, NO_ROW
from udpipe_swap.corpus.formats.header import Row, filled
from udpipe_swap.corpus.sentence import BLANK, UPOS, Sentence, sorted_feats
from udpipe_swap.errors import InputError, input_error

log = logging.getLogger(__name__)

_FEATURE = re.compile(r"[A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9,]*")
_COLUMNS = ["form", "lemma", "upos", "feats"]
_OTHER_NAMES = {
    "form": "word wordform token surface surfaceform inflected inflectedform",
    "lemma": "headword base baseform",
    "upos": "pos tag postag upostag partofspeech wordclass",
    "feats": "features morph morphology",
    "xpos": "xpostag",
}
_BY_NAME = {name: own for own, others in _OTHER_NAMES.items() for name in [own, *others.split()]}
# Typographic marks match the ones on a keyboard.
_AS_TYPED = str.maketrans("’‘ʼ´‐‑", "''''--", "\xad")


class LexiconEntry(NamedTuple):
    lemma: str
    upos: str
    feats: str
    xpos: str


def is_feats(text: str) -> bool:
    return all(map(_FEATURE.fullmatch, text.split("|")))


def _spelling(form: str) -> str:
    return form if form.isascii() else unicodedata.normalize("NFC", form.translate(_AS_TYPED))


def _rows(path: Path) -> list[Row]:
    blocks = read_blocks(path, remedy=SAVE_AS_UTF8)
    lines = [
        (n, line) for n, line in split_lines(blocks, str(path)) if line.strip(DELIMITERS + " ")
    ]
    lines = [(n, line) for n, line in lines if not (NO_ROW.fullmatch(line) or line[:2] == "# ")]
    sample = [line for _, line in lines[:100]]
    delimiter = max(DELIMITERS[:3], key=lambda mark: sum(mark in line for line in sample))

    def cells(line: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=delimiter, strict=True))
        except csv.Error:
            return line.split(delimiter)

    return [(n, [as_form(cell, verbatim=False) for cell in cells(line)]) for n, line in lines]


def _header(cells: list[str]) -> list[str]:
    """The columns' names, if the row is a header. It may name no form."""
    names = [_BY_NAME.get(re.sub(r"[ _-]", "", cell.lower()), cell) for cell in cells]
    is_entry = len(set(names[:2])) == 1 or len(filled(cells)) < 2
    is_header = "lemma" in names and ("form" in names or cells[0].lower() == "lemma")
    return names if is_header and not is_entry else []


def _named_rows(rows: list[Row], source: str) -> Iterator[tuple[int, dict[str, str]]]:
    start = next((place for place, (_, cells) in enumerate(rows[:50]) if _header(cells)), 0)
    for number, cells in rows[:start]:
        if len(filled(cells)) > 1:
            cause = f"this stands above the header on line {rows[start][0]}"
            raise input_error(source, number, f"{cause}: move it under that, or begin it with '# '")
    names, unread = _COLUMNS, set[str]()
    for number, cells in rows[start:]:
        if header := _header(cells):
            names = header
            if any(names.count(name) > 1 for name in _OTHER_NAMES) or "form" not in names:
                cause = "the header must name form and lemma, and may name upos, xpos and feats"
                raise input_error(source, number, f"{cause}, once each")
            continue
        if any(cells[len(names) :]):
            raise input_error(source, number, f"the row has more cells than {', '.join(names)}")
        for name, cell in zip(names, cells, strict=False):
            if name in _OTHER_NAMES or not cell:
                continue
            if cell in UPOS or is_feats(cell):
                cause = f"{cell} would have no effect under {name!r}: name the column upos or feats"
                raise input_error(source, number, cause)
            if name not in unread:
                unread.add(name)
                log.warning("%s:%d: the column %r is not read", source, number, name)
        yield number, dict(zip(names, cells, strict=False))


def _entry(row: dict[str, str], source: str, line: int) -> LexiconEntry:
    upos, feats = row.get("upos", "").upper() or BLANK, row.get("feats", "") or BLANK
    if not row.get("form") or not row.get("lemma"):
        raise input_error(source, line, "a row needs a form and a lemma, with a tab between them")
    if upos != BLANK and upos not in UPOS:
        cause = f"{row['upos']!r} is no UPOS, such as NOUN or VERB"
        raise input_error(source, line, f"{cause}: other tags go in a column named xpos")
    if feats != BLANK and not is_feats(feats):
        raise input_error(source, line, f"{feats!r} is no FEATS, such as Gender=Neut|Number=Sing")
    xpos = row.get("xpos", "").replace(" ", "_") or BLANK
    return LexiconEntry(row["lemma"], upos, sorted_feats(feats), xpos)


class Lexicon:
    """A form in lower case stands for every case. A header row is optional."""

    def __init__(self, path: Path) -> None:
        source = str(path)
        self.entries: dict[str, list[LexiconEntry]] = {}
        for number, row in _named_rows(_rows(path), source):
            entry = _entry(row, source, number)
            others = self.entries.setdefault(_spelling(row["form"]), [])
            if any(other[1:] == entry[1:] and other != entry for other in others):
                raise input_error(
                    source, number, f"{row['form']} has another lemma on an earlier row"
                )
            others.append(entry)
        if not self.entries:
            raise InputError(f"{source}: the lexicon has no rows")

    def find(self, form: str, small: str) -> list[LexiconEntry]:
        """`small` is the form in lower case."""
        return self.entries.get(_spelling(form)) or self.entries.get(_spelling(small), [])

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self.entries)

    def goes_on(self, form: str, small: str) -> bool:
        """Whether a longer form begins so."""
        for start in {_spelling(form), _spelling(small)}:
            place = bisect_left(self._in_order, start + "\0")
            if place < len(self._in_order) and self._in_order[place].startswith(start):
                return True
        return False


def fill_from(entries: list[LexiconEntry], sentence: Sentence, guess: Sentence, index: int) -> None:
    """Fill a word's blanks from the entry nearest to the model's `guess`."""
    features = set(guess.feats[index].split("|"))

    def nearness(entry: LexiconEntry) -> tuple[bool, bool, bool, int]:
        shared = len(features.intersection(entry.feats.split("|")))
        has_xpos = entry.xpos == guess.xpos[index]
        return entry.upos == guess.upos[index], entry.upos == BLANK, has_xpos, shared

    columns = sentence.lemmas, sentence.upos, sentence.feats, sentence.xpos
    for column, value in zip(columns, max(entries, key=nearness), strict=True):
        column[index] = value if column[index] == BLANK else column[index]
