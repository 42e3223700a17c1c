"""The cross-entropy against a few classes a row, in few passes over all the others."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from udpipe_swap.backends.quick_torch import sent_to
from udpipe_swap.kernels import softmax
from udpipe_swap.kernels.arrays import Array


class _Compiled(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, scores: Tensor, classes: Array, shares: Array, smoothing: float
    ) -> Tensor:
        table = scores.detach().contiguous().numpy()
        (totals, means), weights = softmax.summaries(table), shares.sum(axis=1)
        context.saved = table, totals, classes, shares, weights, smoothing
        wanted = (np.take_along_axis(table, classes, axis=1) * shares).sum(axis=1)
        return torch.tensor((weights * (totals + smoothing * (totals - means)) - wanted).sum())

    @staticmethod
    def backward(context: Any, *by_outputs: Tensor) -> tuple[Tensor, None, None, None]:
        table, totals, classes, shares, weights, smoothing = context.saved
        scale, gradient = float(by_outputs[0]), torch.empty(table.shape)
        floors = weights * (scale * smoothing / table.shape[1])
        weights = weights * (scale * (1 + smoothing))
        softmax.write_chances(table, totals, weights, floors, gradient.numpy())
        gradient.scatter_add_(1, sent_to(gradient, classes), sent_to(gradient, -scale * shares))
        return gradient, None, None, None


def in_torch(scores: Tensor, classes: Array, shares: Array, smoothing: float) -> Tensor:
    logs, weights = scores.log_softmax(1), sent_to(scores, shares)
    loss = -(logs.gather(1, sent_to(logs, classes)) * weights).sum()
    return loss - smoothing * logs.mean(1) @ weights.sum(1)


def cross_entropy(scores: Tensor, classes: Array, shares: Array, smoothing: float = 0.0) -> Tensor:
    """Summed over the rows. `smoothing` is a further share, spread over all the classes."""
    loss: Tensor = (in_torch if scores.is_cuda else _Compiled.apply)(
        scores, classes, shares.astype(np.float32, copy=False), smoothing
    )
    return loss
