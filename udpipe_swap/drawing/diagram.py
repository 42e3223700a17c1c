"""What a picture of a sentence shows, whatever it is drawn with."""

import re
import unicodedata
from dataclasses import dataclass, field

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.trees.projectivity import nonprojective_words
from udpipe_swap.trees.validity import find_cycle

LOW_CONFIDENCE = 0.8
# These would steer a terminal, reorder a line or make XML ill-formed.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04X}", text)


def columns_of(text: str) -> int:
    """How many of a terminal's columns the text takes."""
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )


@dataclass(frozen=True, slots=True)
class Correction:
    """What a gold file has in a word's place, where it differs. `head` goes with `deprel`."""

    is_word: bool
    upos: str | None = None
    deprel: str | None = None
    head: int | None = None


@dataclass
class Diagram:
    """`corrections` are what a gold file has instead, by word id."""

    sentence: Sentence
    corrections: dict[int, Correction] = field(default_factory=dict)
    corrector: str = "gold"

    @property
    def title(self) -> str:
        return printable(self.sentence.comment("text") or self.sentence.text)

    @property
    def is_right_to_left(self) -> bool:
        classes = [unicodedata.bidirectional(c) for form in self.sentence.forms for c in form]
        return classes.count("R") + classes.count("AL") > classes.count("L")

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
        heads = {None: "a word outside this sentence", 0: "ROOT"}
        head = heads.get(fix.head) or f"{fix.head} {self.sentence.forms[(fix.head or 0) - 1]}"
        parts = (fix.upos, fix.deprel and f"{fix.deprel} of {head}")
        return printable(f"{self.corrector}: {', '.join(filter(None, parts))}")
