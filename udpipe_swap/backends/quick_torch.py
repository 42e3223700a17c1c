"""torch's LSTM, linear layer and dropout, rearranged to run several times quicker on a CPU."""

import math
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from udpipe_swap.kernels import recurrence
from udpipe_swap.kernels.arrays import Array

_ROW_STEP, _FEWEST_MASKS = 32, 1 << 19
_SMALLEST_HALVED_WEIGHT = 4096


@cache
def has_bfloat16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def sent_to(like: Tensor, values: Array) -> Tensor:
    """An array on the device of `like`, without waiting for what that device is doing."""
    return torch.from_numpy(np.ascontiguousarray(values)).to(like.device, non_blocking=True)


def _halved(rows: Tensor) -> Tensor:
    """In bfloat16, with rows of zeros added: oneDNN compiles a product anew for each shape."""
    step = max(_ROW_STEP, 1 << max(len(rows).bit_length() - 4, 0))
    padded = rows.new_empty((len(rows) + -len(rows) % step, rows.shape[1]), dtype=torch.bfloat16)
    padded[: len(rows)].copy_(rows)
    padded[len(rows) :].zero_()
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


def _weight_gradient(by_output: Tensor, inputs: Tensor) -> Tensor:
    if has_bfloat16("cpu"):
        return (_halved(by_output).T @ _halved(inputs)).float()
    return by_output.T @ inputs


def quick_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """A linear layer in floats, whose product is in 16 bits where the device gains by it."""
    if inputs.is_cuda:
        return nn.functional.linear(inputs, weight, bias)
    if weight.numel() < _SMALLEST_HALVED_WEIGHT or not has_bfloat16("cpu"):
        return nn.functional.linear(inputs, weight.float(), bias)
    outputs: Tensor = _HalvedProduct.apply(inputs.flatten(0, -2), weight)
    if bias is not None:
        outputs += bias
    return outputs.view(*inputs.shape[:-1], len(weight))


class QuickLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return quick_linear(input, self.weight, self.bias)


@cache
def _masks(rate: float, size: int, device: torch.device) -> Tensor:
    kept = torch.from_numpy(np.random.default_rng(0).random(size, np.float32) >= rate)
    return kept.to(device, torch.float32) / (1 - rate)


def keep_mask(shape: tuple[int, ...], rate: float, like: Tensor) -> Tensor:
    """A dropout mask, scaled. It is a random stretch of a longer one, which is drawn only once."""
    size = math.prod(shape)
    masks = _masks(rate, max(2 << size.bit_length(), _FEWEST_MASKS), like.device)
    start = int(torch.randint(len(masks) - size, ()))
    return masks[start : start + size].view(shape).to(like)


class QuickDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not self.p or input.is_cuda:
            return super().forward(input)
        return input * keep_mask(tuple(input.shape), self.p, input)


def _in_panels(weight: Tensor) -> Array:
    """Sixteen columns at a time, which the cache then holds however wide the rows are."""
    panels = weight.unflatten(1, (-1, 16)).transpose(0, 1)
    return np.ascontiguousarray(panels.numpy()).reshape(weight.shape)


class _Recurrence(torch.autograd.Function):
    """From the input's share of the gates to the outputs and the last states."""

    @staticmethod
    def forward(
        context: Any, inputs: Tensor, weights: Tensor, start: Tensor, widths: Array
    ) -> tuple[Tensor, Tensor]:
        sides, units = len(weights), weights.shape[2]
        # Nothing else reads them, so the gates may take their place.
        gates = inputs.detach().view(len(inputs), sides, -1)
        states, last = torch.empty(len(gates), sides, units), start.clone()
        earlier = (
            torch.empty(sides, 2, len(gates), units) if any(context.needs_input_grad) else None
        )
        for side in range(sides):
            recurrence.run(
                side,
                widths,
                _in_panels(weights[side].T),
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
                _in_panels(weight),
                gates.numpy(),
                by_states.numpy(),
                earlier[side].numpy(),
                by_start[0, side].numpy(),
                by_start[1, side].numpy(),
                gradient=True,
            )
        by_weights = [
            _weight_gradient(gates[:, side], earlier[side, 0]) for side in range(len(weights))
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


def quicken(model: nn.Module, linear: bool = False) -> None:
    """Put quick layers in place of a model's own. They share its parameters."""
    for name, layer in list(model.named_modules()):
        if type(layer) is nn.LSTM:
            settings = {setting: getattr(layer, setting) for setting in nn.LSTM.__constants__}
            del settings["mode"]
            quick: nn.Module = QuickLstm(**settings, device="meta")
            quick.load_state_dict(layer.state_dict(keep_vars=True), assign=True)
        elif linear and type(layer) is nn.Linear:
            quick = QuickLinear(layer.in_features, layer.out_features, device="meta")
            quick.weight, quick.bias = layer.weight, layer.bias
        elif type(layer) is nn.Dropout:
            quick = QuickDropout(layer.p)
        else:
            continue
        model.set_submodule(name, quick.train(layer.training))


class _Reordering(torch.autograd.Function):
    """torch's own would add each row of the gradient to zeros, in case it came twice."""

    @staticmethod
    def forward(context: Any, rows: Tensor, order: Array, reverse: Array) -> Tensor:
        context.reverse = reverse
        return rows.index_select(0, sent_to(rows, order))

    @staticmethod
    def backward(context: Any, *by_outputs: Tensor) -> tuple[Tensor, None, None]:
        return by_outputs[0].index_select(0, sent_to(by_outputs[0], context.reverse)), None, None


class Packing:
    """The order in which an LSTM reads sequences that follow each other, each from its offset."""

    def __init__(self, offsets: Array) -> None:
        lengths = np.diff(offsets)
        order = np.argsort(-lengths, kind="stable")
        steps = np.arange(lengths.max())[:, None]
        real = steps < lengths[order]
        self.widths = torch.from_numpy(real.sum(axis=1))
        self.rows = (offsets[order] + steps)[real]
        self.homes = self.rows.argsort()

    def pack(self, rows: Tensor) -> Tensor:
        reordered: Tensor = _Reordering.apply(rows, self.rows, self.homes)
        return reordered

    def unpack(self, packed: Tensor) -> Tensor:
        reordered: Tensor = _Reordering.apply(packed, self.homes, self.rows)
        return reordered

    def through(self, lstm: nn.Module, packed: Tensor) -> Tensor:
        states: Tensor = lstm(PackedSequence(packed, self.widths))[0].data
        return states

    def run(self, lstm: nn.Module, rows: Tensor) -> Tensor:
        return self.unpack(self.through(lstm, self.pack(rows)))
