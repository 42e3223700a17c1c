"""Arc-swift (Qi and Manning 2017): arc-eager with REDUCE folded into the arcs, and its UNSHIFT."""

from udpipe_swap.transitions.system cimport (
    UNSET, Gold, State, System, at_root, attach, front, shift, stacked, unshift,
)

cdef enum:
    SHIFT, LEFT, RIGHT, UNSHIFT, KINDS


cdef class ArcSwift(System):
    MOVES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC", "UNSHIFT")
    ORACLES = ("static",)

    def name_of(self, int move):
        return self.moves[move % KINDS] + (f"[{move // KINDS + 1}]" if move != SHIFT else "")

    cdef int views(self, const State *state) noexcept nogil:
        """Down to the first word with no head."""
        cdef int count = 1
        while count < state.depth and state.heads[stacked(state, count - 1)] != UNSET:
            count += 1
        return count

    cdef bint is_legal(self, const State *state, int move) noexcept nogil:
        cdef int kind = move % KINDS, place = move // KINDS
        if kind == SHIFT:
            return not place and not at_root(state) and not (state.has_unshifted and state.depth)
        if not state.depth:
            return False
        if kind == RIGHT:
            return not at_root(state)
        if state.heads[stacked(state, place)] != UNSET:
            return False
        return kind == (UNSHIFT if at_root(state) and place < state.depth - 1 else LEFT)

    cdef bint arc(self, const State *state, int move, int *head, int *dependent) noexcept nogil:
        cdef int kind = move % KINDS, word = stacked(state, move // KINDS)
        head[0] = front(state) if kind == LEFT else word
        dependent[0] = word if kind == LEFT else front(state)
        return kind == LEFT or kind == RIGHT

    cdef void apply(self, State *state, int move) noexcept nogil:
        cdef int kind = move % KINDS, head = 0, dependent = 0
        if self.arc(state, move, &head, &dependent):
            attach(state, head, dependent)
        state.depth -= move // KINDS + (kind == LEFT)
        if kind == UNSHIFT:
            unshift(state)
            state.has_unshifted = True
        elif kind != LEFT:
            shift(state)

    cdef int static_move(self, const State *state, const Gold *gold) noexcept nogil:
        cdef int move, head = 0, dependent = 0
        for move in range(KINDS * self.views(state)):
            if self.is_legal(state, move) and self.arc(state, move, &head, &dependent):
                if gold.heads[dependent] == head:
                    return move
        return SHIFT
