"""Training the parser, with its tag and lemma heads."""

import logging
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.errors import InputError
from udpipe_swap.kernels.arrays import batches_by_length
from udpipe_swap.model.constraints.guidelines import Guidelines
from udpipe_swap.model.design import Design, labeller_for
from udpipe_swap.model.orthography import as_read
from udpipe_swap.model.stored import StoredParser
from udpipe_swap.model.vocabulary import ANY_TREEBANK, Vocabulary
from udpipe_swap.packs.pack import Pack, language_of
from udpipe_swap.packs.parts.parser import (
    load_annotator,
    load_parser,
    load_transformer,
    save_parser,
)
from udpipe_swap.training import vectors, vocabulary
from udpipe_swap.training.augmentation import augmented
from udpipe_swap.training.checking import UNCALIBRATED, calibrate, report
from udpipe_swap.training.data import thinned
from udpipe_swap.training.examples import Batch
from udpipe_swap.training.guidelines import learn_guidelines
from udpipe_swap.training.job import Job
from udpipe_swap.training.layers.speller import SpellingKeys
from udpipe_swap.training.loop import CHECKPOINT, Run, fit, shuffled_batches
from udpipe_swap.training.networks.encoders import TransformerEncoder
from udpipe_swap.training.networks.parser import Network
from udpipe_swap.training.sampling import GoldAndSilver, ManyLanguages
from udpipe_swap.training.settings import Storage
from udpipe_swap.training.silver import SOFT_CHOICES, Silver
from udpipe_swap.training.treeless import with_trees

log = logging.getLogger(__name__)

# A larger treebank has enough steps without replays, which take 1.5 kB of memory a word.
_MOST_REMEMBERED_WORDS = 100_000
# A transformer would spend much of its time on dev, so it gets about so many words.
_REPORT_WORDS, _CALIBRATION_WORDS = 2000, 8000
_CALIBRATED_TREEBANKS, _FROZEN_BATCH_WORDS = 12, 4000
# The share of sentences, among many languages, whose treebank the network is not told.
_UNNAMED_SHARE = 0.08
# A set of features that gold lacks becomes a tag if the teacher gave it so often.
_LEAST_TAUGHT = 6
Treebanks = list[tuple[str, list[Sentence]]]


def train_parser(job: Job, folder: Path, scratch: Path) -> None:
    training = ParserTraining(job)
    parser = training.run(scratch / CHECKPOINT)
    save_parser(folder, parser, training.transformer, job.recipe.storage.bits)


class ParserTraining:
    def __init__(self, job: Job) -> None:
        self.job, self.recipe, recipe = job, job.recipe, job.recipe
        # A network that mostly trains with tags is judged with them.
        self.reads_tags = recipe.noise.tagged_share > 0.5 and recipe.encoder != "xlmr"
        self.start_pack = Pack.open(job.init).for_language(job.language) if job.init else None
        self.start = load_parser(self.start_pack, recipe.encoder) if self.start_pack else None
        load = None
        if self.start_pack and self.start and self.start.design.has_trees:
            load = partial(load_annotator, self.start_pack, recipe.encoder, job.device)
        data, self.has_trees = with_trees(job.data, load)
        self.job = replace(job, data=data)
        self.silver = Silver.load(job.silver_folder) if job.teacher else None
        torch.manual_seed(recipe.seed)
        treebanks = self._gold()
        self.gold_count = sum(len(sentences) for _, sentences in treebanks)
        if self.silver:
            treebanks += self._model_labelled(self.silver, treebanks[0][0])
        distinct = {id(s): s for _, sentences in treebanks for s in sentences}.values()
        forms = Counter(form for sentence in distinct for form in sentence.forms)
        is_soft = recipe.distillation.soft_targets and recipe.nonprojective == "keep"
        choices = SOFT_CHOICES if self.silver and is_soft else 1
        self.examples = Batch.of(treebanks, self.design.vocabulary, forms, choices)
        if self.silver and is_soft:
            self.silver.soften(self.examples, self.design.vocabulary)
        self.transformer = self._transformer() if recipe.encoder == "xlmr" else None
        self.network = self._network(forms)

    def _language(self, treebank: str) -> str:
        if self.job.data.is_multilingual:
            return language_of(treebank)
        return (self.start and self.start.design.language) or self.job.language

    @property
    def _is_factored(self) -> bool:
        """Whether it predicts features one by one, and so no XPOS."""
        has_begun_so = self.start is not None and self.start.design.tagger == "factored"
        return has_begun_so or self.job.data.is_multilingual

    def _as_learnt(self, sentences: list[Sentence], treebank: str) -> list[Sentence]:
        language, trees = self._language(treebank), self.recipe.method.teachable(sentences)
        if self._is_factored:
            # XPOS would multiply the tags, and nothing of it carries over between languages.
            trees = [replace(tree, xpos=[BLANK] * len(tree)) for tree in trees]
        return [replace(tree, forms=as_read(tree.forms, language)) for tree in trees]

    def _augmented(self, treebanks: Treebanks) -> Treebanks:
        share, random = self.recipe.noise.augmented_share, np.random.default_rng(self.recipe.seed)
        copies = [(n, augmented(part, self._language(n), share, random)) for n, part in treebanks]
        return copies if share else []

    def _gold(self) -> Treebanks:
        """The sentences of the treebanks, as the design that is made from them names them."""
        data, recipe, start = self.job.data, self.recipe, self.start
        trees = {name: self._as_learnt(part, name) for name, part in data.treebanks.items()}
        if not trees[data.name]:
            raise InputError("every tree is non-projective, so --nonprojective discard leaves none")
        if start and not data.is_multilingual:
            # A user's own trees go on from the treebank that the pack was for.
            if start.design.vocabulary.inventories:
                self.start = start = start.narrowed()
            own = start.design.vocabulary.treebanks[start.design.treebank]
            relatives = {name: part for name, part in trees.items() if name != data.name}
            trees = {own: trees[data.name] + relatives.pop(own, []), **relatives}
        labels = start.design.vocabulary if start else Vocabulary()
        if data.is_multilingual:
            vocabulary.learn_inventories(labels, trees)
        else:
            vocabulary.learn(labels, trees, recipe.storage.scripts)
            if self._is_factored:
                vocabulary.give_commonest_xpos(labels, data.treebanks[data.name])
        fresh = Design(
            recipe.network,
            labels,
            recipe.system,
            "xlmr" if recipe.encoder == "xlmr" else "char",
            "factored" if data.is_multilingual else "joint",
            labeller_for(recipe.system),
            language=self._language(data.name),
        )
        first = labels.treebanks.index(next(iter(trees)))
        self.design = replace(
            start.design if start else fresh,
            beam=recipe.beam,
            treebank=first,
            language=fresh.language,
        )
        if most := recipe.transformer.treebank_words:
            trees = {name: thinned(part, most) for name, part in trees.items()}
        copies = self._augmented([*trees.items()])
        if not data.is_multilingual:
            vocabulary.learn_from_teacher(labels, [s for _, part in copies for s in part], 1)
        return replace(data, treebanks=trees).balanced() + copies

    def _model_labelled(self, silver: Silver, treebank: str) -> Treebanks:
        """The teacher's own sentences come last, where their soft targets go."""
        sentences = self._as_learnt(silver.sentences, treebank)
        gives_xpos = any(xpos != BLANK for _, xpos, _ in silver.tags)
        least = 0 if gives_xpos else _LEAST_TAUGHT
        vocabulary.learn_from_teacher(self.design.vocabulary, sentences, least)
        return [*self._augmented([(treebank, sentences)]), (treebank, sentences)]

    def _transformer(self) -> Transformer:
        settings, treebanks = self.recipe.transformer, len(self.design.vocabulary.treebanks)
        if self.start_pack:
            started = load_transformer(self.start_pack)
            vectors = started.treebank_vectors
            vectors.data = torch.nn.functional.pad(vectors, (0, 0, 0, treebanks - len(vectors)))
            return started
        rank = settings.adapter_rank if settings.adapters else 0
        return Transformer(
            settings.base_model, settings.layers, settings.fixed_layers, rank, treebanks
        )

    def _network(self, forms: Counter[str]) -> Network:
        recipe, silver, width = self.recipe, self.silver, self.design.shape.word_width
        keys = SpellingKeys.count(forms, recipe.storage.words, recipe.storage.pieces)
        pretrained = None
        if self.job.vectors:
            pretrained = vectors.by_key(*vectors.read_vectors(self.job.vectors), width)
        elif silver and silver.words and recipe.distillation.teacher_vectors and not self.start:
            words = as_read(silver.words, self.design.language)
            pretrained = vectors.by_key(words, silver.word_vectors, width)
            if recipe.storage.words < Storage.words:
                # In a table that is cut down for size, they only start the rows that it has.
                is_kept = np.isin(pretrained[0], keys.words)
                pretrained = pretrained[0][is_kept], pretrained[1][is_kept]
        if pretrained:
            keys.words = np.union1d(keys.words, pretrained[0])
        if self.start:
            keys = keys.with_those_of(self.start.tensors)
        network = Network(self.design, recipe.teaching, keys, self.transformer)
        speller = network.encoder.speller
        network.encoder.types = types = speller.spell(forms)
        if pretrained:
            counts = np.bincount(types.words, list(forms.values()), len(keys.words) + 2)
            vectors.start_from(speller, *pretrained, counts)
        if self.start:
            network.restore(self.start.tensors)
        return network

    def run(self, checkpoint: Path) -> StoredParser:
        recipe, examples, job = self.recipe, self.examples, self.job
        lengths, names = np.diff(examples.offsets), self.design.vocabulary.treebanks
        gold, silver = np.split(np.arange(len(lengths)), [self.gold_count])
        epochs = recipe.parser.epochs_for(int(lengths[gold].sum()))
        share = recipe.distillation.ratio * lengths[gold].sum() / max(lengths[silver].sum(), 1)
        each = min(round(share * len(silver)), len(silver))
        sample = (
            ManyLanguages(names, examples.treebanks, lengths)
            if job.data.is_multilingual
            else GoldAndSilver(gold, np.random.default_rng(recipe.seed).permutation(silver), each)
        )
        blur, replays, rate = 0.3, 0, recipe.transformer.learning_rate
        if recipe.transformer.frozen and isinstance(self.network.encoder, TransformerEncoder):
            self.network.encoder.frozen = self._frozen_vectors().to(job.device)
        elif self.transformer and isinstance(self.network.encoder, TransformerEncoder):
            # A transformer pays for padding, so its batches hold like numbers of subwords.
            words = self.transformer.subwords([f for s in examples.sentences for f in s.forms])
            sizes = np.add.reduceat(np.fromiter(map(len, words), int), examples.offsets[:-1])
            lengths, blur = sizes * lengths.sum() / sizes.sum(), 0.04
            if lengths.sum() <= _MOST_REMEMBERED_WORDS and not each:
                replays = recipe.transformer.replays
                self.network.encoder.remember(len(examples.rows))
            if self.transformer.adapter_rank:
                rate = recipe.transformer.adapter_learning_rate
            self.transformer.round_fixed_weights(job.device)

        def batches(epoch: int, random: np.random.Generator, progress: float) -> list[Batch]:
            chosen, size = sample(epoch, random, progress), recipe.parser.batch_words
            if job.data.is_multilingual:
                is_unnamed = random.random(len(lengths)) < _UNNAMED_SHARE
                unnamed = names.index(ANY_TREEBANK)
                examples.signals = np.where(is_unnamed, unnamed, examples.treebanks)
            groups = shuffled_batches(lengths[chosen], size, random, blur)
            steps = [examples.select(chosen[group]) for group in groups]
            if not (replays and epoch):
                return steps
            for _ in range(replays):
                groups = shuffled_batches(lengths[gold], 2 * size, random)
                steps += [examples.select(group, is_replay=True) for group in groups]
            return [steps[index] for index in random.permutation(len(steps))]

        run = Run(
            "parser", recipe.parser, epochs, recipe.seed, job.device, checkpoint, self._report
        )
        run = replace(run, transformer_rate=rate, reports=1) if self.transformer else run
        fit(self.network, self.network.loss, batches, run)
        parser = self._calibrated()
        parser.design = replace(parser.design, has_trees=self.has_trees)
        parser.guidelines = self._guidelines() if self.has_trees else {}
        parser.dictionary = self.start.dictionary if self.start else None
        return parser

    def _guidelines(self) -> dict[str, Guidelines]:
        data, own = self.job.data, self.design.vocabulary.treebanks[self.design.treebank]
        treebanks = data.treebanks if data.is_multilingual else {own: data.treebanks[data.name]}
        return {
            name: guidelines
            for name, sentences in treebanks.items()
            if (guidelines := learn_guidelines(self._language(name), sentences))
        }

    def _frozen_vectors(self) -> torch.Tensor:
        examples, transformer = self.examples, self._transformer().for_parsing(self.job.device)
        vectors = torch.empty(len(examples.rows), transformer.width, dtype=torch.half)
        for chosen in batches_by_length(np.diff(examples.offsets), _FROZEN_BATCH_WORDS):
            batch = examples.select(chosen)
            with torch.no_grad():
                found = transformer([s.forms for s in batch.sentences], batch.treebanks)
            vectors[batch.rows] = found.half().cpu()
        log.info("parser: the transformer has read %s words", f"{len(vectors):,}")
        return vectors

    def _stored(self) -> StoredParser:
        return StoredParser(self.design, self.network.export() | UNCALIBRATED)

    def _calibrated(self) -> StoredParser:
        stored, data, trials = self._stored(), self.job.data, []
        names = list(data.devs)[:: len(data.devs) // _CALIBRATED_TREEBANKS + 1]
        for name in names:
            treebank, language = self.design.vocabulary.treebanks.index(name), language_of(name)
            own = replace(stored, design=replace(self.design, treebank=treebank, language=language))
            dev = thinned(data.devs[name], 2 * _CALIBRATION_WORDS / len(names))
            trials.append((own.annotator(self.transformer), dev))
        dev = thinned(data.dev, _CALIBRATION_WORDS) if self.transformer else data.dev
        trials = trials or [(stored.annotator(self.transformer), dev)]
        stored.tensors |= calibrate(trials, self.reads_tags, self.recipe.lookahead)
        return stored

    def _report(self) -> str:
        dev = thinned(self.job.data.dev, _REPORT_WORDS if self.transformer else np.inf)
        scores = report(self._stored().annotator(self.transformer), dev, self.reads_tags)
        return scores if self.has_trees else scores.partition(", UAS")[0]
