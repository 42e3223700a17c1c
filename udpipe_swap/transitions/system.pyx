"""What a transition system is, and a machine that runs one on a sentence."""

from libc.limits cimport LONG_MAX
from libc.stdlib cimport calloc, free

from array import array

from udpipe_swap.trees.projectivity import projective_order


cdef class System:
    """A move is three things: whether it is legal, its effect, and its cost."""

    cdef bint is_final(self, const State *state) noexcept nogil:
        return state.depth == 0 and state.waiting == 1

    cdef bint is_legal(self, const State *state, int move) noexcept nogil:
        return False

    cdef bint arc(self, const State *state, int move, int *head, int *dependent) noexcept nogil:
        """Whether the move makes an arc, and which."""
        return False

    cdef void apply(self, State *state, int move) noexcept nogil:
        pass

    cdef int cost(self, const State *state, const Gold *gold, int move) noexcept nogil:
        """How many gold arcs the move puts out of reach."""
        return FORBIDDEN

    cdef void forgo(self, const State *state, Gold *gold, int move) noexcept nogil:
        """Strike those arcs out, before the move is applied."""

    cdef void foresee(self, const State *state, const Beliefs *beliefs, float *costs) noexcept nogil:
        """Set each move's expected cost, were the gold tree drawn from the beliefs."""


cdef class Machine:
    """The state of one parse. Python can step through it; the compiled loops reuse it."""

    def __cinit__(self, System system not None, int size, gold=None):
        cdef int span = size + 1
        cdef int[::1] heads, order
        if size < 1 or (gold is not None and len(gold) != size):
            raise ValueError("a machine needs at least one word, and a gold head for each")
        self.system, self.capacity = system, size
        self.memory = <int *> calloc(7 * span, sizeof(int))
        if self.memory == NULL:
            raise MemoryError
        self.state.stack, self.state.buffer = self.memory, self.memory + span
        self.state.heads, self.gold.heads = self.memory + 2 * span, self.memory + 3 * span
        self.gold.order, self.gold.reachable = self.memory + 4 * span, self.memory + 5 * span
        self.gold.missing = self.memory + 6 * span
        self.start(size)
        if gold is not None:
            heads, order = array("i", gold), array("i", projective_order(gold))
            self.aim(&heads[0], &order[0])

    def __dealloc__(self):
        free(self.memory)

    cdef void start(self, int size) noexcept nogil:
        cdef int word
        self.state.size, self.state.depth, self.state.waiting = size, 0, size + 1
        self.state.swaps_left = LONG_MAX
        for word in range(size + 1):
            self.state.buffer[word] = size - word
            self.state.heads[word] = UNSET

    cdef void aim(self, const int *heads, const int *order) noexcept nogil:
        """Set the gold tree from CoNLL-U heads, of which a negative one is not known."""
        cdef int word, size = self.state.size
        for word in range(size + 1):
            self.gold.missing[word] = 0
            self.gold.order[word] = order[word] if order != NULL and word < size else word
        self.gold.heads[size], self.gold.reachable[size] = UNSET, False
        for word in range(size):
            self.gold.reachable[word] = heads[word] >= 0
            self.gold.heads[word] = UNSET
            if heads[word] >= 0:
                self.gold.heads[word] = heads[word] - 1 if heads[word] else size
                self.gold.missing[self.gold.heads[word]] += 1

    cdef void write_heads(self, int *heads) noexcept nogil:
        cdef int word, head
        for word in range(self.state.size):
            head = self.state.heads[word]
            heads[word] = UNSET if head == UNSET else 0 if head == self.state.size else head + 1

    @property
    def is_final(self):
        return self.system.is_final(&self.state)

    @property
    def heads(self):
        cdef int[::1] heads = array("i", [0] * self.state.size)
        self.write_heads(&heads[0])
        return list(heads)

    @property
    def stack(self):
        """Word ids, bottom first."""
        return [self.state.stack[place] + 1 for place in range(self.state.depth)]

    @property
    def buffer(self):
        """Word ids, front first, with 0 for ROOT."""
        words = [self.state.buffer[place] for place in range(self.state.waiting)]
        return [(word + 1) % (self.state.size + 1) for word in reversed(words)]

    def legal_moves(self):
        return [
            name
            for move, name in enumerate(self.system.moves)
            if self.system.is_legal(&self.state, move)
        ]

    def costs(self):
        """The cost of each move that the oracle may follow."""
        costs = {
            name: self.system.cost(&self.state, &self.gold, self.system.moves.index(name))
            for name in self.legal_moves()
        }
        return {name: cost for name, cost in costs.items() if cost != FORBIDDEN}

    def apply(self, name):
        if name not in self.legal_moves():
            raise ValueError(f"{name} is not legal here")
        cdef int move = self.system.moves.index(name)
        self.system.forgo(&self.state, &self.gold, move)
        self.system.apply(&self.state, move)
