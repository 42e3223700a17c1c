"""Muon (Jordan et al., 2024): momentum whose directions are evened out, for hidden weights.

Orthogonalising each step anew would take a fifth of a CPU's time. The momentum's directions change
slowly, so one matrix that whitens them serves for many steps, as in Shampoo (Gupta et al., 2018).
"""

from typing import Any

import torch
from torch import Tensor

from udpipe_swap.backends.quick_torch import has_bfloat16

_MOMENTUM = 0.9
# The cost grows with this. It is one gate of the large network's LSTM.
_BLOCK_ROWS = 128
# The Gram matrix is a running mean, with a new term every so many steps.
_GRAM_STEPS, _GRAM_MEMORY, _WHITENING_STEPS = 4, 0.7, 32
# A direction is taken to have at least this share of the mean variance.
_DAMPING = 0.03
# The root mean square of a step, so that it is about as large as AdamW's at the same rate.
_STEP_SIZE = 0.17


def _whitened(blocks: Tensor, state: dict[str, Any]) -> Tensor:
    """(blocks, rows, columns), with no more rows than columns."""
    step = state["steps"] = state.get("steps", 0) + 1
    # At first the directions change fast.
    is_early = step < _WHITENING_STEPS and step.bit_count() == 1
    if is_early or step % _GRAM_STEPS == 0:
        gram = blocks @ blocks.mT
        gram /= gram.diagonal(0, 1, 2).mean(1).clamp(min=1e-30)[:, None, None]
        state["gram"] = state.get("gram", gram).lerp_(gram, 1 - _GRAM_MEMORY)
    if is_early or step % _WHITENING_STEPS == 0:
        variances, directions = torch.linalg.eigh(state["gram"])
        gains = (variances.clamp(min=0) + _DAMPING).rsqrt()
        state["whitening"] = (directions * gains[:, None]) @ directions.mT
    kind = torch.bfloat16 if has_bfloat16(blocks.device.type) else blocks.dtype
    whitened: Tensor = (state["whitening"].to(kind) @ blocks.to(kind)).to(blocks.dtype)
    return whitened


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
            ahead = weight.grad.lerp_(momentum, _MOMENTUM).view(-1, rows, columns)
            update = _whitened(ahead.mT, state).mT if rows > columns else _whitened(ahead, state)
            norms = torch.linalg.vector_norm(update, dim=(1, 2), keepdim=True).clamp(min=1e-12)
            size = group["lr"] * _STEP_SIZE * (rows * columns) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.view_as(ahead).addcdiv_(update, norms, value=-size)
