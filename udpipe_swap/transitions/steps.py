"""A parse as a list of steps that people can read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from udpipe_swap.transitions.machine import Machine
from udpipe_swap.transitions.system import System

# Only this much of the stack's top and of the buffer's front is recorded.
SHOWN_WORDS = 40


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
