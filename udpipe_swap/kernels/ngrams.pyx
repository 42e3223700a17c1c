"""Scoring texts with py3langid's model. Its own loop, in Python, would cost as much as parsing."""

from libc.math cimport log1pf
from libc.stdint cimport int32_t, uint16_t, uint32_t

import numpy as np


cdef class NgramScorer:
    """An automaton finds a text's n-grams of bytes, and each adds its row of weights."""

    cdef const uint32_t[::1] next_states, rows
    cdef const int32_t[::1] ngram_of
    cdef const uint16_t[:, ::1] weights
    cdef const float[::1] as_float

    def __init__(self, next_states, rows, ngram_of, weights):
        """A state has a row of 256 `next_states`, and ends an n-gram or has -1."""
        self.next_states, self.rows = np.asarray(next_states, np.uint32), np.asarray(rows, np.uint32)
        self.ngram_of = np.asarray(ngram_of, np.int32)
        self.weights = np.ascontiguousarray(weights, np.float16).view(np.uint16)
        self.as_float = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)

    def __call__(self, list texts):
        """As (texts, classes). An n-gram that occurs n times counts log(1 + n) times."""
        result = np.zeros((len(texts), self.weights.shape[1]), np.float32)
        cdef float[:, ::1] scores = result
        cdef int32_t[::1] found = np.empty(max(map(len, texts), default=0), np.int32)
        cdef int32_t[::1] counts = np.zeros(self.weights.shape[0], np.int32)
        cdef Py_ssize_t number, place, column, size
        cdef int32_t ngram
        cdef uint32_t state
        cdef unsigned char byte
        cdef bytes text
        cdef float share
        for number, text in enumerate(texts):
            state = size = 0
            for byte in text:
                state = self.next_states[(self.rows[state] << 8) + byte]
                ngram = self.ngram_of[state]
                if ngram >= 0:
                    found[size] = ngram
                    size += counts[ngram] == 0
                    counts[ngram] += 1
            for place in range(size):
                ngram = found[place]
                share, counts[ngram] = log1pf(counts[ngram]), 0
                for column in range(scores.shape[1]):
                    scores[number, column] += share * self.as_float[self.weights[ngram, column]]
        return result
