"""A sentence's basic tree, laid out for walking."""

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.syntax.columns import features, universal

SUBJECTS = ("nsubj", "csubj")


class Tree:
    """Its lists are by word id, with the root at 0. `relations` are without their subtypes."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.heads = [0, *sentence.heads]
        self.deprels = ["", *sentence.deprels]
        self.relations = list(map(universal, self.deprels))
        self.upos = ["", *sentence.upos]
        # The last place is for the words whose head is not known.
        self.children: list[list[int]] = [[] for _ in range(len(sentence) + 2)]
        for word, head in enumerate(sentence.heads, 1):
            self.children[head].append(word)

    def feature(self, word: int, name: str) -> str:
        return features(self.sentence.feats[word - 1]).get(name, "")

    def lemma(self, word: int) -> str:
        lemma = self.sentence.lemmas[word - 1]
        return (self.sentence.forms[word - 1] if lemma == BLANK else lemma).lower()

    def children_by(self, head: int, *relations: str) -> list[int]:
        return [word for word in self.children[head] if self.relations[word] in relations]

    def top_down(self, top: int = 0) -> list[int]:
        """The words under `top`, each after its head. `top` must be in no cycle."""
        words = self.children[top][:]
        for word in words:
            words += self.children[word]
        return words

    def leans_on_first_conjunct(self, word: int) -> bool:
        """Whether it is a conjunct that has no tense of its own, as in "was seen and heard"."""
        return (
            self.relations[word] == "conj"
            and self.heads[word] > 0
            and self.feature(word, "VerbForm") != "Fin"
            and not self.children_by(word, "aux", "cop", *SUBJECTS)
        )

    def is_passive(self, word: int) -> bool:
        if voice := self.feature(word, "Voice"):
            if "Pass" in voice:
                return True
        elif self.upos[word] == "VERB" and self.leans_on_first_conjunct(word):
            word = self.heads[word]
        return any(self.deprels[child].endswith(":pass") for child in self.children[word])
