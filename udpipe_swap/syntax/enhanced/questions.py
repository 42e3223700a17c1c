"""What treebanks answer differently. Each question holds the facts that its answer may turn on.

`usual` is the answer by UD's guidelines, as far as the basic tree tells.
"""

from typing import NamedTuple

YES, NO = "yes", "no"


class SharedHead(NamedTuple):
    """Does a later conjunct depend on a head of the first?"""

    usual: str
    relation: str
    # Whether the first conjunct has this head in the basic tree.
    is_basic: bool
    upos: str
    has_subject: bool
    is_nested: bool


class SharedDependent(NamedTuple):
    """Does a dependent of the first conjunct also depend on a later one?"""

    usual: str
    relation: str
    # Before the first conjunct, between the two, or after the later.
    place: str
    is_basic: bool
    # Of the later conjunct: whether it has such a dependent, a subject, and anything before it.
    has_own: bool
    has_subject: bool
    is_bare: bool
    has_conjunction: bool
    upos: str
    # Whether the conjuncts have the same tag, and differ in no feature that they would share.
    is_alike: bool
    agrees: bool


class Control(NamedTuple):
    """Is this argument of a verb the subject of its open complement?"""

    usual: str
    relation: str
    case: str
    verb: str
    is_infinitive: bool
    upos: str


class Relativizer(NamedTuple):
    """Does this word of a clause stand for the noun that the clause modifies?"""

    usual: str
    clause: str
    relation: str
    lemma: str
    upos: str
    pronoun_type: str
    is_first: bool


class Replacement(NamedTuple):
    """Does the noun, or still its relative pronoun, have the pronoun's arc in the clause?"""

    usual: str
    is_noun: bool
    relation: str


class Gap(NamedTuple):
    """Is the noun this missing argument of a relative clause that has no pronoun?"""

    usual: str
    relation: str
    noun: str
    verb: str
    upos: str
    has_marker: bool


class Marking(NamedTuple):
    """How is an arc spelt, given its dependent's markers? The answer is a template of the facts."""

    label: str
    relation: str
    # The markers with their fixed parts: as lemmas, as forms, and the first and the last alone.
    lemmas: str
    forms: str
    first: str
    last: str
    case: str
    marker_case: str
    # A word such as "when" that opens an unmarked clause.
    adverb: str
    upos: str
    head_upos: str


class Role(NamedTuple):
    """How is an arc spelt that a word gains? The answer is a template of the facts."""

    label: str
    relation: str
    # Control, coordination or a relative clause.
    source: str
    is_passive: bool
    upos: str


Choice = SharedHead | SharedDependent | Control | Relativizer | Replacement | Gap
Spelling = Marking | Role
