"""A linear layer whose own weights are fixed and in 8 bits, with its adapter in floats."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from udpipe_swap.kernels import int8
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.transformer import WIDTH_STEP, add_product


def room(*shape: int) -> Array:
    """torch's arrays start a cache line, where numpy's would have each vector span two."""
    return torch.empty(shape).numpy()


def zeros(*shape: int) -> Array:
    array = room(*shape)
    array.fill(0)
    return array


class _Product:
    """An 8-bit layer for floats. Each input column is centred, and scaled by its gain."""

    def __init__(self, weight: Array, bias: Array, centres: Array, gains: Array) -> None:
        self.dense = int8.Dense(weight / gains, bias + weight @ centres)
        self.centres, self.gains, self.width = centres, gains, len(weight)

    def __call__(self, rows: Array, outputs: Array | None = None) -> Array:
        outputs = room(len(rows), self.width) if outputs is None else outputs
        self.dense.fill(rows, self.centres, self.gains, outputs)
        return outputs


class RoundedLinear:
    """A transformer has a few huge input columns, which would leave the others no levels.

    So, as in SmoothQuant (Xiao et al., 2023), half of each column's size moves into the weights.
    """

    def __init__(self, layer: Any, sample: Tensor) -> None:
        """`layer` is torch's, or peft's around it."""
        self.weight = weight = layer.weight.numpy()
        rows = sample.flatten(0, -2).numpy()
        spreads = rows.std(axis=0)
        spreads = spreads.clip(min=np.median(spreads) + 1e-9)
        sizes = np.sqrt(np.einsum("oi,oi->i", weight, weight)) + 1e-9
        gains = np.sqrt(sizes / spreads)
        self.forwards = _Product(weight, layer.bias.numpy(), rows.mean(axis=0), gains)
        self.adapters: list[Tensor] = []
        if hasattr(layer, "lora_A") and not layer.merged:
            self.adapters = [layer.lora_A["default"].weight, layer.lora_B["default"].weight]
            self.scaling: float = layer.scaling["default"]

    @cached_property
    def backwards(self) -> _Product:
        outputs, inputs = (np.zeros(size, np.float32) for size in self.weight.shape)
        return _Product(self.weight.T, inputs, outputs, outputs + 1)


class _Factor:
    """One of an adapter's two matrices, as (rank, width), and the sum of its gradients."""

    def __init__(self, weight: Array) -> None:
        rank, width = weight.shape
        self.rows, self.gradient = room(rank, width), zeros(rank, width)
        self.columns = zeros(width, rank + -rank % WIDTH_STEP)
        self.rows[:], self.columns[:, :rank] = weight, weight.T

    def narrowed(self, wide: Array) -> Array:
        narrow = np.zeros((len(wide), self.columns.shape[1]), np.float32)
        add_product(wide, self.columns, narrow)
        return narrow[:, : len(self.rows)]


class Adapted:
    """The layer with its adapter as it is now, for one step of one thread."""

    def __init__(self, layer: RoundedLinear) -> None:
        self.layer, self.narrow = layer, list[Array]()
        if layer.adapters:
            down, up = (weight.detach().numpy() for weight in layer.adapters)
            self.down, self.up = _Factor(down), _Factor(up.T * layer.scaling)

    def forward(self, rows: Array, outputs: Array | None = None) -> Array:
        outputs = self.layer.forwards(rows, outputs)
        if self.layer.adapters:
            self.narrow.append(self.down.narrowed(rows))
            add_product(self.narrow[-1], self.up.rows, outputs)
        return outputs

    def backward(self, rows: Array, by_outputs: Array) -> Array:
        """For the same lots of `rows` as went forward, in the same order."""
        by_rows = self.layer.backwards(by_outputs)
        if self.layer.adapters:
            by_narrow = self.up.narrowed(by_outputs)
            add_product(self.narrow.pop(0).T, by_outputs, self.up.gradient)
            add_product(by_narrow.T, rows, self.down.gradient)
            add_product(by_narrow, self.down.rows, by_rows)
        return by_rows

    def gradients(self) -> list[Array]:
        if not self.layer.adapters:
            return []
        return [self.down.gradient, np.ascontiguousarray(self.up.gradient.T) * self.layer.scaling]
