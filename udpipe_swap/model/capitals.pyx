"""Finding the sentences that are all in capitals."""

from udpipe_swap.kernels.runs cimport longest_run


cdef bint is_shouted(list forms, Py_ssize_t start, Py_ssize_t end) except -1:
    cdef Py_ssize_t word, words = 0
    cdef Py_UCS4 letter
    cdef bint has_capital
    cdef str form
    for word in range(start, end):
        form, has_capital = forms[word], False
        for letter in form:
            # From Hebrew to Burmese, and in Han and kana, there is no case to look up.
            if 0x590 <= letter < 0x10A0 or 0x3000 <= letter < 0xA640:
                continue
            if letter.islower() or letter.istitle() and not letter.isupper():
                return False
            has_capital |= letter.isupper()
        words += has_capital and len(form) > 1
    return words > 1


def shouted(list forms, const int[::1] offsets):
    """Each one's start and end. It takes two words of more than a letter."""
    longest_run(offsets, len(forms))
    return [
        (offsets[run], offsets[run + 1])
        for run in range(offsets.shape[0] - 1)
        if is_shouted(forms, offsets[run], offsets[run + 1])
    ]
