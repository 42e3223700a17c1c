"""Choosing relations so that no head has two subjects or two objects, as UD's validator asks."""

from libc.math cimport INFINITY

import numpy as np

from udpipe_swap.kernels.int8 cimport Kernels, chosen_kernels

cpdef enum Role:
    # Of a word whose relation is to be chosen.
    OPEN = -1
    FREE = 0
    SUBJECT = 1
    OBJECT = 2


cdef inline int best_without(const float *scores, const int *roles, int count, int taken) noexcept nogil:
    cdef int relation, best = 0
    cdef float highest = -INFINITY
    for relation in range(count):
        if scores[relation] > highest and not roles[relation] & taken:
            best, highest = relation, scores[relation]
    return best


def choose_relations(
    const float[:, ::1] scores, const int[::1] roles, const int[::1] offsets, const int[::1] heads,
    const int[::1] given,
):
    """Columns of `scores`, and one past them for a root. `given` has each word's `Role`.

    Where siblings want one role, those with the most to lose by a free relation choose first.
    """
    cdef int count = scores.shape[1], sentence, start, end, word, head, role, first
    cdef Py_ssize_t words = heads.shape[0]
    # For each head, the roles that its dependents have, and those that two of them want.
    cdef int[:, ::1] room = np.zeros((3, words), np.int32)
    cdef int[::1] wanted = room[0], disputed = room[1]
    if given is None:
        room[2, :] = <int> OPEN
        given = room[2]
    if roles.shape[0] != count + 1 or not scores.shape[0] == words == given.shape[0]:
        raise ValueError("the scores do not fit the words or the relations")
    found = np.empty(heads.shape[0], np.int32)
    cdef int[::1] choices = found
    cdef float[::1] stakes = np.empty(words, np.float32)
    cdef const Kernels *kernels = chosen_kernels()
    stakes[:] = -1
    cdef const float *row
    for sentence in range(offsets.shape[0] - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for word in range(start, end):
            choices[word] = count
            if heads[word]:
                choices[word] = kernels.greatest(&scores[word, 0], count)
                head = start + heads[word] - 1
                role = roles[choices[word]] if given[word] == OPEN else given[word]
                disputed[head] |= wanted[head] & role
                wanted[head] |= role
        for head in range(start, end):
            if not disputed[head]:
                continue
            wanted[head] = 0
            for word in range(start, end):
                if heads[word] == head - start + 1 and given[word] != OPEN:
                    wanted[head] |= given[word]
                elif heads[word] == head - start + 1 and roles[choices[word]] != FREE:
                    row = &scores[word, 0]
                    stakes[word] = row[choices[word]] - row[best_without(row, &roles[0], count, ~0)]
            while (first := keenest(&stakes[0], start, end)) >= 0:
                choices[first] = best_without(&scores[first, 0], &roles[0], count, wanted[head])
                wanted[head] |= roles[choices[first]]
                stakes[first] = -1
    return found


cdef inline int keenest(const float *stakes, int start, int end) noexcept nogil:
    cdef int word, best = -1
    for word in range(start, end):
        if stakes[word] >= 0 and (best < 0 or stakes[word] > stakes[best]):
            best = word
    return best
