cdef enum:
    MAX_MOVES = 8
    UNSET = -1
    # The cost of a move that the oracle never follows.
    FORBIDDEN = 1000000


# Words count from 0, and ROOT is `size`.
cdef struct State:
    int size
    int depth
    int waiting
    long swaps_left
    int *stack
    int *buffer  # its front is at the end, so that SWAP moves one item
    int *heads


cdef struct Gold:
    int *heads
    int *order
    int *reachable  # whether the word can still get its gold head
    int *missing  # how many gold dependents the word can still get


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


cdef class System:
    cdef readonly tuple moves
    cdef int move_count
    cdef bint is_final(self, const State *state) noexcept nogil
    cdef bint is_legal(self, const State *state, int move) noexcept nogil
    cdef bint arc(self, const State *state, int move, int *head, int *dependent) noexcept nogil
    cdef void apply(self, State *state, int move) noexcept nogil
    cdef int cost(self, const State *state, const Gold *gold, int move) noexcept nogil
    cdef void forgo(self, const State *state, Gold *gold, int move) noexcept nogil
    cdef void foresee(self, const State *state, const Beliefs *beliefs, float *costs) noexcept nogil


cdef class Machine:
    cdef System system
    cdef State state
    cdef Gold gold
    cdef int capacity
    cdef int *memory
    cdef void start(self, int size) noexcept nogil
    cdef void aim(self, const int *heads, const int *order) noexcept nogil
    cdef void write_heads(self, int *heads) noexcept nogil
