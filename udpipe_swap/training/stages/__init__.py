"""The stages of training. Each makes one part of a pack in `folder`, with `scratch` to itself."""

import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.method import Method
from udpipe_swap.packs.parts.stanza import STANZA_MODEL
from udpipe_swap.training.job import Job
from udpipe_swap.training.layers.optimiser import Optimiser, Rates
from udpipe_swap.training.settings import scaled
from udpipe_swap.training.silver import read_silver_sentences
from udpipe_swap.training.stages.enhancement import train_enhancement
from udpipe_swap.training.stages.lemmatizer import train_lemmatizer
from udpipe_swap.training.stages.parser import train_parser
from udpipe_swap.training.stages.tokenizer import train_native_tokenizer, train_xlmr_tokenizer


def _with_silver(job: Job) -> list[Sentence]:
    """Gold, and teacher-labelled sentences up to three times its size or the tagger's appetite."""
    gold = job.data.alike().sentences()
    if not job.teacher:
        return gold
    silver = read_silver_sentences(job.silver_folder)
    order = np.random.default_rng(job.recipe.seed).permutation(len(silver))
    count = max(min(8 * len(gold), 15_000), len(gold) // 2)
    return gold * 2 + [silver[index] for index in order[:count]]


def _stanza_stage(
    name: str, sentences: Callable[[Job], list[Sentence]], amount: str = ""
) -> Callable[[Job, Path, Path], None]:
    def train(job: Job, folder: Path, scratch: Path) -> None:
        from udpipe_swap.backends.stanza import training as stanza_training

        settings, train = job.recipe.stanza, sentences(job)
        # Even a tiny treebank needs some steps to get going, and a huge one need not be seen whole.
        words = min(max(sum(map(len, train)), 10_000), 250_000)
        size = scaled(getattr(settings, amount), words) if amount else 0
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
            lambda model, rate: Optimiser(model, Rates(rate, 3 * rate, 10 * rate, 0.05)),
        )
        trained = getattr(stanza_training, f"train_{name}")(task)
        stanza_training.save_compactly(trained, folder / STANZA_MODEL, settings.rounded)

    return train


@dataclass(frozen=True)
class Stage:
    """`settings` are the recipe's entries that shape the result, beside the seed."""

    train: Callable[[Job, Path, Path], None]
    settings: tuple[str, ...]
    reads_silver: bool = False
    # Whether it reads the reference lexicon and the unlabelled text.
    reads_words: bool = False
    uses_torch: bool = True
    # Whether a sentence has anything to teach it.
    has_data: Callable[[Sentence], bool] = bool

    def learns_from_teacher(self, job: Job) -> bool:
        is_tokenizer = self.settings == _OF_TOKENIZERS and job.recipe.distillation.tokenizer_words
        return job.teacher is not None and (self.reads_silver or bool(is_tokenizer))

    def settings_of(self, job: Job) -> dict[str, Any]:
        recipe, chosen = asdict(job.recipe), {"seed": job.recipe.seed}
        for path in self.settings + ("distillation",) * self.learns_from_teacher(job):
            value: Any = recipe
            for name in path.split("."):
                value = value[name]
            chosen[path] = value
        return chosen


_PARSER = Stage(
    train_parser,
    (*vars(Method()), "lookahead", "network", "noise", "losses", "parser", "storage"),
    reads_silver=True,
)
_OF_TOKENIZERS = ("native_tokenizer", "storage")
# The slowest first, so that the cores finish together.
STAGES = {
    "xlmr-parser": replace(_PARSER, settings=(*_PARSER.settings, "transformer")),
    "xlmr-tokenizer": Stage(train_xlmr_tokenizer, _OF_TOKENIZERS, reads_words=True),
    "char-parser": _PARSER,
    "stanza-tagger": Stage(
        _stanza_stage("tagger", _with_silver, "tagger_steps"),
        ("stanza.tagger_steps", "stanza.tagger_flags", "stanza.rounded"),
        reads_silver=True,
    ),
    "stanza-tokenizer": Stage(
        _stanza_stage("tokenizer", lambda job: job.data.spaced_sentences(), "tokenizer_steps"),
        ("stanza.tokenizer_steps", "stanza.tokenizer_flags", "stanza.rounded"),
    ),
    "lemmatizer": Stage(
        train_lemmatizer,
        ("lemmatizer",),
        reads_silver=True,
        reads_words=True,
        uses_torch=False,
        has_data=lambda sentence: set(sentence.lemmas) != {BLANK},
    ),
    "native-tokenizer": Stage(train_native_tokenizer, _OF_TOKENIZERS, reads_words=True),
    "enhancement": Stage(
        train_enhancement,
        (),
        uses_torch=False,
        has_data=lambda sentence: BLANK not in sentence.deps,
    ),
    "stanza-mwt": Stage(
        _stanza_stage("mwt", lambda job: job.data.sentences()),
        ("stanza.mwt_flags", "stanza.rounded"),
        has_data=lambda s: bool(s.multiwords),
    ),
}
