"""Text as the tokenizers see it: each gap is one space, and each character has a kind."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property, partial

import numpy as np

from udpipe_swap.corpus.characters import INVISIBLE, JOINERS, mask_terminal_codes
from udpipe_swap.corpus.rare_characters import RarePattern
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.scanning import Flag, Kind, Marks, atom_spans, fill_scan, token_spans

_, GAP, LETTER, DIGIT, SINGLE, PICTURE, _JOINER = map(int, Kind)
_CLUSTERS, _COMBINES = map(int, Flag)
# A letter of no case.
_FOR_COMBINING = np.uint32(ord("ǀ"))
# What a gap holds.
SPACE, LINE_BREAK, PARAGRAPH_BREAK = 1, 2, 3

_INVISIBLE, _JOINERS = re.compile(f"[{INVISIBLE}]"), re.compile(f"[{JOINERS}]")
UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f\U00020000-\U0003134f"
_WRAP = f"(?s)[\r\n](?<=[{UNSPACED}][\r\n])(?<![。！？].)(?:(?<=\r)\n)?(?=[{UNSPACED}“”])"
_PAUSE, _BLANK_LINE = RarePattern("[。、，！？]"), re.compile(r"\n\s*\n")
_WRAPPED_WIDTH, _FULL_LINE = 100, 0.6


@cache
def _among(characters: str) -> Callable[[str], object]:
    import regex

    match: Callable[[str], object] = regex.compile(f"[{characters}]").match
    return match


def _kind(character: str, verbatim: bool) -> int:
    if character.isspace() or (not verbatim and _INVISIBLE.match(character)):
        return GAP
    if _JOINERS.match(character):
        return (SINGLE if verbatim else _JOINER) | _CLUSTERS
    category = unicodedata.category(character)
    kind = LETTER if category[0] in "LM" else DIGIT if category == "Nd" else SINGLE
    if character < "\u0300" or "\u2010" <= character <= "\u2027":
        return kind
    unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\p{Tibetan}\p{Yi}"
    if _among(r"\p{Emoji_Presentation}\p{Regional_Indicator}\u2600-\u27bf")(character):
        kind = PICTURE
    elif _among(unspaced)(character):
        kind = SINGLE
    if _among(r"\p{GCB=Other}\p{GCB=LV}\p{GCB=LVT}")(character):
        return kind | (_COMBINES | _CLUSTERS) * (category[0] == "M")
    if category[0] in "LM" and _among(r"\p{GCB=Extend}\p{GCB=SpacingMark}")(character):
        # A virama also joins the letter after it.
        return kind | _COMBINES | _CLUSTERS * (unicodedata.combining(character) == 9)
    return kind | _CLUSTERS


@cache
def _kind_table(verbatim: bool) -> Array:
    """Filled in as characters are met."""
    return np.zeros(0x110000, np.uint8)


def _wraps(text: str) -> list[int]:
    """After a line that is much shorter than the next, such as a heading, the break stays."""
    places: list[int] = []
    if text.isascii() or not _PAUSE.is_in(text):
        return places
    for match in re.finditer(_WRAP, text):
        start, end = match.span()
        before = text[max(start - _WRAPPED_WIDTH, 0) : start].rpartition("\n")[2]
        after = text[end : end + _WRAPPED_WIDTH].partition("\n")[0]
        # It looks no further than its own paragraph.
        lines = _BLANK_LINE.split(text[end : end + _WRAPPED_WIDTH])[0]
        if _PAUSE.is_in(before) or (_PAUSE.is_in(lines) and len(before) >= _FULL_LINE * len(after)):
            places.append(start)
    return places


class Scan:
    """`text` has no gap at either end. Arrays have an entry for each of its characters.

    `origin` is each one's place in `source`, and `gaps` what kind of gap each space was.
    With `verbatim`, only white space is a gap. With `unwraps`, a line break that only wraps a
    script without spaces is left out, and `wraps` has the character after each.
    """

    text: str
    origin: Array
    codes: Array
    kinds: Array
    # The kinds with their flags.
    flags: Array
    gaps: Array
    is_space: Array
    spaces: Array
    wraps: list[int]
    marks: Marks
    has_pictures: bool
    has_flags: bool
    has_combining: bool

    def __init__(self, source: str, verbatim: bool = False, unwraps: bool = False) -> None:
        self.source, seen = source, source if verbatim else mask_terminal_codes(source)
        wraps = _wraps(seen) if unwraps else []
        fill_scan(self, seen, _kind_table(verbatim), partial(_kind, verbatim=verbatim), wraps)

    @cached_property
    def lettered(self) -> str:
        """`text` with a letter for each combining mark, which `\\w` and `isalpha` would stop at."""
        if not self.has_combining:
            return self.text
        codes = np.where(self.flags >= _COMBINES, _FOR_COMBINING, self.codes)
        return codes.tobytes().decode("utf-32-le")

    @cached_property
    def is_inside_grapheme(self) -> Array:
        """Whether the next character belongs to the same grapheme."""
        inside = np.zeros(len(self.text), bool)
        if not self.has_flags:
            return inside
        inside[:-1] = (self.flags[1:] & _COMBINES + _CLUSTERS == _COMBINES) & ~self.is_space[:-1]
        if marks := np.flatnonzero(self.flags & _CLUSTERS).tolist():
            import regex

            for start, end in self.words_at(marks):
                for grapheme in regex.finditer(r"\X", self.text[start:end]):
                    inside[start + grapheme.start() : start + grapheme.end() - 1] = True
            # A soft hyphen or a word joiner is a grapheme of its own, but never a token.
            for joiner in _JOINERS.finditer(self.text, 1):
                place = joiner.start()
                inside[place - 1] = not self.is_space[place - 1]
                if self.kinds[place - 1] == LETTER and self.text[place + 1 : place + 2].isalpha():
                    inside[place] = True
        return inside

    def in_one_paragraph(self, start: int, end: int) -> bool:
        return PARAGRAPH_BREAK not in self.gaps[start:end].tobytes()

    def words_at(self, places: list[int]) -> list[tuple[int, int]]:
        """The stretches between spaces that hold these characters."""
        words, end = [], 0
        for place in sorted(places):
            if place >= end:
                start, end = self.text.rfind(" ", end, place) + 1, self.text.find(" ", place)
                words.append((start, end := end if end >= 0 else len(self.text)))
        return words

    def atoms(self) -> tuple[Array, Array]:
        """The starts and ends of the runs of letters, runs of digits and other graphemes."""
        is_inside = self.is_inside_grapheme.view(np.uint8) if self.has_flags else None
        return atom_spans(self.kinds, is_inside)

    def tokens(self, labels: Array) -> tuple[Array, Array]:
        """The starts and ends of the stretches that `labels` end, less any space."""
        return token_spans(self.kinds, labels)
