"""The state of one parse. Python can step through it; the compiled loops reuse it."""

from libc.limits cimport LONG_MAX
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from array import array

from udpipe_swap.transitions.system cimport CHILDREN, FORBIDDEN, MAX_KINDS, UNSET
from udpipe_swap.trees.projectivity import projective_order

# `memory` holds arrays of one entry a word: the state's, then the gold tree's, then the moves'.
cdef enum:
    STATE_ARRAYS = 3 + CHILDREN
    ARRAYS = STATE_ARRAYS + 5


cdef class Machine:
    def __cinit__(self, System system not None, int size, gold=None):
        cdef size_t span = size + 1, moves = span * MAX_KINDS
        cdef int[::1] heads, order
        if size < 1 or (gold is not None and len(gold) != size):
            raise ValueError("a machine needs at least one word, and a gold head for each")
        self.system = system
        self.memory = <int *> calloc(ARRAYS * span + 3 * moves, sizeof(int))
        if self.memory == NULL:
            raise MemoryError
        self.move_costs = self.memory + ARRAYS * span
        self.scores = <float *> (self.move_costs + moves)
        self.legal = <unsigned char *> (self.move_costs + 2 * moves)
        self.cheapest = self.legal + moves
        self.start(size)
        if gold is not None:
            heads, order = array("i", gold), array("i", projective_order(gold))
            self.aim(&heads[0], &order[0])

    def __dealloc__(self):
        free(self.memory)

    cdef void lay_out(self, int size) noexcept nogil:
        cdef int span = size + 1
        cdef int *gold = self.memory + STATE_ARRAYS * span
        self.state.stack, self.state.buffer = self.memory, self.memory + span
        self.state.heads, self.state.children = self.memory + 2 * span, self.memory + 3 * span
        self.gold.heads, self.gold.order, self.gold.reachable = gold, gold + span, gold + 2 * span
        self.gold.missing, self.gold.components = gold + 3 * span, gold + 4 * span

    cdef void start(self, int size) noexcept nogil:
        cdef int place
        self.lay_out(size)
        self.state.size, self.state.depth, self.state.waiting = size, 0, size + 1
        self.state.swaps_left, self.state.has_unshifted, self.has_gold = LONG_MAX, False, False
        for place in range(size + 1):
            self.state.buffer[place] = size - place
            self.state.heads[place] = UNSET
        for place in range(CHILDREN * (size + 1)):
            self.state.children[place] = UNSET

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
        self.has_gold = True
        self.system.prepare(&self.state, &self.gold)

    cdef void become(self, Machine other) noexcept nogil:
        cdef size_t arrays = ARRAYS if other.has_gold else STATE_ARRAYS
        self.state, self.has_gold = other.state, other.has_gold
        self.lay_out(other.state.size)
        memcpy(self.memory, other.memory, arrays * (other.state.size + 1) * sizeof(int))

    cdef bint is_done(self) noexcept nogil:
        return self.state.depth == 0 and self.state.waiting == 1

    cdef void list_moves(self) noexcept nogil:
        cdef int move
        self.count = self.system.kinds * self.system.views(&self.state)
        for move in range(self.count):
            self.legal[move] = self.system.is_legal(&self.state, move)

    cdef void ask_oracle(self) noexcept nogil:
        """Set the costs of the listed moves, and mark the cheapest."""
        cdef int move, least = FORBIDDEN, wanted = UNSET
        if self.system.is_static:
            wanted = self.system.static_move(&self.state, &self.gold)
        for move in range(self.count):
            if not self.legal[move]:
                self.move_costs[move] = FORBIDDEN
            elif self.system.is_static:
                self.move_costs[move] = 0 if move == wanted else FORBIDDEN
            else:
                self.move_costs[move] = self.system.cost(&self.state, &self.gold, move)
            least = min(least, self.move_costs[move])
        for move in range(self.count):
            self.cheapest[move] = self.legal[move] and self.move_costs[move] == least

    cdef void take(self, int move) noexcept nogil:
        if self.has_gold:
            self.system.forgo(&self.state, &self.gold, move)
        self.system.apply(&self.state, move)

    cdef void write_heads(self, int *heads) noexcept nogil:
        cdef int word, head
        for word in range(self.state.size):
            head = self.state.heads[word]
            heads[word] = UNSET if head == UNSET else 0 if head == self.state.size else head + 1

    @property
    def is_final(self):
        return self.is_done()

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
        """Each one's number, by its name."""
        self.list_moves()
        return {self.system.name_of(move): move for move in range(self.count) if self.legal[move]}

    def costs(self):
        """The cost of each move that the oracle may follow."""
        if not self.has_gold:
            raise ValueError("the oracle needs a gold tree")
        moves = self.legal_moves()
        self.ask_oracle()
        costs = {name: self.move_costs[<int> move] for name, move in moves.items()}
        return {name: cost for name, cost in costs.items() if cost != FORBIDDEN}

    def apply(self, name):
        moves = self.legal_moves()
        if name not in moves:
            raise ValueError(f"{name} is not legal here")
        self.take(moves[name])
