"""Greedy parsing and training roll-outs: the whole loop over moves, with no Python in it."""

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

import numpy as np

from udpipe_swap.transitions.system cimport (
    FORBIDDEN, MAX_MOVES, UNSET, Beliefs, Machine, State, System, front, stacked,
)

cdef enum:
    S2, S1, S0, B0, B1, SLOTS

cdef enum:
    LANES = 16
    # Real sentences need far fewer swaps a word; the cap keeps any parse linear.
    SWAPS_A_WORD = 20
    # What a given arc is worth against the network's own scores.
    GUIDANCE = 100


cdef class MoveScorer:
    """Scores the moves from the words in the slots s2, s1, s0, b0 and, if there are five, b1.

    Without b1, a word that was swapped back looks just as it did before it was shifted.

    `words` is (words, slots * hidden): each word's vector times each slot's weights.
    `placeholders` is the same for ROOT and for an empty slot. `weight` is (moves, hidden).
    """

    cdef const float[:, ::1] words, placeholders, weight
    cdef const float[::1] bias
    cdef float[::1] hidden
    cdef int slots

    def __init__(self, words, placeholders, weight, bias):
        self.words, self.placeholders, self.weight, self.bias = words, placeholders, weight, bias
        self.slots = words.shape[1] // weight.shape[1]
        width = self.slots * weight.shape[1]
        if (
            self.slots not in (B1, SLOTS) or weight.shape[1] % LANES
            or words.shape[1] != width or placeholders.shape != (2, width)
            or len(bias) != len(weight) or len(weight) > MAX_MOVES
        ):
            raise ValueError("the move scorer's weights do not fit each other")
        self.hidden = np.empty(weight.shape[1], np.float32)

    cdef void find_rows(self, const State *state, int start, int *rows) noexcept nogil:
        """Each slot's row of `words`; the placeholders count on from its end."""
        cdef int slot, word, end = self.words.shape[0]
        for slot in range(SLOTS):
            if slot <= S0:
                word = stacked(state, S0 - slot)
            else:
                word = state.buffer[state.waiting - 1 - slot + B0] if slot - B0 < state.waiting else UNSET
            rows[slot] = end + 1 if word == UNSET else end if word == state.size else start + word

    cdef void score(self, const int *rows, float *scores) noexcept nogil:
        cdef Py_ssize_t slot, move, unit, lane, block, size = self.hidden.shape[0]
        cdef const float *parts[SLOTS]
        cdef const float *weight
        cdef float *hidden = &self.hidden[0]
        cdef float[LANES] sums
        cdef float total
        for slot in range(self.slots):
            if rows[slot] < self.words.shape[0]:
                parts[slot] = &self.words[rows[slot], slot * size]
            else:
                parts[slot] = &self.placeholders[rows[slot] - self.words.shape[0], slot * size]
        for unit in range(size):
            total = parts[S2][unit] + parts[S1][unit] + parts[S0][unit] + parts[B0][unit]
            if self.slots == SLOTS:
                total += parts[B1][unit]
            hidden[unit] = total if total > 0 else 0
        for move in range(self.weight.shape[0]):
            weight = &self.weight[move, 0]
            # Separate sums let the compiler use vector instructions.
            for lane in range(LANES):
                sums[lane] = 0
            for block in range(size // LANES):
                for lane in range(LANES):
                    sums[lane] += hidden[block * LANES + lane] * weight[block * LANES + lane]
            total = self.bias[move]
            for lane in range(LANES):
                total += sums[lane]
            scores[move] = total


cdef inline int best_of(const float *scores, const unsigned char *allowed, int count) noexcept nogil:
    """The best allowed move; some allowed move even when scores are NaN."""
    cdef int move, best = UNSET
    for move in range(count):
        if allowed[move] and (best == UNSET or scores[move] > scores[best]):
            best = move
    return best


cdef Machine machine_for(System system, MoveScorer scorer, offsets):
    lengths = np.diff(offsets)
    if (
        offsets[0] != 0 or offsets[len(lengths)] != scorer.words.shape[0] or lengths.min() < 1
        or scorer.weight.shape[0] != system.move_count
    ):
        raise ValueError("the scorer does not fit the sentences or the system")
    return Machine(system, lengths.max())


cdef void check_heads(heads, offsets) except *:
    lengths = np.diff(offsets)
    if len(heads) != lengths.sum() or (np.asarray(heads) > np.repeat(lengths, lengths)).any():
        raise ValueError("a head is outside its sentence")


cdef void guide(Machine machine, const unsigned char *legal, float *scores) noexcept nogil:
    """Lower each move by the given arcs that it would lose."""
    cdef int move, cost
    for move in range(machine.system.move_count):
        if legal[move]:
            cost = machine.system.cost(&machine.state, &machine.gold, move)
            scores[move] -= GUIDANCE * (1 if cost == FORBIDDEN else cost)


def parse(
    System system, MoveScorer scorer, const int[::1] offsets, const int[::1] given=None,
    const float[:, ::1] chances=None, float foresight=0,
):
    """Parse the sentences that start at `offsets`, steering towards the `given` heads.

    With `chances` (see Beliefs), each move also loses `foresight` times its expected cost.

    Returns the heads and, for each word, three margins between the best move and the next: when
    it got its head, the least while it was on top of the stack, and the least at the buffer's front.
    """
    cdef Machine machine = machine_for(system, scorer, np.asarray(offsets))
    cdef State *state = &machine.state
    heads_array = np.empty(scorer.words.shape[0], np.int32)
    margins_array = np.full((scorer.words.shape[0], 3), np.inf, np.float32)
    cdef int[::1] heads = heads_array
    cdef float[:, ::1] margins = margins_array
    cdef int sentence, start, move, best, second, head = 0, dependent = 0
    cdef int[SLOTS] rows
    cdef float[MAX_MOVES] scores
    cdef unsigned char[MAX_MOVES] legal
    cdef float margin
    cdef float[MAX_MOVES] costs
    cdef Beliefs beliefs
    cdef bint is_guided = given is not None, foresees = chances is not None
    if foresees and (chances.shape[0] != heads.shape[0] or chances.shape[1] % 2 == 0):
        raise ValueError("the chances do not fit the words")
    if is_guided:
        check_heads(given, np.asarray(offsets))
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start = offsets[sentence]
            machine.start(offsets[sentence + 1] - start)
            state.swaps_left = SWAPS_A_WORD * state.size
            if is_guided:
                machine.aim(&given[start], NULL)
            if foresees:
                beliefs.chances, beliefs.reach = &chances[start, 0], chances.shape[1] // 2
            while not system.is_final(state):
                scorer.find_rows(state, start, rows)
                scorer.score(rows, scores)
                for move in range(system.move_count):
                    legal[move], costs[move] = system.is_legal(state, move), 0
                if foresees:
                    system.foresee(state, &beliefs, costs)
                    for move in range(system.move_count):
                        scores[move] -= foresight * costs[move]
                if is_guided:
                    guide(machine, legal, scores)
                best = best_of(scores, legal, system.move_count)
                legal[best] = False
                second = best_of(scores, legal, system.move_count)
                margin = INFINITY if second == UNSET else scores[best] - scores[second]
                if system.arc(state, best, &head, &dependent):
                    margins[start + dependent, 0] = margin
                if state.depth:
                    margins[rows[S0], 1] = min(margins[rows[S0], 1], margin)
                if front(state) < state.size:
                    margins[rows[B0], 2] = min(margins[rows[B0], 2], margin)
                if is_guided:
                    system.forgo(state, &machine.gold, best)
                system.apply(state, best)
            machine.write_heads(&heads[start])
    return heads_array, margins_array


def roll_out(
    System system, MoveScorer scorer, const int[::1] offsets, const int[::1] gold_heads,
    const int[::1] gold_order, double exploration, uint64_t seed,
):
    """Parse under the oracle's eye, following the model's own move with chance `exploration`.

    Returns, for each step, the slots' rows, the legal moves and the cheapest moves.
    """
    cdef Machine machine = machine_for(system, scorer, np.asarray(offsets))
    cdef State *state = &machine.state
    check_heads(gold_heads, np.asarray(offsets))
    # A step's record is its rows, then a bit for each legal move, then one for each cheapest.
    record_array = np.empty((3 * scorer.words.shape[0], SLOTS + 2), np.int32)
    cdef int[:, ::1] record = record_array
    cdef int sentence, start, move, best, least, step = 0, count = system.move_count
    cdef float[MAX_MOVES] scores
    cdef int[MAX_MOVES] costs
    cdef unsigned char[MAX_MOVES] legal, cheapest
    for sentence in range(offsets.shape[0] - 1):
        start = offsets[sentence]
        machine.start(offsets[sentence + 1] - start)
        machine.aim(&gold_heads[start], &gold_order[start])
        while not system.is_final(state):
            if step == record.shape[0]:
                record = record_array = np.concatenate([record_array, record_array])
            scorer.find_rows(state, start, &record[step, 0])
            scorer.score(&record[step, 0], scores)
            least = FORBIDDEN
            for move in range(count):
                legal[move] = system.is_legal(state, move)
                costs[move] = system.cost(state, &machine.gold, move) if legal[move] else FORBIDDEN
                least = min(least, costs[move])
            record[step, SLOTS] = record[step, SLOTS + 1] = 0
            for move in range(count):
                cheapest[move] = legal[move] and costs[move] == least
                record[step, SLOTS] |= legal[move] << move
                record[step, SLOTS + 1] |= cheapest[move] << move
            # Knuth's linear congruential generator; its high bits are the random ones.
            seed = seed * 6364136223846793005ULL + 1442695040888963407ULL
            best = best_of(scores, legal, count)
            if costs[best] == FORBIDDEN or (seed >> 40) / <double> (1 << 24) >= exploration:
                best = best_of(scores, cheapest, count)
            system.forgo(state, &machine.gold, best)
            system.apply(state, best)
            step += 1
    masks = record_array[:step, SLOTS:, None] >> np.arange(count) & 1 == 1
    return record_array[:step, : scorer.slots], masks[:, 0], masks[:, 1]
