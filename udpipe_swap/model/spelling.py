"""A word type's vector, from its spelling alone, as it is computed when parsing."""

import numpy as np

from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array, Tensors, offsets_of
from udpipe_swap.kernels.int8 import activations
from udpipe_swap.model.layers import Layers

WINDOW = 3
# The cache starts afresh at this size, so memory stays flat on text of any length.
# A million words fill the cache, so that more take no more memory.
CACHED_TYPES = 40_000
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

    def __init__(self, layers: Layers) -> None:
        tensors = layers.tensors
        self.words = Table(tensors, "speller.words")
        self.pieces = Table(tensors, "speller.pieces")
        self.has_characters = "speller.characters.keys" in tensors
        if self.has_characters:
            characters = Table(tensors, "speller.characters")
            self.character_index = characters.index
            self.characters = activations(np.tanh(characters.levels * characters.steps[:, None]))
            self.lstms = layers.lstms("speller.lstms")
            if not self.lstms:
                self.filters = layers.dense("speller.filters")
        self.width = self(["a"])[0].shape[1]

    def __call__(self, forms: list[str]) -> tuple[Array, Array]:
        """Each form's vector, and the key of its word."""
        words, pieces, characters = features.spell(forms)
        blocks = [self.words.pooled(words[:, None]), self.pieces.pooled(pieces)]
        if self.has_characters:
            read = self._read_through if self.lstms else self._convolve
            blocks.append(read(self.character_index.rows(characters)))
        return np.hstack(blocks), words

    def _convolve(self, rows: Array) -> Array:
        windows = np.lib.stride_tricks.sliding_window_view(rows, WINDOW, axis=1)
        real = windows[:, :, -1] > 0
        letters = self.characters.take(windows[real], axis=0).reshape(real.sum(), -1)
        return features.run_maxima(self.filters.tanh(letters), real.sum(axis=1))

    def _read_through(self, rows: Array) -> Array:
        offsets = offsets_of((rows > 0).sum(axis=1))
        states = self.lstms[0](self.characters.take(rows[rows > 0], axis=0), offsets)
        forwards, backwards = np.hsplit(states, 2)
        return np.hstack([forwards[offsets[1:] - 1], backwards[offsets[:-1]]])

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
