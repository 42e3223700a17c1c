"""Choosing each word's head directly aids training, and gives parsing a second opinion."""

import numpy as np
import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import QuickLinear, sent_to
from udpipe_swap.model.design import Design
from udpipe_swap.model.shape import MAX_DISTANCE
from udpipe_swap.training.layers.cross_entropy import cross_entropy
from udpipe_swap.training.layers.weights import small_weights
from udpipe_swap.training.networks.heads.graph import by_sentence, by_word
from udpipe_swap.training.networks.heads.head import Head
from udpipe_swap.training.networks.step import Encoded, Teaching


class ArcHead(Head):
    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        self.arc_ends = QuickLinear(self.shape.output_width, 2 * self.shape.arc_width)
        self.arc_root = small_weights(self.shape.arc_width)
        self.arc_distances = nn.Parameter(torch.zeros(2 * MAX_DISTANCE + 1))

    def forward(self, encoded: Encoded) -> Tensor:
        """(words, ROOT and places)."""
        states = self.teaching.auxiliary(encoded.states)
        ends, real = by_sentence(self.arc_ends(states), encoded.batch.offsets)
        dependents, heads = ends.chunk(2, dim=2)
        places, scale = np.arange(real.shape[1]), self.shape.arc_width**-0.5
        distances = (places - places[:, None]).clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        by_distance = self.arc_distances.index_select(0, sent_to(ends, distances.ravel()))
        arcs = (dependents @ heads.mT) * scale + by_distance.view(distances.shape)
        return by_word(torch.cat([(dependents @ self.arc_root)[..., None], arcs], 2), real)

    def loss(self, scores: Tensor, encoded: Encoded, progress: float) -> Tensor:
        return cross_entropy(scores, encoded.batch.arcs.classes, encoded.batch.arcs.shares)
