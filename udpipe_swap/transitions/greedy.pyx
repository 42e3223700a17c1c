"""Greedy parsing and training roll-outs: the whole loop over moves, with no Python in it."""

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

import numpy as np

from udpipe_swap.transitions.machine cimport Machine
from udpipe_swap.transitions.scorer cimport SWAPS_A_WORD, MoveScorer
from udpipe_swap.transitions.system cimport (
    FORBIDDEN, UNSET, State, System, at_root, best_of, front, stacked,
)

cdef enum:
    # What a given arc is worth against the network's own scores.
    GUIDANCE = 100
    # Words are asked for so far ahead of the buffer.
    PREFETCHED = 8

# A roll-out's record of one view: its step, a bit for each legal and each cheapest kind, its rows.
cdef enum:
    STEP, LEGAL, CHEAPEST, ROWS


cdef void guide(Machine machine) noexcept nogil:
    """Lower each move by the given arcs that it would lose."""
    cdef int move, cost
    for move in range(machine.count):
        if machine.legal[move]:
            cost = machine.system.cost(&machine.state, &machine.gold, move)
            machine.scores[move] -= GUIDANCE * (1 if cost == FORBIDDEN else cost)


def parse(
    System system, MoveScorer scorer, const int[::1] offsets, const int[::1] given=None,
    list log=None,
):
    """Parse the sentences that start at `offsets`, steering towards the `given` heads.

    Returns the heads and, for each word, three margins between the best move and the next: when
    it got its head, the least while it was on top of the stack, and the least at the buffer's front.
    Each move's number is added to `log`.
    """
    cdef bint is_guided = given is not None, is_logged = log is not None
    cdef Machine machine = scorer.machine_for(system, np.asarray(offsets), given if is_guided else None)
    cdef State *state = &machine.state
    heads_array = np.empty(scorer.words.shape[0], np.int32)
    margins_array = np.empty((scorer.words.shape[0], 3), np.float32)
    cdef int[::1] heads = heads_array
    cdef float[:, ::1] margins = margins_array
    cdef int sentence, start, best, second, word, head = 0, dependent = 0, fetched = 0
    cdef float margin
    margins[:, :] = INFINITY
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start = offsets[sentence]
            machine.start(offsets[sentence + 1] - start)
            state.swaps_left = SWAPS_A_WORD * state.size
            if is_guided:
                machine.aim(&given[start], NULL)
            while not machine.is_done():
                if fetched < start + state.size - state.waiting + PREFETCHED:
                    scorer.prefetch(fetched)
                    fetched += 1
                scorer.score_moves(machine, start)
                if is_guided:
                    guide(machine)
                best = best_of(machine.scores, machine.legal, machine.count)
                machine.legal[best] = False
                second = best_of(machine.scores, machine.legal, machine.count)
                margin = INFINITY if second == UNSET else machine.scores[best] - machine.scores[second]
                if system.arc(state, best, &head, &dependent):
                    margins[start + dependent, 0] = margin
                if state.depth:
                    word = start + stacked(state, 0)
                    margins[word, 1] = min(margins[word, 1], margin)
                if not at_root(state):
                    word = start + front(state)
                    margins[word, 2] = min(margins[word, 2], margin)
                if is_logged:
                    with gil:
                        log.append(best)
                machine.take(best)
            machine.write_heads(&heads[start])
    return heads_array, margins_array


def roll_out(
    System system, MoveScorer scorer, const int[::1] offsets, const int[::1] gold_heads,
    const int[::1] gold_order, double exploration, uint64_t seed,
):
    """Parse under the oracle's eye, following the model's own move with chance `exploration`.

    Returns, for each view of each state: the slots' rows, the legal kinds of move, the cheapest
    kinds, and the number of the step.
    """
    cdef Machine machine = scorer.machine_for(system, np.asarray(offsets), gold_heads)
    if gold_order.shape[0] != gold_heads.shape[0]:
        raise ValueError("each word needs a place in the projective order")
    record_array = np.empty((3 * scorer.words.shape[0], ROWS + scorer.slots), np.int32)
    cdef int[:, ::1] record = record_array
    cdef int sentence, start, view, kind, best, size = 0, step = 0, kinds = system.kinds
    for sentence in range(offsets.shape[0] - 1):
        start = offsets[sentence]
        machine.start(offsets[sentence + 1] - start)
        machine.aim(&gold_heads[start], &gold_order[start])
        while not machine.is_done():
            scorer.score_moves(machine, start)
            machine.ask_oracle()
            for view in range(machine.count // kinds):
                if size == record.shape[0]:
                    record = record_array = np.concatenate([record_array, record_array])
                scorer.find_rows(&machine.state, start, view, &record[size, ROWS])
                record[size, STEP], record[size, LEGAL], record[size, CHEAPEST] = step, 0, 0
                for kind in range(kinds):
                    record[size, LEGAL] |= machine.legal[view * kinds + kind] << kind
                    record[size, CHEAPEST] |= machine.cheapest[view * kinds + kind] << kind
                size += 1
            # Knuth's linear congruential generator; its high bits are the random ones.
            seed = seed * 6364136223846793005ULL + 1442695040888963407ULL
            best = best_of(machine.scores, machine.legal, machine.count)
            if machine.move_costs[best] == FORBIDDEN or (seed >> 40) / <double> (1 << 24) >= exploration:
                best = best_of(machine.scores, machine.cheapest, machine.count)
            machine.take(best)
            step += 1
    masks = record_array[:size, LEGAL:ROWS, None] >> np.arange(kinds) & 1 == 1
    return record_array[:size, ROWS:], masks[:, 0], masks[:, 1], record_array[:size, STEP]
