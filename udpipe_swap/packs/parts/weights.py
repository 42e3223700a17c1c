"""Weights as a pack stores them: whole numbers of a step, with a step for each row.

Coarser steps leave fewer distinct bytes, which the pack's archive then compresses further.
"""

from typing import NamedTuple

import numpy as np

from udpipe_swap.kernels.arrays import Array, Tensors

_LEVELS, _STEPS = ":levels", ":steps"
_SMALLEST_MATRIX = 4096
# These are added whole, or read a transformer, a few of whose outputs are huge.
_DELICATE = ("treebank", "projection", "context")
# Rounding a normal variable to steps of this many deviations leaves no bit of it.
_NO_BITS = (2 * np.pi * np.e) ** 0.5


class Bits(NamedTuple):
    """What a weight should take once it is compressed."""

    matrices: float = 8.0
    tables: float = 8.0


def _rounded(matrix: Array, bits: float) -> tuple[Array, Array]:
    matrix = matrix.astype(np.float32)
    wanted = np.sqrt(np.square(matrix).mean(axis=1)) * _NO_BITS / 2**bits
    steps = np.maximum(wanted, np.abs(matrix).max(axis=1) / 127).clip(1e-6).astype(np.float16)
    return np.rint(matrix / steps[:, None]).clip(-127, 127).astype(np.int8), steps


def packed(tensors: Tensors, bits: Bits) -> Tensors:
    """Small tensors stay as they are. Tables come in levels and steps already."""
    stored = dict(tensors)
    for name, tensor in tensors.items():
        if name.endswith(".levels") and "characters" not in name:
            steps = name.removesuffix("levels") + "steps"
            stored[name], stored[steps] = _rounded(tensor * tensors[steps][:, None], bits.tables)
        elif tensor.ndim == 2 and tensor.size >= _SMALLEST_MATRIX and tensor.dtype.kind == "f":
            own = 8 if name.startswith(_DELICATE) else bits.matrices
            stored[name + _LEVELS], stored[name + _STEPS] = _rounded(stored.pop(name), own)
    return stored


def unpacked(stored: Tensors) -> Tensors:
    tensors = dict(stored)
    for name in [name.removesuffix(_LEVELS) for name in stored if name.endswith(_LEVELS)]:
        levels, steps = tensors.pop(name + _LEVELS), tensors.pop(name + _STEPS)
        if levels.dtype != np.int8 or levels.ndim != 2 or steps.shape != levels.shape[:1]:
            raise ValueError(f"the levels and steps of the tensor {name} do not fit each other")
        tensors[name] = levels * steps.astype(np.float32, casting="safe")[:, None]
    return tensors
