"""A parse as a list of steps that people can read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from udpipe_swap.transitions.machine import Machine
from udpipe_swap.transitions.system import System

# Only this much of the stack's top and of the buffer's front is recorded.
SHOWN_WORDS = 40
# After the moves, a word takes another head: to obey UD's rules, or because that head was given.
MEND, KEEP = "MEND", "KEEP"


@dataclass
class Step:
    """The state before a move, as word ids with 0 for ROOT; and the arc that the move makes."""

    stack: list[int]
    buffer: list[int]
    move: str
    choices: int
    head: int | None = None
    dependent: int | None = None


def oracle_moves(system: System, heads: list[int]) -> Iterator[str]:
    """Of the cheapest moves, always the one that builds soonest."""
    machine = Machine(system, len(heads), heads)
    while not machine.is_final:
        costs = machine.costs()
        yield (move := min(reversed(costs), key=costs.__getitem__))
        machine.apply(move)


def replay(system: System, size: int, moves: Iterable[str]) -> list[Step]:
    machine, steps = Machine(system, size), []
    heads = machine.heads
    for move in moves:
        state = machine.stack[-SHOWN_WORDS:], machine.buffer[:SHOWN_WORDS]
        choices = len(machine.legal_moves())
        machine.apply(move)
        before, heads = heads, machine.heads
        arcs = [
            (new, n)
            for n, (old, new) in enumerate(zip(before, heads, strict=True), 1)
            if old != new
        ]
        steps.append(Step(*state, move, choices, *(arcs[0] if arcs else ())))
    return steps


def heads_after(steps: Iterable[Step]) -> dict[int, int]:
    """By dependent."""
    return {step.dependent: step.head or 0 for step in steps if step.dependent}


def mending(steps: list[Step], heads: list[int], given: list[int]) -> list[Step]:
    """A step for each word whose head in the finished tree is not the one that the moves left."""
    built = heads_after(steps)
    return [
        Step([], [], KEEP if head == wanted else MEND, 1, head, word)
        for word, (head, wanted) in enumerate(zip(heads, given, strict=True), 1)
        if built.get(word) != head
    ]
