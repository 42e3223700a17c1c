"""The second opinion on heads: a score for every pair of words."""

import numpy as np

from udpipe_swap.kernels.arrays import Array, log_softmax
from udpipe_swap.kernels.head_chances import head_chances
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.shape import MAX_DISTANCE

# Heads further off than this are left to the transition system alone.
REACH = 40


class ArcScorer:
    def __init__(self, layers: Layers) -> None:
        self.ends = layers.dense("arc_ends")
        self.root, self.distances = layers.floats("arc_root"), layers.floats("arc_distances")

    def nearby(self, states: Array, offsets: Array) -> Array:
        """For a batch: see `head_chances`."""
        return head_chances(self.ends.scores(states), self.root, self.distances, offsets, REACH)

    def __call__(self, states: Array) -> Array:
        """For one sentence: log-probabilities, as (words, ROOT and words)."""
        dependents, heads = np.hsplit(self.ends.scores(states), 2)
        scores = np.empty((len(states), len(states) + 1), np.float32)
        scores[:, 0] = dependents @ self.root
        np.matmul(dependents * len(self.root) ** -0.5, heads.T, out=scores[:, 1:])
        by_distance = np.pad(self.distances, len(states), mode="edge")
        by_distance[len(states) + MAX_DISTANCE] = -1e4
        for word, row in enumerate(scores):
            row[1:] += by_distance[len(states) + MAX_DISTANCE - word :][: len(states)]
            row[:] = log_softmax(row)
        return scores
