"""What the native tokenizer's network reads of each atom, beside its spelling, and in what order."""

from libc.stdint cimport uint8_t, uint32_t

import numpy as np

from udpipe_swap.kernels.runs import windows_over


def pair_keys(const uint32_t[::1] word_keys, has_space, treebank=0):
    """A key for each atom with the one after it. `treebank` is one number, or each atom's."""
    cdef Py_ssize_t atom, count = word_keys.shape[0]
    cdef const uint8_t[::1] spaces = has_space
    cdef const uint32_t[::1] treebanks = np.array(treebank, np.uint32, ndmin=1)
    keys = np.empty(count, np.uint32)
    cdef uint32_t[::1] output = keys
    cdef uint32_t key
    if spaces.shape[0] != count or treebanks.shape[0] not in (1, count):
        raise ValueError("the arrays do not fit the atoms")
    for atom in range(count):
        key = <uint32_t> (word_keys[atom] * 0x9E3779B1U) >> 1
        key += 31 * word_keys[atom + 1 if atom + 1 < count else 0] + (spaces[atom] > 0)
        output[atom] = <uint32_t> (key + 7919 * treebanks[min(atom, treebanks.shape[0] - 1)]) or 1
    return keys


def windows(edges, Py_ssize_t window, Py_ssize_t margin):
    """Overlapping windows of the paragraphs between `edges`, one after another.

    Returns each row's atom, where each window starts, the row at which each atom is read, and
    that of the next in its paragraph, or its own again.
    """
    cdef const Py_ssize_t[:, ::1] spans = windows_over(edges, window, margin)
    cdef Py_ssize_t number, atom, row = 0, count = edges[len(edges) - 1]
    for number in range(spans.shape[0]):
        row += spans[number, 3] - spans[number, 0]
    found = np.empty(row, np.intp), np.zeros(spans.shape[0] + 1, np.int32), np.empty((2, count), np.intp)
    cdef Py_ssize_t[::1] atoms = found[0]
    cdef int[::1] offsets = found[1]
    cdef Py_ssize_t[:, ::1] read = found[2]
    row = 0
    for number in range(spans.shape[0]):
        for atom in range(spans[number, 0], spans[number, 3]):
            if spans[number, 1] <= atom < spans[number, 2]:
                read[0, atom], read[1, atom] = row, row + (atom + 1 < spans[number, 3])
            atoms[row], row = atom, row + 1
        offsets[number + 1] = row
    return found[0], found[1], found[2][0], found[2][1]
