"""The enhanced graph of one sentence."""

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.syntax.columns import universal
from udpipe_swap.syntax.enhanced.conventions import Conventions
from udpipe_swap.syntax.tree import Tree


class Graph(Tree):
    """`arcs` start as a copy of the basic tree, which stays as it is."""

    def __init__(self, sentence: Sentence, conventions: Conventions) -> None:
        super().__init__(sentence)
        self.conventions = conventions
        # Each head's dependents, and the labels of their arcs.
        self.arcs: list[dict[int, str]] = [{} for _ in self.children]
        for word, head in enumerate(sentence.heads, 1):
            self.arcs[head][word] = self.deprels[word]
        self.gained_heads: dict[int, list[int]] = {}

    def attach(self, head: int, word: int, label: str) -> None:
        if head != word and word not in self.arcs[head]:
            self.arcs[head][word] = label
            self.gained_heads.setdefault(word, []).append(head)

    def dependents_by(self, head: int, *relations: str) -> list[int]:
        return [word for word, label in self.arcs[head].items() if universal(label) in relations]

    def deps(self) -> list[str]:
        cells = [""] * len(self.heads)
        for head, arcs in enumerate(self.arcs[:-1]):
            for word, label in arcs.items():
                cells[word] += f"|{head}:{label}"
        return [cell[1:] or BLANK for cell in cells[1:]]
