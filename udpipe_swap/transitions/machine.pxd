from udpipe_swap.transitions.system cimport Gold, State, System


cdef class Machine:
    cdef System system
    cdef State state
    cdef Gold gold
    cdef bint has_gold
    cdef int *memory
    # These have an entry for each of the `count` moves that `list_moves` last found.
    cdef int count
    cdef float *scores
    cdef int *move_costs
    cdef unsigned char *legal
    cdef unsigned char *cheapest
    cdef void lay_out(self, int size) noexcept nogil
    cdef void start(self, int size) noexcept nogil
    cdef void aim(self, const int *heads, const int *order) noexcept nogil
    cdef void become(self, Machine other) noexcept nogil
    cdef bint is_done(self) noexcept nogil
    cdef void list_moves(self) noexcept nogil
    cdef void ask_oracle(self) noexcept nogil
    cdef void take(self, int move) noexcept nogil
    cdef void write_heads(self, int *heads) noexcept nogil
