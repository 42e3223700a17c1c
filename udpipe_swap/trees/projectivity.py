"""Projective order, and the arcs that depart from it."""

from collections.abc import Sequence


def dependents_of(heads: Sequence[int]) -> list[list[int]]:
    """ROOT's, and then each word's."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        dependents[head].append(word)
    return dependents


def projective_order(heads: Sequence[int]) -> list[int]:
    """Each word's place, from 0, in an in-order walk of the tree."""
    dependents = dependents_of(heads)
    places = [0] * len(heads)
    place = 0
    # A negative entry is a word whose left dependents are done.
    pending = dependents[0][::-1]
    while pending:
        word = pending.pop()
        if word < 0:
            places[-word - 1] = place
            place += 1
        else:
            family = sorted([*dependents[word], -word], key=abs, reverse=True)
            pending.extend(family)
    return places


def nonprojective_words(heads: Sequence[int]) -> list[int]:
    """The words whose arc spans a word that their head does not dominate."""
    places = projective_order(heads)
    # A subtree is an unbroken run of places.
    lowest, highest = places[:], places[:]
    dependents = dependents_of(heads)
    top_down = dependents[0][:]
    for word in top_down:
        top_down.extend(dependents[word])
    for word in reversed(top_down):
        if head := heads[word - 1]:
            lowest[head - 1] = min(lowest[head - 1], lowest[word - 1])
            highest[head - 1] = max(highest[head - 1], highest[word - 1])
    return [
        word
        for word, head in enumerate(heads, 1)
        if head
        and any(
            not lowest[head - 1] <= place <= highest[head - 1]
            for place in places[min(word, head) : max(word, head) - 1]
        )
    ]
