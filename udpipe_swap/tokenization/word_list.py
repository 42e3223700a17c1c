"""Long lists of words in two bytes an entry, and where their words stand among atoms."""

import numpy as np

from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array

# One in so many of the words that a list lacks is taken for one that it has.
_SPARSENESS = 1024
LONGEST_MATCH = 10
# A match's code tells lengths apart up to this, and classes below that.
_LONG, MATCH_CLASSES = 6, 8


def word_keys(words: list[str]) -> Array:
    return features.spell(words)[0]


def mixed(first: Array, second: Array | int) -> Array:
    """A key for each pair of keys."""
    keys = first.astype(np.uint32) * np.uint32(0x9E3779B1)
    keys ^= keys >> 15
    keys += np.asarray(second).astype(np.uint32)
    keys *= np.uint32(0x85EBCA6B)
    return np.asarray(keys ^ keys >> 13)


class WordList:
    """Gives a key its class, from 1 to 255, or 0 if it is not listed.

    Keys are cut short and sorted. `stored` has three rows of bytes, which compress well: the low
    and the high byte of the step from each key to the next, and the classes.
    """

    def __init__(self, stored: Array) -> None:
        low, high, classes = self.stored = stored
        self.range = np.uint32(max(len(classes), 1) * _SPARSENESS)
        steps = high.astype(np.uint32) << 8 | low
        self.index = features.KeyIndex(np.cumsum(steps, dtype=np.uint32) + np.uint32(1))
        self.classes = np.concatenate([np.zeros(2, np.uint8), classes])

    @classmethod
    def of(cls, keys: Array, classes: Array) -> "WordList":
        """Of two keys that are cut to the same, the earlier wins."""
        short = keys[::-1] % np.uint32(max(len(keys), 1) * _SPARSENESS)
        order = short.argsort(kind="stable")
        steps = np.diff(short[order], prepend=0)
        return cls(np.array([steps & 255, steps >> 8, classes[::-1][order]]).astype(np.uint8))

    def __len__(self) -> int:
        return len(self.index.keys)

    def __call__(self, keys: Array) -> Array:
        # numpy divides many times faster than it takes a remainder.
        short = keys - keys // self.range * self.range
        return self.classes.take(self.index.rows(short + np.uint32(1)))


EMPTY = WordList(np.zeros((3, 0), np.uint8))


def run_keys(atoms: Array) -> list[Array]:
    """The keys of the runs of two atoms, of three, and so on, by their first atom."""
    keys = [atoms]
    for size in range(2, min(LONGEST_MATCH, len(atoms)) + 1):
        keys.append(mixed(keys[-1][:-1], atoms[size - 1 :]))
    return keys[1:]


def matches(words: WordList, runs: list[Array], room: Array) -> Array:
    """(3, atoms) codes of the longest words that end with an atom, go past it and begin with it.

    `room` is how many atoms its paragraph has from each atom on.
    """
    ending, going_on, beginning = codes = np.zeros((3, len(room)), np.uint8)
    for size, keys in enumerate(runs if words else (), 2):
        count = len(keys)
        classes = words(keys) * (room[:count] >= size)
        own = classes + (classes > 0) * np.uint8(MATCH_CLASSES * (min(size, _LONG) - 2))
        np.maximum(beginning[:count], own, out=beginning[:count])
        np.maximum(ending[size - 1 :], own, out=ending[size - 1 :])
        for place in range(size - 1):
            np.maximum(going_on[place : place + count], own, out=going_on[place : place + count])
    return codes
