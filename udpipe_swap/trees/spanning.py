"""The best spanning tree with one root, freely or around heads that are given."""

from collections.abc import Sequence
from typing import Any

import numpy as np

# Each word's candidate heads, beside the root word. It bounds the work on long sentences.
_CANDIDATES = 30


def spanning_tree(scores: np.ndarray[Any, Any]) -> list[int]:
    """Heads for finite `scores` of shape (words, ROOT and words)."""
    from ufal.chu_liu_edmonds import chu_liu_edmonds

    graph = np.vstack([np.full(len(scores) + 1, np.nan), scores.astype(np.float64)])
    # A second root would cost more than any tree could gain by it.
    graph[1:, 0] -= 1 + len(scores) * float(np.ptp(scores))
    np.fill_diagonal(graph, np.nan)
    return list(chu_liu_edmonds(graph)[0][1:])


def complete_tree(
    scores: np.ndarray[Any, Any], given: Sequence[int], may_be_root: Sequence[bool]
) -> list[int]:
    """A spanning tree with one root that holds every given head (a negative one is not given).

    `scores` is (words, ROOT and words). The given heads must have no cycle and at most one root,
    and without a root, some word that has no given head must be allowed to be it.
    """
    from ufal.chu_liu_edmonds import chu_liu_edmonds

    scores = np.nan_to_num(scores, nan=-1e6, posinf=1e6, neginf=-1e6)
    size = len(given)
    if 0 in given:
        root = list(given).index(0) + 1
    else:
        free = [word for word in range(size) if given[word] < 0 and may_be_root[word]]
        root = max(free, key=lambda word: scores[word, 0]) + 1
    # The library reads NaN as no arc.
    graph = np.full((size + 1, size + 1), np.nan)
    for word, head in enumerate(given, 1):
        if word == root or head > 0:
            graph[word, max(head, 0)] = 0
        else:
            heads = [root, *(np.argsort(-scores[word - 1, 1:])[:_CANDIDATES] + 1)]
            graph[word, heads] = scores[word - 1, heads]
            graph[word, word] = np.nan
    return list(chu_liu_edmonds(graph)[0][1:])
