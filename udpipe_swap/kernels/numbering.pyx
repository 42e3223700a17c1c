"""Cutting forms from a text and numbering their types, which in Python costs as much as a layer."""

from cpython.list cimport PyList_GET_ITEM
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport uint64_t
from libc.string cimport memcmp

import numpy as np


cdef extern from "kernel.h" nogil:
    void PREFETCH(const void *)


cdef enum:
    # How many keys ahead a cell is asked for, so that it is in the cache by its turn.
    AHEAD = 8
    RECENT_SLICES = 4096

# Python draws its hashes anew in each process, so no text can be written to collide.
cdef uint64_t SEED = hash("udpipe-swap") % 2**64


cdef inline uint64_t mixed(uint64_t value) noexcept nogil:
    value *= 0x9E3779B97F4A7C15ULL
    return value ^ value >> 32


cdef inline uint64_t fingerprint(str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    """Three letters fit 64 bits, and take one multiplication."""
    cdef uint64_t three = 0, value = mixed(SEED + end - start)
    cdef int kind = PyUnicode_KIND(text), held = 0
    cdef void *data = PyUnicode_DATA(text)
    cdef Py_ssize_t place
    for place in range(start, end):
        three, held = three << 21 | <uint64_t> PyUnicode_READ(kind, data, place), held + 1
        if held == 3:
            value, three, held = mixed(value ^ three), 0, 0
    return mixed(value ^ three)


def fingerprints(list forms):
    """64 bits for each form: too many for two of the forms in a cache to share them."""
    keys = np.empty(len(forms), np.uint64)
    cdef uint64_t[::1] output = keys
    cdef Py_ssize_t place
    cdef str form
    for place in range(len(forms)):
        form = forms[place]
        output[place] = fingerprint(form, 0, len(form))
    return keys


def slice_fingerprints(str text, const Py_ssize_t[::1] starts, const Py_ssize_t[::1] ends):
    """The same for slices of a text, without making them."""
    if starts.shape[0] != ends.shape[0]:
        raise ValueError("each slice needs a start and an end")
    keys = np.empty(starts.shape[0], np.uint64)
    cdef uint64_t[::1] output = keys
    cdef Py_ssize_t place
    for place in range(starts.shape[0]):
        if not 0 <= starts[place] <= ends[place] <= len(text):
            raise ValueError("a slice is outside its text")
        output[place] = fingerprint(text, starts[place], ends[place])
    return keys


def slices(str text, const Py_ssize_t[::1] starts, const Py_ssize_t[::1] ends):
    if starts.shape[0] != ends.shape[0]:
        raise ValueError("each slice needs a start and an end")
    return [text[starts[place] : ends[place]] for place in range(starts.shape[0])]


def picked(list items, const Py_ssize_t[::1] places):
    cdef Py_ssize_t place, count = places.shape[0]
    for place in range(count):
        if not 0 <= places[place] < len(items):
            raise ValueError("a place is outside the list")
        # Taking an object writes its count of references.
        PREFETCH(PyList_GET_ITEM(items, places[place]))
    return [items[places[place]] for place in range(count)]


def shared_slices(str text, const Py_ssize_t[::1] starts, const Py_ssize_t[::1] ends):
    """Slices, of which equal ones are mostly one object: fewer to make, to read and to free."""
    cdef const uint64_t[::1] keys = slice_fingerprints(text, starts, ends)
    cdef uint64_t slots = min(RECENT_SLICES, 1 << (2 * len(keys)).bit_length()) - 1
    cdef Py_ssize_t[::1] latest = np.zeros(slots + 1, np.intp)
    cdef Py_ssize_t kind = PyUnicode_KIND(text), place, size, earlier
    cdef const char *data = <const char *> PyUnicode_DATA(text)
    cdef list found = []
    for place in range(keys.shape[0]):
        earlier, size = latest[keys[place] & slots] - 1, ends[place] - starts[place]
        if earlier >= 0 and ends[earlier] - starts[earlier] == size and not memcmp(
            data + kind * starts[earlier], data + kind * starts[place], kind * size
        ):
            found.append(found[earlier])
        else:
            found.append(text[starts[place] : ends[place]])
            latest[keys[place] & slots] = place + 1
    return found


cdef class Numbering:
    """Gives 64-bit keys the numbers 0, 1, 2 and so on, in the order in which it meets them."""

    # Each is a key and one more than its number, or else empty.
    cdef uint64_t[:, ::1] cells
    cdef Py_ssize_t count
    cdef uint64_t mask

    def __init__(self):
        self.cells, self.mask = np.zeros((1024, 2), np.uint64), 1023

    def __len__(self):
        return self.count

    cdef inline uint64_t *cell_of(self, uint64_t key) noexcept:
        cdef uint64_t cell = mixed(key ^ SEED) & self.mask
        while self.cells[cell, 1] and self.cells[cell, 0] != key:
            cell = (cell + 1) & self.mask
        return &self.cells[cell, 0]

    cdef grow(self):
        cdef uint64_t[:, ::1] old = self.cells
        cdef uint64_t *cell
        cdef Py_ssize_t place
        self.cells = np.zeros((2 * old.shape[0], 2), np.uint64)
        self.mask = 2 * self.mask + 1
        for place in range(old.shape[0]):
            if old[place, 1]:
                cell = self.cell_of(old[place, 0])
                cell[0], cell[1] = old[place, 0], old[place, 1]

    def __call__(self, const uint64_t[::1] keys):
        """Each key's number, and where each key that was new first stands."""
        numbers, firsts = np.empty(keys.shape[0], np.intp), np.empty(keys.shape[0], np.intp)
        cdef Py_ssize_t[::1] output = numbers, places = firsts
        cdef Py_ssize_t place, before = self.count
        cdef uint64_t *cell
        for place in range(keys.shape[0]):
            if 4 * <uint64_t> self.count > 3 * self.mask:
                self.grow()
            if place + AHEAD < keys.shape[0]:
                PREFETCH(&self.cells[mixed(keys[place + AHEAD] ^ SEED) & self.mask, 0])
            cell = self.cell_of(keys[place])
            if not cell[1]:
                places[self.count - before] = place
                self.count += 1
                cell[0], cell[1] = keys[place], self.count
            output[place] = cell[1] - 1
        return numbers, firsts[: self.count - before]
