"""Arc-eager (Nivre 2003), with Goldberg and Nivre's 2012 oracle.

UNSHIFT puts back a word that ends the input with no head (Nivre and Fernández-González 2014).
"""

from udpipe_swap.transitions.system cimport (
    UNSET, Gold, State, System, at_root, attach, front, shift, stacked, unshift,
)

cdef enum:
    SHIFT, LEFT, RIGHT, REDUCE, UNSHIFT


cdef class ArcEager(System):
    MOVES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC", "REDUCE", "UNSHIFT")
    ORACLES = ("dynamic", "static-s", "static-r")

    cdef bint reduces_first

    def __init__(self, oracle=""):
        super().__init__(oracle)
        self.reduces_first = self.oracle == "static-r"

    cdef bint is_legal(self, const State *state, int move) noexcept nogil:
        if move == SHIFT:
            return not at_root(state) and not (state.has_unshifted and state.depth)
        if not state.depth:
            return False
        if move == RIGHT:
            return not at_root(state)
        if state.heads[stacked(state, 0)] != UNSET:
            return move == REDUCE
        return move == (UNSHIFT if at_root(state) and state.depth > 1 else LEFT)

    cdef bint arc(self, const State *state, int move, int *head, int *dependent) noexcept nogil:
        head[0] = front(state) if move == LEFT else stacked(state, 0)
        dependent[0] = stacked(state, 0) if move == LEFT else front(state)
        return move == LEFT or move == RIGHT

    cdef void apply(self, State *state, int move) noexcept nogil:
        cdef int head = 0, dependent = 0
        if self.arc(state, move, &head, &dependent):
            attach(state, head, dependent)
        if move == UNSHIFT:
            unshift(state)
            state.has_unshifted = True
        elif move == SHIFT or move == RIGHT:
            shift(state)
        else:
            state.depth -= 1

    cdef int static_move(self, const State *state, const Gold *gold) noexcept nogil:
        cdef int move
        cdef int[5] preferences = [LEFT, RIGHT, REDUCE if self.reduces_first else SHIFT, SHIFT, REDUCE]
        for move in preferences:
            if self.is_legal(state, move) and self.cost(state, gold, move) == 0:
                return move
        return UNSET

    cdef int cost(self, const State *state, const Gold *gold, int move) noexcept nogil:
        cdef int place, word, lost = 0, top = stacked(state, 0), first = front(state)
        if move == LEFT or move == REDUCE:
            for place in range(state.waiting):
                word = state.buffer[place]
                lost += gold.heads[word] == top
                lost += move == LEFT and word != first and gold.heads[top] == word
        elif move == SHIFT or move == RIGHT:
            for place in range(state.depth):
                word = state.stack[place]
                lost += gold.heads[word] == first and state.heads[word] == UNSET
                lost += gold.heads[first] == word and (move == SHIFT or word != top)
            for place in range(state.waiting if move == RIGHT else 0):
                lost += gold.heads[first] == state.buffer[place]
        return lost
