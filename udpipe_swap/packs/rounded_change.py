"""A matrix's change as whole steps, at about a bit a weight, rounded where the loss minds least.

As in GPTQ (Frantar et al., 2023), each rounding error is made up for by the weights that are still
to be rounded; as in YAQA (Tseng et al., 2025), along both the rows and the columns.
"""

from typing import NamedTuple

import numpy as np

from udpipe_swap.kernels.arrays import Array

# Every direction counts for this share of the mean, since the gold cannot show all that matter.
_DAMPING = 0.2


class Curvature(NamedTuple):
    """The Gram matrices of a matrix's gradients, whose Kronecker product stands for the Hessian."""

    rows: Array
    columns: Array


class RoundedChange(NamedTuple):
    """A weight's step is `step`, halved so many times for its row and so many for its column."""

    step: Array
    row_halvings: Array
    column_halvings: Array
    # A bit for each weight, and the levels of those that moved.
    has_moved: Array
    moves: Array

    @property
    def steps(self) -> Array:
        halvings = self.row_halvings[:, None] + self.column_halvings
        return np.asarray(np.ldexp(self.step, -halvings))

    def matrix(self) -> Array:
        steps = self.steps
        levels = np.zeros(steps.size, np.int8)
        levels[np.unpackbits(self.has_moved, count=steps.size).view(bool)] = self.moves
        return levels.reshape(steps.shape) * steps


def _factored(gram: Array) -> tuple[Array, Array]:
    """What each line takes on of the errors before it, and the halvings that its own deserves."""
    gram = gram / max(gram.diagonal().mean(), 1e-30) + _DAMPING * np.eye(len(gram))
    lower = np.linalg.cholesky(gram[::-1, ::-1])[::-1, ::-1].T
    sizes = lower.diagonal()
    return (lower / sizes[:, None]).astype(np.float32), np.rint(np.log2(sizes)).astype(np.int8)


def rounded(change: Array, curvature: Curvature, cost: float) -> RoundedChange:
    """With steps so large that each weight's error adds to the loss in step with `cost`."""
    (down, by_row), (across, by_column) = map(_factored, curvature)
    step = np.sqrt([cost * change.size / max(float(curvature.rows.trace()), 1e-30)])
    grid = RoundedChange(step.astype(np.float32), by_row, by_column, np.zeros(0), np.zeros(0))
    (height, width), steps, levels = change.shape, grid.steps, np.zeros(change.shape, np.int8)
    errors, passed = np.zeros((height, width), np.float32), np.zeros((width, height), np.float32)
    # The weights of an antidiagonal wait only for those of the ones before.
    for diagonal in range(height + width - 1):
        rows = np.arange(max(diagonal - width + 1, 0), min(diagonal + 1, height))
        own = rows, (columns := diagonal - rows)
        from_left = np.einsum("ij,ij->i", errors[rows], across[columns])
        from_above = np.einsum("ij,ij->i", down[rows], passed[columns])
        levels[own] = np.rint((change[own] + from_left + from_above) / steps[own]).clip(-127, 127)
        errors[own] = change[own] - levels[own] * steps[own]
        passed[columns, rows] = from_left + errors[own]
    return grid._replace(has_moved=np.packbits(levels != 0), moves=levels[levels != 0])
