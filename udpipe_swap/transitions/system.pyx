"""What a transition system is. In each, ROOT ends the buffer, and gets exactly one dependent."""


cdef class System:
    """A move is three things: whether it is legal, its effect, and its cost.

    Its number is its kind's place in MOVES, plus len(MOVES) for each word of the stack that it
    reaches past. ORACLES has the default first.
    """

    MOVES = ()
    ORACLES = ()
    IS_PROJECTIVE = True

    def __init__(self, oracle=""):
        self.moves, self.kinds, self.oracle = self.MOVES, len(self.MOVES), oracle or self.ORACLES[0]
        self.is_static = "dynamic" not in self.oracle
        if self.oracle not in self.ORACLES or self.kinds > MAX_KINDS:
            raise ValueError(f"{type(self).__name__} has no oracle {oracle!r}")

    def name_of(self, move):
        return self.moves[move]

    cdef int views(self, const State *state) noexcept nogil:
        """How many words of the stack, from the top, a move can start from."""
        return 1

    cdef bint is_legal(self, const State *state, int move) noexcept nogil:
        return False

    cdef bint arc(self, const State *state, int move, int *head, int *dependent) noexcept nogil:
        """Whether the move makes an arc, and which."""
        return False

    cdef void apply(self, State *state, int move) noexcept nogil:
        pass

    cdef void prepare(self, State *state, Gold *gold) noexcept nogil:
        """Study the gold tree before the first move. The empty stack is there to work in."""

    cdef int static_move(self, const State *state, const Gold *gold) noexcept nogil:
        """The static oracle's move, if all the moves so far were its own."""
        return UNSET

    cdef int cost(self, const State *state, const Gold *gold, int move) noexcept nogil:
        """The dynamic oracle: how many gold arcs the move puts out of reach."""
        return FORBIDDEN

    cdef void forgo(self, const State *state, Gold *gold, int move) noexcept nogil:
        """Strike out the arcs that the move makes or loses, before it is applied."""
        cdef int head = 0, dependent = 0
        if self.arc(state, move, &head, &dependent):
            strike(gold, dependent)

    cdef void look_ahead(self, const State *state, const Beliefs *beliefs, float *costs) noexcept nogil:
        """Set each kind's expected cost, were the gold tree drawn from the beliefs."""
