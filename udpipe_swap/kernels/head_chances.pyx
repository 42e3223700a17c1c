"""The arc scorer's probabilities for the heads near each word, in time linear in the sentence."""

from libc.math cimport expf

import numpy as np

from udpipe_swap.kernels.int8 cimport DOT_SUMS, Kernels, chosen_kernels

cdef enum:
    # A head that scores so far below the best has no chance.
    NEGLIGIBLE = 12


def head_chances(
    const float[:, ::1] ends, const float[::1] root, const float[::1] by_distance,
    const int[::1] offsets, int reach,
):
    """(words, 2 * reach + 1), by the head's distance; the middle is the chance of being the root.

    `ends` holds each word's vector as a dependent, and then as a head.
    """
    cdef Py_ssize_t width = root.shape[0], sentence, word, step, first, last, place, count
    cdef int farthest = by_distance.shape[0] // 2
    cdef float scale = width**-0.5, best, total
    cdef float *row
    cdef const Kernels *kernels = chosen_kernels()
    if not width or width % DOT_SUMS or ends.shape[1] != 2 * width or by_distance.shape[0] % 2 == 0:
        raise ValueError("the arc scorer's weights do not fit each other")
    if reach < 0 or not offsets.shape[0] or np.min(offsets) < 0 or np.max(offsets) != ends.shape[0]:
        raise ValueError("the sentences do not fit the words")
    chances = np.zeros((ends.shape[0], 2 * reach + 1), np.float32)
    cdef float[:, ::1] output = chances
    cdef const float[::1] biases = np.take(by_distance, np.arange(-reach, reach + 1) + farthest, mode="clip")
    cdef float[::1] scores = np.empty(2 * reach + 1, np.float32)
    cdef Py_ssize_t[::1] likely = np.empty(2 * reach + 1, np.intp)
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            for word in range(offsets[sentence], offsets[sentence + 1]):
                first = reach + max(offsets[sentence] - word, -reach)
                last = reach + min(offsets[sentence + 1] - 1 - word, reach)
                kernels.dots(
                    &ends[word, 0], &ends[word + first - reach, width], 2 * width, width,
                    last - first + 1, &scores[first],
                )
                for step in range(first, last + 1):
                    scores[step] = scale * scores[step] + biases[step]
                kernels.dots(&ends[word, 0], &root[0], 0, width, 1, &scores[reach])
                best, count, total, row = scores[reach], 0, 0, &output[word, 0]
                for step in range(first, last + 1):
                    best = max(best, scores[step])
                # With no branch, which the CPU would guess wrong for most of the likely heads.
                for step in range(first, last + 1):
                    likely[count] = step
                    count += scores[step] > best - NEGLIGIBLE
                for place in range(count):
                    row[likely[place]] = expf(scores[likely[place]] - best)
                    total += row[likely[place]]
                for place in range(count):
                    row[likely[place]] /= total
    return chances
