cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport uint8_t, uint32_t, uint64_t

cdef extern from "../../kernels/kernel.h" nogil:
    void PREFETCH(const void *)

cdef inline uint64_t joined(uint64_t first, uint64_t second) noexcept nogil:
    first = (first ^ second ^ 0x2545F4914F6CDD1DULL) * 0x9E3779B97F4A7C15ULL
    return first ^ first >> 29

cdef inline uint64_t hash_of(const Py_UCS4 *letters, Py_ssize_t size) noexcept nogil:
    """From the last letter to the first, so that one pass gives the hash of every ending."""
    cdef uint64_t total = 0
    while size:
        size -= 1
        total = joined(total, letters[size])
    return total

cdef inline uint64_t text_hash(str text, Py_ssize_t start=0) noexcept:
    cdef uint64_t total = 0
    cdef Py_ssize_t place
    for place in range(len(text) - 1, start - 1, -1):
        total = joined(total, PyUnicode_READ(PyUnicode_KIND(text), PyUnicode_DATA(text), place))
    return total

@cython.final
cdef class Table:
    cdef readonly str text
    cdef uint32_t[:, ::1] slots
    # Most keys are missing, and a bit for each eighth of a slot says so within the cache.
    cdef uint8_t[::1] sieve
    cdef uint64_t mask
    cdef const void *letters
    cdef Py_ssize_t size
    cdef int kind

    cdef inline void expect(self, uint64_t key) noexcept:
        PREFETCH(&self.sieve[key & self.mask])

    cdef inline Py_ssize_t find(self, uint64_t key) noexcept:
        """Where its value begins, or 0."""
        cdef uint64_t slot = key & self.mask
        if not self.sieve[slot] >> (key >> 61) & 1:
            return 0
        while self.slots[slot, 1] and self.slots[slot, 0] != key >> 32:
            slot = (slot + 1) & self.mask
        return self.slots[slot, 1]

    cdef inline Py_UCS4 at(self, Py_ssize_t place) noexcept:
        return PyUnicode_READ(self.kind, <void *> self.letters, place) if place < self.size else 10

    cdef inline Py_ssize_t cell_end(self, Py_ssize_t place) noexcept:
        while self.at(place) not in "\t\n":
            place += 1
        return place

    cdef inline bint has(self, Py_ssize_t place, Py_UCS4 flag) noexcept:
        """Whether the cell that `find` gave holds this letter."""
        while place and self.at(place) not in "\t\n":
            if self.at(place) == flag:
                return True
            place += 1
        return False
