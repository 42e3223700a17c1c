"""The native tokenizer's network in torch, and its training examples."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from udpipe_swap.backends.quick_torch import Packing, QuickDropout, QuickLinear
from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import paragraphs, space_after
from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array, Tensors, offsets_of, rows_of_runs
from udpipe_swap.tokenization import native
from udpipe_swap.tokenization.divisions import Divisions
from udpipe_swap.tokenization.scan import Scan
from udpipe_swap.tokenization.tokenizer import OUTCOMES, Division
from udpipe_swap.training.layers.speller import (
    SpellingKeys,
    TrainableSpeller,
    bidirectional_lstm,
    export,
)

_JOINED, _TOKEN, _SENTENCE, _DIVIDED = 0, 1, 2, 2
_WIDTH, _CONTEXT_WIDTH, _UNITS, _LAYERS = 32, 16, 48, 2
_PROJECTED_WIDTH = 96
_PASSAGE_ATOMS = 50


class Atoms:
    """A treebank's atoms, each with the outcome that follows it."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.forms: list[str] = []
        self.examples: list[tuple[str, Division]] = []
        self._rows: list[tuple[int, bool, int]] = []
        self.upos: dict[str, int] = {}
        sizes, ends_paragraph = [], []
        for paragraph in paragraphs(s for s in sentences if visible(s.text)):
            for sentence in paragraph:
                sizes.append(self._add(sentence, sentence is paragraph[-1]))
                ends_paragraph.append(sentence is paragraph[-1])
        self.offsets, self.ends_paragraph = offsets_of(sizes), np.array(ends_paragraph)
        # Where nearly every sentence is a paragraph, there would be no boundary to learn.
        self.is_break = self.ends_paragraph & (self.ends_paragraph.mean() < 0.8)
        self.is_break[-1] = True
        self.outcomes, self.has_space, self.tags = np.array(self._rows).T
        self.divisions = Divisions.learn(self.examples)

    def _add(self, sentence: Sentence, is_last: bool) -> int:
        scan = Scan(sentence.text)
        starts, ends = scan.atoms()
        atom_ending_at = {end: atom for atom, end in enumerate(ends.tolist())}
        outcomes, tags = np.full(len(ends), _JOINED), np.zeros(len(ends), int)
        place = first_atom = 0
        pending: list[str] = []
        for form, _, first, last in sentence.surface():
            place += len(form)
            end = int(np.searchsorted(scan.origin, place))
            place += scan.source[place : place + 1] == " "
            pending += sentence.forms[first - 1 : last] if last > first else [form]
            # A token that ends inside an atom, as "do" in "don't", is divided off afterwards.
            if (atom := atom_ending_at.get(end, -1)) >= first_atom:
                outcomes[atom] = _TOKEN + _DIVIDED * (len(pending) > 1)
                tags[first_atom : atom + 1] = self.upos.setdefault(
                    sentence.upos[first - 1], len(self.upos)
                )
                if len(pending) > 1:
                    whole = scan.text[starts[first_atom] : end]
                    self.examples.append((whole, Division(pending, last > first)))
                first_atom, pending = atom + 1, []
        outcomes[-1] = max(outcomes[-1], _TOKEN) + _SENTENCE - _TOKEN
        has_space = [*scan.is_space[ends[:-1]], is_last or bool(space_after(sentence))]
        self.forms += features.slices(scan.text, starts, ends)
        self._rows += zip(outcomes, has_space, tags, strict=True)
        return len(ends)

    def vectors(self, transformer: native.WordVectors) -> Array:
        edges = np.append(0, self.offsets[1:][self.is_break])
        return native.atom_vectors(transformer, self.forms, edges)

    def passages(self, random: np.random.Generator) -> list[Array]:
        """The sentences in short runs. Half the time a sentence gets a new successor."""
        sizes, count = np.diff(self.offsets), len(self.ends_paragraph)
        followers = np.flatnonzero(~self.ends_paragraph) + 1
        order = np.arange(count)
        moved = followers[random.random(len(followers)) < 0.5]
        order[moved] = random.permutation(moved)
        passages, first, atoms = [], 0, 0
        goal = random.uniform(0.3, 1.7, count) * _PASSAGE_ATOMS
        for place, sentence in enumerate(order):
            atoms += sizes[sentence]
            if self.is_break[sentence] or atoms >= goal[first] or place == count - 1:
                chosen = order[first : place + 1]
                passages.append(rows_of_runs(self.offsets[chosen], sizes[chosen]))
                first, atoms = place + 1, 0
        return passages


@dataclass
class _Pairs:
    """How often each pair of neighbouring atoms is within one token, and in two."""

    keys: Array
    joined: Array
    parted: Array


class SegmenterNetwork(nn.Module):
    """`vectors` are a transformer's, one for each atom."""

    def __init__(self, atoms: Atoms, vectors: Array | None = None) -> None:
        super().__init__()
        self.atoms, forms = atoms, Counter(atoms.forms)
        self.speller = TrainableSpeller(SpellingKeys.count(forms, share=0.3), _WIDTH, _WIDTH)
        self.spelt = self.speller.spell(forms)
        self.types = features.number_types(atoms.forms, {})[0]
        keys = native.pair_keys(features.spell(list(forms))[0][self.types], atoms.has_space > 0)
        keys, pair_of_atom = np.unique(keys, return_inverse=True)
        is_joined = atoms.outcomes == _JOINED
        self.pairs = _Pairs(
            keys, *(np.bincount(pair_of_atom, side) for side in (is_joined, ~is_joined))
        )
        # Each atom is left out of its own evidence, as it would be in new text.
        self.context_of_atom = atoms.has_space + 2 * native.evidence(
            self.pairs.joined[pair_of_atom] - is_joined,
            self.pairs.parted[pair_of_atom] - ~is_joined,
        )

        self.contexts = nn.Parameter(torch.randn(2 * native.EVIDENCE_KINDS, _CONTEXT_WIDTH) * 0.5)
        inputs = [2 * _WIDTH + _CONTEXT_WIDTH] + [2 * _UNITS] * (_LAYERS - 1)
        self.vectors = vectors
        if vectors is not None:
            self.projection = QuickLinear(vectors.shape[1], _PROJECTED_WIDTH)
            sample = vectors[:: len(vectors) // 5000 + 1].astype(np.float32)
            self.centres, self.gains = sample.mean(axis=0), 0.5 / sample.std(axis=0).clip(1e-2)
            inputs[0] += _PROJECTED_WIDTH
        self.lstms = nn.ModuleList(bidirectional_lstm(width, _UNITS) for width in inputs)
        self.hidden, self.output = QuickLinear(4 * _UNITS, 64), nn.Linear(64, len(OUTCOMES))
        # Learning the parts of speech as well shows it where a clause is complete.
        self.upos_output = nn.Linear(2 * _UNITS, len(atoms.upos))
        self.dropout = QuickDropout(0.25)

    def forward(
        self, passages: list[Array], random: np.random.Generator, progress: float
    ) -> Tensor:
        def tensor(values: Array) -> Tensor:
            return torch.as_tensor(values, dtype=torch.int64, device=self.contexts.device)

        rows, offsets = np.concatenate(passages), offsets_of(map(len, passages))
        types, type_of_atom = np.unique(self.types[rows], return_inverse=True)
        spellings = self.speller(self.spelt[types], random, 3.0).index_select(
            0, tensor(type_of_atom)
        )
        contexts = self.contexts.tanh().index_select(0, tensor(self.context_of_atom[rows]))
        inputs = [self.dropout(spellings), contexts]
        if self.vectors is not None:
            vectors = torch.from_numpy((self.vectors[rows] - self.centres) * self.gains).to(
                contexts
            )
            inputs.append(self.dropout(self.projection(self.dropout(vectors)).tanh()))
        states, packing = torch.cat(inputs, 1), Packing(offsets)
        for lstm in self.lstms:
            states = self.dropout(packing.run(lstm, states))
        following = np.arange(1, len(rows) + 1)
        following[offsets[1:] - 1] -= 1
        hidden = self.hidden(
            torch.cat([states, states.index_select(0, tensor(following))], 1)
        ).tanh()
        outcomes, tags = tensor(self.atoms.outcomes[rows]), tensor(self.atoms.tags[rows])
        loss = functional.cross_entropy(self.output(hidden), outcomes)
        return loss + 0.15 * functional.cross_entropy(self.upos_output(states), tags)

    def export(self) -> Tensors:
        pairs, is_stored = self.pairs, self.pairs.joined > 0
        tensors = export(self, skip=("upos_output",))
        if self.vectors is not None:
            weight = tensors["projection.weight"] * self.gains
            tensors["projection.weight"] = weight
            tensors["projection.bias"] = tensors["projection.bias"] - weight @ self.centres
        return tensors | {
            "pairs.keys": pairs.keys[is_stored],
            "pairs.evidence": native.evidence(pairs.joined, pairs.parted)[is_stored],
        }
