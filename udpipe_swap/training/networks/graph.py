"""The graph-based parsers in torch, with their losses."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import QuickLinear
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.shape import Shape
from udpipe_swap.trees.eisner import eisner

IMPOSSIBLE = -1e4


def by_sentence(rows: Tensor, offsets: Array) -> tuple[Tensor, Array]:
    """(sentences, places, width), filled up with each one's last row; and which places are real."""
    lengths = np.diff(offsets)
    places = np.arange(lengths.max())
    index = offsets[:-1, None] + np.minimum(places, lengths[:, None] - 1)
    picked = rows.index_select(0, torch.as_tensor(index.ravel(), device=rows.device))
    return picked.view(*index.shape, -1), places < lengths[:, None]


def by_word(scores: Tensor, real: Array) -> Tensor:
    """From (sentences, places, ROOT and places) to a row for each word, with no false heads."""
    false_heads = np.pad(
        ~real[:, None] | np.eye(real.shape[1], dtype=bool), ((0, 0), (0, 0), (1, 0))
    )
    scores = scores.masked_fill(torch.as_tensor(false_heads, device=scores.device), IMPOSSIBLE)
    words = torch.as_tensor(np.flatnonzero(real), device=scores.device)
    return scores.flatten(0, 1).index_select(0, words)


def _with_one(vectors: Tensor) -> Tensor:
    return functional.pad(vectors, (0, 1), value=1.0)


class GraphNetwork(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.ends = QuickLinear(shape.output_width, 2 * shape.move_hidden)
        self.root = nn.Parameter(torch.randn(shape.move_hidden) * 0.05)

    def vectors(self, states: Tensor, offsets: Array) -> tuple[Tensor, Tensor, Array]:
        ends, real = by_sentence(self.ends(states), offsets)
        dependents, heads = ends.chunk(2, dim=2)
        return dependents, torch.cat([self.root.expand(len(heads), 1, -1), heads], 1), real


class BiaffineNetwork(GraphNetwork):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.weight = nn.Parameter(torch.zeros(shape.move_hidden + 1, shape.move_hidden))

    def forward(self, states: Tensor, offsets: Array, gold: Array, dropout: nn.Module) -> Tensor:
        dependents, heads, real = self.vectors(states, offsets)
        scores = _with_one(dropout(dependents.relu())) @ self.weight @ dropout(heads.relu()).mT
        targets = torch.as_tensor(gold, dtype=torch.int64, device=states.device)
        return functional.cross_entropy(by_word(scores, real), targets, reduction="sum")


class GraphMlpNetwork(GraphNetwork):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.weight = nn.Parameter(torch.randn(shape.move_hidden) * 0.05)

    def forward(self, states: Tensor, offsets: Array, gold: Array, dropout: nn.Module) -> Tensor:
        """The gold tree has to lead every other by as many points as that has wrong arcs."""
        dependents, heads, real = self.vectors(states, offsets)
        scores = by_word((dependents[:, :, None] + heads[:, None]).tanh() @ self.weight, real)
        words, is_wrong = np.arange(len(gold)), np.arange(scores.shape[1]) != gold[:, None]
        scores = scores + torch.as_tensor(is_wrong, device=scores.device)
        sentences = np.split(np.nan_to_num(scores.detach().cpu().numpy()), offsets[1:-1])
        rivals = np.concatenate([eisner(each[:, : len(each) + 1]) for each in sentences])
        leads, _ = by_sentence((scores[words, rivals] - scores[words, gold])[:, None], offsets)
        return (leads[..., 0] * torch.as_tensor(real, device=leads.device)).sum(1).relu().sum()


class BiaffineLabels(nn.Module):
    """A biaffine form for each relation. Half of `relation_hidden` is for each end."""

    def __init__(self, shape: Shape, relations: int) -> None:
        super().__init__()
        width = shape.relation_hidden // 2
        self.dependents = QuickLinear(shape.output_width, width)
        self.heads = QuickLinear(shape.output_width, width)
        self.weight = nn.Parameter(torch.zeros(relations, width + 1, width + 1))

    def forward(self, dependents: Tensor, heads: Tensor, dropout: nn.Module) -> Tensor:
        dependents = _with_one(dropout(self.dependents(dependents).relu()))
        heads = _with_one(dropout(self.heads(heads).relu()))
        return torch.einsum("wd,rdh,wh->wr", dependents, self.weight, heads)


GRAPH_NETWORKS = {"biaffine": BiaffineNetwork, "graph-mlp": GraphMlpNetwork}
