import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import SHARED, all_trees, needs_shared
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.transitions import SYSTEMS, beam, greedy
from udpipe_swap.transitions.machine import Machine
from udpipe_swap.transitions.scorer import MoveScorer
from udpipe_swap.transitions.steps import oracle_moves, replay
from udpipe_swap.trees.projectivity import nonprojective_words, projective_order
from udpipe_swap.trees.validity import tree_faults

SYSTEM = SYSTEMS["arc-hybrid-swap"]()
ORACLES = [(name, oracle) for name, system in SYSTEMS.items() for oracle in system.ORACLES]
EVERY_SYSTEM = pytest.mark.parametrize("name", SYSTEMS)


def follow_oracle(heads, choose=lambda moves: moves[-1], system=SYSTEM):
    machine, moves = Machine(system, len(heads), heads), []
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


@pytest.mark.parametrize(("name", "oracle"), ORACLES)
def test_any_free_moves_rebuild_every_small_tree_within_reach(name, oracle):
    draw, system = random.Random(0), SYSTEMS[name](oracle)
    for size in range(1, 7):
        assert len(all_trees(size)) == size ** (size - 1)
        for heads in all_trees(size):
            if not (system.IS_PROJECTIVE and nonprojective_words(heads)):
                assert follow_oracle(heads, system=system)[0] == heads
                assert follow_oracle(heads, draw.choice, system)[0] == heads


def test_lazy_swapping_needs_fewer_swaps():
    eager, lazy = (
        np.array([[*oracle_moves(system, heads)].count("SWAP") for heads in all_trees(6)])
        for system in map(SYSTEMS["arc-standard-swap"], ("static-eager", "static-lazy"))
    )
    assert (lazy <= eager).all() and lazy.sum() < eager.sum()


def test_arc_eager_s_shifts_where_r_reduces():
    heads = [0, 1, 4, 1]
    moves = [follow_oracle(heads, system=SYSTEMS["arc-eager"](f"static-{x}"))[1] for x in "sr"]
    assert moves[0].startswith("SHIFT RIGHT SHIFT LEFT REDUCE RIGHT")
    assert moves[1].startswith("SHIFT RIGHT REDUCE SHIFT LEFT RIGHT")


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


@EVERY_SYSTEM
@given(st.integers(1, 25), st.randoms(use_true_random=False))
def test_random_legal_moves_end_in_a_tree(name, size, draw):
    machine = Machine(SYSTEMS[name](), size)
    while not machine.is_final:
        machine.apply(draw.choice(list(machine.legal_moves())))
    assert tree_faults(machine.heads) == []


def cost_errors(system, heads):
    """Over all the states that training can reach: each move's cost, less the true loss."""
    errors = []

    @cache
    def fewest_wrong(moves):
        machine = Machine(system, len(heads), heads)
        for move in moves:
            machine.apply(move)
        # Arc-eager's costs are for the arcs made before its clean-up, and for the root.
        is_stuck = "UNSHIFT" in machine.legal_moves()
        if machine.is_final or is_stuck:
            rooted = [max(head, 0) for head in machine.heads]
            return sum(found != gold for found, gold in zip(rooted, heads, strict=True))
        costs = machine.costs()
        wrong = {move: fewest_wrong((*moves, move)) for move in costs}
        least = min(wrong.values())
        errors.extend(costs[m] - min(costs.values()) - (wrong[m] - least) for m in costs)
        return least

    fewest_wrong(())
    return errors


@pytest.mark.parametrize(
    ("name", "needs_swap"),
    [("arc-hybrid", False), ("arc-eager", False), *(("arc-hybrid-swap", n) for n in (False, True))],
)
def test_costs_equal_brute_force(name, needs_swap):
    """The search follows SWAP as training does: always when the oracle asks, and never else."""
    trees = [heads for size in range(1, 6) for heads in all_trees(size)]
    trees = [heads for heads in trees if bool(nonprojective_words(heads)) == needs_swap]
    assert len(trees) == (518 if needs_swap else 183)
    for heads in trees:
        assert set(cost_errors(SYSTEMS[name](), heads)) == {0}, heads


def scorer_of(words, bias):
    rows = np.zeros((words, 16 * 5), np.float32)
    weight = np.zeros((len(bias), 16), np.float32)
    return MoveScorer(rows, rows[:1].repeat(2, 0), weight, np.float32(bias))


@EVERY_SYSTEM
@given(
    st.lists(st.integers(1, 60), min_size=1, max_size=4),
    st.lists(st.floats(width=32), min_size=5, max_size=5),
    st.booleans(),
)
def test_any_scores_end_in_one_tree(name, sizes, bias, is_global):
    system, offsets = SYSTEMS[name](), np.cumsum([0, *sizes], dtype=np.int32)
    scorer = scorer_of(sum(sizes), bias[: len(system.moves)])
    for heads in (
        greedy.parse(system, scorer, offsets)[0],
        beam.parse(system, scorer, offsets, 3, is_global),
    ):
        for tree in np.split(heads, offsets[1:-1]):
            assert tree_faults(tree.tolist()) == []


@EVERY_SYSTEM
def test_a_beam_of_one_is_greedy_and_its_moves_replay(name):
    system, draw, offsets = SYSTEMS[name](), np.random.default_rng(0), np.int32([0, 12])
    shapes = (12, 80), (2, 80), (len(system.moves), 16), len(system.moves)
    scorer, log = MoveScorer(*(draw.normal(size=s).astype(np.float32) for s in shapes)), []
    assert np.array_equal(
        greedy.parse(system, scorer, offsets)[0], beam.parse(system, scorer, offsets, 1, False)
    )
    heads = beam.parse(system, scorer, offsets, 4, False, log)
    steps = replay(system, 12, map(system.name_of, log))
    arcs = sorted((step.dependent, step.head) for step in steps if step.dependent)
    assert arcs == list(enumerate(heads.tolist(), 1))


def test_a_model_that_always_swaps_still_finishes_a_long_sentence():
    heads = greedy.parse(SYSTEM, scorer_of(100_000, [1, 0, 0, 2]), np.int32([0, 100_000]))[0]
    assert tree_faults(heads.tolist()) == []


def test_roll_out_swaps_exactly_when_the_oracle_does():
    heads = [0, 3, 1, 2]
    gold = np.int32([0, 4]), np.int32(heads), np.int32(projective_order(heads))
    for liking in (-9, 9):
        _, legal, cheapest, _ = greedy.roll_out(
            SYSTEM, scorer_of(4, [1, 0, 0, liking]), *gold, 1.0, 0
        )
        assert np.flatnonzero(cheapest[:, 3]).tolist() == [3]
        assert len(legal) == 10 and (legal >= cheapest).all()


def test_roll_out_follows_wrong_moves_only_when_exploring():
    gold = np.int32([0, 3]), np.int32([2, 3, 0]), np.int32([0, 1, 2])
    shifter = scorer_of(3, [1, 0, 0, 0])
    assert greedy.roll_out(SYSTEM, shifter, *gold, 0.0, 0)[0][2, 2] == 4  # an empty stack
    assert greedy.roll_out(SYSTEM, shifter, *gold, 1.0, 0)[0][2, 2] == 1  # the second word on top
