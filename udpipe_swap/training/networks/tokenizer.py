"""The native tokenizer's network in torch."""

from collections import Counter

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import Packing, QuickDropout, QuickLinear, sent_to
from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Array, Tensors, offsets_of
from udpipe_swap.kernels.numbering import Numbering, fingerprints
from udpipe_swap.tokenization import native
from udpipe_swap.tokenization.atom_rows import pair_keys
from udpipe_swap.tokenization.divisions import VERDICTS
from udpipe_swap.tokenization.tokenizer import OUTCOMES, SENTENCE_END
from udpipe_swap.training.atoms import FOLDS, GOES_ON, JOINED, at_passage_end
from udpipe_swap.training.layers.speller import (
    UNKNOWN_ROW,
    KeyedEmbedding,
    SpellingKeys,
    TrainableSpeller,
    bidirectional_lstm,
    frequent_keys,
)
from udpipe_swap.training.layers.weights import export, restore
from udpipe_swap.training.words.known import Clues

# Of a table's vectors. One language whose words have spaces does as well with the narrower.
_WIDTH, _NARROW_WIDTH, _CONTEXT_WIDTH = 32, 24, 16
# The LSTM's units, the projection of a transformer's vectors, and the rows of the three tables.
_FOR_ONE_LANGUAGE, _FOR_MANY = (48, 96, 6000, 3500, 2500), (96, 192, 12_000, 30_000, 12_000)
_UNNAMED_SHARE, _LOWER_CASE_SHARE, _FORGOTTEN_PAIRS = 0.06, 0.12, 0.2


class TokenizerNetwork(nn.Module):
    """It holds its examples. With several treebanks, number 0 stands for any, and they follow.

    `vectors` are a transformer's, one for each atom. `start` are weights to go on from, if any.
    """

    vectors: Tensor | None
    pairs: Tensors

    def __init__(self, treebanks: list[Clues], vectors: Array | None, start: Tensors) -> None:
        super().__init__()
        self.is_multilingual = len(treebanks) > 1
        units, projected, match_rows, *rows = (
            _FOR_MANY if self.is_multilingual else _FOR_ONE_LANGUAGE
        )
        keys = SpellingKeys.count(self._hold(treebanks), *rows).with_those_of(start)
        self.has_matches = any(clues.words.own for clues in treebanks)
        width = _WIDTH if self.has_matches or self.is_multilingual else _NARROW_WIDTH
        width = start["speller.words.levels"].shape[1] if start else width
        self.speller = TrainableSpeller(keys, width, width)
        self.spelt = self.speller.spell(self.forms)
        self.contexts = nn.Parameter(torch.randn(2 * native.EVIDENCE_KINDS, _CONTEXT_WIDTH) * 0.5)
        # A verdict that training never meets changes nothing.
        self.verdicts = nn.Parameter(torch.zeros(VERDICTS, _CONTEXT_WIDTH))
        self.verdicts.requires_grad_(bool(self.atom_verdicts.any()))
        inputs = [2 * width + _CONTEXT_WIDTH] + [2 * units] * (native.LAYERS - 1)
        if self.has_matches:
            self._hold_matches(treebanks, match_rows, start)
            inputs[0] += _WIDTH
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

    def _hold(self, treebanks: list[Clues]) -> Counter[str]:
        def joined_up(name: str) -> Array:
            return np.concatenate([getattr(clues.atoms, name) for clues in treebanks])

        forms = [form for clues in treebanks for form in clues.atoms.plain_forms]
        self.forms = Counter(forms)
        lowered = [form.lower() for form in self.forms]
        self.forms.update(dict.fromkeys(lowered, 0))
        numbering = Numbering()
        self.types, self.lowered = (numbering(fingerprints(own))[0] for own in (forms, lowered))
        tags = [tag for clues in treebanks for tag in clues.atoms.upos]
        self.tags = Numbering()(fingerprints([BLANK, *tags]))[0][1:]
        self.outcomes, self.has_space = joined_up("outcomes"), joined_up("has_space")
        self.importance = joined_up("importance")
        self.atom_verdicts = np.concatenate([clues.verdicts for clues in treebanks])
        numbers = np.arange(len(treebanks)) + self.is_multilingual
        self.treebanks = np.repeat(numbers, [len(clues.keys) for clues in treebanks])
        words = np.concatenate([clues.keys for clues in treebanks])
        keys = pair_keys(words, (self.has_space > 0).view(np.uint8), self.treebanks)
        keys, pairs = np.unique(keys, return_inverse=True)
        is_joined, is_first = self.outcomes == JOINED, joined_up("is_first")
        sides = is_joined & is_first, ~is_joined & is_first
        joined, parted = (np.bincount(pairs, side) for side in sides)
        self.pairs = {
            "pairs.keys": keys[joined > 0],
            "pairs.evidence": native.evidence(joined, parted)[joined > 0],
        }
        # Each atom's fold is left out of its evidence, as new text would be.
        folded = np.unique(pairs * FOLDS + joined_up("folds"), return_inverse=True)[1]
        own_joined, own_parted = (np.bincount(folded, side)[folded] for side in sides)
        self.evidence = native.evidence(joined[pairs] - own_joined, parted[pairs] - own_parted)
        return self.forms

    def _hold_matches(self, treebanks: list[Clues], most: int, start: Tensors) -> None:
        keys = np.vstack([clues.match_keys() for clues in treebanks])
        kept = np.union1d(
            frequent_keys(keys, np.ones(1), 3, most), start.get("matches.keys", keys[0])
        )
        self.matches = KeyedEmbedding(kept, _WIDTH, 0.1, sparse=True)
        self.match_rows = self.matches.index.rows(keys)
        # Those of a lone atom, as where no word is listed.
        lone = treebanks[0].words.match_keys(np.ones(1, np.uint32), np.arange(2))
        self.unmatched_rows = self.matches.index.rows(lone[0, :-1])

    def _matched(self, rows: Array, is_named: Array, random: np.random.Generator) -> Tensor:
        chosen = self.match_rows[rows].astype(np.int64)
        chosen[random.random(len(rows)) < _FORGOTTEN_PAIRS, -1] = UNKNOWN_ROW
        chosen[~is_named, :-1] = self.unmatched_rows
        table = self.matches.weight
        sums = functional.embedding_bag(sent_to(table, chosen), table, mode="sum", sparse=True)
        return torch.tanh(sums / chosen.shape[1] ** 0.5)

    def forward(self, passages: list[Array], random: np.random.Generator) -> tuple[Tensor, Tensor]:
        """For the atoms of these rows, the scores of the outcomes and of the parts of speech."""
        like, rows, offsets = (
            self.contexts,
            np.concatenate(passages),
            offsets_of(map(len, passages)),
        )
        types = self.types[rows]
        is_lowered = np.repeat(random.random(len(passages)) < _LOWER_CASE_SHARE, np.diff(offsets))
        types[is_lowered] = self.lowered[types[is_lowered]]
        types, type_of_atom = np.unique(types, return_inverse=True)
        spellings = self.speller(self.spelt[types], random, 3.0)
        is_named = np.ones(len(rows), bool)
        if self.is_multilingual and self.training:
            is_named = np.repeat(random.random(len(passages)) > _UNNAMED_SHARE, np.diff(offsets))
        contexts = self.has_space[rows] + 2 * self.evidence[rows] * is_named
        contexts[offsets[1:] - 1] = 1
        clues = self.contexts.index_select(0, sent_to(like, contexts))
        verdicts = sent_to(like, self.atom_verdicts[rows] * is_named)
        inputs = [
            self.dropout(spellings.index_select(0, sent_to(like, type_of_atom))),
            (clues + self.verdicts.index_select(0, verdicts)).tanh(),
        ]
        if self.is_multilingual:
            signals = sent_to(like, self.treebanks[rows] * is_named)
            inputs.append(self.treebank_vectors.tanh().index_select(0, signals))
        if self.has_matches:
            inputs.append(self.dropout(self._matched(rows, is_named, random)))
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
        right, lasts = self.outcomes[rows], offsets_of(map(len, passages))[1:] - 1
        right[lasts] = at_passage_end(right[lasts])
        is_right = right[:, None] == np.arange(len(OUTCOMES))
        is_right[right == GOES_ON] = OUTCOMES & SENTENCE_END == 0
        chances = outcomes.log_softmax(1).masked_fill(sent_to(tags, ~is_right), -np.inf)
        loss: Tensor = -(chances.logsumexp(1) * sent_to(tags, self.importance[rows])).mean()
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
