"""A sentence's basic tree, laid out for walking."""

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.syntax.columns import features
from udpipe_swap.syntax.loops import children_of, from_the_top, having, without_subtypes

SUBJECTS = ("nsubj", "csubj")
# The lemmas of the negators to which some treebanks give no feature.
_NEGATORS = {
    "aldrei", "aldrig", "chưa", "değil", "dim", "ekki", "ikke", "inte", "không", "n't", "never",
    "nicht", "nie", "niet", "no", "nooit", "not", "nunca", "não", "δεν", "μην", "இல்", "ไม่", "못",
    "안", "않",
}  # fmt: skip
# "Not only" denies nothing.
_ONLY = {"alleen", "bara", "bare", "nur", "only", "seulement", "solo", "só", "tylko", "только"}


class Tree:
    """Its lists are by word id, with the root at 0. `relations` are without their subtypes."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.heads = [0, *sentence.heads]
        self.deprels = ["", *sentence.deprels]
        self.relations = without_subtypes(self.deprels)
        self.upos = ["", *sentence.upos]
        self.children = children_of(self.heads[1:])

    def feature(self, word: int, name: str) -> str:
        return features(self.sentence.feats[word - 1]).get(name, "")

    def lemma(self, word: int) -> str:
        lemma = self.sentence.lemmas[word - 1]
        return (self.sentence.forms[word - 1] if lemma == BLANK else lemma).lower()

    def children_by(self, head: int, *relations: str) -> list[int]:
        return having(self.children[head], self.relations, relations)

    def top_down(self) -> list[int]:
        return from_the_top(self.children)

    def leans_on_first_conjunct(self, word: int) -> bool:
        """Whether it is a conjunct that has no tense of its own, as in "was seen and heard"."""
        return (
            self.relations[word] == "conj"
            and self.heads[word] > 0
            and self.feature(word, "VerbForm") != "Fin"
            and not self.children_by(word, "aux", "cop", *SUBJECTS)
        )

    def negates(self, word: int) -> bool:
        relation = self.relations[word]
        if relation == "advmod" and word < len(self.sentence) and self.lemma(word + 1) in _ONLY:
            return False
        if relation in ("advmod", "aux", "cop") and self.lemma(word) in _NEGATORS:
            return True
        marks = self.feature(word, "Polarity"), self.feature(word, "PronType")
        return "Neg" in marks or self.deprels[word].endswith("neg")

    def is_passive(self, word: int) -> bool:
        if voice := self.feature(word, "Voice"):
            if "Pass" in voice:
                return True
        elif self.upos[word] == "VERB" and self.leans_on_first_conjunct(word):
            word = self.heads[word]
        return any(self.deprels[child].endswith(":pass") for child in self.children[word])
