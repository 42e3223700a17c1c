"""Lines of a key, a tab and a value, searched where they lie, so that a long list loads at once."""

import numpy as np

from udpipe_swap.model.lemmas.table cimport PREFETCH

cdef enum:
    # A slot is filled so many lines after it was asked for.
    AHEAD = 16


cdef class Table:
    def __init__(self, str text):
        """A slot holds the upper half of a key's hash, and where its value begins."""
        cdef Py_ssize_t place, line, start = 0, count = 0, lines = text.count("\n")
        cdef uint64_t slot
        cdef uint64_t[:, ::1] entries = np.zeros((lines + 1 + AHEAD, 2), np.uint64)
        self.text, self.size = text, len(text)
        self.letters, self.kind = PyUnicode_DATA(text), PyUnicode_KIND(text)
        self.slots = np.zeros((2 << (lines * 5 // 8).bit_length(), 2), np.uint32)
        self.mask, self.sieve = self.slots.shape[0] - 1, np.zeros(self.slots.shape[0], np.uint8)
        while start < self.size:
            place = self.cell_end(start)
            if self.at(place) == "\t":
                for line in range(place - 1, start - 1, -1):
                    entries[count, 0] = joined(entries[count, 0], self.at(line))
                entries[count, 1], count = place + 1, count + 1
            while self.at(place) != "\n":
                place += 1
            start = place + 1
        for line in range(count):
            PREFETCH(&self.slots[entries[line + AHEAD, 0] & self.mask, 0])
            slot = entries[line, 0] & self.mask
            self.sieve[slot] |= 1 << (entries[line, 0] >> 61)
            while self.slots[slot, 1]:
                slot = (slot + 1) & self.mask
            self.slots[slot, 0], self.slots[slot, 1] = entries[line, 0] >> 32, entries[line, 1]

    @classmethod
    def of(cls, values):
        return cls("".join([f"{key}\t{values[key]}\n" for key in sorted(values)]))

    def get(self, str key):
        """The key's value, or None."""
        place = self.find(text_hash(key))
        return self.text[place : self.text.index("\n", place)] if place else None

    def differing(self, list keys, list expected):
        """The places of the keys whose last cell is not as `expected`, if any is, and those cells."""
        cdef Py_ssize_t number, place, end
        found = []
        for number in range(min(len(keys), len(expected)) if self.size else 0):
            if not expected[number] or not (place := self.find(text_hash(keys[number]))):
                continue
            while self.at(end := self.cell_end(place)) == "\t":
                place = end + 1
            if end > place and (cell := self.text[place:end]) != expected[number]:
                found.append((number, cell))
        return found
