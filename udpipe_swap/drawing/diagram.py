"""What a picture of a sentence shows, whatever it is drawn with."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.syntax.columns import enhanced_arcs
from udpipe_swap.trees.projectivity import nonprojective_words
from udpipe_swap.trees.validity import find_cycle

LOW_CONFIDENCE = 0.8
# These would steer a terminal, reorder a line or make XML ill-formed.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_DIRECTIONS = {"L": "ltr", "R": "rtl", "AL": "rtl"}
_NOT_OF_THE_LANGUAGE = ("PROPN", "SYM", "X")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04X}", text)


def columns_of(text: str) -> int:
    """How many of a terminal's columns the text takes."""
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )


def direction_of(text: str) -> str:
    """That of its first letter, "ltr" or "rtl"; or empty, for marks and numbers."""
    classes = map(unicodedata.bidirectional, text)
    return next((_DIRECTIONS[name] for name in classes if name in _DIRECTIONS), "")


@dataclass(frozen=True, slots=True)
class Correction:
    """What a gold file has in a word's place, where it differs. `head` goes with `deprel`."""

    is_word: bool
    upos: str | None = None
    deprel: str | None = None
    head: int | None = None


@dataclass
class Diagram:
    """`corrections` are what a gold file has instead, by word id. `lit` are ids by name."""

    sentence: Sentence
    corrections: dict[int, Correction] = field(default_factory=dict)
    corrector: str = "gold"
    lit: Mapping[str, int] = field(default_factory=dict)
    shows_enhanced: bool = True

    @property
    def title(self) -> str:
        return printable(self.sentence.comment("text") or self.sentence.text)

    @property
    def is_right_to_left(self) -> bool:
        """By most of its words, or else its first. Latin names and addresses do not count."""
        directions = [
            direction
            for place, (form, tag) in enumerate(
                zip(self.sentence.forms, self.sentence.upos, strict=True)
            )
            if (direction := direction_of(form)) == "rtl"
            or (direction and not _is_name(form, tag, place == 0))
        ]
        lead = directions.count("rtl") - directions.count("ltr")
        return lead > 0 or (lead == 0 and directions[:1] == ["rtl"])

    @property
    def extra_arcs(self) -> list[tuple[int, int, str]]:
        """The head, dependent and label of each enhanced arc that the basic tree lacks."""
        arcs = enhanced_arcs(self.sentence) if self.shows_enhanced else ()
        return [arc for arc in arcs if arc[0] != self.sentence.heads[arc[1] - 1]]

    @property
    def crossing(self) -> set[int]:
        heads = self.sentence.heads
        return set() if min(heads) < 0 or find_cycle(heads) else set(nonprojective_words(heads))

    def doubt(self, word_id: int) -> float | None:
        """The word's confidence, if it is low."""
        confidence = self.sentence.word(word_id).confidence
        return confidence if confidence is not None and 0 <= confidence < LOW_CONFIDENCE else None

    def remark(self, word_id: int) -> str:
        """What gold has instead, in words."""
        fix = self.corrections.get(word_id)
        if fix is None or not fix.is_word:
            return "not a word in gold" if fix else ""
        parts = (fix.upos, fix.deprel and self.arc_in_words(fix.head, fix.deprel))
        return printable(f"{self.corrector}: {', '.join(filter(None, parts))}")

    def arc_in_words(self, head: int | None, label: str) -> str:
        if head:
            return f"{label} of {head} {self.sentence.forms[head - 1]}"
        return f"{label} of {'ROOT' if head == 0 else 'a word outside this sentence'}"


def _is_name(form: str, upos: str, is_first: bool) -> bool:
    has_capital = form[is_first:] != form[is_first:].lower()
    return upos in _NOT_OF_THE_LANGUAGE or has_capital or bool(re.search(r"\w[./@]\w|[0-9]", form))
