"""Beam search over any transition system, for parsing and for global training."""

from libc.math cimport expf, isfinite, logf

import numpy as np

from udpipe_swap.transitions.machine cimport Machine
from udpipe_swap.transitions.scorer cimport SWAPS_A_WORD, MoveScorer
from udpipe_swap.transitions.system cimport UNSET, System, best_of

# A node of the history is one move: the node before it, its number, and its slots' rows.
cdef enum:
    PARENT, MOVE, ROWS


cdef struct Sequence:
    double total
    int node
    bint is_right
    # While it is only a candidate: the sequence that it extends, and by which move, if any.
    int source
    int move


cdef class History:
    cdef int[:, ::1] nodes
    cdef int size

    def __cinit__(self, int slots):
        self.nodes = np.empty((1024, ROWS + slots), np.int32)

    cdef int add(self, int parent, int move) except -1:
        if self.size == self.nodes.shape[0]:
            self.nodes = np.concatenate([self.nodes, self.nodes])
        self.nodes[self.size, PARENT], self.nodes[self.size, MOVE] = parent, move
        self.size += 1
        return self.size - 1

    cdef list path(self, int node):
        path = []
        while node != UNSET:
            path.append(node)
            node = self.nodes[node, PARENT]
        path.reverse()
        return path


cdef class Beam:
    """The best few sequences of moves, best first. One that has ended waits for the others."""

    cdef MoveScorer scorer
    cdef History history
    cdef list machines, spare
    cdef Sequence *sequences
    cdef Sequence *candidates
    cdef unsigned char[::1] memory
    cdef int width, size, found, start
    cdef bint normalises, obeys_oracle

    def __cinit__(self, System system, MoveScorer scorer, History history, offsets, heads, int width):
        if width < 1:
            raise ValueError("a beam holds at least one sequence")
        self.scorer, self.history, self.width = scorer, history, width
        self.machines = [scorer.machine_for(system, offsets, heads) for _ in range(width)]
        self.spare = [scorer.machine_for(system, offsets, None) for _ in range(width)]
        self.memory = np.empty(2 * width * sizeof(Sequence), np.uint8)
        self.sequences = <Sequence *> &self.memory[0]
        self.candidates = self.sequences + width

    cdef Machine begin(self, int start, int end):
        cdef Machine machine = self.machines[0]
        machine.start(end - start)
        if not self.obeys_oracle:
            machine.state.swaps_left = SWAPS_A_WORD * (end - start)
        self.sequences[0], self.size, self.start = Sequence(0, UNSET, True, 0, UNSET), 1, start
        return machine

    cdef void offer(self, Sequence candidate) noexcept:
        cdef int place = self.found
        self.found = min(self.found + 1, self.width)
        while place and candidate.total > self.candidates[place - 1].total:
            if place < self.width:
                self.candidates[place] = self.candidates[place - 1]
            place -= 1
        if place < self.width:
            self.candidates[place] = candidate

    cdef void offer_moves(self, Machine machine, Sequence sequence) noexcept:
        cdef int move
        cdef float score
        cdef Sequence longer = sequence
        self.scorer.score_moves(machine, self.start)
        if self.normalises:
            normalise(machine)
        if machine.has_gold:
            machine.ask_oracle()
        for move in range(machine.count):
            if machine.cheapest[move] if self.obeys_oracle else machine.legal[move]:
                score = machine.scores[move]
                longer.total, longer.move = sequence.total + (score if isfinite(score) else -1e6), move
                longer.is_right = sequence.is_right and machine.has_gold and machine.cheapest[move]
                self.offer(longer)

    cdef bint advance(self) except -1:
        """Take one step; false if every sequence has ended."""
        cdef int place, node
        cdef bint has_moved = False
        cdef Machine machine
        cdef Sequence sequence
        self.found = 0
        for place in range(self.size):
            machine, sequence = self.machines[place], self.sequences[place]
            sequence.source, sequence.move = place, UNSET
            if machine.is_done():
                self.offer(sequence)
            else:
                self.offer_moves(machine, sequence)
                has_moved = True
        for place in range(self.found):
            machine, sequence = self.spare[place], self.candidates[place]
            machine.become(self.machines[sequence.source])
            if sequence.move != UNSET:
                sequence.node = node = self.history.add(sequence.node, sequence.move)
                self.scorer.find_rows(
                    &machine.state, self.start, sequence.move // machine.system.kinds,
                    &self.history.nodes[node, ROWS],
                )
                machine.take(sequence.move)
            self.sequences[place] = sequence
        self.machines, self.spare, self.size = self.spare, self.machines, self.found
        return has_moved

    cdef list ends(self, bint are_right):
        return [
            self.sequences[place].node
            for place in range(self.size)
            if self.sequences[place].is_right == are_right
        ]


cdef void normalise(Machine machine) noexcept:
    """Turn the legal moves' scores into log-probabilities."""
    cdef int move
    cdef float total = 0, most = machine.scores[best_of(machine.scores, machine.legal, machine.count)]
    for move in range(machine.count):
        if machine.legal[move]:
            total += expf(machine.scores[move] - most)
    for move in range(machine.count):
        machine.scores[move] -= most + logf(total)


def parse(
    System system, MoveScorer scorer, const int[::1] offsets, int width, bint is_global,
    list log=None,
):
    """The heads. A sequence's score is the sum of its moves' log-probabilities, or of their plain
    scores if they were trained globally. Each move's number is added to `log`.
    """
    cdef History history = History(scorer.slots)
    cdef Beam beam = Beam(system, scorer, history, np.asarray(offsets), None, width)
    cdef int[::1] heads = np.empty(scorer.words.shape[0], np.int32)
    cdef int sentence, node
    beam.normalises = not is_global
    for sentence in range(offsets.shape[0] - 1):
        history.size = 0
        beam.begin(offsets[sentence], offsets[sentence + 1])
        while beam.advance():
            pass
        (<Machine> beam.machines[0]).write_heads(&heads[offsets[sentence]])
        if log is not None:
            for node in history.path(beam.sequences[0].node):
                log.append(history.nodes[node, MOVE])
    return np.asarray(heads)


def roll_out(
    System system, MoveScorer scorer, const int[::1] offsets, const int[::1] gold_heads,
    const int[::1] gold_order, int width,
):
    """Each sentence's right and wrong sequences, where a wrong one leads by the most.

    A second beam takes only the oracle's moves. Returns the rows and the kind of each node, and
    for each sequence its sentence, whether it is right, and its nodes.
    """
    cdef History history = History(scorer.slots)
    cdef Beam beam, free = Beam(system, scorer, history, np.asarray(offsets), gold_heads, width)
    cdef Beam obedient = Beam(system, scorer, history, np.asarray(offsets), gold_heads, width)
    cdef int sentence, start, node
    cdef double lead, greatest
    if gold_order.shape[0] != gold_heads.shape[0]:
        raise ValueError("each word needs a place in the projective order")
    obedient.obeys_oracle = True
    sequences = []
    for sentence in range(offsets.shape[0] - 1):
        start, greatest, chosen = offsets[sentence], 0, None
        for beam in (free, obedient):
            beam.begin(start, offsets[sentence + 1]).aim(&gold_heads[start], &gold_order[start])
        while free.advance() | obedient.advance():
            lead = free.sequences[0].total - obedient.sequences[0].total
            if lead > greatest and not free.sequences[0].is_right:
                greatest, chosen = lead, (free.ends(False), obedient.ends(True))
        for is_right, ends in enumerate(chosen or (free.ends(False), obedient.ends(True))):
            for node in ends:
                sequences.append((sentence, bool(is_right), history.path(node)))
    nodes = np.asarray(history.nodes)[: history.size]
    return nodes[:, ROWS:], nodes[:, MOVE] % system.kinds, sequences
