"""Running Stanza's own trainers, at sizes that suit a CPU. Each needs a process of its own."""

import json
import logging
import re
import shlex
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol
from unittest.mock import patch

import torch

from udpipe_swap.backends.quick_torch import quicken
from udpipe_swap.backends.stanza.frontend import LANGUAGE
from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.sentence import BLANK, Sentence, misc_value
from udpipe_swap.corpus.spacing import paragraphs

log = logging.getLogger(__name__)

_TOKENIZER = (
    "--max_seqlen 300 --batch_size 16 --lr0 0.004 --dropout 0.2 --unit_dropout 0.15 "
    "--feat_unit_dropout 0.15 --sent_drop_prob 0.05"
)
_MWT = "--hidden_dim 64 --emb_dim 32 --dropout 0.2 --emb_dropout 0.1 --lr 0.004 --batch_size 32"
_TAGGER = (
    "--no_pretrain --share_hid --num_layers 1 --hidden_dim 96 --char_hidden_dim 128 "
    "--char_emb_dim 32 --transformed_dim 96 --word_emb_dim 64 --word_cutoff 2 "
    "--deep_biaff_hidden_dim 128 --composite_deep_biaff_hidden_dim 32 --batch_size 24 "
    "--dropout 0.15 --word_dropout 0.1 --augment_nopunct 0.1 --lr 0.005 --no_second_optim "
    "--fix_eval_interval"
)
# Stanza scores all of dev at each checkpoint, so it gets only so much of it.
_DEV_SENTENCES = 300
# Rounded weights go in steps of about this share of their standard deviation.
_ROUNDING = 1 / 6
# With these flags, the user has chosen an optimiser, or a run of a length that we do not know.
_OWN_COURSE = re.compile(r"--(optim|steps|max_steps|num_epoch|batch_size)")


class ScheduledOptimiser(Protocol):
    def step(self, progress: float) -> None:
        """`progress` goes from 0 to 1."""

    def zero_grad(self) -> None: ...


@dataclass
class StanzaJob:
    """`amount` is in steps. Files go into `folder`.

    `optimiser` makes one for a model and its learning rate, in place of Stanza's Adam, which keeps
    one rate throughout and takes three times the steps to get as far.
    """

    train: list[Sentence]
    dev: list[Sentence]
    folder: Path
    amount: int
    flags: str
    seed: int
    device: str
    optimiser: Callable[[torch.nn.Module, float], ScheduledOptimiser] | None = None

    @property
    def check_interval(self) -> int:
        """Stanza keeps the model of its best check, which with our falling rate is the last."""
        return min(self.amount, 50) if _OWN_COURSE.search(self.flags) else self.amount

    def run(self, name: str, script: ModuleType, ours: str, length: int, **options: Any) -> Path:
        """`length` is the number of steps that `options` come to. 0 keeps Stanza's optimiser."""
        options |= {"shorthand": f"{LANGUAGE}_pack", "seed": self.seed, "device": self.device}
        options |= {"save_dir": self.folder, "save_name": "trained.pt"}
        flags = []
        for option, value in options.items():
            # Stanza reads ; and % in a path as its own syntax, so it never sees the folder's.
            flags += [
                f"--{option}",
                str(value.relative_to(self.folder) if isinstance(value, Path) else value),
            ]
        stanza_log = logging.getLogger("stanza")
        stanza_log.handlers, stanza_log.propagate = [_DevScores(name)], False
        # The script has no argument for its trainer's class.
        trainer = self._quick_trainer(script.Trainer, length)
        with chdir(self.folder), patch.object(script, "Trainer", trainer):
            script.main([*ours.split(), *flags, *shlex.split(self.flags)])
        return self.folder / "trained.pt"

    def _quick_trainer(self, stanzas: type, length: int) -> type:
        make = self.optimiser if length and not _OWN_COURSE.search(self.flags) else None

        def start(trainer: Any, *given: Any, **named: Any) -> None:
            stanzas.__init__(trainer, *given, **named)  # type: ignore[misc]
            if trainer.model is not None:
                quicken(trainer.model)
                if make:
                    rate = trainer.args.get("lr0") or trainer.args["lr"]
                    trainer.optimizer = _StepCounter(make(trainer.model, rate), length)
                    trainer.optimizers = {"all": trainer.optimizer}

        return type("QuickTrainer", (stanzas,), {"__init__": start})

    def write(self, name: str, sentences: list[Sentence]) -> Path:
        """Stanza reads no more than it needs, so that odd comments or MISC cannot upset it."""
        bare = []
        for sentence in sentences:
            blank = [BLANK] * len(sentence)
            tokens = [
                replace(token, misc=BLANK)
                for token in sentence.multiwords
                if token.last > token.first
            ]
            upos = ["X" if tag == BLANK else tag for tag in sentence.upos]
            bare.append(
                replace(
                    sentence,
                    comments=[],
                    empty_nodes=[],
                    deps=blank,
                    misc=blank,
                    multiwords=tokens,
                    upos=upos,
                )
            )
        path = self.folder / name
        path.write_text("".join(sentence.to_conllu() for sentence in bare), encoding="utf-8")
        return path

    def files(self) -> dict[str, Path]:
        return {
            "train_file": self.write("train.conllu", self.train),
            "eval_file": self.write("dev.conllu", self.dev[:_DEV_SENTENCES]),
        }


@dataclass
class _StepCounter:
    """A scheduled optimiser, as Stanza's trainers call one."""

    optimiser: ScheduledOptimiser
    length: int
    done: int = 0
    # Stanza sets rates through these, and must find none to set.
    param_groups = ()

    def step(self) -> None:
        self.done += 1
        self.optimiser.step(self.done / self.length)

    def zero_grad(self) -> None:
        self.optimiser.zero_grad()


class _DevScores(logging.Handler):
    """Passes on the dev scores from Stanza's log."""

    def __init__(self, stage: str) -> None:
        super().__init__()
        self.stage, self.count = stage, 0

    def emit(self, record: logging.LogRecord) -> None:
        if match := re.search(r"(?:^Dev score:|dev_score =)\s*([0-9.]+)", record.getMessage()):
            self.count += 1
            score = float(match[1]) * (100 if "=" in match[0] else 1)
            log.info("%s: check %d, Stanza's dev score %.2f", self.stage, self.count, score)


def save_compactly(checkpoint: Path, target: Path, rounded: bool) -> None:
    """In Stanza's format still, with its weights in 16 bits."""
    result = torch.load(checkpoint, map_location="cpu", weights_only=True)
    for name, weight in (result["model"] or {}).items():
        if weight.is_floating_point():
            if rounded and weight.ndim > 1 and weight.std() > 0:
                step = 2.0 ** torch.log2(weight.std() * _ROUNDING).round()
                weight = (weight / step).round() * step + 0.0
            result["model"][name] = weight.half()
    torch.save(result, target)


def _write_labelled_text(sentences: list[Sentence], stem: Path) -> tuple[Path, Path]:
    """Stanza's labels: 1 ends a token, 2 a sentence, and 3 and 4 do so for a multiword token."""
    texts, labels = [], []
    for paragraph in paragraphs(sentences):
        text, digits = [], []
        for sentence in paragraph:
            for written, misc, first, last in sentence.surface():
                form = visible(written) or "?"
                space = "" if misc_value(misc, "SpaceAfter") == "No" else " "
                label = 1 + (last == len(sentence)) + 2 * (last > first)
                text.append(form + space)
                digits.append(f"{'0' * (len(form) - 1)}{label}{'0' * len(space)}")
        texts.append("".join(text).rstrip(" "))
        labels.append("".join(digits)[: len(texts[-1])])
    paths = stem.with_suffix(".txt"), stem.with_suffix(".labels")
    for path, parts in zip(paths, (texts, labels), strict=True):
        path.write_text("\n\n".join(parts), encoding="utf-8")
    return paths


def train_tokenizer(job: StanzaJob) -> Path:
    from stanza.models import tokenizer

    text, labels = _write_labelled_text(job.train, job.folder / "train")
    dev_text, dev_labels = _write_labelled_text(job.dev[:_DEV_SENTENCES], job.folder / "dev")
    expansions = {
        token.form: [form.lower() for form in sentence.forms[token.first - 1 : token.last]]
        for sentence in job.train
        for token in sentence.multiwords
    }
    (job.folder / "mwt.json").write_text(json.dumps([[pair, 1] for pair in expansions.items()]))
    return job.run(
        "Stanza's tokenizer",
        tokenizer,
        _TOKENIZER,
        job.amount,
        lang=LANGUAGE,
        txt_file=text,
        label_file=labels,
        dev_txt_file=dev_text,
        dev_label_file=dev_labels,
        mwt_json_file=job.folder / "mwt.json",
        steps=job.amount,
        eval_steps=job.check_interval,
    )


def train_mwt(job: StanzaJob) -> Path:
    from stanza.models import mwt_expander
    from stanza.utils.datasets.contract_mwt import contract_mwt

    job.train = [sentence for sentence in job.train if sentence.multiwords]
    job.dev = [sentence for sentence in job.dev if sentence.multiwords] or job.train
    files, contracted = job.files(), job.folder / "contracted.conllu"
    contract_mwt(str(files["eval_file"]), str(contracted))
    tokens = sum(len(sentence.multiwords) for sentence in job.train)
    return job.run(
        "Stanza's multiword expander",
        mwt_expander,
        _MWT,
        0,
        lang=LANGUAGE,
        train_file=files["train_file"],
        eval_file=contracted,
        gold_file=files["eval_file"],
        output_file=job.folder / "predicted.conllu",
        num_epoch=min(max(20_000 // tokens, 2), 20),
    )


def train_tagger(job: StanzaJob) -> Path:
    from stanza.models import tagger

    return job.run(
        "Stanza's tagger",
        tagger,
        _TAGGER,
        job.amount,
        lang=LANGUAGE,
        **job.files(),
        max_steps=job.amount,
        eval_interval=job.check_interval,
        max_steps_before_stop=job.amount,
    )
