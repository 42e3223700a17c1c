from udpipe_swap.kernels.int8 cimport Kernels
from udpipe_swap.transitions.machine cimport Machine
from udpipe_swap.transitions.system cimport State, System

cdef enum:
    MAX_SLOTS = 18
    # Real sentences need far fewer swaps a word; the cap keeps any parse linear.
    SWAPS_A_WORD = 20


cdef class MoveScorer:
    cdef const float[:, ::1] words, placeholders, weight, chances
    cdef const float[::1] bias
    cdef float[::1] hidden
    cdef int slots, activation
    cdef float lookahead
    cdef const Kernels *kernels
    cdef Machine machine_for(self, System system, offsets, heads)
    cdef void find_rows(self, const State *state, int start, int view, int *rows) noexcept nogil
    cdef void prefetch(self, int word) noexcept nogil
    cdef void activate(self, const int *rows) noexcept nogil
    cdef void score_moves(self, Machine machine, int start) noexcept nogil
