"""Projective stand-ins for non-projective trees."""

from collections.abc import Sequence

import numpy as np

from udpipe_swap.trees.eisner import eisner
from udpipe_swap.trees.projectivity import dependents_of, nonprojective_words

# Joins a lifted word's relation to its real head's. No DEPREL can hold it.
LIFT_MARK = "\t"


def projectivize(heads: Sequence[int]) -> list[int]:
    """The projective tree with the same root that keeps the most arcs, or else near ancestors."""
    if not nonprojective_words(heads):
        return list(heads)
    size = len(heads)
    scores = np.zeros((size, size + 1))
    for word, head in enumerate(heads):
        scores[word, head], ancestor, bonus = 1 if head else 2 * size, head, 0.5 / size
        while ancestor and (ancestor := heads[ancestor - 1]):
            scores[word, ancestor], bonus = bonus, bonus / 2
    return eisner(scores)


def lift(heads: Sequence[int], relations: Sequence[str]) -> tuple[list[int], list[str]]:
    """The pseudo-projective encoding, by the Head scheme of Nivre and Nilsson (2005)."""
    lifted, labels = list(heads), list(relations)
    while crossing := nonprojective_words(lifted):
        word = min(crossing, key=lambda word: abs(lifted[word - 1] - word)) - 1
        labels[word] = relations[word] + LIFT_MARK + relations[heads[word] - 1]
        lifted[word] = lifted[lifted[word] - 1]
    return lifted, labels


def lower(heads: Sequence[int], labels: Sequence[str]) -> list[int]:
    """Undo `lift`: each marked word goes to the nearest word of that relation under its head."""
    lowered, parts = list(heads), [label.partition(LIFT_MARK) for label in labels]
    dependents = dependents_of(heads)
    pending = [word for word in _top_down(dependents, 0) if parts[word - 1][1] and heads[word - 1]]
    # A real head that was lifted too may be back in place only after the first round.
    for word in pending * 2:
        if lowered[word - 1] == heads[word - 1]:
            below = _top_down(dependents, heads[word - 1], but=word)
            if head := next((n for n in below if parts[n - 1][0] == parts[word - 1][2]), None):
                dependents[heads[word - 1]].remove(word)
                dependents[head].append(word)
                lowered[word - 1] = head
    return lowered


def _top_down(dependents: list[list[int]], top: int, but: int = 0) -> list[int]:
    """The words under `top`, level by level, without the subtree of `but`."""
    words = [top]
    for word in words:
        words += sorted((n for n in dependents[word] if n != but), key=lambda n: abs(n - but))
    return words[1:]
