"""The arc scorer's probabilities for the heads near each word, in time linear in the sentence."""

from libc.math cimport expf

import numpy as np

from udpipe_swap.kernels.int8 cimport DOT_SUMS, Kernels, chosen_kernels


def head_chances(
    const float[:, ::1] ends, const float[::1] root, const float[::1] by_distance,
    const int[::1] offsets, int reach,
):
    """(words, 2 * reach + 1), by the head's distance; the middle is the chance of being the root.

    `ends` holds each word's vector as a dependent, and then as a head.
    """
    cdef Py_ssize_t width = root.shape[0], sentence, word, step, first, last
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
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            for word in range(offsets[sentence], offsets[sentence + 1]):
                row = &output[word, reach]
                first = max(offsets[sentence] - word, -reach)
                last = min(offsets[sentence + 1] - 1 - word, reach)
                kernels.dots(
                    &ends[word, 0], &ends[word + first, width], 2 * width, width, last - first + 1,
                    row + first,
                )
                for step in range(first, last + 1):
                    row[step] *= scale
                    row[step] += by_distance[farthest + max(min(step, farthest), -farthest)]
                kernels.dots(&ends[word, 0], &root[0], 0, width, 1, row)
                best = row[0]
                for step in range(first, last + 1):
                    best = max(best, row[step])
                total = 0
                for step in range(first, last + 1):
                    row[step] = expf(row[step] - best) if row[step] > best - 12 else 0
                    total += row[step]
                for step in range(first, last + 1):
                    row[step] /= total
    return chances
