"""Arc-hybrid with SWAP, and its static-dynamic oracle (de Lhoneux, Stymne and Nivre 2017)."""

from udpipe_swap.transitions.system cimport (
    FORBIDDEN, Beliefs, Gold, State, System, chance, front, stacked,
)

cdef enum:
    SHIFT, LEFT, RIGHT, SWAP


cdef class ArcHybridSwap(System):
    def __cinit__(self):
        self.moves = ("SHIFT", "LEFT-ARC", "RIGHT-ARC", "SWAP")
        self.move_count = len(self.moves)

    cdef bint is_legal(self, const State *state, int move) noexcept nogil:
        cdef bint at_root = front(state) == state.size
        if move == SHIFT:
            return not at_root
        if move == LEFT:
            return state.depth == 1 if at_root else state.depth >= 1
        if move == RIGHT:
            return state.depth >= 2
        return (
            not at_root and state.depth >= 1 and stacked(state, 0) < front(state)
            and state.swaps_left > 0
        )

    cdef bint arc(self, const State *state, int move, int *head, int *dependent) noexcept nogil:
        dependent[0] = stacked(state, 0)
        head[0] = front(state) if move == LEFT else stacked(state, 1)
        return move == LEFT or move == RIGHT

    cdef void apply(self, State *state, int move) noexcept nogil:
        cdef int head = 0, dependent = 0
        if self.arc(state, move, &head, &dependent):
            state.heads[dependent] = head
            state.depth -= 1
        elif move == SHIFT:
            state.stack[state.depth] = front(state)
            state.depth += 1
            state.waiting -= 1
        else:
            state.buffer[state.waiting] = front(state)
            state.buffer[state.waiting - 1] = stacked(state, 0)
            state.waiting += 1
            state.depth -= 1
            state.swaps_left -= 1

    cdef int cost(self, const State *state, const Gold *gold, int move) noexcept nogil:
        cdef int head = 0, dependent = 0, place, lost
        if self.is_legal(state, SWAP) and gold.order[stacked(state, 0)] > gold.order[front(state)]:
            return 0 if move == SWAP else FORBIDDEN
        if move == SWAP:
            return FORBIDDEN
        if self.arc(state, move, &head, &dependent):
            lost = gold.reachable[dependent] and gold.heads[dependent] != head
            return gold.missing[dependent] + lost
        if will_be_swapped_back(state, gold):
            return 0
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
        elif move == SHIFT and not will_be_swapped_back(state, gold):
            if shift_loses_head(state, gold):
                strike(gold, front(state))
            for place in range(state.depth):
                if gold.heads[state.stack[place]] == front(state):
                    strike(gold, state.stack[place])

    cdef void foresee(self, const State *state, const Beliefs *beliefs, float *costs) noexcept nogil:
        cdef int place, word, top = stacked(state, 0), first = front(state)
        cdef float popping = 0, by_left, by_right = 0
        if not state.depth:
            return
        for place in range(max(state.waiting - beliefs.reach, 1), state.waiting):
            word = state.buffer[place]
            popping += chance(beliefs, state, top, word) + chance(beliefs, state, word, top)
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
        # The projective costs say nothing of SWAP, so it is as good as the best of the others.
        costs[SWAP] = min(costs[SHIFT], costs[LEFT])
        if state.depth > 1:
            costs[SWAP] = min(costs[SWAP], costs[RIGHT])


cdef inline void strike(Gold *gold, int word) noexcept nogil:
    if gold.reachable[word]:
        gold.reachable[word] = False
        gold.missing[gold.heads[word]] -= 1


cdef bint will_be_swapped_back(const State *state, const Gold *gold) noexcept nogil:
    cdef int place, later, word = front(state)
    for place in range(state.waiting - 1):
        later = state.buffer[place]
        if later > word and gold.order[later] < gold.order[word]:
            return True
    return False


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
