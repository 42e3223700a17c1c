"""Muon (Jordan et al., 2024): momentum whose directions are orthogonalised, for hidden weights.

torch's own treats each matrix whole, always in bfloat16, and on a CPU costs more than it gains.
"""

from typing import Any

import torch
from torch import Tensor

from udpipe_swap.backends.quick_torch import has_bfloat16

# A polynomial that takes every singular value towards 1, and how often it is applied.
_LINEAR, _CUBIC, _QUINTIC, _ROUNDS = 3.4445, -4.775, 2.0315, 3
_MOMENTUM = 0.9
# The cost grows with the square of this. It is one gate of the default LSTM.
_BLOCK_ROWS = 128


def orthogonalised(blocks: Tensor) -> Tensor:
    """(blocks, rows, columns), each made nearly orthogonal."""
    if blocks.shape[1] > blocks.shape[2]:
        return orthogonalised(blocks.mT).mT
    blocks = blocks / blocks.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    if has_bfloat16(blocks.device.type):
        blocks = blocks.bfloat16()
    for _ in range(_ROUNDS):
        gram = blocks @ blocks.mT
        factor = torch.baddbmm(gram, gram, gram, beta=_CUBIC, alpha=_QUINTIC)
        blocks = torch.baddbmm(blocks, factor, blocks, beta=_LINEAR)
    return blocks


class Muon(torch.optim.Optimizer):
    """For one group of matrices, with its `lr` and `weight_decay`."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            if not self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
            momentum = self.state[weight]["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
            rows, columns = weight.shape
            rows = rows if rows % _BLOCK_ROWS else _BLOCK_ROWS
            ahead = weight.grad.lerp(momentum, _MOMENTUM).view(-1, rows, columns)
            # So that a step is about as large as AdamW's at the same rate.
            size = 0.2 * max(rows, columns) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.add_(orthogonalised(ahead).reshape(weight.shape), alpha=-group["lr"] * size)
