cdef inline int longest_run(const int[::1] offsets, Py_ssize_t rows) except -1:
    """Of the runs that start at `offsets`, once they are found to cover the rows."""
    cdef int run, longest = 0, shortest = 1, count = offsets.shape[0] - 1
    for run in range(count):
        longest = max(longest, offsets[run + 1] - offsets[run])
        shortest = min(shortest, (offsets[run + 1] > offsets[run]))
    if count < 1 or offsets[0] != 0 or offsets[count] != rows or shortest < 1:
        raise ValueError("the sentences do not fit the words")
    return longest
