"""The graph-based parsers in torch. Their scores are (words, ROOT and places)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import QuickLinear, sent_to
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.design import Design
from udpipe_swap.model.shape import Shape
from udpipe_swap.training.layers.weights import small_weights
from udpipe_swap.training.networks.heads.head import IMPOSSIBLE, Head
from udpipe_swap.training.networks.step import Encoded, Teaching
from udpipe_swap.trees.eisner import eisner


def by_sentence(rows: Tensor, offsets: Array) -> tuple[Tensor, Array]:
    """(sentences, places, width), filled up with each one's last row; and which places are real."""
    lengths = np.diff(offsets)
    places = np.arange(lengths.max())
    index = offsets[:-1, None] + np.minimum(places, lengths[:, None] - 1)
    picked = rows.index_select(0, sent_to(rows, index.ravel()))
    return picked.view(*index.shape, -1), places < lengths[:, None]


def by_word(scores: Tensor, real: Array) -> Tensor:
    """From (sentences, places, ROOT and places) to a row for each word, with no false heads."""
    is_self = torch.eye(real.shape[1], dtype=torch.bool, device=scores.device)
    is_false = functional.pad(sent_to(scores, ~real)[:, None] | is_self, (1, 0))
    words = sent_to(scores, np.flatnonzero(real))
    return scores.masked_fill(is_false, IMPOSSIBLE).flatten(0, 1).index_select(0, words)


def with_one(vectors: Tensor) -> Tensor:
    return functional.pad(vectors, (0, 1), value=1.0)


class _Ends(nn.Module):
    """Each word's vector as a dependent, and ROOT's and each word's as a head."""

    def __init__(self, shape: Shape, weight: nn.Parameter) -> None:
        super().__init__()
        self.ends = QuickLinear(shape.output_width, 2 * shape.move_hidden)
        self.root, self.weight = small_weights(shape.move_hidden), weight

    def forward(self, encoded: Encoded) -> tuple[Tensor, Tensor, Array]:
        ends, real = by_sentence(self.ends(encoded.states), encoded.batch.offsets)
        dependents, heads = ends.chunk(2, dim=2)
        return dependents, torch.cat([self.root.expand(len(heads), 1, -1), heads], 1), real


class BiaffineHead(Head):
    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        width = self.shape.move_hidden
        self.graph = _Ends(self.shape, nn.Parameter(torch.zeros(width + 1, width)))

    def forward(self, encoded: Encoded) -> Tensor:
        dependents, heads, real = self.graph(encoded)
        dependents, heads = with_one(self.dropout(dependents.relu())), self.dropout(heads.relu())
        return by_word(dependents @ self.graph.weight @ heads.mT, real)

    def loss(self, scores: Tensor, encoded: Encoded, progress: float) -> Tensor:
        gold = sent_to(scores, encoded.batch.heads).long()
        return functional.cross_entropy(scores, gold, reduction="sum")


class GraphMlpHead(Head):
    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        self.graph = _Ends(self.shape, small_weights(self.shape.move_hidden))

    def forward(self, encoded: Encoded) -> Tensor:
        dependents, heads, real = self.graph(encoded)
        return by_word((dependents[:, :, None] + heads[:, None]).tanh() @ self.graph.weight, real)

    def loss(self, scores: Tensor, encoded: Encoded, progress: float) -> Tensor:
        """The gold tree has to lead every other by as many points as that has wrong arcs."""
        gold, offsets = encoded.batch.heads, encoded.batch.offsets
        words = np.arange(len(gold))
        scores = scores + sent_to(scores, np.arange(scores.shape[1]) != gold[:, None])
        sentences = np.split(np.nan_to_num(scores.detach().cpu().numpy()), offsets[1:-1])
        rivals = np.concatenate([eisner(each[:, : len(each) + 1]) for each in sentences])
        leads, real = by_sentence((scores[words, rivals] - scores[words, gold])[:, None], offsets)
        return (leads[..., 0] * sent_to(leads, real)).sum(1).relu().sum()
