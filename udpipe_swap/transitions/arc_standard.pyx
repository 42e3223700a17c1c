"""Arc-standard (Nivre 2004). The last RIGHT-ARC gives the one word that is left to ROOT."""

from udpipe_swap.transitions.system cimport Gold, State, at_root, attach, shift, stacked


cdef class ArcStandard(System):
    MOVES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC")
    ORACLES = ("static",)

    cdef bint is_legal(self, const State *state, int move) noexcept nogil:
        if move == SHIFT:
            return not at_root(state)
        return state.depth >= 2 or (move == RIGHT and state.depth == 1 and at_root(state))

    cdef bint arc(self, const State *state, int move, int *head, int *dependent) noexcept nogil:
        cdef int top = stacked(state, 0), under = stacked(state, 1) if state.depth > 1 else state.size
        head[0] = top if move == LEFT else under
        dependent[0] = under if move == LEFT else top
        return move == LEFT or move == RIGHT

    cdef void apply(self, State *state, int move) noexcept nogil:
        cdef int head = 0, dependent = 0
        if not self.arc(state, move, &head, &dependent):
            shift(state)
            return
        attach(state, head, dependent)
        state.depth -= 1
        if state.depth:
            state.stack[state.depth - 1] = head

    cdef int static_move(self, const State *state, const Gold *gold) noexcept nogil:
        cdef int move, head = 0, dependent = 0
        for move in range(LEFT, RIGHT + 1):
            if self.is_legal(state, move) and self.arc(state, move, &head, &dependent):
                if gold.heads[dependent] == head and not gold.missing[dependent]:
                    return move
        return SHIFT
