"""Graph-based parsers: a score for every arc, and the best tree."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.heads.decoder import Decoded
from udpipe_swap.model.layers import Layers
from udpipe_swap.trees.eisner import eisner
from udpipe_swap.trees.spanning import complete_tree, spanning_tree

# A longer sentence gets a spanning tree over each word's best heads, which bounds the work.
_LONGEST_EXACT = 600


class GraphDecoder:
    """Each word has a vector as a dependent and one as a head."""

    best_tree: Callable[[Array], list[int]]

    def __init__(self, layers: Layers, design: Design) -> None:
        width = design.shape.move_hidden
        self.ends = layers.dense("graph.ends", outputs=2 * width, inputs=design.shape.output_width)
        self.root = layers.floats("graph.root", width)
        self.weight = layers.floats("graph.weight", *self.weight_shape(width))

    def weight_shape(self, width: int) -> tuple[int, ...]:
        return (width,)

    def arc_scores(self, dependents: Array, heads: Array) -> Array:
        raise NotImplementedError

    def __call__(self, batch: Encoded, chances: Array, given: Array | None, width: int) -> Decoded:
        """Each of a word's margins is its head's lead over the next best."""
        dependents, governors = np.hsplit(self.ends.scores(batch.states), 2)
        heads, leads = np.empty(len(dependents), np.int32), np.empty(len(dependents), np.float32)
        for start, end in pairwise(batch.offsets.tolist()):
            size, words = end - start, np.arange(end - start)
            scores = self.arc_scores(
                dependents[start:end], np.vstack([self.root, governors[start:end]])
            )
            scores = np.nan_to_num(scores, copy=False).clip(-1e6, 1e6)
            heads[start:end] = found = (
                self.best_tree(scores)
                if size <= _LONGEST_EXACT
                else complete_tree(scores, [-1] * size, [True] * size)
            )
            chosen = scores[words, found]
            scores[words, found] = scores[words, words + 1] = -np.inf
            leads[start:end] = chosen - scores.max(axis=1)
        return Decoded(heads, np.repeat(leads[:, None], 3, axis=1), heads)


class Biaffine(GraphDecoder):
    """Dozat and Manning (2017)."""

    best_tree = staticmethod(spanning_tree)

    def weight_shape(self, width: int) -> tuple[int, ...]:
        return width + 1, width

    def arc_scores(self, dependents: Array, heads: Array) -> Array:
        return np.asarray(with_one(dependents.clip(0)) @ self.weight @ heads.clip(0).T)


class GraphMlp(GraphDecoder):
    """Kiperwasser and Goldberg (2016)."""

    best_tree = staticmethod(eisner)

    def arc_scores(self, dependents: Array, heads: Array) -> Array:
        return np.stack([np.tanh(dependent + heads) @ self.weight for dependent in dependents])


def with_one(vectors: Array) -> Array:
    return np.pad(vectors, ((0, 0), (0, 1)), constant_values=1)


GRAPH_SYSTEMS: dict[str, type[GraphDecoder]] = {"biaffine": Biaffine, "graph-mlp": GraphMlp}
