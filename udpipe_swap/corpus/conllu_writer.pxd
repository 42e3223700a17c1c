cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport uint8_t


@cython.final
cdef class Writer:
    cdef uint8_t *data
    cdef Py_ssize_t size, room
    cdef int grow(self, Py_ssize_t more) except -1
    cdef int cell(self, PyObject *text, uint8_t after) except -1
    cdef int number(self, Py_ssize_t value, uint8_t after) except -1
    cdef int multiword(self, token) except -1
    cdef int row(self, Py_ssize_t word_id, Py_ssize_t head, PyObject **cells) except -1
    cdef int rows(self, sentence) except -1
