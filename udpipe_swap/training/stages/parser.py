"""Training the parser, with its tag and lemma heads."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError
from udpipe_swap.model.stored import StoredParser
from udpipe_swap.model.vocabulary import Vocabulary
from udpipe_swap.training import vectors
from udpipe_swap.training.checking import calibrate, report
from udpipe_swap.training.data import TrainingData
from udpipe_swap.training.examples import Batch
from udpipe_swap.training.layers.speller import SpellingKeys, restore
from udpipe_swap.training.loop import Run, fit, shuffled_batches
from udpipe_swap.training.networks.objective import Objective
from udpipe_swap.training.networks.parser import Network
from udpipe_swap.training.settings import Recipe
from udpipe_swap.training.silver import SOFT_CHOICES, Silver

# The last part of a student's training leans on the gold trees.
_GOLD_FINISH = 0.12
# A larger treebank has enough steps without replays, which take 1.5 kB of memory a word.
_MOST_REMEMBERED_WORDS = 100_000
_REPORT_WORDS, _CALIBRATION_WORDS = 2000, 8000


@dataclass
class Aids:
    """What a parser may learn from beside its treebanks."""

    start: StoredParser | None = None
    start_transformer: Transformer | None = None
    silver: Silver | None = None
    vectors: Path | None = None


class ParserTraining:
    def __init__(self, data: TrainingData, recipe: Recipe, aids: Aids) -> None:
        trees = {name: recipe.method.teachable(part) for name, part in data.treebanks.items()}
        if not trees[data.name]:
            raise InputError("every tree is non-projective, so --nonprojective discard leaves none")
        self.data, self.recipe, self.aids = replace(data, treebanks=trees), recipe, aids
        # A network that mostly trains with tags is judged with them.
        self.reads_tags = recipe.noise.tagged_share > 0.5 and recipe.encoder != "xlmr"
        torch.manual_seed(recipe.seed)
        self.vocabulary, treebanks = self._vocabulary()
        self.treebank = self.vocabulary.treebanks.index(treebanks[0][0])
        self.gold_count = sum(len(sentences) for _, sentences in treebanks)
        if aids.silver:
            treebanks.append((treebanks[0][0], recipe.method.teachable(aids.silver.sentences)))
        distinct = {id(s): s for _, sentences in treebanks for s in sentences}.values()
        forms = Counter(form for sentence in distinct for form in sentence.forms)
        is_soft = (
            bool(aids.silver)
            and recipe.distillation.soft_targets
            and recipe.nonprojective == "keep"
        )
        self.examples = Batch.of(treebanks, self.vocabulary, forms, SOFT_CHOICES if is_soft else 1)
        if aids.silver and is_soft:
            aids.silver.soften(self.examples, self.vocabulary)
        self.transformer = self._transformer() if recipe.encoder == "xlmr" else None
        self.objective = self._objective(forms)

    def _vocabulary(self) -> tuple[Vocabulary, list[tuple[str, list[Sentence]]]]:
        data, start = self.data, self.aids.start
        vocabulary = start.vocabulary if start else Vocabulary()
        # A user's own trees go on from the treebank that the pack was for.
        names = {data.name: vocabulary.treebanks[start.treebank]} if start else {}
        treebanks = [(names.get(name, name), sentences) for name, sentences in data.balanced()]
        vocabulary.learn({names.get(name, name): part for name, part in data.treebanks.items()})
        if self.aids.silver:
            vocabulary.fill_gaps(self.aids.silver.sentences)
        return vocabulary, treebanks

    def _transformer(self) -> Transformer:
        settings, treebanks = self.recipe.transformer, len(self.vocabulary.treebanks)
        if started := self.aids.start_transformer:
            new_rows = (0, 0, 0, treebanks - len(started.treebank_vectors))
            started.treebank_vectors.data = torch.nn.functional.pad(
                started.treebank_vectors, new_rows
            )
            return started
        rank = settings.adapter_rank if settings.adapters else 0
        return Transformer(
            settings.base_model, settings.layers, settings.fixed_layers, rank, treebanks
        )

    def _objective(self, forms: Counter[str]) -> Objective:
        recipe, aids = self.recipe, self.aids
        shape = aids.start.shape if aids.start else recipe.network
        keys, pretrained = SpellingKeys.count(forms), None
        if aids.vectors:
            pretrained = vectors.by_key(*vectors.read_vectors(aids.vectors), shape.word_width)
        elif (
            aids.silver
            and aids.silver.words
            and recipe.distillation.teacher_vectors
            and not aids.start
        ):
            pretrained = vectors.by_key(
                aids.silver.words, aids.silver.word_vectors, shape.word_width
            )
        if pretrained:
            keys.words = np.union1d(keys.words, pretrained[0])
        if aids.start:
            keys = keys.with_those_of(aids.start.tensors)
        width = self.transformer.width if self.transformer else 0
        network = Network(shape, self.vocabulary, keys, recipe.system, width)
        types = network.speller.spell(forms)
        if pretrained:
            counts = np.bincount(types.words, list(forms.values()), len(keys.words) + 2)
            vectors.start_from(network.speller, *pretrained, counts)
        if aids.start:
            restore(network, aids.start.tensors)
        return Objective(
            network, recipe.method, types, recipe.noise, recipe.losses, self.transformer
        )

    def run(self, checkpoint: Path, device: str) -> StoredParser:
        recipe, lengths = self.recipe, np.diff(self.examples.offsets)
        gold = np.arange(self.gold_count)
        silver = np.arange(self.gold_count, len(lengths))
        epochs = recipe.parser.epochs_for(int(lengths[gold].sum()))
        share = recipe.distillation.ratio * lengths[gold].sum() / max(lengths[silver].sum(), 1)
        each = min(round(share * len(silver)), len(silver))
        silver = np.random.default_rng(recipe.seed).permutation(silver)

        blur, replays = 0.3, 0
        if self.transformer:
            # A transformer pays for padding, so its batches hold like numbers of subwords.
            subwords = (self.transformer.subwords(s.forms) for s in self.examples.sentences)
            sizes = np.array([sum(map(len, words)) for words in subwords])
            lengths, blur = sizes * lengths.sum() / sizes.sum(), 0.04
            if lengths.sum() <= _MOST_REMEMBERED_WORDS and not each:
                replays = recipe.transformer.replays
                self.objective.remember(len(self.examples.rows))

        def batches(epoch: int, random: np.random.Generator) -> list[Batch]:
            count = each if epoch < epochs * (1 - _GOLD_FINISH) else each // 4
            chosen = np.concatenate(
                [gold, silver[(epoch * each + np.arange(count)) % max(len(silver), 1)]]
            )
            groups = shuffled_batches(lengths[chosen], recipe.parser.batch_words, random, blur)
            steps = [self.examples.select(chosen[group]) for group in groups]
            if not (replays and epoch):
                return steps
            for _ in range(replays):
                groups = shuffled_batches(lengths[gold], 2 * recipe.parser.batch_words, random)
                steps += [self.examples.select(group, is_replay=True) for group in groups]
            return [steps[index] for index in random.permutation(len(steps))]

        settings = recipe.transformer
        has_adapters = self.transformer is not None and self.transformer.adapter_rank
        rate = settings.adapter_learning_rate if has_adapters else settings.learning_rate
        run = Run(
            "parser", recipe.parser, epochs, recipe.seed, device, checkpoint, self._report, rate
        )
        if self.transformer:
            run.reports = 1
            self.transformer.round_fixed_weights(device)
        fit(self.objective, batches, run)
        stored = self._stored()
        stored.tensors |= calibrate(
            stored.annotator(self.transformer),
            self._dev(_CALIBRATION_WORDS),
            self.reads_tags,
            recipe.foresight,
        )
        return stored

    def _stored(self) -> StoredParser:
        network = self.objective.network
        return StoredParser(
            network.shape,
            self.recipe.system,
            self.treebank,
            self.vocabulary,
            self.objective.export(self.treebank),
            self.recipe.beam,
        )

    def _dev(self, words: int) -> list[Sentence]:
        """A transformer would spend much of its time on dev, so it gets about so many words."""
        dev = self.data.dev
        return dev[:: sum(map(len, dev)) // words + 1] if self.transformer else dev

    def _report(self) -> str:
        dev = self._dev(_REPORT_WORDS)
        return report(self._stored().annotator(self.transformer), dev, self.reads_tags)
