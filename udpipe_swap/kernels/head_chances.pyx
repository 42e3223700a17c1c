"""The arc scorer's probabilities for the heads near each word, in time linear in the sentence."""

import numpy as np

from udpipe_swap.kernels.int8 cimport DOT_SUMS, Kernels, chosen_kernels
from udpipe_swap.kernels.runs cimport longest_run

cdef enum:
    # A head that scores so far below the best has no chance.
    NEGLIGIBLE = 12
    MOST_HEADS = 255


cdef inline float power(float x) noexcept nogil:
    """e to a power down to -NEGLIGIBLE, with the same bits on any system: a series, squared five times."""
    x *= <float> (1.0 / 32)
    x = 1 + x * (1 + x * (<float> 0.5 + x * (<float> (1.0 / 6) + x * (<float> (1.0 / 24) + x * <float> (1.0 / 120)))))
    for _ in range(5):
        x *= x
    return x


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
    if not 0 <= 2 * reach < MOST_HEADS:
        raise ValueError("the arc scorer cannot reach so far")
    longest_run(offsets, ends.shape[0])
    chances = np.zeros((ends.shape[0], 2 * reach + 1), np.float32)
    cdef float[:, ::1] output = chances
    cdef float[MOST_HEADS + 1] biases, scores, odds
    cdef Py_ssize_t[MOST_HEADS] likely
    for step in range(2 * reach + 1):
        biases[step] = by_distance[min(max(step - reach + farthest, 0), 2 * farthest)]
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
                    best = scores[step] if scores[step] > best else best
                # With no branch, which the CPU would guess wrong for most of the likely heads.
                for step in range(first, last + 1):
                    likely[count] = step
                    count += scores[step] > best - NEGLIGIBLE
                for place in range(count):
                    odds[place] = scores[likely[place]] - best
                for place in range((count + 3) // 4 * 4):
                    odds[place] = power(odds[place] if place < count else 0)
                for place in range(count):
                    total += odds[place]
                total = 1 / total
                for place in range(count):
                    row[likely[place]] = odds[place] * total
    return chances
