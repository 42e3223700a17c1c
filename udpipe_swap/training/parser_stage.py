"""Training the parser, with its tag and lemma heads."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.neural.arrays import Array, Tensors, batches_by_length
from udpipe_swap.neural.trainable import SpellingKeys, restore
from udpipe_swap.parser import confidence
from udpipe_swap.parser.annotator import BATCH_WORDS, FORESIGHT, Annotator, Request
from udpipe_swap.parser.examples import Batch
from udpipe_swap.parser.network import Network
from udpipe_swap.parser.objective import Objective
from udpipe_swap.parser.stored import StoredParser
from udpipe_swap.parser.transformer import Transformer
from udpipe_swap.parser.vocabulary import Vocabulary
from udpipe_swap.training import vectors
from udpipe_swap.training.data import TrainingData
from udpipe_swap.training.loop import Run, fit, shuffled_batches
from udpipe_swap.training.settings import Recipe
from udpipe_swap.training.silver import SOFT_CHOICES, Silver
from udpipe_swap.transitions import SYSTEMS

# The last part of a student's training leans on the gold trees.
_GOLD_FINISH = 0.12


@dataclass
class Aids:
    """What a parser may learn from beside its treebanks."""

    start: StoredParser | None = None
    start_transformer: Transformer | None = None
    silver: Silver | None = None
    vectors: Path | None = None


class ParserTraining:
    def __init__(self, data: TrainingData, recipe: Recipe, aids: Aids) -> None:
        self.data, self.recipe, self.aids = data, recipe, aids
        torch.manual_seed(recipe.seed)
        self.vocabulary, treebanks = self._vocabulary()
        self.treebank = self.vocabulary.treebanks.index(treebanks[0][0])
        self.gold_count = sum(len(sentences) for _, sentences in treebanks)
        if aids.silver:
            treebanks.append((treebanks[0][0], aids.silver.sentences))
        distinct = {id(s): s for _, sentences in treebanks for s in sentences}.values()
        forms = Counter(form for sentence in distinct for form in sentence.forms)
        is_soft = aids.silver is not None and recipe.distillation.soft_targets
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
        system = SYSTEMS[recipe.system]()
        width = self.transformer.width if self.transformer else 0
        network = Network(shape, self.vocabulary, keys, len(system.moves), width)
        types = network.speller.spell(forms)
        if pretrained:
            counts = np.bincount(types.words, list(forms.values()), len(keys.words) + 2)
            vectors.start_from(network.speller, *pretrained, counts)
        if aids.start:
            restore(network, aids.start.tensors)
        return Objective(network, system, types, recipe.noise, self.transformer)

    def run(self, checkpoint: Path, device: str) -> StoredParser:
        recipe, lengths = self.recipe, np.diff(self.examples.offsets)
        gold = np.arange(self.gold_count)
        silver = np.arange(self.gold_count, len(lengths))
        epochs = recipe.parser.epochs_for(int(lengths[gold].sum()))
        share = recipe.distillation.ratio * lengths[gold].sum() / max(lengths[silver].sum(), 1)
        each = min(round(share * len(silver)), len(silver))
        silver = np.random.default_rng(recipe.seed).permutation(silver)

        blur = 0.3
        if self.transformer:
            # A transformer pays for padding, so its batches hold like numbers of subwords.
            subwords = (self.transformer.subwords(s.forms) for s in self.examples.sentences)
            sizes = np.array([sum(map(len, words)) for words in subwords])
            lengths, blur = sizes * lengths.sum() / sizes.sum(), 0.04

        def batches(epoch: int, random: np.random.Generator) -> list[Batch]:
            count = each if epoch < epochs * (1 - _GOLD_FINISH) else each // 4
            chosen = np.concatenate(
                [gold, silver[(epoch * each + np.arange(count)) % max(len(silver), 1)]]
            )
            groups = shuffled_batches(lengths[chosen], recipe.parser.batch_words, random, blur)
            return [self.examples.select(chosen[group]) for group in groups]

        settings = recipe.transformer
        has_adapters = self.transformer is not None and self.transformer.adapter_rank
        rate = settings.adapter_learning_rate if has_adapters else settings.learning_rate
        run = Run(
            "parser", recipe.parser, epochs, recipe.seed, device, checkpoint, self._report, rate
        )
        if self.transformer:
            self.transformer.halve_fixed_weights(device)
        fit(self.objective, batches, run)
        stored = self._stored()
        stored.tensors |= _calibration(stored.annotator(self.transformer), self.data.dev)
        return stored

    def _stored(self) -> StoredParser:
        network = self.objective.network
        return StoredParser(
            network.shape, self.recipe.system, self.treebank, self.vocabulary, network.export()
        )

    def _report(self) -> str:
        gold = self.data.dev
        parsed = [sentence.unannotated() for sentence in gold]
        self._stored().annotator(self.transformer).annotate(parsed, Request())
        pairs = [
            pair
            for a, b in zip(gold, parsed, strict=True)
            for pair in zip(a.words, b.words, strict=True)
        ]
        shares = {
            "UPOS": [a.upos == b.upos for a, b in pairs],
            "Lemmas": [a.lemma in (None, b.lemma) for a, b in pairs],
            "UAS": [a.head == b.head for a, b in pairs],
            "LAS": _rightly_attached(
                gold, [b.head or 0 for _, b in pairs], [b.deprel or "" for _, b in pairs]
            ),
        }
        scores = ", ".join(f"{name} {100 * np.mean(hits):.2f}" for name, hits in shares.items())
        return f"{scores} (gold tokens)"


def _rightly_attached(gold: list[Sentence], heads: list[int], relations: list[str]) -> list[bool]:
    """As the scorer counts it: a relation's subtype does not matter."""
    arcs = [arc for sentence in gold for arc in zip(sentence.heads, sentence.deprels, strict=True)]
    return [
        head == gold_head and name.split(":")[0] == gold_name.split(":")[0]
        for head, name, (gold_head, gold_name) in zip(heads, relations, arcs, strict=True)
    ]


def _calibration(annotator: Annotator, dev: list[Sentence]) -> Tensors:
    """Foresight expects projective trees, so dev decides whether it helps this treebank."""
    trials = {}
    for weight in (FORESIGHT, 0.0):
        annotator.foresight = weight
        trials[weight] = _signs_and_outcomes(annotator, dev)
    foresight = max(trials, key=lambda weight: trials[weight][1].sum())
    return {
        "foresight": np.array([foresight], np.float32),
        "confidence": confidence.calibrate(*trials[foresight]),
    }


def _signs_and_outcomes(annotator: Annotator, dev: list[Sentence]) -> tuple[Array, Array]:
    signs: list[Array] = []
    is_right: list[bool] = []
    for chosen in batches_by_length(np.array([len(s) for s in dev]), BATCH_WORDS):
        sentences = [dev[index] for index in chosen]
        batch = annotator.encode(sentences, read_tags=False)
        tree = annotator.parse(batch)
        signs.append(annotator.signs_of_doubt(batch, tree))
        names = annotator.labeller.names[tree.relations].tolist()
        is_right += _rightly_attached(sentences, tree.heads.tolist(), names)
    return np.vstack(signs), np.array(is_right)
