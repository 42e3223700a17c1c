"""Muon (Jordan et al., 2024): momentum whose directions are evened out, for hidden weights.

Its Newton-Schulz rounds would take a fifth of a CPU's time. One step of the weighted Halley
iteration (Nakatsukasa et al., 2010) on narrow blocks does as well, for well under half of that.
It must be made anew for each step: one that is kept for many costs half a point of LAS.
"""

from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
# The cost grows with this, and the accuracy no further.
_BLOCK_ROWS = 64
# A singular value s becomes s * (1 / (1 + GAIN * s ** 2) + FLOOR), times a constant. These are
# Halley's weights for values from 0.012 to 1.
_GAIN, _FLOOR = 600.0, 0.0195
# The root mean square of a step, so that it is about as large as AdamW's at the same rate.
_STEP_SIZE = 0.17


def evened(blocks: Tensor) -> Tensor:
    """(blocks, rows, columns), each with the same directions as before, and all of like weight."""
    if blocks.shape[1] > blocks.shape[2]:
        return evened(blocks.mT).mT
    gram = blocks @ blocks.mT
    diagonal = gram.diagonal(0, 1, 2)
    gram *= _GAIN / diagonal.sum(1).clamp(min=1e-30)[:, None, None]
    diagonal += 1
    factor = torch.cholesky_inverse(torch.linalg.cholesky_ex(gram)[0])
    factor.diagonal(0, 1, 2).add_(_FLOOR)
    return factor @ blocks


class Muon(torch.optim.Optimizer):
    """For one group of matrices, with its `lr` and `weight_decay`."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            if not (state := self.state[weight]):
                state["momentum"] = torch.zeros_like(weight)
            momentum = state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
            rows, columns = weight.shape
            rows = rows if rows % _BLOCK_ROWS else _BLOCK_ROWS
            update = evened(weight.grad.lerp_(momentum, _MOMENTUM).view(-1, rows, columns))
            norms = torch.linalg.vector_norm(update, dim=(1, 2), keepdim=True).clamp(min=1e-12)
            size = group["lr"] * _STEP_SIZE * (rows * columns) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.view_as(update).addcdiv_(update, norms, value=-size)
