"""Arc-hybrid (Kuhlmann, Gómez-Rodríguez and Satta 2011), with Goldberg and Nivre's 2013 oracle."""

from udpipe_swap.transitions.system cimport (
    Beliefs, Gold, State, at_root, attach, chance, front, shift, stacked, strike,
)


cdef class ArcHybrid(System):
    MOVES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC")
    ORACLES = ("dynamic", "static")

    cdef bint is_legal(self, const State *state, int move) noexcept nogil:
        if move == SHIFT:
            return not at_root(state)
        if move == LEFT:
            return state.depth == 1 if at_root(state) else state.depth >= 1
        return state.depth >= 2

    cdef bint arc(self, const State *state, int move, int *head, int *dependent) noexcept nogil:
        dependent[0] = stacked(state, 0)
        head[0] = front(state) if move == LEFT else stacked(state, 1)
        return move == LEFT or move == RIGHT

    cdef void apply(self, State *state, int move) noexcept nogil:
        cdef int head = 0, dependent = 0
        if self.arc(state, move, &head, &dependent):
            attach(state, head, dependent)
            state.depth -= 1
        else:
            shift(state)

    cdef int static_move(self, const State *state, const Gold *gold) noexcept nogil:
        cdef int move
        for move in range(self.kinds - 1, SHIFT, -1):
            if self.is_legal(state, move) and self.cost(state, gold, move) == 0:
                return move
        return SHIFT

    cdef int cost(self, const State *state, const Gold *gold, int move) noexcept nogil:
        cdef int head = 0, dependent = 0, place, lost
        if self.arc(state, move, &head, &dependent):
            lost = gold.reachable[dependent] and gold.heads[dependent] != head
            return gold.missing[dependent] + lost
        lost = shift_loses_head(state, gold)
        for place in range(state.depth):
            dependent = state.stack[place]
            if gold.reachable[dependent] and gold.heads[dependent] == front(state):
                lost += 1
        return lost

    cdef void forgo(self, const State *state, Gold *gold, int move) noexcept nogil:
        cdef int head = 0, dependent = 0, word, place
        if self.arc(state, move, &head, &dependent):
            strike(gold, dependent)
            if gold.missing[dependent]:
                for word in range(state.size):
                    if gold.heads[word] == dependent:
                        strike(gold, word)
        else:
            if shift_loses_head(state, gold):
                strike(gold, front(state))
            for place in range(state.depth):
                if gold.heads[state.stack[place]] == front(state):
                    strike(gold, state.stack[place])

    cdef void look_ahead(self, const State *state, const Beliefs *beliefs, float *costs) noexcept nogil:
        cdef int place, word, top = stacked(state, 0), first = front(state)
        cdef float popping = 0, by_left, by_right = 0
        if not state.depth:
            return
        cdef Py_ssize_t step, reach = beliefs.reach
        cdef const float *of_top = beliefs.chances + top * (2 * reach + 1) + reach
        # This is `chance` both ways, without its tests for ROOT: most of a parse's time is spent here.
        for place in range(max(state.waiting - reach, 1), state.waiting):
            step = state.buffer[place] - top
            if <size_t> (step + reach) <= <size_t> (2 * reach):
                popping += of_top[2 * reach * step] + of_top[step]
        by_left = chance(beliefs, state, first, top) if first < state.size else 0
        if state.depth > 1:
            by_right = chance(beliefs, state, stacked(state, 1), top)
        else:
            popping += chance(beliefs, state, state.size, top)
        costs[LEFT], costs[RIGHT] = popping - by_left + by_right, popping
        costs[SHIFT] = chance(beliefs, state, state.size, first)
        for place in range(min(state.depth, beliefs.reach)):
            word = stacked(state, place)
            costs[SHIFT] += chance(beliefs, state, first, word)
            if place:
                costs[SHIFT] += chance(beliefs, state, word, first)


cdef bint shift_loses_head(const State *state, const Gold *gold) noexcept nogil:
    cdef int place, word = front(state)
    if not gold.reachable[word]:
        return False
    if gold.heads[word] == state.size:
        # Only the bottom of the stack can become the root.
        return state.depth > 0
    for place in range(state.depth - 1):
        if state.stack[place] == gold.heads[word]:
            return True
    return False
