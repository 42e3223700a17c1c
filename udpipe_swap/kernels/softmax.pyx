"""The passes over wide rows of scores that a cross-entropy needs: see softmax.h."""

import numpy as np

from udpipe_swap.kernels.recurrence import widest_instructions


cdef extern from "softmax.h" nogil:
    ctypedef struct Softmax:
        const float *scores
        const float *weights
        const float *floors
        float *totals
        float *means
        float *gradient
        int rows, width

    void apply_softmax(const Softmax *, int widest)


def summaries(const float[:, ::1] scores):
    """Each row's log of the sum of exponentials, and its mean."""
    cdef float[:, ::1] found = np.empty((2, scores.shape[0]), np.float32)
    cdef Softmax job = Softmax(
        &scores[0, 0], NULL, NULL, &found[0, 0], &found[1, 0], NULL, scores.shape[0], scores.shape[1]
    )
    apply_softmax(&job, widest_instructions())
    return np.asarray(found)


def write_chances(
    const float[:, ::1] scores, float[::1] totals, const float[::1] weights,
    const float[::1] floors, float[:, ::1] output,
):
    """Each row's softmax, times its weight, less its floor."""
    if np.shape(output) != np.shape(scores) or not len(scores) == len(totals) == len(weights) == len(floors):
        raise ValueError("the arrays do not fit the scores")
    cdef Softmax job = Softmax(
        &scores[0, 0], &weights[0], &floors[0], &totals[0], NULL, &output[0, 0],
        scores.shape[0], scores.shape[1],
    )
    apply_softmax(&job, widest_instructions())
