"""A word type's vector from its spelling, in torch."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import Packing, QuickDropout, QuickLinear, QuickLstm, sent_to
from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array, Tensors, offsets_of
from udpipe_swap.model.spelling import WINDOW

UNKNOWN_ROW = 1
_MOST_CHARACTERS = 30_000


def frequent_keys(keys: Array, weights: Array, least: float, most: int) -> Array:
    """The keys whose weights add up to `least`, at most `most` of them, sorted."""
    unique, places = np.unique(keys, return_inverse=True)
    totals = np.bincount(places.ravel(), np.broadcast_to(weights, keys.shape).ravel())
    totals[unique == features.NOTHING] = 0
    best = np.argsort(-totals, kind="stable")[:most]
    return np.sort(unique[best[totals[best] >= least]])


@dataclass
class SpellingKeys:
    """The keys that get a row in each of the speller's tables."""

    words: Array
    pieces: Array
    characters: Array

    @classmethod
    def count(cls, forms: Counter[str], most_words: int, most_pieces: int) -> "SpellingKeys":
        words, pieces, characters = features.spell(list(forms))
        counts = np.array(list(forms.values()), float)
        return cls(
            frequent_keys(words, counts, 2, most_words),
            # A piece of only one rare word would just be that word's name.
            frequent_keys(pieces, np.minimum(1 + counts[:, None] / 10, 3), 2.5, most_pieces),
            frequent_keys(characters, counts[:, None], 2, _MOST_CHARACTERS * bool(most_pieces)),
        )

    def with_those_of(self, tensors: Tensors) -> "SpellingKeys":
        return SpellingKeys(
            **{
                name: np.union1d(keys, tensors.get(f"speller.{name}.keys", keys))
                for name, keys in vars(self).items()
            }
        )


class KeyedEmbedding(nn.Embedding):
    def __init__(self, keys: Array, width: int, spread: float, sparse: bool) -> None:
        self.index = features.KeyIndex(keys)
        super().__init__(len(self.index), width, sparse=sparse)
        nn.init.normal_(self.weight, std=spread)

    def export(self) -> Tensors:
        weight = self.weight.detach().cpu().numpy()
        steps = np.maximum(np.abs(weight).max(axis=1), 1e-9) / 127
        levels = np.rint(weight / steps[:, None]).astype(np.int8)
        return {"keys": self.index.keys, "levels": levels, "steps": steps.astype(np.float32)}

    def restore(self, tensors: Tensors, name: str) -> None:
        """Take the rows of an exported table, whose keys are all among this one's."""
        rows = np.concatenate([[0, UNKNOWN_ROW], self.index.rows(tensors[f"{name}.keys"])])
        weight = tensors[f"{name}.levels"] * tensors[f"{name}.steps"].astype(np.float32)[:, None]
        self.weight.data[rows] = torch.from_numpy(weight)


@dataclass
class SpeltTypes:
    """Table rows for word types, and how often training sees each type's word."""

    words: Array
    pieces: Array
    characters: Array
    counts: Array

    def __getitem__(self, types: Array) -> "SpeltTypes":
        return SpeltTypes(*(rows[types] for rows in vars(self).values()))


class TrainableSpeller(nn.Module):
    """A word's own vector, its pieces' and one from its characters, side by side."""

    def __init__(
        self,
        keys: SpellingKeys,
        word_width: int,
        piece_width: int,
        filters: int = 0,
        character_width: int = 0,
        has_lstm: bool = False,
    ) -> None:
        super().__init__()
        self.words = KeyedEmbedding(keys.words, word_width, 0.05, sparse=True)
        self.pieces = KeyedEmbedding(keys.pieces, piece_width, 0.1, sparse=True)
        self.widths = [word_width, piece_width]
        self.has_filters = filters > 0
        if self.has_filters:
            self.characters = KeyedEmbedding(keys.characters, character_width, 0.5, sparse=False)
            self.has_lstm = has_lstm
            if has_lstm:
                self.lstms = nn.ModuleList([bidirectional_lstm(character_width, filters // 2)])
            else:
                self.filters = QuickLinear(WINDOW * character_width, filters)
            self.dropout = QuickDropout(0.1)
            self.widths.append(filters)
        # Rows that start from pretrained vectors, of words too rare to improve on them.
        self.fixed_words = np.zeros(len(self.words.index), bool)

    def spell(self, forms: Counter[str]) -> SpeltTypes:
        words, pieces, characters = features.spell(list(forms))
        word_rows = self.words.index.rows(words)
        counts = np.bincount(word_rows, list(forms.values()))[word_rows]
        if self.has_filters:
            characters = self.characters.index.rows(characters)
        return SpeltTypes(word_rows, self.pieces.index.rows(pieces), characters, counts)

    def forward(self, types: SpeltTypes, random: np.random.Generator, forget: float) -> Tensor:
        """(types, width). In training, words and pieces are forgotten as unseen ones would be."""
        like = self.words.weight
        word_rows, piece_rows = types.words, types.pieces
        if self.training:
            chance = np.where(self.fixed_words[word_rows], 0.1, forget / (forget + types.counts))
            word_rows = np.where(random.random(len(chance)) < chance, UNKNOWN_ROW, word_rows)
            forgotten = (random.random(piece_rows.shape) < 0.12) & (piece_rows > 0)
            piece_rows = np.where(forgotten, UNKNOWN_ROW, piece_rows)
        words = self.words(sent_to(like, word_rows))
        fixed = sent_to(like, self.fixed_words[word_rows, None])
        sizes = (piece_rows > 0).sum(axis=1)
        pieces = functional.embedding_bag(
            sent_to(like, piece_rows[piece_rows > 0].astype(np.int64)),
            self.pieces.weight,
            sent_to(like, np.cumsum(sizes) - sizes),
            mode="sum",
            sparse=True,
        ) * sent_to(like, sizes[:, None].astype(np.float32) ** -0.5)
        blocks = [torch.where(fixed, words.detach(), words).tanh(), pieces.tanh()]
        if self.has_filters:
            blocks.append(
                (self._read_through if self.has_lstm else self._convolve)(types.characters)
            )
        return torch.cat(blocks, 1)

    def _read_through(self, rows: Array) -> Tensor:
        offsets = offsets_of((rows > 0).sum(axis=1))
        letters = self.dropout(self._letters(rows[rows > 0, None]))
        forwards, backwards = Packing(offsets).run(self.lstms[0], letters).chunk(2, dim=1)
        return torch.cat([forwards[offsets[1:] - 1], backwards[offsets[:-1]]], 1)

    def _convolve(self, rows: Array) -> Tensor:
        windows = np.lib.stride_tricks.sliding_window_view(rows, WINDOW, axis=1)
        real = windows[:, :, -1] > 0
        outputs = self.filters(self.dropout(self._letters(windows[real])))
        # Each word's windows in a row, filled up with its last one.
        sizes = real.sum(axis=1, keepdims=True)
        places = np.cumsum(sizes)[:, None] - sizes + np.minimum(np.arange(sizes.max()), sizes - 1)
        return functional.embedding_bag(sent_to(outputs, places), outputs, mode="max").tanh()

    def _letters(self, rows: Array) -> Tensor:
        table = self.characters.weight
        return table.tanh().index_select(0, sent_to(table, rows.ravel())).view(len(rows), -1)


def bidirectional_lstm(inputs: int, units: int) -> QuickLstm:
    lstm = QuickLstm(inputs, units, bidirectional=True)
    for name, parameter in lstm.named_parameters():
        if name.startswith("weight"):
            for gate in parameter.data.chunk(4):
                nn.init.orthogonal_(gate)
        else:
            parameter.data.zero_()
    return lstm
