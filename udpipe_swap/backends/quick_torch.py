"""torch's LSTM, linear layer and dropout, rearranged to run several times quicker on a CPU."""

from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from udpipe_swap.kernels import int16, recurrence
from udpipe_swap.kernels.arrays import Array

_ROW_STEP = 32
_SMALLEST_HALVED_WEIGHT = 8192


@cache
def has_bfloat16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def _halved(rows: Tensor) -> Tensor:
    """In bfloat16, with rows of zeros added: oneDNN compiles a product anew for each shape."""
    step = max(_ROW_STEP, 1 << max(len(rows).bit_length() - 4, 0))
    padded = rows.new_empty((len(rows) + -len(rows) % step, rows.shape[1]), dtype=torch.bfloat16)
    padded[: len(rows)], padded[len(rows) :] = rows, 0
    return padded


class _HalvedProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor) -> Tensor:
        context.saved = inputs, weight = _halved(rows), weight.detach().bfloat16()
        return (inputs @ weight.T)[: len(rows)].float()

    @staticmethod
    def backward(context: Any, *by_outputs: Tensor) -> tuple[Tensor | None, Tensor | None]:
        (inputs, weight), by_output = context.saved, _halved(by_outputs[0])
        needs_rows, needs_weight = context.needs_input_grad
        return (
            (by_output @ weight)[: len(by_outputs[0])].float() if needs_rows else None,
            (by_output.T @ inputs).float() if needs_weight else None,
        )


@cache
def _prefers_integers(device: str) -> bool:
    """With AVX-512, floats are as quick."""
    return device == "cpu" and int16.IS_USABLE and torch.backends.cpu.get_cpu_capability() == "AVX2"


def _factor(matrix: Tensor, transposed: bool = False) -> int16.Factor:
    values = matrix.detach().numpy()
    return int16.Factor(values.T if transposed else values)


def _times(left: int16.Factor, right: int16.Factor) -> Tensor:
    return torch.from_numpy(left.times(right, torch.get_num_threads())).contiguous()


class _IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor) -> Tensor:
        context.saved = rows.detach() if context.needs_input_grad[1] else None, weight
        return _times(_factor(rows), _factor(weight))

    @staticmethod
    def backward(context: Any, *by_outputs: Tensor) -> tuple[Tensor | None, Tensor | None]:
        (rows, weight), (needs_rows, needs_weight) = context.saved, context.needs_input_grad
        return (
            _times(_factor(by_outputs[0]), _factor(weight, True)) if needs_rows else None,
            _weight_gradient(by_outputs[0], rows) if needs_weight else None,
        )


def _weight_gradient(by_output: Tensor, inputs: Tensor) -> Tensor:
    if _prefers_integers("cpu"):
        return _times(_factor(by_output, True), _factor(inputs, True))
    if has_bfloat16("cpu"):
        return (_halved(by_output).T @ _halved(inputs)).float()
    return by_output.T @ inputs


def quick_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """A linear layer in floats, whose product is in 16 bits where the device gains by it."""
    device, is_large = inputs.device.type, weight.numel() >= _SMALLEST_HALVED_WEIGHT
    if is_large and has_bfloat16(device):
        outputs: Tensor = _HalvedProduct.apply(inputs.flatten(0, -2), weight)
    elif is_large and _prefers_integers(device) and min(weight.shape) >= 64 and inputs.numel():
        outputs = _IntegerProduct.apply(inputs.flatten(0, -2), weight)
    else:
        return nn.functional.linear(inputs, weight.float(), bias)
    if bias is not None:
        outputs += bias
    return outputs.view(*inputs.shape[:-1], len(weight))


class QuickLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return quick_linear(input, self.weight, self.bias)


def keep_mask(shape: tuple[int, ...], rate: float, like: Tensor) -> Tensor:
    """A dropout mask, scaled. One draw gives eight bytes, where torch's own gives one bit."""
    size = int(np.prod(shape))
    draws = torch.empty(size // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    threshold = round(rate * 256)
    kept = draws.view(torch.uint8)[:size].view(shape) >= threshold
    return kept.to(like) * (256 / (256 - threshold))


class QuickDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not self.p:
            return input
        return input * keep_mask(tuple(input.shape), self.p, input)


class _Recurrence(torch.autograd.Function):
    """From the input's share of the gates to the outputs and the last states."""

    @staticmethod
    def forward(
        context: Any, inputs: Tensor, weights: Tensor, start: Tensor, widths: Array
    ) -> tuple[Tensor, Tensor]:
        sides, units = len(weights), weights.shape[2]
        gates = inputs.clone().view(len(inputs), sides, -1)
        states, last = torch.empty(len(gates), sides, units), start.clone()
        earlier = (
            torch.empty(sides, 2, len(gates), units) if any(context.needs_input_grad) else None
        )
        for side in range(sides):
            recurrence.run(
                side,
                widths,
                weights[side].T.contiguous().numpy(),
                gates.numpy(),
                states.numpy(),
                None if earlier is None else earlier[side].numpy(),
                *last[:, side].numpy(),
            )
        context.saved = gates, weights.detach(), earlier, widths
        return states.flatten(1), last

    @staticmethod
    def backward(context: Any, *by_outputs: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        gates, weights, earlier, widths = context.saved
        by_states = by_outputs[0].contiguous().view(len(gates), len(weights), -1)
        by_start = by_outputs[1].contiguous().clone()
        for side, weight in enumerate(weights):
            recurrence.run(
                side,
                widths,
                weight.numpy(),
                gates.numpy(),
                by_states.numpy(),
                earlier[side].numpy(),
                by_start[0, side].numpy(),
                by_start[1, side].numpy(),
                gradient=True,
            )
        by_weights = [
            _weight_gradient(gates[:, side].contiguous(), earlier[side, 0])
            for side in range(len(weights))
        ]
        return gates.flatten(1), torch.stack(by_weights), by_start, None


class QuickLstm(nn.LSTM):
    """An `nn.LSTM` that takes a packed batch through a compiled loop, where it can."""

    def forward(self, input: Any, hx: Any = None) -> Any:
        if (
            not isinstance(input, PackedSequence)
            or input.sorted_indices is not None
            or input.data.device.type != "cpu"
            or (self.num_layers, self.hidden_size % 16, self.proj_size, self.bias)
            != (1, 0, 0, True)
        ):
            return super().forward(input, hx)
        sides: Any = self.all_weights
        input_weights, state_weights, input_biases, state_biases = zip(*sides, strict=True)
        bias = torch.cat(input_biases) + torch.cat(state_biases)
        # Rounding at inference could make a result depend on its batch.
        linear = quick_linear if self.training else nn.functional.linear
        gates = linear(input.data, torch.cat(input_weights), bias)
        widths = input.batch_sizes.numpy()
        start = torch.stack(hx) if hx else torch.zeros(2, len(sides), widths[0], self.hidden_size)
        states, last = _Recurrence.apply(gates, torch.stack(state_weights), start, widths)
        return input._replace(data=states), tuple(last)


class Packing:
    """The order in which an LSTM reads sequences that follow each other, each from its offset."""

    def __init__(self, offsets: Array) -> None:
        lengths = np.diff(offsets)
        order = np.argsort(-lengths, kind="stable")
        steps = np.arange(lengths.max())[:, None]
        real = steps < lengths[order]
        self.widths = torch.from_numpy(real.sum(axis=1))
        self.rows = torch.from_numpy((offsets[order] + steps)[real])
        self.homes = self.rows.argsort()

    def run(self, lstm: nn.Module, rows: Tensor) -> Tensor:
        packed = PackedSequence(rows.index_select(0, self.rows.to(rows.device)), self.widths)
        states: Tensor = lstm(packed)[0].data
        return states.index_select(0, self.homes.to(rows.device))
