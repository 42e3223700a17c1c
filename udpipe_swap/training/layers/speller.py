"""The torch side of the shared layers, and their weights as a pack stores them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import Packing, QuickDropout, QuickLstm
from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array, Tensors, offsets_of
from udpipe_swap.model.spelling import WINDOW, edge_characters

UNKNOWN_ROW = 1
MAX_WORDS, MAX_PIECES = 30_000, 40_000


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
    def count(cls, forms: Counter[str], share: float = 1.0) -> "SpellingKeys":
        """`share` makes the tables smaller than a parser's."""
        words, pieces, characters = features.spell(list(forms))
        counts = np.array(list(forms.values()), float)
        return cls(
            frequent_keys(words, counts, 2, int(share * MAX_WORDS)),
            # A piece of only one rare word would just be that word's name.
            frequent_keys(
                pieces, np.minimum(1 + counts[:, None] / 10, 3), 2.5, int(share**2 * MAX_PIECES)
            ),
            frequent_keys(characters, counts[:, None], 2, MAX_WORDS),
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
        weight = tensors[f"{name}.levels"] * tensors[f"{name}.steps"][:, None]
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
                self.filters = nn.Linear(WINDOW * character_width, filters)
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
        device = self.words.weight.device
        word_rows, piece_rows = types.words, types.pieces
        if self.training:
            chance = np.where(self.fixed_words[word_rows], 0.1, forget / (forget + types.counts))
            word_rows = np.where(random.random(len(chance)) < chance, UNKNOWN_ROW, word_rows)
            forgotten = (random.random(piece_rows.shape) < 0.12) & (piece_rows > 0)
            piece_rows = np.where(forgotten, UNKNOWN_ROW, piece_rows)
        words = self.words(torch.as_tensor(word_rows, device=device))
        fixed = torch.as_tensor(self.fixed_words[word_rows, None], device=device)
        sizes = (piece_rows > 0).sum(axis=1)
        pieces = functional.embedding_bag(
            torch.as_tensor(piece_rows[piece_rows > 0], dtype=torch.int64, device=device),
            self.pieces.weight,
            torch.as_tensor(np.cumsum(sizes) - sizes, device=device),
            mode="sum",
            sparse=True,
        ) * torch.as_tensor(sizes[:, None] ** -0.5).to(words)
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
        index = torch.as_tensor(places, device=outputs.device)
        return functional.embedding_bag(index, outputs, mode="max").tanh()

    def _letters(self, rows: Array) -> Tensor:
        table = self.characters.weight
        index = torch.as_tensor(rows.ravel(), dtype=torch.int64, device=table.device)
        return table.tanh().index_select(0, index).view(len(rows), -1)

    def edges(self, types: SpeltTypes) -> Tensor:
        return self._letters(edge_characters(types.characters))


def bidirectional_lstm(inputs: int, units: int) -> QuickLstm:
    lstm = QuickLstm(inputs, units, bidirectional=True)
    for name, parameter in lstm.named_parameters():
        if name.startswith("weight"):
            for gate in parameter.data.chunk(4):
                nn.init.orthogonal_(gate)
        else:
            parameter.data.zero_()
    return lstm


def export(network: nn.Module, skip: tuple[str, ...] = ()) -> Tensors:
    """The network's weights: tables in 8 bits, the rest in 16."""
    tensors: Tensors = {}
    for name, module in network.named_modules():
        if name.startswith(skip):
            continue
        if isinstance(module, KeyedEmbedding):
            tensors |= {f"{name}.{part}": value for part, value in module.export().items()}
        else:
            for path, parameter in module.named_parameters(prefix=name, recurse=False):
                tensors[path] = parameter.detach().half().cpu().numpy()
    return tensors


def restore(network: nn.Module, tensors: Tensors) -> None:
    """Start from exported weights. A layer that has grown keeps its new rows as they are."""
    for name, module in network.named_modules():
        if isinstance(module, KeyedEmbedding):
            module.restore(tensors, name)
            continue
        for path, parameter in module.named_parameters(prefix=name, recurse=False):
            if path in tensors:
                known = tuple(slice(size) for size in tensors[path].shape)
                parameter.data[known] = torch.from_numpy(tensors[path].astype(np.float32))
