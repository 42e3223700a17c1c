"""The last layer of the network, which scores a state's moves from the words in its slots."""

from libc.math cimport tanhf

import numpy as np

from udpipe_swap.kernels.int8 cimport chosen_kernels
from udpipe_swap.kernels.runs cimport longest_run
from udpipe_swap.transitions.system cimport (
    CHILDREN, LEFTMOST, MAX_KINDS, RIGHTMOST, UNSET, Beliefs, stacked,
)


cdef extern from "../kernels/kernel.h" nogil:
    void PREFETCH(const void *)


# After these come, for s0 and then s1, its two outermost dependents on each side and its two
# outermost grandchildren. A network reads the first four slots, or more.
cdef enum:
    S2, S1, S0, B0, B1, B2, FAMILIES

cdef enum:
    RELU, TANH, CUBE, PRODUCT

cdef enum:
    LANES = 16

ACTIVATIONS = ("relu", "tanh", "cube", "product")
SLOT_COUNTS = range(B1, MAX_SLOTS + 1)


cdef class MoveScorer:
    """`words` is (words, slots * hidden): each word's vector times each slot's weights.

    `placeholders` is the same for ROOT and for an empty slot. `weight` is (kinds, hidden).
    The slots' parts are summed, but "product" multiplies those of s0 and b0, as a biaffine does.
    With `chances` (see Beliefs), each move also loses `lookahead` times its expected cost.
    """

    def __init__(self, words, placeholders, weight, bias, activation="relu", chances=None, lookahead=0):
        self.words, self.placeholders, self.weight, self.bias = words, placeholders, weight, bias
        self.slots, self.activation = words.shape[1] // weight.shape[1], ACTIVATIONS.index(activation)
        self.chances, self.lookahead = chances, 0 if chances is None else lookahead
        width = self.slots * weight.shape[1]
        if (
            self.slots not in SLOT_COUNTS or weight.shape[1] % LANES
            or words.shape[1] != width or placeholders.shape != (2, width) or len(bias) != len(weight)
            or (chances is not None and (len(chances) != len(words) or chances.shape[1] % 2 == 0))
        ):
            raise ValueError("the move scorer's weights do not fit each other")
        self.hidden, self.kernels = np.empty(weight.shape[1], np.float32), chosen_kernels()

    cdef Machine machine_for(self, System system, offsets, heads):
        """One with room for any of the sentences, once they and any `heads` are found to fit."""
        cdef int longest = longest_run(offsets, self.words.shape[0])
        if self.weight.shape[0] != system.kinds:
            raise ValueError("the scorer does not fit the system")
        if heads is not None:
            lengths = np.diff(offsets)
            if len(heads) != lengths.sum() or (np.asarray(heads) > np.repeat(lengths, lengths)).any():
                raise ValueError("a head is outside its sentence")
        return Machine(system, longest)

    cdef void find_rows(self, const State *state, int start, int view, int *rows) noexcept nogil:
        """Each slot's row of `words`, with `view` words off the stack. Placeholders come last."""
        cdef int slot, word, place, end = self.words.shape[0]
        for slot in range(self.slots):
            if slot <= S0:
                word = stacked(state, view + S0 - slot)
            elif slot < FAMILIES:
                place = state.waiting - 1 - (slot - B0)
                word = state.buffer[place] if place >= 0 else UNSET
            else:
                place = (slot - FAMILIES) % (CHILDREN + 2)
                word = stacked(state, view + (slot - FAMILIES) // (CHILDREN + 2))
                if place >= CHILDREN:
                    place = LEFTMOST if place == CHILDREN else RIGHTMOST
                    word = child(state, word, place)
                word = child(state, word, place)
            rows[slot] = end + 1 if word == UNSET else end if word == state.size else start + word

    cdef void prefetch(self, int word) noexcept nogil:
        """A batch's rows outgrow the cache, and moves read them in no order that the CPU foresees."""
        cdef Py_ssize_t line
        if word < self.words.shape[0]:
            for line in range(self.words.shape[1] // LANES):
                PREFETCH(&self.words[word, line * LANES])

    cdef void activate(self, const int *rows) noexcept nogil:
        cdef Py_ssize_t slot, unit, size = self.hidden.shape[0]
        cdef const float *parts[MAX_SLOTS]
        cdef float *hidden = &self.hidden[0]
        for slot in range(self.slots):
            if rows[slot] < self.words.shape[0]:
                parts[slot] = &self.words[rows[slot], slot * size]
            else:
                parts[slot] = &self.placeholders[rows[slot] - self.words.shape[0], slot * size]
        if self.activation == RELU:
            self.kernels.rectified_sum(parts, self.slots, size, hidden)
            return
        if self.activation == PRODUCT:
            for unit in range(size):
                hidden[unit] = parts[S0][unit] * parts[B0][unit] + parts[S0][unit] + parts[B0][unit]
            return
        for unit in range(size):
            hidden[unit] = parts[S2][unit] + parts[S1][unit] + parts[S0][unit] + parts[B0][unit]
        for slot in range(B1, self.slots):
            for unit in range(size):
                hidden[unit] += parts[slot][unit]
        if self.activation == TANH:
            for unit in range(size):
                hidden[unit] = tanhf(hidden[unit])
        else:
            for unit in range(size):
                hidden[unit] *= hidden[unit] * hidden[unit]

    cdef void score_moves(self, Machine machine, int start) noexcept nogil:
        """List the machine's moves and score them. Its sentence starts at row `start`."""
        cdef int view, kind, kinds = machine.system.kinds, size = self.hidden.shape[0]
        cdef int[MAX_SLOTS] rows
        cdef float[MAX_KINDS] costs
        cdef Beliefs beliefs
        machine.list_moves()
        for view in range(machine.count // kinds):
            self.find_rows(&machine.state, start, view, rows)
            self.activate(rows)
            self.kernels.dots(
                &self.hidden[0], &self.weight[0, 0], size, size, kinds, &machine.scores[view * kinds]
            )
            for kind in range(kinds):
                machine.scores[view * kinds + kind] += self.bias[kind]
        if self.lookahead:
            beliefs.chances, beliefs.reach = &self.chances[start, 0], self.chances.shape[1] // 2
            for kind in range(kinds):
                costs[kind] = 0
            machine.system.look_ahead(&machine.state, &beliefs, costs)
            for kind in range(kinds):
                machine.scores[kind] -= self.lookahead * costs[kind]


cdef inline int child(const State *state, int word, int which) noexcept nogil:
    return UNSET if word == UNSET else state.children[CHILDREN * word + which]
