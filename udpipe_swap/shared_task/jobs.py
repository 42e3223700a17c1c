"""The two jobs of a run: training a pack, and scoring a test set. Either can be done twice."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.errors import InputError, UdpipeSwapError
from udpipe_swap.evaluation.scorer import METRICS, score_files
from udpipe_swap.packs.catalogue import find_pack, for_language
from udpipe_swap.packs.pack import Pack, language_of, sha256_of
from udpipe_swap.pipeline.analyser import PackAnalyser
from udpipe_swap.pipeline.files import FileRun
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.pipeline.workers import Cores
from udpipe_swap.shared_task.release import Plan
from udpipe_swap.system.children import call_logged
from udpipe_swap.system.files import write_atomically
from udpipe_swap.training.order import Order
from udpipe_swap.training.scores import DEV_SCORES, VARIANTS
from udpipe_swap.training.trainer import train
from udpipe_swap.trees.validity import tree_faults

log = logging.getLogger(__name__)

_MIXED_SENTENCES = 3000
Row = dict[str, Any]


@dataclass(frozen=True)
class RunFolder:
    root: Path

    def pack(self, name: str) -> Path:
        return self.root / "packs" / name

    def log(self, name: str) -> Path:
        return self.root / "logs" / f"{name}.log"

    def output(self, code: str, name: str) -> Path:
        return self.root / "outputs" / code / name

    def rows(self) -> list[Row]:
        return [
            json.loads(path.read_bytes()) for path in sorted(self.root.glob("outputs/*/*.json"))
        ]

    def record(self, row: Row) -> None:
        write_atomically(self.output(row["treebank"], f"{row['encoder']}.json"), json.dumps(row))


def _apart(name: str, function: Callable[[], None], log_file: Path) -> str:
    """Why it failed, or nothing."""
    try:
        call_logged(name, function, log_file)
    except (UdpipeSwapError, OSError) as error:
        return str(error)
    return ""


def train_pack(plan: Plan, order: Order, folder: RunFolder) -> str:
    return _apart(
        f"training {plan.name}", partial(_train, plan, order, folder), folder.log(plan.name)
    )


def _train(plan: Plan, order: Order, folder: RunFolder) -> None:
    files = list(plan.files)
    if plan.mixed:
        files.append(folder.output(plan.name, "mixed-sample.conllu"))
        write_atomically(files[-1], _mixed_sample(plan.mixed))
    if not files:
        raise InputError("no treebank here has anything to train on")
    train(replace(order, sources=files, dev=plan.dev, output=folder.pack(plan.name)))


def _mixed_sample(paths: tuple[Path, ...]) -> str:
    """Without XPOS and lemmas, which mean nothing in another language."""
    sample = []
    for path in paths:
        try:
            sentences = read_conllu_file(path)[: _MIXED_SENTENCES // len(paths) + 1]
        except InputError as error:
            log.warning("left out of the mixed sample: %s", error)
            continue
        sample += [
            replace(s, xpos=[BLANK] * len(s), lemmas=s.forms)
            for s in sentences
            if not tree_faults(s.heads)
        ]
    return "".join(sentence.to_conllu() for sentence in sample)


def score_treebank(
    training_failure: str,
    base: Row,
    gold: Path,
    pack: Path | str,
    encoders: list[str],
    order: Order,
    folder: RunFolder,
) -> str:
    """`base` has the row's treebank, group and note. A failure is recorded as a row of zeros.

    `pack` is the folder of one that the run trained, or the name of a pretrained one.
    """
    code = base["treebank"]
    scoring = partial(_score, base, gold, pack, encoders, order, folder)
    failure = training_failure or _apart(f"scoring {code}", scoring, folder.log(code))
    if failure:
        record_failure(base, encoders, failure, folder)
    return failure


def record_failure(base: Row, encoders: list[str], failure: str, folder: RunFolder) -> None:
    for encoder in encoders:
        zeros = dict.fromkeys(METRICS["2018"], 0.0)
        folder.record(base | zeros | {"encoder": encoder, "note": f"failed: {failure}"})


def _score(
    base: Row, gold: Path, model: Path | str, encoders: list[str], order: Order, folder: RunFolder
) -> None:
    code, text = base["treebank"], gold.with_suffix(".txt")
    if isinstance(model, Path):
        pack = Pack.open(model)
    else:
        pack = for_language(find_pack(model), language_of(code))
        if code in pack.manifest["treebanks"]:
            base = base | {"note": f"{base['note']}, and from some of this test set"}
    if not text.exists():
        text = folder.output(code, "test.txt")
        write_atomically(text, raw_text(read_conllu_file(gold)))
    for encoder in encoders:
        tokenizer = _better_tokenizer(pack, encoder) if isinstance(model, Path) else "xlmr"
        parts = pack.manifest["parts"]
        used = {
            name: parts[name]["files"] for name in parts if ("xlmr" in name) <= (encoder == "xlmr")
        }
        inputs = [used, tokenizer, sha256_of(gold), sha256_of(text)]
        record, output = (
            folder.output(code, f"{encoder}.json"),
            folder.output(code, f"{encoder}.conllu"),
        )
        if (
            output.exists()
            and record.exists()
            and json.loads(record.read_bytes()).get("inputs") == inputs
        ):
            continue
        options = Options(
            encoder=encoder,
            tokenizer=tokenizer,
            input_format="text",
            verbatim=True,
            device=order.device,
        )
        analyser = PackAnalyser(PackModels(options, pack))
        FileRun([str(text)], str(output)).run(analyser, Cores(1, order.threads or 1))
        scores = {name: score.f1 for name, score in score_files(gold, output).items()}
        log.info("%s, test from raw text: LAS %.2f", encoder, scores["LAS"])
        folder.record(
            base | scores | {"encoder": encoder, "tokenizer": tokenizer, "inputs": inputs}
        )


def _better_tokenizer(pack: Pack, encoder: str) -> str:
    """Of those that the pack was scored with, by LAS on dev; Stanza's where they tie."""
    dev = pack.manifest.get("scores", {}).get(DEV_SCORES, {})
    own = "xlmr" if encoder == "xlmr" else "char"
    scores = {VARIANTS[name][1]: dev[name]["LAS"] for name in dev if VARIANTS[name][0] == own}
    return max(scores, key=scores.__getitem__, default="stanza")
