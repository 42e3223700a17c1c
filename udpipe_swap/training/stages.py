"""The stages of training. Each makes one part of a pack in `folder`, with `scratch` to itself."""

import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.corpus.spacing import NO_SPACE, raw_text
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.frontend import stanza_training
from udpipe_swap.frontend.native import NativeTokenizer
from udpipe_swap.frontend.native_network import Atoms, SegmenterNetwork
from udpipe_swap.frontend.segmentation import Passage, Segmenter
from udpipe_swap.neural.arrays import Array
from udpipe_swap.neural.layers import Layers
from udpipe_swap.packs import parts
from udpipe_swap.packs.pack import Pack
from udpipe_swap.parser.method import Method
from udpipe_swap.training.job import Job
from udpipe_swap.training.loop import Run, fit, shuffled_batches
from udpipe_swap.training.parser_stage import Aids, ParserTraining
from udpipe_swap.training.settings import scaled
from udpipe_swap.training.silver import Silver

_CHECKPOINT = "checkpoint.pt"


def _gold(job: Job) -> list[Sentence]:
    return [sentence for _, sentences in job.data.balanced() for sentence in sentences]


def _spaced_gold(job: Job) -> list[Sentence]:
    """A treebank that records no spacing would teach that punctuation stands apart."""
    spaced = [
        sentence
        for _, sentences in job.data.balanced()
        if any(NO_SPACE in misc for s in sentences for misc in s.misc)
        for sentence in sentences
    ]
    return spaced or _gold(job)


def train_segmenter(job: Job, folder: Path, scratch: Path) -> None:
    recipe, atoms = job.recipe, Atoms(_spaced_gold(job))
    torch.manual_seed(recipe.seed)
    network = SegmenterNetwork(atoms)

    def batches(epoch: int, random: np.random.Generator) -> list[list[Array]]:
        passages = atoms.passages(random)
        groups = shuffled_batches(
            np.array([len(p) for p in passages]), recipe.segmenter.batch_words, random
        )
        return [[passages[index] for index in group] for group in groups]

    def report() -> str:
        segmenter = Segmenter(
            NativeTokenizer(Layers(network.export()), atoms.divisions), verbatim=True
        )
        found = segmenter(Passage(raw_text(job.data.dev)))
        for sentence in found:
            # The scorer wants a tree, though any will do here.
            sentence.heads = [0] + [1] * (len(sentence) - 1)
        scores = score_sentences(job.data.dev, found)
        return ", ".join(f"{name} {scores[name].f1:.2f}" for name in ("Words", "Sentences"))

    epochs = recipe.segmenter.epochs_for(len(atoms.forms))
    run = Run(
        "segmenter",
        recipe.segmenter,
        epochs,
        recipe.seed,
        job.device,
        scratch / _CHECKPOINT,
        report,
    )
    fit(network, batches, run)
    parts.save_native_tokenizer(folder, atoms.divisions, network.export())


def train_parser(job: Job, folder: Path, scratch: Path) -> None:
    aids = Aids(silver=Silver.load(job.silver_folder) if job.teacher else None, vectors=job.vectors)
    if job.init:
        aids.start, aids.start_transformer = parts.load_parser(
            Pack.open(job.init), job.recipe.encoder
        )
    training = ParserTraining(job.data, job.recipe, aids)
    parts.save_parser(folder, training.run(scratch / _CHECKPOINT, job.device), training.transformer)


def _with_silver(job: Job) -> list[Sentence]:
    """Gold, and teacher-labelled sentences up to three times its size or the tagger's appetite."""
    gold = _gold(replace(job, data=job.data.alike()))
    if not job.teacher:
        return gold
    silver = Silver.load(job.silver_folder).sentences
    order = np.random.default_rng(job.recipe.seed).permutation(len(silver))
    count = max(min(8 * len(gold), 15_000), len(gold) // 2)
    return gold * 2 + [silver[index] for index in order[:count]]


def _stanza_stage(
    name: str, sentences: Callable[[Job], list[Sentence]], amount: str = ""
) -> Callable[[Job, Path, Path], None]:
    def train(job: Job, folder: Path, scratch: Path) -> None:
        settings, train = job.recipe.stanza, sentences(job)
        size = (
            scaled(getattr(settings, amount), min(sum(map(len, train)), 250_000)) if amount else 0
        )
        # Stanza's trainers keep no optimiser state, so a stage that was cut off starts again.
        shutil.rmtree(scratch)
        scratch.mkdir()
        task = stanza_training.StanzaJob(
            train,
            job.data.dev,
            scratch,
            size,
            getattr(settings, f"{name}_flags"),
            job.recipe.seed,
            job.device,
        )
        shutil.move(getattr(stanza_training, f"train_{name}")(task), folder / parts.STANZA_MODEL)

    return train


@dataclass(frozen=True)
class Stage:
    """`settings` are the recipe's entries that shape the result, beside the seed."""

    train: Callable[[Job, Path, Path], None]
    settings: tuple[str, ...]
    reads_silver: bool = False
    has_data: Callable[[Sentence], bool] = bool

    def settings_of(self, job: Job) -> dict[str, Any]:
        recipe, chosen = asdict(job.recipe), {"seed": job.recipe.seed}
        for path in self.settings + ("distillation",) * (
            self.reads_silver and job.teacher is not None
        ):
            value: Any = recipe
            for name in path.split("."):
                value = value[name]
            chosen[path] = value
        return chosen


_PARSER = Stage(
    train_parser,
    (*vars(Method()), "foresight", "network", "noise", "losses", "parser"),
    reads_silver=True,
)
# The slowest first, so that the cores finish together.
STAGES = {
    "xlmr-parser": replace(_PARSER, settings=(*_PARSER.settings, "transformer")),
    "char-parser": _PARSER,
    "stanza-tagger": Stage(
        _stanza_stage("tagger", _with_silver, "tagger_steps"),
        ("stanza.tagger_steps", "stanza.tagger_flags"),
        reads_silver=True,
    ),
    "stanza-tokenizer": Stage(
        _stanza_stage("tokenizer", _spaced_gold, "tokenizer_steps"),
        ("stanza.tokenizer_steps", "stanza.tokenizer_flags"),
    ),
    "stanza-lemmatizer": Stage(
        _stanza_stage("lemmatizer", _with_silver, "lemmatizer_words"),
        ("stanza.lemmatizer_words", "stanza.lemmatizer_flags"),
        reads_silver=True,
        has_data=lambda sentence: set(sentence.lemmas) != {BLANK},
    ),
    "native-tokenizer": Stage(train_segmenter, ("segmenter",)),
    "stanza-mwt": Stage(
        _stanza_stage("mwt", _gold), ("stanza.mwt_flags",), has_data=lambda s: bool(s.multiwords)
    ),
}
