"""A stretch of XML as text: which white space counts, and where markup stands for some."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from udpipe_swap.corpus.fields import Fields
from udpipe_swap.corpus.formats.markup import OTHER, START, Tag, escape
from udpipe_swap.corpus.formats.records import GivenToken, GivenWord, Record
from udpipe_swap.corpus.spacing import is_usually_spaced

_VIRTUAL_SPACE = Tag(OTHER, "", covers=1)


class Gap(Enum):
    """What markup says of the gap that it is in. The earlier overrules the later."""

    VERSE_END = auto()
    GLUE = auto()
    SPACE = auto()
    # Two things meet, so there is a space unless punctuation is there.
    APART = auto()


@dataclass(eq=False)
class MarkedToken:
    """A token that the input gives: each of its words' start tag and attributes."""

    words: list[tuple[Tag, Fields]] = field(default_factory=list)
    # Those of the element around its words, if it has one.
    attributes: Fields = field(default_factory=dict)


class _Letters(NamedTuple):
    """Text with no white space at its ends."""

    text: str
    token: MarkedToken | None


# A bare string is white space.
_Item = _Letters | Tag | Gap | str


def _blank(gap: list[_Item]) -> str:
    return "".join(item for item in gap if isinstance(item, str))


def _spacing(before: _Letters, gap: list[_Item], after: _Letters, is_spaced: bool) -> str | None:
    """What the gap reads as; None if that is its own white space.

    `is_spaced` says that the input puts spaces between its tokens where the text has them.
    """
    blank, has_token = _blank(gap), bool(before.token or after.token)
    if Gap.GLUE in gap and Gap.VERSE_END not in gap:
        return ""
    if before.token and before.token is after.token:
        is_layout = "\n" in blank and any(isinstance(item, Tag) for item in gap)
        return " " if blank and not is_layout else ""
    if blank:
        return " " if has_token else None
    if Gap.SPACE in gap or Gap.VERSE_END in gap:
        return " "
    is_apart = Gap.APART in gap or bool(before.token and after.token and not is_spaced)
    return " " if is_apart and is_usually_spaced(before.text[-1], after.text[0]) else ""


def _given(token: MarkedToken, start: int, end: int, places: dict[int, int]) -> GivenToken:
    """`places` has each tag's place in the markup, by its identity."""
    is_multiword = len(token.words) > 1
    words = []
    for tag, attributes in token.words:
        fields = token.attributes | attributes
        form = fields.pop("norm") if is_multiword else ""
        words.append(GivenWord(form, fields, places.get(id(tag))))
    return GivenToken(start, end, tuple(words))


class Stretch:
    """What has come since the last record. `boundary` is where a block last broke it."""

    def __init__(self) -> None:
        self.items: list[_Item] = []
        self.boundary = self.size = 0

    def add(self, item: Tag | Gap) -> None:
        self.items.append(item)

    def add_text(self, text: str, token: MarkedToken | None) -> None:
        letters = text.strip()
        before, _, after = text.partition(letters) if letters else (text, "", "")
        self.items += filter(None, (before, letters and _Letters(letters, token), after))
        self.size += len(text)

    def break_here(self) -> None:
        self.boundary = len(self.items)

    def take(self, record: Record) -> None:
        """Move all before the boundary into a record. Its text ends with one space."""
        items, self.items = self.items[: self.boundary], self.items[self.boundary :]
        self.boundary = self.size = 0
        letters, gaps = list[_Letters](), [list[_Item]()]
        for item in items:
            if isinstance(item, _Letters):
                letters.append(item)
                gaps.append([])
            else:
                gaps[-1].append(item)
        between = list(zip(letters, gaps[1:], letters[1:], strict=False))
        is_spaced = any(
            before.token is not after.token and _blank(gap) == " " for before, gap, after in between
        )
        spacings = ["", *(_spacing(*each, is_spaced) for each in between)]
        spacings += ["" if Gap.GLUE in gaps[-1] else " "] * bool(letters)
        _Assembly(record).join(letters, gaps, spacings)


class _Assembly:
    def __init__(self, record: Record) -> None:
        self.record, self.size = record, 0
        self.parts: list[str] = []
        self.markup: list[tuple[int, Tag]] = []

    def write(self, text: str) -> None:
        self.parts.append(text)
        self.size += len(text)

    def write_gap(self, gap: list[_Item], spacing: str | None) -> None:
        """White space that does not count is kept as markup. A space goes after the end tags."""
        for item in [*gap, Gap.SPACE]:
            if spacing and not (isinstance(item, Tag) and item.kind != START):
                self.markup.append((self.size, _VIRTUAL_SPACE))
                self.write(spacing)
                spacing = ""
            if isinstance(item, Tag):
                self.markup.append((self.size, item))
            elif isinstance(item, str) and spacing is None:
                self.write(item)
            elif isinstance(item, str):
                self.markup.append((self.size, Tag(OTHER, escape(item))))

    def join(
        self, letters: list[_Letters], gaps: list[list[_Item]], spacings: list[str | None]
    ) -> None:
        spans: dict[MarkedToken, list[int]] = {}
        self.write_gap(gaps[0], spacings[0])
        for (text, token), gap, spacing in zip(letters, gaps[1:], spacings[1:], strict=True):
            if token:
                spans.setdefault(token, [self.size, 0])[1] = self.size + len(text)
            self.write(text)
            self.write_gap(gap, spacing)
        places = {id(tag): place for place, (_, tag) in enumerate(self.markup)} if spans else {}
        record = self.record
        record.content, record.markup = "".join(self.parts), self.markup
        record.tokens = [_given(token, start, end, places) for token, (start, end) in spans.items()]
