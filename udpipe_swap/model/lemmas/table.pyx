"""Lines of a key, a tab and a value, searched where they lie, so that a long list loads at once."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ

import numpy as np


cdef class Table:
    def __init__(self, str text):
        """A slot holds the upper half of a key's hash, and where its value begins."""
        cdef Py_ssize_t place, before, start = 0
        cdef uint64_t key, slot
        self.text = text
        self.slots = np.zeros((2 << (text.count("\n") * 5 // 4).bit_length(), 2), np.uint32)
        self.mask = self.slots.shape[0] - 1
        for place in range(len(text)):
            if self.at(place) == "\n":
                start = place + 1
            elif self.at(place) == "\t" and start >= 0:
                key = 0
                for before in range(place - 1, start - 1, -1):
                    key = joined(key, self.at(before))
                slot = key & self.mask
                while self.slots[slot, 1]:
                    slot = (slot + 1) & self.mask
                self.slots[slot, 0], self.slots[slot, 1], start = key >> 32, place + 1, -1

    @classmethod
    def of(cls, values):
        return cls("".join([f"{key}\t{values[key]}\n" for key in sorted(values)]))

    def get(self, str key):
        """The key's value, or None."""
        cdef uint64_t total = 0
        cdef Py_UCS4 letter
        for letter in reversed(key):
            total = joined(total, letter)
        place = self.find(total)
        return self.text[place : self.text.index("\n", place)] if place else None

    cdef Py_ssize_t find(self, uint64_t key) noexcept:
        """Where its value begins, or 0."""
        cdef uint64_t slot = key & self.mask
        while self.slots[slot, 1] and self.slots[slot, 0] != key >> 32:
            slot = (slot + 1) & self.mask
        return self.slots[slot, 1]

    cdef Py_UCS4 at(self, Py_ssize_t place) noexcept:
        if place >= len(self.text):
            return "\n"
        return PyUnicode_READ(PyUnicode_KIND(self.text), PyUnicode_DATA(self.text), place)

    cdef bint has(self, Py_ssize_t place, Py_UCS4 flag) noexcept:
        """Whether the cell that `find` gave holds this letter."""
        while place and self.at(place) not in "\t\n":
            if self.at(place) == flag:
                return True
            place += 1
        return False

    cdef str cell(self, Py_ssize_t place):
        """The cell after the one that `find` gave, or nothing."""
        while place and self.at(place) not in "\t\n":
            place += 1
        if not place or self.at(place) == "\n":
            return ""
        return self.text[place + 1 : self.text.index("\n", place)]
