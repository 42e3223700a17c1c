import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import SHARED, all_trees, needs_shared
from udpipe_swap.corpus.conllu_format import read_conllu_file
from udpipe_swap.transitions import SYSTEMS, greedy
from udpipe_swap.transitions.system import Machine
from udpipe_swap.trees.projectivity import nonprojective_words, projective_order
from udpipe_swap.trees.validity import tree_faults

SYSTEM = SYSTEMS["arc-hybrid-swap"]()


def follow_oracle(heads, choose=lambda moves: moves[-1]):
    machine, moves = Machine(SYSTEM, len(heads), heads), []
    while not machine.is_final:
        moves.append(choose([move for move, cost in machine.costs().items() if cost == 0]))
        machine.apply(moves[-1])
    return machine.heads, " ".join(moves).replace("-ARC", "")


def test_worked_examples():
    assert follow_oracle([0, 3, 1, 1])[1] == "SHIFT SHIFT LEFT SHIFT RIGHT SHIFT RIGHT LEFT"
    assert projective_order([0, 3, 1, 2]) == [0, 1, 3, 2]
    assert (
        follow_oracle([0, 3, 1, 2])[1] == "SHIFT SHIFT SHIFT SWAP SHIFT RIGHT LEFT SHIFT RIGHT LEFT"
    )


@pytest.mark.parametrize("size", range(1, 7))
def test_any_free_moves_rebuild_every_small_tree(size):
    draw = random.Random(size)
    assert len(all_trees(size)) == size ** (size - 1)
    for heads in all_trees(size):
        assert follow_oracle(heads)[0] == heads
        assert follow_oracle(heads, draw.choice)[0] == heads


@needs_shared
def test_oracle_rebuilds_every_training_tree():
    files, broken = sorted(SHARED.glob("data/**/*train*.conllu")), []
    assert len(files) > 20
    for path in files:
        for sentence in read_conllu_file(path):
            if faults := tree_faults(sentence.heads):
                broken.append(faults)
            else:
                assert follow_oracle(sentence.heads)[0] == sentence.heads, (path, sentence.line)
    # One sentence of the 2015 Talbanken is not a tree.
    assert len(broken) == 1


@given(st.integers(1, 25), st.randoms(use_true_random=False))
def test_random_legal_moves_end_in_a_tree(size, draw):
    machine = Machine(SYSTEM, size)
    while not machine.is_final:
        machine.apply(draw.choice(machine.legal_moves()))
    assert tree_faults(machine.heads) == []


def cost_errors(heads):
    """Over all the states that training can reach: each move's cost, less the true loss."""

    def replay(moves):
        machine = Machine(SYSTEM, len(heads), heads)
        for move in moves:
            machine.apply(move)
        return machine

    errors = []

    @cache
    def fewest_wrong(moves):
        machine = replay(moves)
        if machine.is_final:
            return sum(found != gold for found, gold in zip(machine.heads, heads, strict=True))
        costs = machine.costs()
        wrong = {move: fewest_wrong((*moves, move)) for move in costs}
        least = min(wrong.values())
        errors.extend(costs[m] - min(costs.values()) - (wrong[m] - least) for m in costs)
        return least

    fewest_wrong(())
    return errors


@pytest.mark.parametrize("needs_swap", [False, True])
def test_costs_equal_brute_force(needs_swap):
    """The search follows SWAP as training does: always when the oracle asks, and never else."""
    trees = [heads for size in range(1, 6) for heads in all_trees(size)]
    trees = [heads for heads in trees if bool(nonprojective_words(heads)) == needs_swap]
    assert len(trees) == (518 if needs_swap else 183)
    for heads in trees:
        assert set(cost_errors(heads)) == {0}, heads


def scorer_of(words, bias):
    rows = np.zeros((words, 16 * 5), np.float32)
    return greedy.MoveScorer(
        rows, rows[:1].repeat(2, 0), np.zeros((4, 16), np.float32), np.float32(bias)
    )


@given(
    st.lists(st.integers(1, 60), min_size=1, max_size=4),
    st.lists(st.floats(width=32), min_size=4, max_size=4),
)
def test_any_scores_end_in_one_tree(sizes, bias):
    offsets = np.cumsum([0, *sizes], dtype=np.int32)
    heads = greedy.parse(SYSTEM, scorer_of(sum(sizes), bias), offsets)[0]
    for tree in np.split(heads, offsets[1:-1]):
        assert tree_faults(tree.tolist()) == []


def test_a_model_that_always_swaps_still_finishes_a_long_sentence():
    heads = greedy.parse(SYSTEM, scorer_of(100_000, [1, 0, 0, 2]), np.int32([0, 100_000]))[0]
    assert tree_faults(heads.tolist()) == []


def test_roll_out_swaps_exactly_when_the_oracle_does():
    heads = [0, 3, 1, 2]
    gold = np.int32([0, 4]), np.int32(heads), np.int32(projective_order(heads))
    for liking in (-9, 9):
        _, legal, cheapest = greedy.roll_out(SYSTEM, scorer_of(4, [1, 0, 0, liking]), *gold, 1.0, 0)
        assert np.flatnonzero(cheapest[:, 3]).tolist() == [3]
        assert len(legal) == 10 and (legal >= cheapest).all()


def test_roll_out_follows_wrong_moves_only_when_exploring():
    gold = np.int32([0, 3]), np.int32([2, 3, 0]), np.int32([0, 1, 2])
    shifter = scorer_of(3, [1, 0, 0, 0])
    assert greedy.roll_out(SYSTEM, shifter, *gold, 0.0, 0)[0][2, 2] == 4  # an empty stack
    assert greedy.roll_out(SYSTEM, shifter, *gold, 1.0, 0)[0][2, 2] == 1  # the second word on top
