"""The loss of a transition-based parser: roll out on detached scores, then score the steps anew."""

from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import QuickLinear, sent_to
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.design import Design
from udpipe_swap.training.layers.weights import small_weights
from udpipe_swap.training.networks.heads.head import IMPOSSIBLE, Head
from udpipe_swap.training.networks.step import Encoded, Teaching
from udpipe_swap.transitions import SYSTEMS, beam, greedy
from udpipe_swap.transitions.scorer import MoveScorer

# The share of training in which only the oracle's moves are followed.
_STATIC_START = 0.03


class MoveHead(Head):
    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        shape, self.system = design.shape, SYSTEMS[design.system](teaching.oracle)
        self.slots = QuickLinear(shape.output_width, shape.slots * shape.move_hidden)
        self.placeholders = small_weights(2, shape.slots * shape.move_hidden)
        self.move_output = nn.Linear(shape.move_hidden, len(self.system.moves))

    def forward(self, encoded: Encoded) -> Tensor:
        """Each word's part in the hidden layer, for each slot that it may fill."""
        words: Tensor = self.slots(encoded.states)
        return words

    def loss(self, scores: Tensor, encoded: Encoded, progress: float) -> Tensor:
        batch, output, width = encoded.batch, self.move_output, self.design.beam
        parts = (scores, self.placeholders, output.weight, output.bias)
        words, placeholders, weight, bias = (part.detach().cpu().numpy() for part in parts)
        scorer = MoveScorer(words, placeholders, weight, bias, self.shape.activation)
        table = torch.cat([scores, self.placeholders]).view(-1, self.shape.move_hidden)
        gold, seed = (batch.offsets, batch.heads, batch.order), int(encoded.random.integers(2**63))
        exploration = self.teaching.noise.exploration * (progress > _STATIC_START)
        loss = self._local(table, *greedy.roll_out(self.system, scorer, *gold, exploration, seed))
        if width > 1:
            loss = loss + self._global(table, *beam.roll_out(self.system, scorer, *gold, width))
        return loss

    def _tensor(self, values: Array) -> Tensor:
        return sent_to(self.placeholders, values)

    def _scores(self, table: Tensor, rows: Array) -> Tensor:
        """What `MoveScorer` computes, for each row of slots."""
        slots = rows.astype(np.int64) * rows.shape[1] + np.arange(rows.shape[1])
        parts = table.index_select(0, self._tensor(slots.ravel())).view(
            *slots.shape, table.shape[1]
        )
        activation = self.shape.activation
        if activation == "product":
            hidden = parts[:, 2] * parts[:, 3] + parts[:, 2] + parts[:, 3]
        else:
            hidden = (
                parts.sum(1) ** 3 if activation == "cube" else getattr(parts.sum(1), activation)()
            )
        scores: Tensor = self.move_output(self.dropout(hidden))
        return scores

    def _local(
        self, table: Tensor, rows: Array, legal: Array, cheapest: Array, steps: Array
    ) -> Tensor:
        """Each step with a wrong move is a contest among its legal moves."""
        is_open = np.isin(steps, steps[(legal != cheapest).any(axis=1)])
        moves = np.flatnonzero(legal[is_open])
        scores = self._scores(table, rows[is_open]).flatten().index_select(0, self._tensor(moves))
        contests = steps[is_open][moves // legal.shape[1]]
        return self._contests(scores, contests, cheapest[is_open].ravel()[moves])

    def _global(
        self, table: Tensor, rows: Array, kinds: Array, sequences: list[tuple[int, bool, list[int]]]
    ) -> Tensor:
        """Each sentence is a contest among sequences of moves."""
        sentences, is_right, paths = zip(*sequences, strict=True)
        nodes, places = np.unique(np.fromiter(chain(*paths), np.int64), return_inverse=True)
        scores = self._scores(table, rows[nodes])[np.arange(len(nodes)), kinds[nodes]]
        owners = np.repeat(np.arange(len(paths)), [len(path) for path in paths])
        totals = scores.new_zeros(len(paths)).index_add(0, self._tensor(owners), scores[places])
        return self._contests(totals, np.array(sentences), np.array(is_right))

    def _contests(self, scores: Tensor, contests: Array, is_right: Array) -> Tensor:
        """Raise each contest's right candidates over its wrong ones. `contests` is sorted."""
        if not len(scores):
            return scores.sum()
        _, firsts, row = np.unique(contests, return_index=True, return_inverse=True)
        column = np.arange(len(row)) - firsts[row]
        width = int(column.max()) + 1
        cells = self._tensor((2 * row + is_right) * width + column)
        grid = scores.new_full((len(firsts) * 2 * width,), IMPOSSIBLE).index_copy(0, cells, scores)
        grid = grid.view(len(firsts), 2, width)
        if self.teaching.losses.moves == "hinge":
            return (1 + grid[:, 0].amax(1) - grid[:, 1].amax(1)).relu().sum()
        return (grid.flatten(1).logsumexp(1) - grid[:, 1].logsumexp(1)).sum()
