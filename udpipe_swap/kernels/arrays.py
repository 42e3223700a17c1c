"""Small helpers on numpy arrays."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Tensors = dict[str, Array]


def offsets_of(lengths: Iterable[int]) -> Array:
    """Where each run starts, and where the last one ends."""
    return np.cumsum([0, *lengths], dtype=np.int32)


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


def rows_of_runs(starts: Array, lengths: Array) -> Array:
    """The indices start, start + 1, ... of each run in turn."""
    rows: Array = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    rows += np.arange(len(rows), dtype=rows.dtype)
    return rows


def runs_of_rows(offsets: Array, rows: Array) -> Array:
    """The number of the run that holds each row."""
    runs: Array = offsets.searchsorted(rows, "right") - 1
    return runs


def windows_over(edges: Array, window: int, margin: int) -> Array:
    """Overlapping windows over each run between `edges`, as rows of start, first, last and end.

    Only `first` to `last` is read from a window, so all that is read has its context.
    """
    rows = []
    for run_start, run_end in pairwise(edges.tolist()):
        first = run_start
        while first < run_end:
            start = max(first - margin, run_start)
            end = min(start + window, run_end)
            last = end if end == run_end else end - margin
            rows.append((start, first, last, end))
            first = last
    return np.array(rows, np.intp)
