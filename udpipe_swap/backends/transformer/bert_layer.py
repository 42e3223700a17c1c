"""A BERT layer with fixed weights, run by the compiled kernels, and the gradient of its adapters.

A few rows at a time go through all of it, so that its wide activations stay in the cache.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import keep_mask
from udpipe_swap.backends.transformer.rounded_linear import Adapted, RoundedLinear, room, zeros
from udpipe_swap.kernels import transformer as kernels
from udpipe_swap.kernels.arrays import Array, distinct

_KINDS = ("BertLayer", "CamembertLayer", "RobertaLayer", "XLMRobertaLayer")
_ROWS = 96
LINEAR_LAYERS = (
    *(f"attention.self.{name}" for name in ("query", "key", "value")),
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


def is_bert_layer(layer: Any, config: Any) -> bool:
    if type(layer).__name__ not in _KINDS or config.hidden_act != "gelu":
        return False
    widths = (config.hidden_size // config.num_attention_heads, config.intermediate_size)
    return not any(width % kernels.WIDTH_STEP for width in widths)


class _Normed(NamedTuple):
    standard: Array
    scales: Array
    mask: Array | None


class _Junction:
    """Dropout, the residual connection and the layer norm."""

    def __init__(self, norm: nn.LayerNorm) -> None:
        self.gains, self.biases, self.epsilon = norm.weight.numpy(), norm.bias.numpy(), norm.eps

    def forward(self, branch: Array, stem: Array, mask: Array | None, outputs: Array) -> _Normed:
        if mask is not None:
            branch *= mask
        branch += stem
        scales = np.empty(len(branch), np.float32)
        kernels.norm(branch, outputs, scales, self.gains, self.biases, self.epsilon)
        return _Normed(branch, scales, mask)

    def backward(self, normed: _Normed, gradient: Array) -> Array:
        """The branch's. The outputs' `gradient` becomes the stem's."""
        kernels.norm(normed.standard, gradient, normed.scales, self.gains)
        return gradient.copy() if normed.mask is None else gradient * normed.mask


@dataclass
class _Pass:
    """Some whole sequences on their way through the layer, in one thread."""

    layer: "BertLayer"
    inputs: Array
    outputs: Array
    offsets: Array
    masks: list[Array]

    def _lots(self) -> Iterator[slice]:
        return (slice(first, first + _ROWS) for first in range(0, len(self.inputs), _ROWS))

    def forward(self, learns: bool) -> None:
        self.linear = list(map(Adapted, self.layer.linear))
        *projections, merging, widening, narrowing = self.linear
        self.projected = room(3, *self.inputs.shape)
        for rows in self._lots():
            for linear, projected in zip(projections, self.projected, strict=True):
                linear.forward(self.inputs[rows], projected[rows])
        self.mixed, self.kept = zeros(*self.inputs.shape), []
        kernels.attend(self.projected, self.offsets, self.layer.head_width, self.mixed)
        for rows in self._lots():
            first, second = self.layer.junctions
            masks = [self.masks[n][rows] if self.masks else None for n in range(2)]
            middle = room(*(stem := self.inputs[rows]).shape)
            attended = first.forward(merging.forward(self.mixed[rows]), stem, masks[0], middle)
            wide = widening.forward(middle)
            slopes = room(*wide.shape) if learns else None
            kernels.gelu(wide, slopes)
            last = second.forward(narrowing.forward(wide), middle, masks[1], self.outputs[rows])
            self.kept += [(attended, middle, wide, slopes, last)] * learns

    def backward(self, gradient: Array) -> None:
        """The outputs' `gradient` becomes the inputs'."""
        *projections, merging, widening, narrowing = self.linear
        (first, second), by_mixed = self.layer.junctions, room(*gradient.shape)
        for rows, (attended, middle, wide, slopes, last) in zip(
            self._lots(), self.kept, strict=True
        ):
            own = gradient[rows]
            by_wide = narrowing.backward(wide, second.backward(last, own))
            by_wide *= slopes
            own += widening.backward(middle, by_wide)
            by_mixed[rows] = merging.backward(self.mixed[rows], first.backward(attended, own))
        by_projected = zeros(*self.projected.shape)
        kernels.attend(self.projected, self.offsets, self.layer.head_width, by_mixed, by_projected)
        for rows in self._lots():
            for linear, by_own in zip(projections, by_projected, strict=True):
                gradient[rows] += linear.backward(self.inputs[rows], by_own[rows])


def _at_once(work: Callable[..., None], *arguments: list[Any]) -> None:
    first, *others = zip(*arguments, strict=True)
    with ThreadPoolExecutor(len(others) or 1) as pool:
        helpers = [pool.submit(work, *own) for own in others]
        work(*first)
    for helper in helpers:
        helper.result()


class _Through(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, states: Tensor, layer: "BertLayer", offsets: Array, *adapters: Tensor
    ) -> Tensor:
        inputs, shape = states.detach().contiguous().numpy(), tuple(states.shape)
        outputs, rate = room(*shape), layer.dropout.p * layer.dropout.training
        masks = [keep_mask(shape, rate, states).numpy() for _ in layer.junctions if rate]
        even = np.linspace(0, len(inputs), torch.get_num_threads() + 1)
        edges = distinct(np.abs(offsets - even[:, None]).argmin(axis=1))
        context.shares, passes = [slice(*offsets[[*ends]]) for ends in pairwise(edges)], []
        for share, (first, end) in zip(context.shares, pairwise(edges), strict=True):
            own = [array[share] for array in (inputs, outputs, *masks)]
            passes.append(
                _Pass(layer, own[0], own[1], offsets[first : end + 1] - share.start, own[2:])
            )
        _at_once(_Pass.forward, passes, [any(context.needs_input_grad)] * len(passes))
        context.passes = passes
        return torch.from_numpy(outputs)

    @staticmethod
    def backward(context: Any, *by_outputs: Tensor) -> tuple[Tensor | None, ...]:
        gradient, passes = by_outputs[0].contiguous().clone().numpy(), vars(context).pop("passes")
        _at_once(_Pass.backward, passes, [gradient[share] for share in context.shares])
        found = ([part for linear in own.linear for part in linear.gradients()] for own in passes)
        by_adapters = (torch.from_numpy(np.sum(parts, 0)) for parts in zip(*found, strict=True))
        return torch.from_numpy(gradient), None, None, *by_adapters


class BertLayer:
    """It shares `layer`'s adapters. `samples` are typical inputs of its LINEAR_LAYERS."""

    def __init__(self, layer: Any, samples: list[Tensor]) -> None:
        self.linear = list(map(RoundedLinear, map(layer.get_submodule, LINEAR_LAYERS), samples))
        self.junctions = [
            _Junction(own.LayerNorm) for own in (layer.attention.output, layer.output)
        ]
        self.head_width = layer.attention.self.attention_head_size
        self.dropout = layer.output.dropout

    def __call__(self, states: Tensor, offsets: Array) -> Tensor:
        """(subwords, width), for the sequences that start at `offsets`."""
        adapters = [weight for linear in self.linear for weight in linear.adapters]
        outputs: Tensor = _Through.apply(states, self, offsets, *adapters)
        return outputs
