"""Runnable layers from a pack's weights, each checked against the shape that its user declares."""

from collections.abc import Callable, Mapping

import numpy as np

from udpipe_swap.kernels import int8
from udpipe_swap.kernels.arrays import Array, Tensors

# None stands for any size.
Size = int | None


class Layers:
    """Builds layers by name. The classes can be replaced, to compare with exact arithmetic."""

    dense_class: Callable[..., int8.Dense] = int8.Dense
    lstm_class: Callable[..., int8.BiLstm] = int8.BiLstm

    def __init__(self, tensors: Tensors) -> None:
        self.tensors = tensors

    def checked(self, name: str, kind: type[np.generic], *shape: Size) -> Array:
        if name not in self.tensors:
            raise ValueError(f"the tensor {name} is missing")
        tensor = self.tensors[name]
        if not np.issubdtype(tensor.dtype, kind):
            raise ValueError(f"the tensor {name} holds {tensor.dtype}, not {kind.__name__}")
        sizes = zip(shape, tensor.shape, strict=False)
        if shape and (len(shape) != tensor.ndim or any(a not in (None, b) for a, b in sizes)):
            raise ValueError(f"the tensor {name} has the shape {tensor.shape}, not {shape}")
        return tensor

    def floats(self, name: str, *shape: Size) -> Array:
        values = self.checked(name, np.floating, *shape).astype(np.float32, copy=False)
        if not np.isfinite(values).all():
            raise ValueError(f"the tensor {name} holds a value that is not finite")
        return values

    def linear(self, name: str, outputs: Size = None, inputs: Size = None) -> tuple[Array, Array]:
        weight = self.floats(f"{name}.weight", outputs, inputs)
        return weight, self.floats(f"{name}.bias", len(weight))

    def dense(
        self, name: str, first_width: Size = None, *, outputs: Size = None, inputs: Size = None
    ) -> int8.Dense:
        return self.dense_class(*self.linear(name, outputs, inputs), first_width)

    def lstm(
        self,
        name: str,
        inputs: Size = None,
        units: Size = None,
        fixed: Mapping[int, float] = {},
        type_width: int = 0,
    ) -> int8.BiLstm:
        """The inputs whose values are `fixed` go into the bias, and are not to be passed."""
        weights, biases, gates = [], [], units and 4 * units
        for side in ("l0", "l0_reverse"):
            by_input = self.floats(f"{name}.weight_ih_{side}", gates, inputs)
            by_fixed = (by_input[:, list(fixed)] * list(fixed.values())).sum(axis=1)
            size = len(by_input)
            by_state = self.floats(f"{name}.weight_hh_{side}", size, size // 4)
            weights.append(np.hstack([np.delete(by_input, list(fixed), axis=1), by_state]))
            first, second = (self.floats(f"{name}.bias_{by}_{side}", size) for by in ("ih", "hh"))
            biases.append(first + second + by_fixed.astype(np.float32))
        return self.lstm_class(np.stack(weights), np.stack(biases), type_width)
