"""A parser's steps: which sentences each takes, and what a transformer need not read again."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.kernels.arrays import Array, batches_by_length
from udpipe_swap.kernels.runs import rows_of_runs
from udpipe_swap.model.vocabulary import ANY_TREEBANK
from udpipe_swap.training.job import Job
from udpipe_swap.training.loop import shuffled_batches
from udpipe_swap.training.networks.parser import Network
from udpipe_swap.training.parser.examples import Batch
from udpipe_swap.training.parser.sampling import GoldAndSilver, ManyLanguages
from udpipe_swap.training.parser.trees import Trees

log = logging.getLogger(__name__)

# The transformer's vectors are kept of about so many words, at 1.5 kB each.
_REMEMBERED_WORDS = 100_000
# A replay takes so many remembered batches, and there is none before so many are remembered.
_BATCHES_A_REPLAY, _FIRST_REPLAY = 3, 30
_FROZEN_BATCH_WORDS = 4000
# The share of sentences, among many languages, whose treebank the network is not told.
_UNNAMED_SHARE = 0.08


class Step(NamedTuple):
    """Sentences by number. With none, the step replays some that the transformer has read."""

    sentences: Array | None = None


class Epochs:
    """`memory` has the latest batches: their sentences, signals and transformer's vectors."""

    def __init__(
        self, job: Job, trees: Trees, network: Network, transformer: Transformer | None
    ) -> None:
        recipe, self.examples, self.network = job.recipe, trees.examples, network
        self.lengths, names = np.diff(self.examples.offsets), trees.design.vocabulary.treebanks
        gold, silver = np.split(np.arange(len(self.lengths)), [trees.gold_count])
        gold_words = int(self.lengths[gold].sum())
        self.count, self.batch_words = (
            recipe.parser.epochs_for(gold_words),
            recipe.parser.batch_words,
        )
        wanted = recipe.distillation.epoch_words or recipe.distillation.ratio * gold_words
        each = round(min(wanted / max(self.lengths[silver].sum(), 1), 1) * len(silver))
        self.sample = (
            ManyLanguages(names, self.examples.treebanks, self.lengths)
            if job.data.is_multilingual
            else GoldAndSilver(gold, np.random.default_rng(recipe.seed).permutation(silver), each)
        )
        self.unnamed = names.index(ANY_TREEBANK) if job.data.is_multilingual else None
        self.memory: list[list[Tensor]] = []
        self.blur, self.replays = 0.3, recipe.transformer.replays * bool(transformer)
        self.frozen: Tensor | None = None

    def freeze(self, transformer: Transformer) -> None:
        """It reads each sentence now, and never again."""
        vectors = torch.empty(len(self.examples.heads), transformer.width, dtype=torch.half)
        for chosen in batches_by_length(self.lengths, _FROZEN_BATCH_WORDS):
            batch = self.examples.select(chosen)
            with torch.no_grad():
                found = transformer([s.forms for s in batch.sentences], batch.treebanks)
            vectors[self._rows(chosen)] = found.half().cpu()
        log.info("parser: the transformer has read %s words", f"{len(vectors):,}")
        self.frozen, self.replays = vectors, 0

    def batch_by_subwords(self, transformer: Transformer) -> None:
        """A transformer pays for padding, so its batches hold like numbers of subwords."""
        words = transformer.subwords([f for s in self.examples.sentences for f in s.forms])
        sizes = np.add.reduceat(np.fromiter(map(len, words), int), self.examples.offsets[:-1])
        self.lengths, self.blur = sizes * self.lengths.sum() / sizes.sum(), 0.04

    def steps(self, epoch: int, random: np.random.Generator, progress: float) -> list[Step]:
        chosen, steps = self.sample(epoch, random, progress), []
        groups = shuffled_batches(self.lengths[chosen], self.batch_words, random, self.blur)
        due = np.arange(len(groups) + 1) * self.replays // _BATCHES_A_REPLAY
        for number, (group, replays) in enumerate(zip(groups, np.diff(due), strict=True)):
            steps += [
                Step(chosen[group]),
                *[Step()] * replays * bool(epoch or number >= _FIRST_REPLAY),
            ]
        return steps

    def loss(self, step: Step, random: np.random.Generator, progress: float) -> Tensor:
        if step.sentences is None:
            return self.network.loss(self._replayed(random), random, progress)
        batch = self.examples.select(step.sentences)
        if self.unnamed is not None:
            batch.signals[random.random(len(batch.signals)) < _UNNAMED_SHARE] = self.unnamed
        if self.frozen is not None:
            batch.vectors = self.frozen[self._rows(step.sentences)]
        loss = self.network.loss(batch, random, progress)
        if self.replays and batch.vectors is not None:
            self.memory.append(
                [*map(torch.from_numpy, (step.sentences, batch.signals)), batch.vectors]
            )
            del self.memory[: -_REMEMBERED_WORDS // self.batch_words]
        return loss

    def _replayed(self, random: np.random.Generator) -> Batch:
        drawn = (self.memory[n] for n in random.integers(len(self.memory), size=_BATCHES_A_REPLAY))
        sentences, signals, vectors = map(torch.cat, zip(*drawn, strict=True))
        batch = self.examples.select(sentences.cpu().numpy())
        return replace(batch, signals=signals.cpu().numpy(), vectors=vectors)

    def _rows(self, sentences: Array) -> Array:
        offsets = self.examples.offsets
        return rows_of_runs(offsets[sentences], offsets[sentences + 1] - offsets[sentences])
