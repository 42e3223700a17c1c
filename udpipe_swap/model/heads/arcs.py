"""The second opinion on heads: a score for every pair of words."""

import numpy as np

from udpipe_swap.kernels.arrays import Array, log_softmax
from udpipe_swap.kernels.head_chances import head_chances
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.shape import MAX_DISTANCE

# Heads further off than this are left to the transition system alone.
REACH = 40


class ArcScorer:
    def __init__(self, layers: Layers, design: Design) -> None:
        width = design.shape.arc_width
        self.ends = layers.dense("arc_ends", outputs=2 * width, inputs=design.shape.output_width)
        self.root = layers.floats("arc_root", width)
        self.distances = layers.floats("arc_distances", 2 * MAX_DISTANCE + 1)

    def nearby(self, batch: Encoded) -> Array:
        """See `head_chances`."""
        ends = self.ends.scores(batch.states)
        return head_chances(ends, self.root, self.distances, batch.offsets, REACH)


class ArcRows:
    """One sentence's log-probabilities, as (words, ROOT and words), some rows at a time.

    Each of the `parses` adds `vote` to its own arcs.
    """

    def __init__(
        self, scorer: ArcScorer, states: Array, parses: tuple[Array, ...] = (), vote: float = 0
    ) -> None:
        self.dependents, self.heads = np.hsplit(scorer.ends.scores(states), 2)
        self.root, self.parses, self.vote = scorer.root, parses, vote
        self.by_distance = np.pad(scorer.distances, len(states), mode="edge")
        self.by_distance[len(states) + MAX_DISTANCE] = -1e4

    def __getitem__(self, words: slice) -> Array:
        dependents, size = self.dependents[words], len(self.heads)
        scores = np.empty((len(dependents), size + 1), np.float32)
        scores[:, 0] = dependents @ self.root
        np.matmul(dependents * len(self.root) ** -0.5, self.heads.T, out=scores[:, 1:])
        for word, row in zip(range(size)[words], scores, strict=True):
            row[1:] += self.by_distance[size + MAX_DISTANCE - word :][:size]
            row[:] = log_softmax(row)
            for heads in self.parses:
                row[heads[word]] += self.vote
        return scores
