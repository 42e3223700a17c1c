"""Training the parser, with its tagger."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.constraints.guidelines import Guidelines
from udpipe_swap.model.stored import StoredParser
from udpipe_swap.packs.pack import language_of
from udpipe_swap.packs.parts.parser import load_annotator, load_parser, save_parser
from udpipe_swap.training.data import TrainingData, thinned
from udpipe_swap.training.job import Job
from udpipe_swap.training.loop import CHECKPOINT, Run, fit
from udpipe_swap.training.networks.parser import Network
from udpipe_swap.training.parser.checking import UNCALIBRATED, calibrate, dev_scores
from udpipe_swap.training.parser.epochs import Epochs
from udpipe_swap.training.parser.guidelines import learn_guidelines
from udpipe_swap.training.parser.network import first_network, first_transformer
from udpipe_swap.training.parser.treeless import with_trees
from udpipe_swap.training.parser.trees import Trees
from udpipe_swap.training.silver import Silver

# A transformer would spend much of its time on dev, so it gets about so many words.
_REPORT_WORDS, _CALIBRATION_WORDS = 2000, 8000
_CALIBRATED_TREEBANKS = 12


def train_parser(job: Job, folder: Path, scratch: Path) -> None:
    training = ParserTraining.of(job)
    parser = training.run(scratch / CHECKPOINT)
    save_parser(folder, parser, training.transformer, job.recipe.storage.bits)


@dataclass(frozen=True)
class ParserTraining:
    job: Job
    trees: Trees
    network: Network
    transformer: Transformer | None

    @classmethod
    def of(cls, job: Job) -> "ParserTraining":
        recipe, pack, start, load = job.recipe, job.start, None, None
        if pack:
            start = load_parser(pack, recipe.encoder)[0]
            if start.design.vocabulary.inventories and not job.data.is_multilingual:
                start = start.narrowed()
            if start.design.has_trees:
                load = partial(load_annotator, pack, recipe.encoder, job.device)
        data, has_trees = with_trees(job.data, load)
        job, silver = (
            replace(job, data=data),
            Silver.load(job.silver_folder) if job.teacher else None,
        )
        trees = Trees.of(job, start.design if start else None, silver)
        trees = replace(trees, design=replace(trees.design, has_trees=has_trees))
        torch.manual_seed(recipe.seed)
        treebanks = len(trees.design.vocabulary.treebanks)
        transformer = first_transformer(job, treebanks) if recipe.encoder == "xlmr" else None
        network = first_network(job, trees, transformer, start.tensors if start else {}, silver)
        return cls(job, trees, network, transformer)

    def run(self, checkpoint: Path) -> StoredParser:
        job, recipe, transformer = self.job, self.job.recipe, self.transformer
        epochs = Epochs(job, self.trees, self.network, transformer)
        run = Run(
            "parser", recipe.parser, epochs.count, recipe.seed, job.device, checkpoint, self._report
        )
        run.memory, run.score = epochs.memory, lambda: self._dev_scores()["LAS"]
        if transformer:
            settings, run.reports = recipe.transformer, 1
            run.transformer_rate = (
                settings.adapter_learning_rate
                if transformer.adapter_rank
                else settings.learning_rate
            )
            if settings.frozen:
                reader = first_transformer(job, len(transformer.treebank_vectors))
                epochs.freeze(reader.for_parsing(job.device))
            else:
                epochs.batch_by_subwords(transformer)
                transformer.round_fixed_weights(job.device)
        fit(self.network, epochs.loss, epochs.steps, run)
        parser = self._stored()
        parser.tensors |= self._calibration(parser)
        parser.guidelines = _guidelines(job.data, parser) if parser.design.has_trees else {}
        return parser

    @property
    def _reads_tags(self) -> bool:
        """A network that mostly trains with tags is judged with them."""
        return self.job.recipe.noise.tagged_share > 0.5 and not self.transformer

    def _stored(self) -> StoredParser:
        return StoredParser(self.trees.design, self.network.export() | UNCALIBRATED)

    def _calibration(self, stored: StoredParser) -> Tensors:
        data, design, trials = self.job.data, stored.design, []
        names = list(data.devs)[:: len(data.devs) // _CALIBRATED_TREEBANKS + 1]
        for name in names:
            own = replace(
                design, treebank=design.vocabulary.treebanks.index(name), language=language_of(name)
            )
            dev = thinned(data.devs[name], 2 * _CALIBRATION_WORDS / len(names))
            trials.append((replace(stored, design=own).annotator(self.transformer), dev))
        dev = thinned(data.dev, _CALIBRATION_WORDS) if self.transformer else data.dev
        trials = trials or [(stored.annotator(self.transformer), dev)]
        return calibrate(trials, self._reads_tags, self.job.recipe.lookahead)

    def _dev_scores(self) -> dict[str, float]:
        dev = thinned(self.job.data.dev, _REPORT_WORDS if self.transformer else np.inf)
        return dev_scores(self._stored().annotator(self.transformer), dev, self._reads_tags)

    def _report(self) -> str:
        shown = ("UPOS", "UFeats") * (not self._reads_tags) + (
            "UAS",
            "LAS",
        ) * self.trees.design.has_trees
        scores = self._dev_scores()
        given = "tokens and tags" if self._reads_tags else "tokens"
        return ", ".join(f"{name} {scores[name]:.2f}" for name in shown) + f" (gold {given})"


def _guidelines(data: TrainingData, parser: StoredParser) -> dict[str, Guidelines]:
    design = parser.design
    if data.is_multilingual:
        learnt = {
            name: learn_guidelines(language_of(name), own) for name, own in data.treebanks.items()
        }
    else:
        followed = design.vocabulary.treebanks[design.treebank]
        learnt = {followed: learn_guidelines(design.language, data.treebanks[data.name])}
    return {name: guidelines for name, guidelines in learnt.items() if guidelines}
