"""The best spanning tree with one root, freely or around heads that are given."""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any, Protocol

import numpy as np

Array = np.ndarray[Any, Any]
# Each word's candidate heads, beside the root word. It bounds the work on long sentences.
_CANDIDATES = 30
_ROWS_AT_ONCE = 128


class Scores(Protocol):
    """A matrix of (words, ROOT and words), or what computes some of its rows when asked."""

    def __getitem__(self, words: slice, /) -> Array: ...


def spanning_tree(scores: Array) -> list[int]:
    """Heads for finite `scores` of shape (words, ROOT and words)."""
    candidates = np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    heads = _best_arborescence(candidates, scores)
    if heads.count(0) == 1:
        return heads
    scores = scores.astype(np.float64)
    # A second root would cost more than any tree could gain by it.
    scores[:, 0] -= 1 + len(scores) * float(np.ptp(scores))
    return _best_arborescence(candidates, scores)


def complete_tree(scores: Scores, given: Sequence[int], may_be_root: Sequence[bool]) -> list[int]:
    """A spanning tree with one root that holds every given head (a negative one is not given).

    The given heads must have no cycle and at most one root, and without a root, some word that
    has no given head must be allowed to be it. Memory grows only in step with the words.
    """
    fixed, width = np.array(given), min(len(given), _CANDIDATES)
    blocks = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(given), _ROWS_AT_ONCE)]
    if 0 not in given:
        as_root = np.concatenate([_finite(scores[block][:, 0]) for block in blocks])
        fixed[np.where((fixed < 0) & may_be_root, as_root, -np.inf).argmax()] = 0
    candidates = np.full((len(given), width + 1), fixed.tolist().index(0) + 1)
    values = np.empty(candidates.shape)
    for block in blocks:
        rows = _finite(scores[block])
        candidates[block, 1:] = np.argpartition(rows[:, 1:], -width)[:, -width:] + 1
        values[block] = np.take_along_axis(rows, candidates[block], axis=1)
    candidates[fixed >= 0] = fixed[fixed >= 0, None]
    return _best_arborescence(candidates, values)


def _finite(scores: Array) -> Array:
    return np.asarray(np.nan_to_num(scores, nan=-1e6, posinf=1e6, neginf=-1e6))


def _best_arborescence(candidates: Array, scores: Array) -> list[int]:
    """Chu, Liu and Edmonds's algorithm, with Tarjan's heaps. Row 0 has word 1's candidate heads.

    A node is a word or a contracted cycle. Its heap has the cheapest unused arc of each word in
    it, as (cost, word, rank), and all those costs are too high by the node's `discount`.
    """
    order, size = np.argsort(-scores, axis=1, kind="stable"), len(scores)
    heads = np.take_along_axis(candidates, order, axis=1)
    costs = -np.take_along_axis(scores, order, axis=1)
    heaps = [[], *([(cost, word, 0)] for word, cost in enumerate(costs[:, 0].tolist(), 1))]
    discount, leaders = [0.0] * (size + 1), list(range(size + 1))
    arc_into: dict[int, tuple[int, int]] = {}
    cycle_of: dict[int, int] = {}

    def outermost(node: int) -> int:
        while leaders[node] != node:
            leaders[node] = leaders[leaders[node]]
            node = leaders[node]
        return node

    def take_cheapest_arc(node: int) -> int:
        while True:
            cost, word, rank = heappop(heaps[node])
            if rank + 1 < costs.shape[1]:
                step = costs.item(word - 1, rank + 1) - costs.item(word - 1, rank)
                heappush(heaps[node], (cost + step, word, rank + 1))
            head = heads.item(word - 1, rank)
            if (source := outermost(head)) != node:
                arc_into[node], discount[node] = (word, head), cost
                return source

    def contract(cycle: list[int]) -> int:
        node, largest = len(heaps), max(cycle, key=lambda member: len(heaps[member]))
        heaps.append(heaps[largest])
        discount.append(discount[largest])
        leaders.append(node)
        for member in cycle:
            leaders[member] = cycle_of[member] = node
            for cost, word, rank in heaps[member] if member != largest else ():
                heappush(heaps[node], (cost - discount[member] + discount[node], word, rank))
            heaps[member] = []
        return node

    rooted = {0}
    for start in range(1, size + 1):
        node, path = outermost(start), list[int]()
        while node not in rooted:
            path.append(node)
            node = take_cheapest_arc(node)
            if node in arc_into and node not in rooted:
                cycle = [path.pop()]
                while cycle[-1] != node:
                    cycle.append(path.pop())
                node = contract(cycle)
        rooted.update(path)

    # From the outside in: the arc into a cycle replaces those of the nodes that it enters.
    tree, entered = [0] * size, set()
    for node in range(len(heaps) - 1, 0, -1):
        if node not in entered:
            inner, head = arc_into[node]
            tree[inner - 1] = head
            while inner != node:
                entered.add(inner)
                inner = cycle_of[inner]
    return tree
