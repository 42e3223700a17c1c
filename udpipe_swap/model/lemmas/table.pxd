from libc.stdint cimport uint32_t, uint64_t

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

cdef class Table:
    cdef readonly str text
    cdef uint32_t[:, ::1] slots
    cdef uint64_t mask

    cdef Py_ssize_t find(self, uint64_t key) noexcept
    cdef Py_UCS4 at(self, Py_ssize_t place) noexcept
    cdef bint has(self, Py_ssize_t place, Py_UCS4 flag) noexcept
    cdef str cell(self, Py_ssize_t place)
