"""The native tokenizer's network in torch."""

from collections import Counter

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import Packing, QuickDropout, QuickLinear, sent_to
from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array, Tensors, offsets_of
from udpipe_swap.kernels.numbering import Numbering, fingerprints
from udpipe_swap.tokenization import native
from udpipe_swap.tokenization.tokenizer import OUTCOMES
from udpipe_swap.training.atoms import JOINED, Atoms
from udpipe_swap.training.layers.speller import SpellingKeys, TrainableSpeller, bidirectional_lstm
from udpipe_swap.training.layers.weights import export, restore

_WIDTH, _CONTEXT_WIDTH = 32, 16
# The LSTM's units, the projection of a transformer's vectors, and the rows of the two tables.
_FOR_ONE_LANGUAGE, _FOR_MANY = (48, 96, 9000, 3600), (96, 192, 30_000, 12_000)
_UNNAMED_SHARE = 0.06


class TokenizerNetwork(nn.Module):
    """It holds its examples. With several treebanks, number 0 stands for any, and they follow.

    `vectors` are a transformer's, one for each atom. `start` are weights to go on from, if any.
    """

    vectors: Tensor | None
    pairs: Tensors

    def __init__(self, treebanks: list[Atoms], vectors: Array | None, start: Tensors) -> None:
        super().__init__()
        self.is_multilingual = len(treebanks) > 1
        units, projected, *rows = _FOR_MANY if self.is_multilingual else _FOR_ONE_LANGUAGE
        keys = SpellingKeys.count(self._hold(treebanks), *rows).with_those_of(start)
        self.speller = TrainableSpeller(keys, _WIDTH, _WIDTH)
        self.spelt = self.speller.spell(self.forms)
        self.contexts = nn.Parameter(torch.randn(2 * native.EVIDENCE_KINDS, _CONTEXT_WIDTH) * 0.5)
        inputs = [2 * _WIDTH + _CONTEXT_WIDTH] + [2 * units] * (native.LAYERS - 1)
        if self.is_multilingual:
            self.treebank_vectors = nn.Parameter(torch.randn(len(treebanks) + 1, _WIDTH))
            inputs[0] += _WIDTH
        self.register_buffer("vectors", None if vectors is None else torch.from_numpy(vectors))
        if vectors is not None:
            self.projection = QuickLinear(vectors.shape[1], projected)
            sample = vectors[:: len(vectors) // 5000 + 1].astype(np.float32)
            self.centres, self.gains = sample.mean(axis=0), 0.5 / sample.std(axis=0).clip(1e-2)
            inputs[0] += projected
        self.lstms = nn.ModuleList(bidirectional_lstm(width, units) for width in inputs)
        hidden = units * 4 // 3
        self.hidden, self.output = QuickLinear(4 * units, hidden), nn.Linear(hidden, len(OUTCOMES))
        # Learning the parts of speech as well shows it where a clause is complete.
        self.upos_output = nn.Linear(2 * units, int(self.tags.max()) + 1)
        self.dropout = QuickDropout(0.25)
        if start:
            restore(self, start)
            both = {name: np.append(own, start[name]) for name, own in self.pairs.items()}
            firsts = np.unique(both["pairs.keys"], return_index=True)[1]
            self.pairs = {name: values[firsts] for name, values in both.items()}

    def _hold(self, treebanks: list[Atoms]) -> Counter[str]:
        forms = [form for atoms in treebanks for form in atoms.forms]
        self.forms, self.types = Counter(forms), Numbering()(fingerprints(forms))[0]
        tags = [tag for atoms in treebanks for tag in atoms.upos]
        self.tags = Numbering()(fingerprints([BLANK, *tags]))[0][1:]
        self.outcomes = np.concatenate([atoms.outcomes for atoms in treebanks])
        self.has_space = np.concatenate([atoms.has_space for atoms in treebanks])
        numbers = np.arange(len(treebanks)) + self.is_multilingual
        self.treebanks = np.repeat(numbers, [len(atoms.forms) for atoms in treebanks])
        words = features.spell(list(self.forms))[0][self.types]
        keys = native.pair_keys(words, self.has_space > 0, self.treebanks)
        keys, pairs = np.unique(keys, return_inverse=True)
        is_joined = self.outcomes == JOINED
        joined, parted = (np.bincount(pairs, side) for side in (is_joined, ~is_joined))
        self.pairs = {
            "pairs.keys": keys[joined > 0],
            "pairs.evidence": native.evidence(joined, parted)[joined > 0],
        }
        # Each atom is left out of its own evidence, as it would be in new text.
        self.evidence = native.evidence(joined[pairs] - is_joined, parted[pairs] - ~is_joined)
        return self.forms

    def forward(self, passages: list[Array], random: np.random.Generator) -> tuple[Tensor, Tensor]:
        """For the atoms of these rows, the scores of the outcomes and of the parts of speech."""
        like, rows, offsets = (
            self.contexts,
            np.concatenate(passages),
            offsets_of(map(len, passages)),
        )
        types, type_of_atom = np.unique(self.types[rows], return_inverse=True)
        spellings = self.speller(self.spelt[types], random, 3.0)
        is_named = np.ones(len(rows), bool)
        if self.is_multilingual and self.training:
            is_named = np.repeat(random.random(len(passages)) > _UNNAMED_SHARE, np.diff(offsets))
        contexts = self.has_space[rows] + 2 * self.evidence[rows] * is_named
        inputs = [
            self.dropout(spellings.index_select(0, sent_to(like, type_of_atom))),
            self.contexts.tanh().index_select(0, sent_to(like, contexts)),
        ]
        if self.is_multilingual:
            signals = sent_to(like, self.treebanks[rows] * is_named)
            inputs.append(self.treebank_vectors.tanh().index_select(0, signals))
        if self.vectors is not None:
            vectors = self.vectors[sent_to(like, rows)].float() - sent_to(like, self.centres)
            vectors = self.dropout(vectors * sent_to(like, self.gains))
            inputs.append(self.dropout(self.projection(vectors).tanh()))
        states, packing = torch.cat(inputs, 1), Packing(offsets)
        for lstm in self.lstms:
            states = self.dropout(packing.run(lstm, states))
        following = np.arange(1, len(rows) + 1)
        following[offsets[1:] - 1] -= 1
        both = torch.cat([states, states.index_select(0, sent_to(like, following))], 1)
        return self.output(self.hidden(both).tanh()), self.upos_output(states)

    def loss(self, passages: list[Array], random: np.random.Generator, progress: float) -> Tensor:
        (outcomes, tags), rows = self(passages, random), np.concatenate(passages)
        loss = functional.cross_entropy(outcomes, sent_to(tags, self.outcomes[rows]))
        wanted = sent_to(tags, self.tags[rows])
        tagging = functional.cross_entropy(tags, wanted, ignore_index=0, reduction="sum")
        return loss + 0.15 * tagging / len(rows)

    def export(self) -> Tensors:
        tensors = export(self, skip=("upos_output",))
        if self.vectors is not None:
            weight = tensors["projection.weight"] * self.gains
            tensors["projection.bias"] = tensors["projection.bias"] - weight @ self.centres
            tensors["projection.weight"] = weight
        return tensors | self.pairs
