"""Text as the tokenizers see it: each gap is one space, and each character has a kind."""

import re
import unicodedata
from functools import cache, cached_property
from itertools import chain

import numpy as np

from udpipe_swap.corpus.characters import INVISIBLE, JOINERS, mask_terminal_codes
from udpipe_swap.kernels.arrays import Array, distinct, runs_of_rows

# The kinds of character. Letters and digits form runs; the others stand alone.
_UNSEEN, GAP, LETTER, DIGIT, SINGLE, PICTURE, _JOINER = range(7)
# Flags on a kind: only Unicode's rules say which graphemes it is in; it is a combining mark.
_CLUSTERS, _COMBINES = 8, 16
# A letter of no case.
_FOR_COMBINING = np.uint32(ord("ǀ"))
# What a gap holds.
SPACE, LINE_BREAK, PARAGRAPH_BREAK = 1, 2, 3

_INVISIBLE, _JOINERS = re.compile(f"[{INVISIBLE}]"), re.compile(f"[{JOINERS}]")
UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f\U00020000-\U0003134f"
_WRAP = f"(?s)[\r\n](?<=[{UNSPACED}][\r\n])(?<![。！？].)(?:(?<=\r)\n)?(?=[{UNSPACED}“”])"
_LETTER_BLOCKS = np.array([0xE00, 0xF00, 0x3041, 0xA000], np.uint32)
_PAUSE, _BLANK_LINE = re.compile("[。、，！？]"), re.compile(r"\n\s*\n")
_WRAPPED_WIDTH, _FULL_LINE = 100, 0.6


def _kind(character: str, verbatim: bool) -> int:
    if character.isspace() or (not verbatim and _INVISIBLE.match(character)):
        return GAP
    if _JOINERS.match(character):
        return (SINGLE if verbatim else _JOINER) | _CLUSTERS
    category = unicodedata.category(character)
    kind = LETTER if category[0] in "LM" else DIGIT if category == "Nd" else SINGLE
    if character < "\u0300" or "\u2010" <= character <= "\u2027":
        return kind
    import regex

    unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\p{Tibetan}\p{Yi}"
    if regex.match(r"[\p{Emoji_Presentation}\p{Regional_Indicator}\u2600-\u27bf]", character):
        kind = PICTURE
    elif regex.match(f"[{unspaced}]", character):
        kind = SINGLE
    if regex.match(r"[\p{GCB=Other}\p{GCB=LV}\p{GCB=LVT}]", character):
        return kind | (_COMBINES | _CLUSTERS) * (category[0] == "M")
    if category[0] in "LM" and regex.match(r"[\p{GCB=Extend}\p{GCB=SpacingMark}]", character):
        # A virama also joins the letter after it.
        return kind | _COMBINES | _CLUSTERS * (unicodedata.combining(character) == 9)
    return kind | _CLUSTERS


@cache
def _kind_table(verbatim: bool) -> Array:
    """Filled in as characters are met."""
    return np.zeros(0x110000, np.uint8)


def _kinds(codes: Array, verbatim: bool) -> Array:
    table = _kind_table(verbatim)
    kinds: Array = table.take(codes)
    if not kinds.all():
        for code in set(codes[kinds == _UNSEEN].tolist()):
            table[code] = _kind(chr(code), verbatim)
        kinds = table.take(codes)
    for place in np.flatnonzero(kinds == _JOINER | _CLUSTERS).tolist():
        kinds[place] = GAP if place == 0 or kinds[place - 1] == GAP else SINGLE | _CLUSTERS
    return kinds


def _wraps(text: str) -> list[int]:
    """After a line that is much shorter than the next, such as a heading, the break stays."""
    places = []
    for match in re.finditer(_WRAP, text):
        start, end = match.span()
        before = text[max(start - _WRAPPED_WIDTH, 0) : start].rpartition("\n")[2]
        after = text[end : end + _WRAPPED_WIDTH].partition("\n")[0]
        # It looks no further than its own paragraph.
        lines = _BLANK_LINE.split(text[end : end + _WRAPPED_WIDTH])[0]
        if _PAUSE.search(before) or (
            _PAUSE.search(lines) and len(before) >= _FULL_LINE * len(after)
        ):
            places.append(start)
    return places


class Scan:
    """`text` has no gap at either end. Arrays have an entry for each of its characters.

    `origin` is each one's place in `source`, and `gaps` what kind of gap each space was.
    With `verbatim`, only white space is a gap. With `unwraps`, a line break that only wraps a
    script without spaces is left out, and `wraps` has the character after each.
    """

    def __init__(self, source: str, verbatim: bool = False, unwraps: bool = False) -> None:
        self.source, seen = source, source if verbatim else mask_terminal_codes(source)
        self.source_codes = codes = np.frombuffer(seen.encode("utf-32-le"), np.uint32)
        kinds = _kinds(codes, verbatim)
        is_gap = kinds == GAP
        is_kept = ~is_gap
        is_kept[1:] |= ~is_gap[:-1]
        wraps = _wraps(seen) if unwraps and codes.max(initial=0) >= ord(UNSPACED[0]) else []
        is_kept[wraps] = False
        origin = np.flatnonzero(is_kept)
        self.wraps = origin.searchsorted(wraps)
        self.origin = origin = origin[:-1] if len(origin) and is_gap[origin[-1]] else origin
        self.kinds = kinds.take(origin)
        self.is_space = self.kinds == GAP
        self.codes = np.where(self.is_space, np.uint32(ord(" ")), codes.take(origin))
        self.text = self.codes.tobytes().decode("utf-32-le")
        self._flags = self.kinds
        self.kinds = self.kinds & _CLUSTERS - 1
        self.gaps = self._gaps(codes)

    def _gaps(self, codes: Array) -> Array:
        gaps = self.is_space.astype(np.uint8)
        ends = np.flatnonzero((codes == 10) | (codes == 13) | (codes == 0x2029))
        is_crlf = (codes[ends] == 13) & (codes.take(ends + 1, mode="clip") == 10)
        spaces = runs_of_rows(self.origin, ends[~is_crlf])
        weights = np.where(codes[ends[~is_crlf]] == 0x2029, 2, 1)
        inside = (spaces >= 0) & (spaces < len(gaps) - 1)
        inside[inside] = self.is_space[spaces[inside]]
        firsts = np.flatnonzero(np.diff(spaces[inside], prepend=-1))
        spaces = spaces[inside][firsts]
        if len(spaces):
            gaps[spaces] += np.add.reduceat(weights[inside], firsts).clip(max=2).astype(np.uint8)
        return np.asarray(gaps)

    @cached_property
    def lettered(self) -> str:
        """`text` with a letter for each combining mark, which `\\w` and `isalpha` would stop at."""
        if self._flags.max(initial=0) < _COMBINES:
            return self.text
        codes = np.where(self._flags >= _COMBINES, _FOR_COMBINING, self.codes)
        return codes.tobytes().decode("utf-32-le")

    @cached_property
    def is_inside_grapheme(self) -> Array:
        """Whether the next character belongs to the same grapheme."""
        inside = np.zeros(len(self.text), bool)
        if self._flags.max(initial=0) < _CLUSTERS:
            return inside
        inside[:-1] = (self._flags[1:] & _COMBINES + _CLUSTERS == _COMBINES) & ~self.is_space[:-1]
        if len(marks := np.flatnonzero(self._flags & _CLUSTERS)):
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

    @cached_property
    def spaces(self) -> Array:
        return np.flatnonzero(self.is_space)

    @cached_property
    def _marks(self) -> dict[int, Array]:
        """Places by code, but for those in the blocks of Thai, kana and Han."""
        places = np.flatnonzero(self.kinds >= SINGLE)
        blocks = _LETTER_BLOCKS.searchsorted(self.codes[places], "right")
        places = places[blocks % 2 == 0]
        places = places[self.codes[places].argsort(kind="stable")]
        codes = self.codes[places]
        firsts = np.flatnonzero(np.diff(codes, prepend=-1))
        return dict(zip(codes[firsts].tolist(), np.split(places, firsts[1:]), strict=False))

    def places_of(self, marks: str) -> list[int]:
        """In order. Letters and digits are not found."""
        found = [self._marks[code].tolist() for code in map(ord, marks) if code in self._marks]
        return sorted(chain(*found))

    def in_one_paragraph(self, start: int, end: int) -> bool:
        return PARAGRAPH_BREAK not in self.gaps[start:end].tobytes()

    def words_at(self, places: Array) -> list[tuple[int, int]]:
        """The stretches between spaces that hold these characters."""
        edges = np.concatenate([[-1], self.spaces, [len(self.text)]])
        after = distinct(np.searchsorted(edges, places))
        return list(zip((edges[after - 1] + 1).tolist(), edges[after].tolist(), strict=True))

    def atoms(self) -> tuple[Array, Array]:
        """The starts and ends of the runs of letters, runs of digits and other graphemes."""
        kinds = self.kinds
        is_last = np.ones(len(kinds), bool)
        is_last[:-1] = (kinds[:-1] != kinds[1:]) | (kinds[:-1] >= SINGLE)
        return self.spans(np.flatnonzero(is_last & ~self.is_inside_grapheme & ~self.is_space))

    def spans(self, lasts: Array) -> tuple[Array, Array]:
        """The starts and ends of the stretches that end with these characters, less any space."""
        starts = np.zeros_like(lasts)
        starts[1:] = lasts[:-1] + 1
        return starts + self.is_space[starts], lasts + 1
