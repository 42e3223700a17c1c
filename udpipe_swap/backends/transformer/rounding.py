"""Linear layers whose weights no longer change, in the fewest bits that the device gains by."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import QuickLinear, has_bfloat16
from udpipe_swap.kernels import int8
from udpipe_swap.kernels.arrays import Array

_INPUT_STEP = 16


class _Product:
    """An 8-bit layer for floats. Each input column is centred, and scaled by its gain."""

    def __init__(self, weight: Array, bias: Array, centres: Array, gains: Array) -> None:
        self.dense = int8.Dense(weight / gains, bias + weight @ centres)
        self.centres, self.gains, self.width = centres, gains, len(weight)

    def __call__(self, inputs: Tensor) -> Tensor:
        rows = inputs.detach().flatten(0, -2).contiguous().numpy()
        outputs = torch.empty(*inputs.shape[:-1], self.width)
        table, threads = outputs.view(-1, self.width).numpy(), torch.get_num_threads()
        if threads == 1:
            self._fill(rows, table)
        else:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(self._fill, *(np.array_split(a, threads) for a in (rows, table))))
        return outputs

    def _fill(self, rows: Array, table: Array) -> None:
        self.dense.fill(rows, self.centres, self.gains, table)


class _RoundedProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: "RoundedLinear") -> Tensor:
        context.layer = layer
        return layer.forwards(inputs)

    @staticmethod
    def backward(context: Any, *by_outputs: Tensor) -> tuple[Tensor, None]:
        return context.layer.backwards()(by_outputs[0]), None


class RoundedLinear(nn.Linear):
    """A transformer has a few huge input columns, which would leave the others no levels.

    So, as in SmoothQuant (Xiao et al., 2023), half of each column's size moves into the weights.
    """

    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        self.weight, self.bias = layer.weight, layer.bias
        self._backwards: _Product | None = None
        weight, rows = self.weight.numpy(), sample.flatten(0, -2).numpy()
        bias = np.zeros(len(weight), np.float32) if self.bias is None else self.bias.numpy()
        spreads = rows.std(axis=0)
        spreads = spreads.clip(min=np.median(spreads) + 1e-9)
        sizes = np.sqrt(np.einsum("oi,oi->i", weight, weight)) + 1e-9
        self.forwards = _Product(weight, bias, rows.mean(axis=0), np.sqrt(sizes / spreads))

    def backwards(self) -> _Product:
        if self._backwards is None:
            outputs, inputs = (np.zeros(size, np.float32) for size in self.weight.shape)
            self._backwards = _Product(self.weight.numpy().T, inputs, outputs, outputs + 1)
        return self._backwards

    def forward(self, input: Tensor) -> Tensor:
        outputs: Tensor = _RoundedProduct.apply(input, self)
        return outputs


def _prefers_bytes(device: str) -> bool:
    """The portable kernels are slower than floats, and AMX's bfloat16 is quicker than any."""
    has_kernels = len(int8.INSTRUCTION_SETS) > 1
    return device == "cpu" and has_kernels and not torch.cpu._is_amx_tile_supported()


def fix_linear_layers(model: nn.Module, run_sample: Callable[[], object], device: str) -> None:
    """For the layers that take no gradient. `run_sample` runs the model on typical input."""
    layers = {
        layer: name
        for name, layer in model.named_modules()
        if type(layer) is QuickLinear and not layer.weight.requires_grad
    }
    if not _prefers_bytes(device):
        for layer in layers if has_bfloat16(device) else ():
            layer.weight.data = layer.weight.data.bfloat16()
        return

    def round_layer(layer: Any, inputs: tuple[Tensor, ...], outputs: Tensor) -> None:
        model.set_submodule(layers[layer], RoundedLinear(layer, inputs[0]))

    for layer in layers:
        if not any(size % _INPUT_STEP for size in layer.weight.shape):
            layer.register_forward_hook(round_layer)
    with torch.no_grad():
        model.eval()
        run_sample()
