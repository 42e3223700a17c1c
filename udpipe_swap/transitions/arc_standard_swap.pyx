"""Arc-standard with SWAP (Nivre 2009), and lazy swapping (Nivre, Kuhlmann and Hall 2009)."""

from udpipe_swap.transitions.arc_standard cimport SHIFT, ArcStandard
from udpipe_swap.transitions.system cimport Gold, State, front, stacked

cdef enum:
    SWAP = 3


cdef class ArcStandardSwap(ArcStandard):
    MOVES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC", "SWAP")
    ORACLES = ("static-lazy", "static-eager")
    IS_PROJECTIVE = False

    cdef bint is_lazy

    def __init__(self, oracle=""):
        super().__init__(oracle)
        self.is_lazy = self.oracle == "static-lazy"

    cdef bint is_legal(self, const State *state, int move) noexcept nogil:
        if move != SWAP:
            return ArcStandard.is_legal(self, state, move)
        return state.depth >= 2 and stacked(state, 1) < stacked(state, 0) and state.swaps_left > 0

    cdef void apply(self, State *state, int move) noexcept nogil:
        if move != SWAP:
            ArcStandard.apply(self, state, move)
            return
        state.buffer[state.waiting] = stacked(state, 1)
        state.stack[state.depth - 2] = stacked(state, 0)
        state.waiting += 1
        state.depth -= 1
        state.swaps_left -= 1

    cdef void prepare(self, State *state, Gold *gold) noexcept nogil:
        """Find the maximal projective components: the trees that can be built without SWAP."""
        cdef int word, top, under, depth = 0
        cdef int *parents = gold.components
        for word in range(state.size + 1):
            parents[word] = word
        for word in range(state.size):
            top = word
            while depth:
                under = state.stack[depth - 1]
                if gold.heads[top] == under and not gold.missing[top]:
                    top, under = under, top
                elif gold.heads[under] != top or gold.missing[under]:
                    break
                parents[under] = top
                gold.missing[top] -= 1
                depth -= 1
            state.stack[depth] = top
            depth += 1
        for word in range(state.size):
            if parents[word] != word:
                gold.missing[gold.heads[word]] += 1
        for word in range(state.size):
            while parents[parents[word]] != parents[word]:
                parents[word] = parents[parents[word]]

    cdef int static_move(self, const State *state, const Gold *gold) noexcept nogil:
        cdef int move = ArcStandard.static_move(self, state, gold), top = stacked(state, 0)
        if move != SHIFT or state.depth < 2 or gold.order[top] > gold.order[stacked(state, 1)]:
            return move
        if self.is_lazy and gold.components[top] == gold.components[front(state)]:
            return SHIFT
        return SWAP
