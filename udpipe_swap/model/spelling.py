"""A word type's vector, from its spelling alone, as it is computed when parsing."""

from itertools import compress

import numpy as np

from udpipe_swap.corpus.characters import may_compose
from udpipe_swap.corpus.rare_characters import Characters
from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array, offsets_of
from udpipe_swap.kernels.int8 import activations
from udpipe_swap.kernels.numbering import (
    Numbering,
    fingerprints,
    picked,
    slice_fingerprints,
    slices,
)
from udpipe_swap.kernels.runs import side_by_side
from udpipe_swap.model.layers import Layers, Size
from udpipe_swap.model.orthography import Orthography, all_respelt, is_emoji
from udpipe_swap.model.shape import Shape

WINDOW = 3
# The cache starts afresh at this size, so memory stays flat on text of any length.
CACHED_TYPES = 40_000
_LONGEST_CACHED_TOTAL = 40 * CACHED_TYPES


class Table:
    """Vectors in 8 bits with a step for each row, found by key."""

    def __init__(self, layers: Layers, name: str, width: Size) -> None:
        self.index = features.KeyIndex(layers.checked(f"{name}.keys", np.uint32, None))
        self.levels = layers.checked(f"{name}.levels", np.int8, len(self.index), width)
        self.steps = layers.floats(f"{name}.steps", len(self.index))

    def pooled(self, keys: Array) -> Array:
        """One activation vector for each row of keys."""
        return self.index.pooled(keys, self.levels, self.steps)


class Speller:
    """Computes what `TrainableSpeller` does. Only a parser's, with a `shape`, reads characters."""

    def __init__(self, layers: Layers, shape: Shape | None = None) -> None:
        self.words = Table(layers, "speller.words", shape.word_width if shape else None)
        self.pieces = Table(layers, "speller.pieces", shape.piece_width if shape else None)
        self.has_characters = shape is not None
        if shape:
            width = shape.character_width
            characters = Table(layers, "speller.characters", width)
            self.character_index = characters.index
            self.characters = activations(np.tanh(characters.levels * characters.steps[:, None]))
            self.has_lstm = shape.character_encoder == "lstm"
            if self.has_lstm:
                self.lstm = layers.lstm("speller.lstms.0", width, shape.filters // 2)
            else:
                self.filters = layers.dense(
                    "speller.filters", outputs=shape.filters, inputs=WINDOW * width
                )
        self.width = self(["a"])[0].shape[1]

    def __call__(self, forms: list[str]) -> tuple[Array, Array]:
        """Each form's vector, and the key of its word."""
        words, pieces, characters = features.spell(forms)
        blocks = [self.words.pooled(words[:, None]), self.pieces.pooled(pieces)]
        if self.has_characters:
            blocks.append(self.by_characters(self.character_index.rows(characters)))
        return side_by_side(len(forms), [(block, None) for block in blocks]), words

    def by_characters(self, rows: Array) -> Array:
        if not self.has_lstm:
            return self.filters.convolve(self.characters, rows)
        offsets = offsets_of((rows > 0).sum(axis=1))
        states = self.lstm(self.characters.take(rows[rows > 0], axis=0), offsets)
        forwards, backwards = np.hsplit(states, 2)
        return np.hstack([forwards[offsets[1:] - 1], backwards[offsets[:-1]]])

    def known(self, letters: list[str]) -> set[str]:
        """Those that have a vector of their own."""
        rows = self.character_index.rows(features.spell(letters)[2][:, 1])
        return set(compress(letters, rows > 1))


class TypeCache:
    """Numbers word types as they are written, and spells each of them once, in plain letters.

    `forms` has each type's standard spelling. With `knows_emoji`, all emoji read as one.
    """

    def __init__(
        self, speller: Speller, orthography: Orthography, knows_emoji: bool = False
    ) -> None:
        self.speller, self.orthography, self.knows_emoji = speller, orthography, knows_emoji
        self.unusual = Characters(self._is_unusual)
        self._allocate(CACHED_TYPES)
        self.numbers, self.forms, self.characters = Numbering(), list[str](), 0

    def _allocate(self, types: int) -> None:
        self.vectors = np.empty((types, self.speller.width), np.uint8)
        self.keys, self.fingerprints = np.empty(types, np.uint32), np.empty(types, np.uint64)
        self.is_emoji = np.zeros(types, bool)

    def make_room(self, words: int) -> bool:
        """Whether the numbers given so far were forgotten to make room for `words` more."""
        if (
            len(self.numbers) + words <= len(self.vectors)
            and self.characters < _LONGEST_CACHED_TOTAL
        ):
            return False
        self.numbers, self.forms, self.characters = Numbering(), [], 0
        if words > len(self.vectors):
            self._allocate(words)
        return True

    def number(self, forms: list[str]) -> Array:
        """Each form's row of `vectors`. Call `make_room` first."""
        numbers, firsts = self.numbers(keys := fingerprints(forms))
        if len(firsts):
            self.fingerprints[len(self.forms) : len(self.numbers)] = keys.take(firsts)
            self._add(picked(forms, firsts))
        return numbers

    def number_slices(self, text: str, starts: Array, ends: Array) -> Array:
        numbers, firsts = self.numbers(slice_fingerprints(text, starts, ends))
        if len(firsts):
            self._add(slices(text, starts[firsts], ends[firsts]))
        return numbers

    def _is_unusual(self, character: str) -> bool:
        """Whether a form that holds it may be read in another spelling."""
        after_letter = f"a{character}"
        is_plain = self.orthography.plain(after_letter) == after_letter
        return not is_plain or may_compose(character) or is_emoji(character)

    def _add(self, forms: list[str]) -> None:
        first, read = len(self.forms), forms[:]
        rows = slice(first, len(self.numbers))
        self.forms += forms
        self.characters += sum(map(len, forms))
        self.is_emoji[rows] = False
        if places := self.unusual.among(forms):
            standard = all_respelt([forms[place] for place in places], self.orthography.standard)
            merged = all_respelt(standard, self.orthography.merged)
            for place, own, plain in zip(places, standard, merged, strict=True):
                self.forms[first + place], read[place] = own, plain
                if self.knows_emoji and is_emoji(plain):
                    self.is_emoji[first + place], read[place] = True, "😊"
        self.vectors[rows], self.keys[rows] = self.speller(read)
