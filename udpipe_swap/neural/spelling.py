"""A word type's vector, from its spelling alone, as it is computed when parsing."""

from collections.abc import Callable

import numpy as np

from udpipe_swap.neural import features
from udpipe_swap.neural.arrays import Array, Tensors
from udpipe_swap.neural.int8 import Dense, activations

WINDOW = 3
# The cache starts afresh at this size, so memory stays flat on text of any length.
CACHED_TYPES = 100_000
_LONGEST_CACHED_TOTAL = 40 * CACHED_TYPES


class Table:
    """Vectors in 8 bits with a step for each row, found by key."""

    def __init__(self, tensors: Tensors, name: str) -> None:
        self.index = features.KeyIndex(tensors[f"{name}.keys"])
        self.levels, self.steps = tensors[f"{name}.levels"], tensors[f"{name}.steps"]

    def pooled(self, keys: Array) -> Array:
        """One activation vector for each row of keys."""
        totals = features.pool(self.levels, self.steps, self.index.rows(keys))
        return activations(np.tanh(totals, out=totals))


def edge_characters(rows: Array) -> Array:
    """The table rows of each word's first two and last six characters."""
    sizes = (rows > 0).sum(axis=1, keepdims=True)
    places = np.hstack([np.broadcast_to([1, 2], (len(rows), 2)), sizes - np.arange(2, 8)])
    return np.take_along_axis(rows, places.clip(0), axis=1)


EDGE_CHARACTERS = 8


class Speller:
    """Computes what `TrainableSpeller` does."""

    def __init__(self, tensors: Tensors, dense: Callable[..., Dense] = Dense) -> None:
        self.words = Table(tensors, "speller.words")
        self.pieces = Table(tensors, "speller.pieces")
        self.width = self.words.levels.shape[1] + self.pieces.levels.shape[1]
        self.filters = None
        if "speller.filters.weight" in tensors:
            characters = Table(tensors, "speller.characters")
            self.character_index = characters.index
            self.characters = activations(np.tanh(characters.levels * characters.steps[:, None]))
            self.filters = dense(tensors["speller.filters.weight"], tensors["speller.filters.bias"])
            self.width += len(tensors["speller.filters.bias"])

    def __call__(self, forms: list[str]) -> tuple[Array, Array]:
        """Each form's vector, and the key of its word."""
        words, pieces, characters = features.spell(forms)
        blocks = [self.words.pooled(words[:, None]), self.pieces.pooled(pieces)]
        if self.filters is not None:
            rows = self.character_index.rows(characters)
            windows = np.lib.stride_tricks.sliding_window_view(rows, WINDOW, axis=1)
            real = windows[:, :, -1] > 0
            letters = self.characters.take(windows[real], axis=0).reshape(real.sum(), -1)
            blocks.append(features.run_maxima(self.filters.tanh(letters), real.sum(axis=1)))
        return np.hstack(blocks), words

    def edges(self, forms: list[str]) -> Array:
        rows = edge_characters(self.character_index.rows(features.spell(forms)[2]))
        return self.characters.take(rows, axis=0).reshape(len(forms), -1)


class TypeCache:
    """Numbers word types, and spells each of them once."""

    def __init__(self, speller: Speller) -> None:
        self.speller = speller
        self._allocate(CACHED_TYPES)
        self.numbers: dict[str, int] = {}
        self.characters = 0

    def _allocate(self, types: int) -> None:
        self.vectors = np.empty((types, self.speller.width), np.uint8)
        self.keys = np.empty(types, np.uint32)

    def make_room(self, words: int) -> bool:
        """Whether the numbers given so far were forgotten to make room for `words` more."""
        if (
            len(self.numbers) + words <= len(self.vectors)
            and self.characters < _LONGEST_CACHED_TOTAL
        ):
            return False
        self.numbers, self.characters = {}, 0
        if words > len(self.vectors):
            self._allocate(words)
        return True

    def number(self, forms: list[str]) -> Array:
        """Each form's row of `vectors`. Call `make_room` first."""
        numbers, new = features.number_types(forms, self.numbers)
        if new:
            self.characters += sum(map(len, new))
            rows = slice(len(self.numbers) - len(new), len(self.numbers))
            self.vectors[rows], self.keys[rows] = self.speller(new)
        return numbers
