"""Graph-based parsers: a score for every arc, and the best tree. `graph_network` trains them."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.encoders.lstm import Encoded
from udpipe_swap.model.layers import Layers
from udpipe_swap.trees.eisner import eisner
from udpipe_swap.trees.spanning import complete_tree, spanning_tree

# A longer sentence gets a spanning tree over each word's best heads, which bounds the work.
_LONGEST_EXACT = 600


class GraphDecoder:
    """Each word has a vector as a dependent and one as a head."""

    best_tree: Callable[[Array], list[int]]

    def __init__(self, layers: Layers) -> None:
        self.ends, self.root = layers.dense("graph.ends"), layers.floats("graph.root")
        self.weight = layers.floats("graph.weight")

    def arc_scores(self, dependents: Array, heads: Array) -> Array:
        raise NotImplementedError

    def __call__(self, batch: Encoded) -> tuple[Array, Array]:
        """The heads, and each one's lead over the next best, three times as `greedy` has it."""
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
        return heads, np.repeat(leads[:, None], 3, axis=1)


class Biaffine(GraphDecoder):
    """Dozat and Manning (2017)."""

    best_tree = staticmethod(spanning_tree)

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
