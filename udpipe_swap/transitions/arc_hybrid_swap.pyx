"""Arc-hybrid with SWAP, and its static-dynamic oracle (de Lhoneux, Stymne and Nivre 2017)."""

from udpipe_swap.transitions.arc_hybrid cimport LEFT, RIGHT, SHIFT, ArcHybrid
from udpipe_swap.transitions.system cimport (
    FORBIDDEN, Beliefs, Gold, State, at_root, front, stacked,
)

cdef enum:
    SWAP = 3


cdef class ArcHybridSwap(ArcHybrid):
    MOVES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC", "SWAP")
    ORACLES = ("static-dynamic", "static")
    IS_PROJECTIVE = False

    cdef bint is_legal(self, const State *state, int move) noexcept nogil:
        if move != SWAP:
            return ArcHybrid.is_legal(self, state, move)
        return (
            not at_root(state) and state.depth >= 1 and stacked(state, 0) < front(state)
            and state.swaps_left > 0
        )

    cdef void apply(self, State *state, int move) noexcept nogil:
        if move != SWAP:
            ArcHybrid.apply(self, state, move)
            return
        state.buffer[state.waiting] = front(state)
        state.buffer[state.waiting - 1] = stacked(state, 0)
        state.waiting += 1
        state.depth -= 1
        state.swaps_left -= 1

    cdef int cost(self, const State *state, const Gold *gold, int move) noexcept nogil:
        if self.is_legal(state, SWAP) and gold.order[stacked(state, 0)] > gold.order[front(state)]:
            return 0 if move == SWAP else FORBIDDEN
        if move == SWAP:
            return FORBIDDEN
        if move == SHIFT and will_be_swapped_back(state, gold):
            return 0
        return ArcHybrid.cost(self, state, gold, move)

    cdef void forgo(self, const State *state, Gold *gold, int move) noexcept nogil:
        if move != SWAP and not (move == SHIFT and will_be_swapped_back(state, gold)):
            ArcHybrid.forgo(self, state, gold, move)

    cdef void look_ahead(self, const State *state, const Beliefs *beliefs, float *costs) noexcept nogil:
        ArcHybrid.look_ahead(self, state, beliefs, costs)
        # The projective costs say nothing of SWAP, so it is as good as the best of the others.
        costs[SWAP] = min(costs[SHIFT], costs[LEFT])
        if state.depth > 1:
            costs[SWAP] = min(costs[SWAP], costs[RIGHT])


cdef bint will_be_swapped_back(const State *state, const Gold *gold) noexcept nogil:
    cdef int place, later, word = front(state)
    for place in range(state.waiting - 1):
        later = state.buffer[place]
        if later > word and gold.order[later] < gold.order[word]:
            return True
    return False
