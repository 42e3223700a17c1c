"""Scoring texts with py3langid's model. Its own loop, in Python, would cost as much as parsing."""

from libc.math cimport log1pf
from libc.stdint cimport int32_t, uint16_t, uint32_t
from libc.string cimport memcpy

import numpy as np

cdef extern from "kernel.h" nogil:
    void PREFETCH(const void *)


cdef inline float widened(uint16_t half) noexcept:
    """A finite 16-bit float, by arithmetic that a compiler can vectorise."""
    cdef uint32_t bits = <uint32_t> (half & 0x8000) << 16 | <uint32_t> (half & 0x7FFF) << 13
    cdef float value
    memcpy(&value, &bits, 4)
    return value * <float> (2.0 ** 112)


cdef class NgramScorer:
    """An automaton finds a text's n-grams of bytes, and each adds its row of weights."""

    cdef const uint32_t[::1] next_states, rows
    cdef const int32_t[::1] ngram_of
    cdef const uint16_t[:, ::1] weights

    def __init__(self, next_states, rows, ngram_of, weights):
        """A state has a row of 256 `next_states`, and ends an n-gram or has -1."""
        self.next_states, self.rows = np.asarray(next_states, np.uint32), np.asarray(rows, np.uint32)
        self.ngram_of = np.asarray(ngram_of, np.int32)
        self.weights = np.ascontiguousarray(weights, np.float16).view(np.uint16)

    def __call__(self, list texts):
        """As (texts, classes). An n-gram that occurs n times counts log(1 + n) times."""
        result = np.zeros((len(texts), self.weights.shape[1]), np.float32)
        cdef float[:, ::1] scores = result
        cdef int32_t[::1] found = np.empty(max(map(len, texts), default=0), np.int32)
        cdef int32_t[::1] counts = np.zeros(self.weights.shape[0], np.int32)
        cdef Py_ssize_t number, place, column, size, width = scores.shape[1]
        cdef int32_t ngram
        cdef uint32_t state
        cdef unsigned char byte
        cdef bytes text
        cdef float share
        cdef float *totals
        cdef const uint16_t *row
        for number, text in enumerate(texts):
            state = size = 0
            for byte in text:
                state = self.next_states[(self.rows[state] << 8) + byte]
                ngram = self.ngram_of[state]
                if ngram >= 0:
                    for column in range(0, width, 32):
                        PREFETCH(&self.weights[ngram, column])
                    found[size] = ngram
                    size += counts[ngram] == 0
                    counts[ngram] += 1
            for place in range(size):
                ngram = found[place]
                share, counts[ngram] = log1pf(counts[ngram]), 0
                totals, row = &scores[number, 0], &self.weights[ngram, 0]
                for column in range(width):
                    totals[column] += share * widened(row[column])
        return result
