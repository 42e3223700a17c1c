"""Small helpers on numpy arrays."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Tensors = dict[str, Array]


def offsets_of(lengths: Iterable[int]) -> Array:
    """Where each run starts, and where the last one ends."""
    return np.array([0, *accumulate(lengths)], np.int32)


def distinct(numbers: Array) -> Array:
    """As `np.unique`, whose first call imports `numpy.ma`, and so slows every start."""
    return np.array(sorted(set(numbers.tolist())), np.intp)


def log_softmax(scores: Array) -> Array:
    shifted: Array = scores - scores.max(axis=-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return shifted


def as_objects(values: Sequence[object]) -> Array:
    """An array from which many Python objects can be picked in one call."""
    objects = np.empty(len(values), object)
    objects[:] = values
    return objects


def batches_by_length(lengths: Array, size: int) -> Iterator[Array]:
    """Indices in groups of like length, each about `size` in all."""
    order = np.argsort(lengths, kind="stable")
    groups = (np.cumsum(lengths[order]) - lengths[order]) // size
    if len(order):
        yield from np.split(order, np.flatnonzero(np.diff(groups)) + 1)


def runs_of_rows(offsets: Array, rows: Array) -> Array:
    """The number of the run that holds each row."""
    runs: Array = offsets.searchsorted(rows, "right") - 1
    return runs
