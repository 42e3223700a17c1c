from libc.stdint cimport uint64_t

from udpipe_swap.model.lemmas.table cimport Table

cpdef enum:
    LONGEST_FORM = 48
    LONGEST_ENDING = 10
    LONGEST_START = 8
    LONGEST_ADDITION = 12

cdef enum:
    ROOM = LONGEST_FORM + 2 * LONGEST_ADDITION
    MOST_EDITS = 48
    MOST_CANDIDATES = 24
    NO_RANK = 99
    # Who teaches an edit.
    GOLD = 0
    LEXICON = 1

cdef struct Edit:
    int cut, size
    Py_UCS4 added[LONGEST_ADDITION]
    uint64_t name
    # By GOLD and LEXICON.
    int rank[2]
    int strength[2]

cdef struct Edits:
    int count
    int ranked[2]
    Edit each[MOST_EDITS]

cdef struct Candidate:
    int size
    Py_UCS4 letters[ROOM]
    uint64_t key
    # NULL for a lemma that only the list of exceptions gave, or a second step.
    Edit *start
    Edit *end
    Py_ssize_t listed, attested
    # The edit after which the lexicon gave it, or NULL.
    Edit *first_step

cdef class Candidates:
    cdef Table listed, attested, exceptions, suffixing
    cdef Table gold_starts, gold_endings, lexicon_starts, lexicon_endings
    # For the second step.
    cdef Candidates further
    cdef Py_UCS4 form[ROOM]
    cdef int size, count, lexicons_choice
    cdef bint is_exception, has_stems
    cdef Edits starts, ends
    cdef Edit irregular
    cdef Candidate each[MOST_CANDIDATES + 1]

    cdef int gather(self, str form, Py_UCS4 upos) except -1
    cdef str spell(self, int number)
