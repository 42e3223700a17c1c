"""The enhanced graph of one sentence."""

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.syntax.columns import universal
from udpipe_swap.syntax.enhanced.conventions import Conventions
from udpipe_swap.syntax.enhanced.markers import Markers
from udpipe_swap.syntax.loops import arc_cells, joined_arcs, labelled
from udpipe_swap.syntax.tree import Tree


class Graph(Tree):
    """The basic tree, which stays as it is, and how the graph departs from it."""

    def __init__(self, sentence: Sentence, conventions: Conventions) -> None:
        super().__init__(sentence)
        self.conventions = conventions
        # Of each word's basic arc; empty where the graph drops that arc.
        self.labels = self.deprels[:]
        # The labels of the other arcs, by one end and then by the other.
        self.gained_heads: dict[int, dict[int, str]] = {}
        self.gained_dependents: dict[int, dict[int, str]] = {}
        self.markers = Markers(self)

    def attach(self, head: int, word: int, label: str) -> None:
        if head not in (word, self.heads[word]):
            label = self.gained_heads.setdefault(word, {}).setdefault(head, label)
            self.gained_dependents.setdefault(head, {})[word] = label

    def arcs_from(self, head: int) -> dict[int, str]:
        """Each dependent's label."""
        arcs = labelled(self.children[head], self.labels)
        return arcs | self.gained_dependents[head] if head in self.gained_dependents else arcs

    def arcs_to(self, word: int) -> dict[int, str]:
        """Each head's label."""
        basic = {self.heads[word]: self.labels[word]} if self.labels[word] else {}
        return basic | self.gained_heads[word] if word in self.gained_heads else basic

    def dependents_by(self, head: int, *relations: str) -> list[int]:
        arcs = self.arcs_from(head)
        return [word for word, label in arcs.items() if universal(label) in relations]

    def deps(self) -> list[str]:
        cells = arc_cells(self.heads, self.labels)
        for word in self.gained_heads:
            cells[word] = joined_arcs(self.arcs_to(word))
        del cells[0]
        return cells
