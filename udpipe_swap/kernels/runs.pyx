"""Runs of rows, such as a batch's sentences, where numpy would take many calls."""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy

import numpy as np


def rows_of_runs(starts, lengths):
    """The indices start, start + 1, ... of each run in turn."""
    cdef const Py_ssize_t[:] firsts = np.asarray(starts, np.intp), sizes = np.asarray(lengths, np.intp)
    cdef Py_ssize_t run, step, place = 0
    for run in range(sizes.shape[0]):
        if sizes[run] < 0 or firsts.shape[0] != sizes.shape[0]:
            raise ValueError("each run needs a start and a length")
        place += sizes[run]
    rows, place = np.empty(place, np.intp), 0
    cdef Py_ssize_t[::1] output = rows
    for run in range(sizes.shape[0]):
        for step in range(sizes[run]):
            output[place + step] = firsts[run] + step
        place += sizes[run]
    return rows


def windows_over(edges, Py_ssize_t window, Py_ssize_t margin):
    """Overlapping windows over each run between `edges`, as rows of start, first, last and end.

    Only `first` to `last` is read from a window, so all that is read has its context.
    """
    cdef list bounds = edges.tolist(), rows = []
    cdef Py_ssize_t run, run_start, run_end, start, first, last, end
    for run in range(len(bounds) - 1):
        run_start, run_end = bounds[run], bounds[run + 1]
        first = run_start
        while first < run_end:
            start = max(first - margin, run_start)
            end = min(start + window, run_end)
            last = end if end == run_end else end - margin
            rows += (start, first, last, end)
            first = last
    return np.array(rows, np.intp).reshape(-1, 4)


def head_rows(const int[::1] offsets, const int[::1] heads):
    """The row of each word's head; the root gets its sentence's first."""
    longest_run(offsets, heads.shape[0])
    rows = np.empty(heads.shape[0], np.intp)
    cdef Py_ssize_t[::1] output = rows
    cdef int run, word
    for run in range(offsets.shape[0] - 1):
        for word in range(offsets[run], offsets[run + 1]):
            output[word] = offsets[run] + max(heads[word] - 1, 0)
    return rows


def side_by_side(Py_ssize_t count, list parts):
    """So many rows of bytes. A part is a table with the rows to take; with None, all or its only one."""
    cdef Py_ssize_t row, taken, width, column = 0
    joined = np.empty((count, sum([part[0].shape[1] for part in parts])), np.uint8)
    cdef uint8_t[:, ::1] output = joined
    cdef const uint8_t[:, ::1] table
    cdef const Py_ssize_t[::1] rows
    for table, rows in parts:
        width = table.shape[1]
        if table.shape[0] not in (1, count) if rows is None else rows.shape[0] != count:
            raise ValueError("the parts differ in length")
        for row in range(count):
            taken = min(row, table.shape[0] - 1) if rows is None else rows[row]
            if not 0 <= taken < table.shape[0]:
                raise ValueError("a row is outside its table")
            memcpy(&output[row, column], &table[taken, 0], width)
        column += width
    return joined
