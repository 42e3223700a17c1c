"""Matrix products in 16-bit integers, for CPUs with AVX2 and nothing quicker: see int16.h."""

from libc.stdint cimport int32_t

from concurrent.futures import ThreadPoolExecutor

import numpy as np


cdef extern from "int16.h" nogil:
    enum: PANEL

    ctypedef struct Panels:
        int32_t *words
        float *steps
        Py_ssize_t rows, pairs

    bint has_int16_products()
    void pack_rows(const float *, Py_ssize_t, Panels *, int32_t *)
    void pack_columns(const float *, Py_ssize_t, Panels *, int32_t *, float *)
    void multiply(const Panels *, const Panels *, Py_ssize_t, Py_ssize_t, float *, Py_ssize_t)


IS_USABLE = has_int16_products()


cdef class Factor:
    """A matrix of floats, (rows, inputs), rounded and laid out for `times`."""

    cdef Panels panels
    cdef int32_t[::1] words
    cdef float[::1] steps
    cdef Py_ssize_t inputs

    def __init__(self, matrix):
        if not IS_USABLE or not matrix.size:
            raise ValueError("a factor needs AVX2, and a matrix that is not empty")
        cdef bint is_transposed = matrix.flags.f_contiguous and not matrix.flags.c_contiguous
        cdef const float[:, ::1] source = matrix.T if is_transposed else np.ascontiguousarray(matrix)
        cdef Py_ssize_t rows = len(matrix), padded = (rows + PANEL - 1) // PANEL * PANEL
        self.inputs, self.panels.rows = matrix.shape[1], rows
        self.panels.pairs = (self.inputs + 1) // 2
        # Vector loads are quickest from the start of a cache line.
        room = np.empty(padded * self.panels.pairs + PANEL, np.int32)
        self.words, self.steps = room[(64 - room.ctypes.data % 64) // 4 :], np.zeros(padded, np.float32)
        self.panels.words, self.panels.steps = &self.words[0], &self.steps[0]
        cdef int32_t[::1] line = np.zeros(max(padded, self.inputs), np.int32)
        cdef float[::1] scales = np.empty(padded, np.float32)
        with nogil:
            if is_transposed:
                pack_columns(&source[0, 0], self.inputs, &self.panels, &line[0], &scales[0])
            else:
                pack_rows(&source[0, 0], self.inputs, &self.panels, &line[0])

    def times(self, Factor other not None, int threads=1):
        """This matrix times the other's transpose."""
        if self.inputs != other.inputs:
            raise ValueError("the factors do not fit each other")
        columns = len(other.steps)
        output = np.empty((len(self.steps), columns), np.float32)
        share = PANEL * ((columns // PANEL + threads - 1) // threads)
        if threads == 1:
            self._fill(other, output, 0, columns)
        else:
            with ThreadPoolExecutor(threads) as pool:
                for first in range(0, columns, share):
                    pool.submit(self._fill, other, output, first, min(first + share, columns))
        return output[: self.panels.rows, : other.panels.rows]

    def _fill(self, Factor other, float[:, ::1] output, Py_ssize_t first, Py_ssize_t end):
        with nogil:
            multiply(&self.panels, &other.panels, first, end, &output[0, 0], output.shape[1])
