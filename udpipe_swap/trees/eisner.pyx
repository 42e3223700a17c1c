"""Eisner's algorithm for the best projective tree with one root."""

import numpy as np

# A span has its head at its left or right end. An open one may still take dependents at the other.
cdef enum:
    OPEN_LEFT, OPEN_RIGHT, CLOSED_LEFT, CLOSED_RIGHT, KINDS


def eisner(scores):
    """Heads for finite `scores` of shape (words, ROOT and words), in cubic time."""
    cdef const double[:, ::1] arcs = np.ascontiguousarray(scores, np.float64)
    cdef int size = arcs.shape[0], width, first, last, split, kind, root = 0
    if size < 1 or arcs.shape[1] != size + 1:
        raise ValueError("the scores must have a column for ROOT and for each word")
    cdef double[:, :, ::1] best = np.zeros((KINDS, size, size))
    cdef int[:, :, ::1] splits = np.zeros((KINDS, size, size), np.int32)
    cdef double total, most = 0
    for width in range(1, size):
        for first in range(size - width):
            last = first + width
            for split in range(first, last):
                total = best[CLOSED_LEFT, first, split] + best[CLOSED_RIGHT, split + 1, last]
                if split == first or total > most:
                    most = total
                    splits[OPEN_LEFT, first, last] = splits[OPEN_RIGHT, first, last] = split
            best[OPEN_LEFT, first, last] = most + arcs[last, first + 1]
            best[OPEN_RIGHT, first, last] = most + arcs[first, last + 1]
            for split in range(first, last):
                total = best[OPEN_LEFT, first, split + 1] + best[CLOSED_LEFT, split + 1, last]
                if split == first or total > best[CLOSED_LEFT, first, last]:
                    best[CLOSED_LEFT, first, last], splits[CLOSED_LEFT, first, last] = total, split + 1
                total = best[CLOSED_RIGHT, first, split] + best[OPEN_RIGHT, split, last]
                if split == first or total > best[CLOSED_RIGHT, first, last]:
                    best[CLOSED_RIGHT, first, last], splits[CLOSED_RIGHT, first, last] = total, split
    for split in range(size):
        total = arcs[split, 0] + best[CLOSED_RIGHT, 0, split] + best[CLOSED_LEFT, split, size - 1]
        if split == 0 or total > most:
            most, root = total, split

    heads, spans = [0] * size, [(CLOSED_RIGHT, 0, root), (CLOSED_LEFT, root, size - 1)]
    while spans:
        kind, first, last = spans.pop()
        split = splits[kind, first, last]
        if first == last:
            continue
        if kind == CLOSED_LEFT:
            spans += [(OPEN_LEFT, first, split), (CLOSED_LEFT, split, last)]
        elif kind == CLOSED_RIGHT:
            spans += [(CLOSED_RIGHT, first, split), (OPEN_RIGHT, split, last)]
        else:
            heads[last if kind == OPEN_LEFT else first] = (first if kind == OPEN_LEFT else last) + 1
            spans += [(CLOSED_LEFT, first, split), (CLOSED_RIGHT, split + 1, last)]
    return heads
