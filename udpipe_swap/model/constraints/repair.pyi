from collections.abc import Callable, Iterable
from enum import IntEnum

from udpipe_swap.kernels.arrays import Array

PARSER_VOTE: float

Rule = IntEnum(
    "Rule",
    "PART_OF_SPEECH LEAF DIRECTION SINGLE NOMINAL_OBLIQUE FIXED_NAME SPLIT_WORD CROSSING UNLISTED",
)
TagBit = IntEnum("TagBit", "ACTS_AS_SHIFT NEGATION POSSESSIVE TYPO BARE_X NOMINAL NAME AUXILIARY")
RelationBit = IntEnum(
    "RelationBit",
    "UNIVERSAL SUBJECT OBJECT MARKS_CLAUSE ARGUMENT RIGHTWARD OBL COP ADVMOD FIXED GOESWITH PUNCT FORBIDDEN",  # noqa: E501
)
WordBit = IntEnum("WordBit", "TAG_GIVEN RELATION_GIVEN HEAD_GIVEN AFTER_SPACE")

class Analysis:
    def __init__(
        self,
        rules: Array,
        offsets: Array,
        heads: Array,
        tag_codes: Array,
        relation_codes: Array,
        known: Array,
        lemmas: list[str],
        auxiliaries: frozenset[str],
        copulas: frozenset[str],
    ) -> None: ...
    def faults(self) -> Array: ...
    def repair(
        self,
        sentences: Iterable[int],
        tags: Array,
        relations: Array,
        tag_inventory: Array,
        relation_inventory: Array,
        tag_scores: Callable[[Array], Array],
        relation_scores: Array,
        chances: Array,
    ) -> None: ...
