"""One direction of an LSTM over packed rows, or its gradient: see recurrence.h."""

from libc.stdint cimport int64_t

import os

import numpy as np


cdef extern from "recurrence.h" nogil:
    ctypedef struct Recurrence:
        int steps, units, backward, gradient
        const int64_t *widths
        const int64_t *starts
        Py_ssize_t gate_stride, state_stride
        const float *weight
        float *gates
        float *states
        float *earlier_states
        float *earlier_cells
        float *state
        float *cell

    void recur(const Recurrence *run, int widest)


def widest_instructions():
    return {"portable": 0, "avx2": 1}.get(os.environ.get("UDPIPE_SWAP_INSTRUCTIONS"), 2)


def run(
    int side, const int64_t[::1] widths, const float[:, ::1] weight, float[:, :, ::1] gates,
    float[:, :, ::1] states, float[:, :, ::1] earlier, float[:, ::1] state, float[:, ::1] cell,
    bint gradient=False,
):
    """`gates` is (rows, sides, 4 * units), `states` (rows, sides, units), `earlier` (2, rows, units)."""
    cdef int64_t[::1] starts = np.cumsum(widths) - widths
    cdef int units = states.shape[2], rows = np.sum(widths)
    cdef int widest = widest_instructions()
    cdef Recurrence job
    if (
        np.min(widths) < 1 or gates.shape[0] != rows or gates.shape[1] != states.shape[1]
        or units % 16 or weight.size != 4 * units * units or gates.size != 4 * states.size
        or not 0 <= side < states.shape[1] or states.shape[0] != rows
        or not state.size == cell.size == np.max(widths) * units
        or (gradient if earlier is None else earlier.size != 2 * rows * units)
    ):
        raise ValueError("the LSTM's arrays do not fit each other")
    job.steps, job.units, job.backward, job.gradient = widths.shape[0], units, side, gradient
    job.widths, job.starts, job.weight = &widths[0], &starts[0], &weight[0, 0]
    job.gates, job.gate_stride = &gates[0, side, 0], gates.shape[1] * 4 * units
    job.states, job.state_stride = &states[0, side, 0], states.shape[1] * units
    job.earlier_states = NULL if earlier is None else &earlier[0, 0, 0]
    job.earlier_cells = NULL if earlier is None else &earlier[1, 0, 0]
    job.state, job.cell = &state[0, 0], &cell[0, 0]
    with nogil:
        recur(&job, widest)
