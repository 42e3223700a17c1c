"""Crossing arcs that the arc scorer is sure of, and that the moves passed by.

SWAP has to be prepared before the far word is in sight, so the moves find only the commonest kinds.
"""

from udpipe_swap.kernels.runs cimport longest_run

cdef float SURE = 0.6


cdef bint is_under(const int *heads, int word, int ancestor) noexcept nogil:
    while word and word != ancestor:
        word = heads[word - 1]
    return word == ancestor


cdef bint would_cross(const int *heads, int word, int head) noexcept nogil:
    cdef int between
    for between in range(min(word, head) + 1, max(word, head)):
        if not is_under(heads, between, head) and not is_under(heads, between, word):
            return True
    return False


def add_crossing_arcs(
    int[::1] heads, float[:, ::1] margins, const float[:, ::1] chances, const int[::1] offsets
):
    """Change the trees in `heads`. `chances` are by distance, as `head_chances` gives them."""
    cdef int reach = chances.shape[1] // 2, sentence, start, size, word, head, row, own
    if not heads.shape[0] == margins.shape[0] == chances.shape[0]:
        raise ValueError("each word needs a head, its margins and its chances")
    longest_run(offsets, heads.shape[0])
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start, size = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
            for word in range(1, size + 1):
                row = start + word - 1
                own = heads[row] - word
                if not heads[row] or abs(own) > reach or chances[row, reach + own] > 1 - SURE:
                    continue
                for head in range(max(word - reach, 1), min(word + reach, size) + 1):
                    if (
                        head != word
                        and chances[row, reach + head - word] > SURE
                        and not is_under(&heads[start], head, word)
                        and would_cross(&heads[start], word, head)
                    ):
                        heads[row], margins[row, 0] = head, 0
