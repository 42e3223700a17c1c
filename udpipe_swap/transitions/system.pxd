cdef enum:
    MAX_KINDS = 8
    UNSET = -1
    # The cost of a move that the oracle never follows.
    FORBIDDEN = 1000000

# A word's two outermost dependents on each side, in State.children.
cdef enum:
    LEFTMOST, NEXT_LEFT, RIGHTMOST, NEXT_RIGHT, CHILDREN


# Words count from 0, and ROOT is `size`.
cdef struct State:
    int size
    int depth
    int waiting
    long swaps_left
    bint has_unshifted
    int *stack
    int *buffer  # its front is at the end, so that SWAP moves one item
    int *heads
    int *children


cdef struct Gold:
    int *heads
    int *order
    int *reachable  # whether the word can still get its gold head
    int *missing  # how many gold dependents the word can still get
    int *components  # for an oracle's own use


# Each word's chance of having each word within `reach` as its head; at distance 0, of being the root.
cdef struct Beliefs:
    const float *chances
    int reach


cdef inline float chance(const Beliefs *beliefs, const State *state, int head, int dependent) noexcept nogil:
    cdef int distance = 0 if head == state.size else head - dependent
    if dependent == state.size or distance > beliefs.reach or -distance > beliefs.reach:
        return 0
    return beliefs.chances[<Py_ssize_t> dependent * (2 * beliefs.reach + 1) + beliefs.reach + distance]


cdef inline int stacked(const State *state, int place) noexcept nogil:
    return state.stack[state.depth - 1 - place] if place < state.depth else UNSET


cdef inline int front(const State *state) noexcept nogil:
    return state.buffer[state.waiting - 1]


cdef inline bint at_root(const State *state) noexcept nogil:
    return state.waiting == 1


cdef inline void shift(State *state) noexcept nogil:
    state.stack[state.depth] = front(state)
    state.depth += 1
    state.waiting -= 1


cdef inline void unshift(State *state) noexcept nogil:
    state.buffer[state.waiting] = stacked(state, 0)
    state.depth -= 1
    state.waiting += 1


cdef inline void attach(State *state, int head, int dependent) noexcept nogil:
    cdef int *side = state.children + CHILDREN * head + (LEFTMOST if dependent < head else RIGHTMOST)
    state.heads[dependent] = head
    if side[0] == UNSET or (dependent < side[0]) == (dependent < head):
        side[0], side[1] = dependent, side[0]
    elif side[1] == UNSET or (dependent < side[1]) == (dependent < head):
        side[1] = dependent


cdef inline void strike(Gold *gold, int word) noexcept nogil:
    if gold.reachable[word]:
        gold.reachable[word] = False
        gold.missing[gold.heads[word]] -= 1


cdef inline int best_of(const float *scores, const unsigned char *allowed, int count) noexcept nogil:
    """The best allowed move; some allowed move even when scores are NaN."""
    cdef int move, best = UNSET
    for move in range(count):
        if allowed[move] and (best == UNSET or scores[move] > scores[best]):
            best = move
    return best


cdef class System:
    cdef readonly tuple moves
    cdef readonly str oracle
    cdef readonly bint is_static
    cdef int kinds
    cdef int views(self, const State *state) noexcept nogil
    cdef bint is_legal(self, const State *state, int move) noexcept nogil
    cdef bint arc(self, const State *state, int move, int *head, int *dependent) noexcept nogil
    cdef void apply(self, State *state, int move) noexcept nogil
    cdef void prepare(self, State *state, Gold *gold) noexcept nogil
    cdef int static_move(self, const State *state, const Gold *gold) noexcept nogil
    cdef int cost(self, const State *state, const Gold *gold, int move) noexcept nogil
    cdef void forgo(self, const State *state, Gold *gold, int move) noexcept nogil
    cdef void look_ahead(self, const State *state, const Beliefs *beliefs, float *costs) noexcept nogil
