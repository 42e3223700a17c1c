"""The second opinion on heads: a score for every pair of words."""

from collections.abc import Iterator

import numpy as np

from udpipe_swap.neural.arrays import Array, log_softmax
from udpipe_swap.neural.layers import Layers
from udpipe_swap.parser.shape import MAX_DISTANCE

# A very long sentence is scored this many dependents at a time.
_ROWS = 256


class ArcScorer:
    def __init__(self, layers: Layers) -> None:
        self.ends = layers.dense("arc_ends")
        self.root, self.distances = layers.floats("arc_root"), layers.floats("arc_distances")

    def blocks(self, states: Array) -> Iterator[Array]:
        """Log-probabilities for one sentence's words in turn: (some words, ROOT and all words)."""
        dependents, heads = np.hsplit(self.ends.scores(states), 2)
        places = np.arange(len(states))
        for first in range(0, len(states), _ROWS):
            rows = slice(first, first + _ROWS)
            distances = (places - places[rows, None]).clip(-MAX_DISTANCE, MAX_DISTANCE)
            arcs = dependents[rows] @ heads.T * len(self.root) ** -0.5
            arcs = np.where(distances, arcs + self.distances[distances + MAX_DISTANCE], -1e4)
            yield log_softmax(np.hstack([dependents[rows] @ self.root[:, None], arcs]))

    def __call__(self, states: Array) -> Array:
        return np.vstack(list(self.blocks(states)))
