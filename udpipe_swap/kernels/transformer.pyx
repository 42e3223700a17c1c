"""Attention, layer norm, GELU and adapters' products in floats: see transformer.h."""

import numpy as np

from udpipe_swap.kernels.recurrence import widest_instructions


cdef extern from "transformer.h" nogil:
    enum: PANEL

    ctypedef struct Matrix:
        pass

    ctypedef struct Factors:
        Matrix left, right, sums
        int rows, depth, columns

    ctypedef struct Gelu:
        float *values
        float *slopes
        Py_ssize_t count

    ctypedef struct Norm:
        float *values
        float *others
        float *scales
        const float *gains
        const float *biases
        int rows, width
        float epsilon

    ctypedef struct Attention:
        const float *queries
        const float *keys
        const float *values
        float *mixed
        float *by_queries
        float *by_keys
        float *by_values
        float *room
        int length, width, head_width

    Matrix strided(const float *values, Py_ssize_t stride, Py_ssize_t step)
    void multiply(const Factors *, int widest)
    void apply_gelu(const Gelu *, int widest)
    void apply_norm(const Norm *, int widest)
    void apply_attention(const Attention *, int widest)


WIDTH_STEP = PANEL


cdef require(bint fits):
    if not fits:
        raise ValueError("the layer's arrays do not fit each other")


def add_product(const float[:, :] left, const float[:, ::1] right, float[:, ::1] sums):
    cdef Factors job
    job.rows, job.depth, job.columns = left.shape[0], left.shape[1], right.shape[1]
    require((right.shape[0], sums.shape[0], sums.shape[1]) == (job.depth, job.rows, job.columns))
    require(job.columns % PANEL == 0)
    job.left = strided(&left[0, 0], left.strides[0] // 4, left.strides[1] // 4)
    job.right, job.sums = strided(&right[0, 0], job.columns, PANEL), strided(&sums[0, 0], job.columns, PANEL)
    cdef int widest = widest_instructions()
    with nogil:
        multiply(&job, widest)


def gelu(float[:, ::1] values, float[:, ::1] slopes=None):
    """In place."""
    cdef Gelu job = Gelu(&values[0, 0], NULL, values.shape[0] * values.shape[1])
    if slopes is not None:
        require(slopes.shape[0] * slopes.shape[1] == job.count)
        job.slopes = &slopes[0, 0]
    cdef int widest = widest_instructions()
    with nogil:
        apply_gelu(&job, widest)


def norm(
    float[:, ::1] values, float[:, ::1] others, float[::1] scales, const float[::1] gains,
    const float[::1] biases=None, float epsilon=0,
):
    """With `biases`, `others` become the outputs. Without, they go from their gradient to the inputs'."""
    cdef Norm job = Norm(
        &values[0, 0], &others[0, 0], &scales[0], &gains[0], NULL, len(scales), len(gains), epsilon
    )
    require(values.shape[0] == others.shape[0] == job.rows and job.width % PANEL == 0)
    require(values.shape[1] == others.shape[1] == job.width)
    if biases is not None:
        require(len(biases) == job.width)
        job.biases = &biases[0]
    cdef int widest = widest_instructions()
    with nogil:
        apply_norm(&job, widest)


def attend(
    const float[:, :, ::1] projections, const int[::1] offsets, int head_width,
    float[:, ::1] mixed, float[:, :, ::1] gradients=None,
):
    """`projections` are the queries, keys and values of the sequences that start at `offsets`.

    It adds to `mixed`; or, given its gradient there, to the projections' `gradients`.
    """
    lengths = np.diff(offsets)
    cdef int rows = mixed.shape[0], longest = lengths.max(), sequence, start
    cdef float[::1] room = np.empty((head_width + 2 * longest) * (longest + PANEL), np.float32)
    cdef Attention job
    job.width, job.head_width, job.room, job.by_queries = mixed.shape[1], head_width, &room[0], NULL
    require(head_width % PANEL == 0 and job.width % head_width == 0)
    require(np.shape(projections) == (3, rows, job.width))
    require(offsets[0] == 0 and lengths.min() > 0 and lengths.sum() == rows)
    require(gradients is None or np.shape(gradients) == np.shape(projections))
    cdef int widest = widest_instructions()
    with nogil:
        for sequence in range(offsets.shape[0] - 1):
            start, job.length = offsets[sequence], offsets[sequence + 1] - offsets[sequence]
            job.queries, job.keys = &projections[0, start, 0], &projections[1, start, 0]
            job.values, job.mixed = &projections[2, start, 0], &mixed[start, 0]
            if gradients is not None:
                job.by_queries, job.by_keys = &gradients[0, start, 0], &gradients[1, start, 0]
                job.by_values = &gradients[2, start, 0]
            apply_attention(&job, widest)
