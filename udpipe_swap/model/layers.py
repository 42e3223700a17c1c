"""Runnable layers from a pack's weights."""

from collections.abc import Callable

import numpy as np

from udpipe_swap.kernels import int8
from udpipe_swap.kernels.arrays import Tensors


class Layers:
    """Builds layers by name. The classes can be replaced, to compare with exact arithmetic."""

    dense_class: Callable[..., int8.Dense] = int8.Dense
    lstm_class: Callable[..., int8.BiLstm] = int8.BiLstm

    def __init__(self, tensors: Tensors) -> None:
        self.tensors = tensors

    def floats(self, name: str) -> np.ndarray:
        return self.tensors[name].astype(np.float32)

    def dense(self, name: str, first_width: int | None = None) -> int8.Dense:
        weight, bias = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
        return self.dense_class(weight, bias, first_width)

    def lstms(self, name: str) -> list[int8.BiLstm]:
        lstms: list[int8.BiLstm] = []
        while f"{name}.{len(lstms)}.weight_ih_l0" in self.tensors:
            weights, biases = [], []
            for direction in ("l0", "l0_reverse"):
                parts = {
                    part: self.floats(f"{name}.{len(lstms)}.{part}_{direction}")
                    for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
                }
                weights.append(np.hstack([parts["weight_ih"], parts["weight_hh"]]))
                biases.append(parts["bias_ih"] + parts["bias_hh"])
            lstms.append(self.lstm_class(np.stack(weights), np.stack(biases)))
        return lstms
