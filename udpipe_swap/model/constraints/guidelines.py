"""The rules that UD's guidelines give for every language, and what one language adds to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, UPOS_TAGS, Sentence
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.constraints.repair import Analysis, RelationBit, Rule, TagBit, WordBit

_UPOS = f"{UPOS_TAGS} {BLANK}"
_RELATIONS = (
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse "
    "dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan "
    "parataxis punct reparandum root vocative xcomp _"
)
# The last of each stands for any that UD does not have.
UPOS, RELATIONS = _UPOS.split(), _RELATIONS.split()

_PARTS_OF_SPEECH = {
    "advmod": "ADV ADJ CCONJ DET PART SYM",
    "aux": "AUX",
    "case": "ADP ADV CCONJ INTJ NOUN PART SCONJ SYM VERB X _",
    "cc": "ADP ADV CCONJ PART SCONJ SYM X _",
    "cop": "AUX PRON DET SYM",
    "det": "DET PRON",
    "expl": "PRON DET PART",
    "mark": "ADP ADV CCONJ PART SCONJ SYM VERB X _",
    "nummod": "NUM NOUN SYM",
    "punct": "PUNCT",
    "root": _UPOS,
}
_OF_ANY_WORD = "goeswith reparandum conj punct"
# Function words are leaves, but for these children.
_CHILDREN = {
    "aux": f"{_OF_ANY_WORD} fixed cc",
    "cop": f"{_OF_ANY_WORD} fixed cc",
    "case": f"{_OF_ANY_WORD} fixed cc advmod obl",
    "mark": f"{_OF_ANY_WORD} fixed cc advmod obl",
    "clf": f"{_OF_ANY_WORD} fixed cc advmod obl",
    "det": f"{_OF_ANY_WORD} fixed cc advmod obl det case clf flat compound discourse parataxis",
    "cc": f"{_OF_ANY_WORD} fixed",
    "fixed": _OF_ANY_WORD,
    "punct": "punct",
    "goeswith": "",
}
_OF_POSSESSIVES = {"det": "appos acl nmod"}
_RELATIONS_WITH = {
    RelationBit.SUBJECT: "nsubj csubj",
    RelationBit.OBJECT: "obj",
    RelationBit.MARKS_CLAUSE: "cop nsubj csubj",
    RelationBit.ARGUMENT: "nsubj obj iobj obl vocative dislocated expl nmod",
    RelationBit.RIGHTWARD: "conj fixed flat goeswith appos",
    RelationBit.OBL: "obl",
    RelationBit.COP: "cop",
    RelationBit.ADVMOD: "advmod",
    RelationBit.FIXED: "fixed",
    RelationBit.GOESWITH: "goeswith",
    RelationBit.PUNCT: "punct",
}
_BITS_OF = {
    name: sum(bit for bit, names in _RELATIONS_WITH.items() if name in names.split())
    for name in RELATIONS
}
_ANY = 2**64 - 1


def _number(name: str, known: list[str]) -> int:
    return known.index(name if name in known else BLANK)


def _set_of(names: str, known: list[str]) -> int:
    return sum(1 << known.index(name) for name in names.split())


def universal(relation: str) -> str:
    name = relation.partition(":")[0]
    return name if name in _BITS_OF else BLANK


def tag_code(upos: str, feats: str) -> int:
    features = feats.split("|")
    acts_as = next((f[7:] for f in features if f.startswith("ExtPos=")), upos)
    return (
        _number(upos, UPOS)
        | _number(acts_as, UPOS) << TagBit.ACTS_AS_SHIFT
        | TagBit.NEGATION * (upos in ("PART", "ADV") and "Polarity=Neg" in features)
        | TagBit.POSSESSIVE * ("Poss=Yes" in features)
        | TagBit.TYPO * ("Typo=Yes" in features)
        | TagBit.BARE_X * (upos == "X" and feats == BLANK)
        | TagBit.NOMINAL * (upos in ("NOUN", "PROPN", "PRON"))
        | TagBit.NAME * (acts_as == "PROPN")
        | TagBit.AUXILIARY * (upos == "AUX")
    )


def follows_space(sentence: Sentence, index: int) -> bool:
    if any(token.first <= index + 1 <= token.last + 1 for token in sentence.multiwords):
        return False
    return "SpaceAfter=No" not in sentence.misc[index - 1]


@dataclass(frozen=True)
class Guidelines:
    """One language's. `features` lists each UPOS's, and `waived` each relation's rules."""

    features: dict[str, list[str]]
    relations: list[str]
    auxiliaries: list[str]
    copulas: list[str]
    waived: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def _features(self) -> dict[str, set[str]]:
        return {upos: set(features) for upos, features in self.features.items()}

    @cached_property
    def _lemmas(self) -> tuple[frozenset[str], frozenset[str]]:
        return frozenset([*self.auxiliaries, BLANK]), frozenset([*self.copulas, BLANK])

    @cached_property
    def _rules(self) -> Array:
        rows = []
        for name in RELATIONS:
            parts = _set_of(_PARTS_OF_SPEECH.get(name, _UPOS.replace("PUNCT", "")), UPOS)
            children = _set_of(_CHILDREN[name], RELATIONS) if name in _CHILDREN else _ANY
            possessed = children | _set_of(_OF_POSSESSIVES.get(name, ""), RELATIONS)
            waived = sum(Rule[rule.upper()] for rule in set(self.waived.get(name, ())))
            rows.append((parts, children, possessed, waived))
        return np.array(rows, np.uint64)

    def permitted_feats(self, upos: str, feats: str) -> str:
        """FEATS without the values that this UPOS cannot have."""
        permitted, kept = self._features.get(upos, set()), []
        if permitted.issuperset(feats.split("|")):
            return feats
        for feature in feats.split("|"):
            name, _, values = feature.partition("=")
            if left := [value for value in values.split(",") if f"{name}={value}" in permitted]:
                kept.append(f"{name}={','.join(left)}")
        return "|".join(kept) or BLANK

    def permitted_relation(self, relation: str) -> str:
        """The relation without a subtype that the language lacks."""
        return relation if relation in self.relations else relation.partition(":")[0]

    def relation_code(self, relation: str) -> int:
        name = universal(relation)
        code = RELATIONS.index(name) | _BITS_OF[name]
        if relation in ("nsubj:outer", "csubj:outer"):
            code -= RelationBit.SUBJECT
        return code | RelationBit.FORBIDDEN * (relation not in self.relations)

    def analysis(
        self,
        sentences: Sequence[Sentence],
        offsets: Array,
        heads: Array,
        codes: tuple[Array, Array],
        lemmas: list[str],
        known: Array,
    ) -> Analysis:
        """`codes` are those of the words' tags and relations; `known` has their `WordBit`s."""
        for word in (codes[1] & int(RelationBit.GOESWITH)).nonzero()[0].tolist():
            number = int(offsets.searchsorted(word, "right")) - 1
            if follows_space(sentences[number], word - offsets[number]):
                known[word] |= int(WordBit.AFTER_SPACE)
        return Analysis(self._rules, offsets, heads, *codes, known, lemmas, *self._lemmas)
