"""Sentences end to end, as columns. Each has its root's anchor in the place before its words."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence
from udpipe_swap.syntax.columns import arcs_of, features
from udpipe_swap.syntax.loops import mask_of
from udpipe_swap.syntax.tree import Tree

Places = NDArray[np.intp]
Mask = NDArray[np.bool_]
Values = list[str | None]

ENHANCED = "E:"
COLUMNS = {"form": "forms", "lemma": "lemmas", "upos": "upos", "xpos": "xpos", "deprel": "deprels"}
_IN_MISC = "__MISC__"


class Arcs(NamedTuple):
    heads: Places
    dependents: Places
    labels: Values


def where(values: Values, holds: Callable[[str | None], bool]) -> Mask:
    return np.frombuffer(mask_of(values, holds), bool)


@lru_cache(1 << 16)
def _labels_in(deps: str) -> list[str]:
    return [ENHANCED + label for _, label in arcs_of(deps)]


class Forest:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        sizes = np.array([len(sentence.forms) + 1 for sentence in sentences], np.intp)
        self.anchors: Places = np.cumsum(sizes) - sizes
        self.sentence_of: Places = np.repeat(np.arange(len(sentences)), sizes)
        self.ids: Places = np.arange(len(self.sentence_of)) - self.anchors[self.sentence_of]
        self._values: dict[str, Values] = {}

    def _cells(self, column: str, of_anchor: object) -> list[Any]:
        cells = []
        for sentence in self.sentences:
            cells.append(of_anchor)
            cells += getattr(sentence, column)
        return cells

    def values(self, feature: str) -> Values:
        """Each word's, or None. A feature that FEATS lacks is sought in MISC."""
        if feature not in self._values:
            self._values[feature] = self._read(feature)
        return self._values[feature]

    def _read(self, feature: str) -> Values:
        if feature == "form":
            return self._cells("forms", None)
        if feature in COLUMNS:
            cells = self._cells(COLUMNS[feature], None)
            return list(map({BLANK: None}.get, cells, cells)) if BLANK in set(cells) else cells
        # Grew spells Number[psor] as Number__psor.
        name, _, layer = feature.removeprefix(_IN_MISC).partition("__")
        name += f"[{layer}]" * bool(layer)
        values: Values = [None] * len(self.ids)
        for column in ("misc",) if feature.startswith(_IN_MISC) else ("misc", "feats"):
            cells = self._cells(column, BLANK)
            having = {cell: features(cell).get(name) for cell in set(cells) if name in cell}
            if having := {cell: value for cell, value in having.items() if value}:
                values = list(map(having.get, cells, values))
        return values

    def metadata(self, key: str) -> Values:
        """Each sentence's: a comment, or a field of the row that it came from."""
        return [s.comment(key) or (s.metadata or {}).get(key) for s in self.sentences]

    @cached_property
    def basic_arcs(self) -> Arcs:
        """The arc of each place. Where there is none, the place is its own head."""
        heads = np.fromiter(self._cells("heads", NO_HEAD), np.intp, len(self.ids))
        places = np.arange(len(heads))
        heads = np.where(heads == NO_HEAD, places, places - self.ids + heads)
        return Arcs(heads, places, self._cells("deprels", None))

    def with_enhanced_arcs(self, fits: Callable[[str], bool]) -> Arcs:
        """The basic arcs, and after them the enhanced arcs of each word that has one that fits."""

        def has_one(cell: str | None) -> bool:
            return any(map(is_fitting, _labels_in(cell or BLANK)))

        is_fitting = cache(fits)
        cells, (heads, words, labels) = self._cells("deps", None), self.basic_arcs
        places = np.flatnonzero(where(cells, has_one)).tolist()
        arcs = [(place, *arc) for place in places for arc in arcs_of(cells[place])]
        own_words, ids = (np.array([arc[part] for arc in arcs], np.intp) for part in (0, 1))
        own_heads = own_words - self.ids[own_words] + ids
        # A head outside the sentence gives no arc.
        is_inside = own_heads < np.append(self.anchors, len(cells))[self.sentence_of[own_words] + 1]
        return Arcs(
            np.concatenate([heads, np.where(is_inside, own_heads, own_words)]),
            np.concatenate([words, own_words]),
            labels + [ENHANCED + label for _, _, label in arcs],
        )

    @cached_property
    def is_projective(self) -> Mask:
        """Whether, in each sentence, no word under an arc has its head beyond that arc."""
        heads, dependents, _ = self.basic_arcs
        starts, ends = np.minimum(heads, dependents), np.maximum(heads, dependents)
        starts, ends = (own[ends - starts > 1] for own in (starts, ends))
        insides = np.stack([starts + 1, ends], 1).ravel()
        is_crossed = np.minimum.reduceat(heads, insides)[::2] < starts
        is_crossed |= np.maximum.reduceat(heads, insides)[::2] > ends
        return ~np.isin(np.arange(len(self.sentences)), self.sentence_of[starts[is_crossed]])

    @cached_property
    def subtrees(self) -> tuple[Places, Places]:
        """Each word's rank in a walk from the top, and the rank after its last descendant."""
        ranks, sizes = [], []
        for tree in map(Tree, self.sentences):
            words, rank, size = tree.top_down(), [-1] * len(tree.heads), [1] * len(tree.heads)
            for word in reversed(words):
                size[tree.heads[word]] += size[word]
            for head in (0, *words):
                free = rank[head] + 1
                for word in tree.children[head]:
                    rank[word], free = free, free + size[word]
            ranks.append(rank)
            sizes.append(size)
        first, count = (np.fromiter(chain.from_iterable(own), np.intp) for own in (ranks, sizes))
        return first, first + count
