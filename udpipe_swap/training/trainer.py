"""Training a pack: which parts to make, which to keep, and putting them together."""

import logging
import shutil
from dataclasses import replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from filelock import FileLock, Timeout

from udpipe_swap.errors import UdpipeSwapError, UsageError
from udpipe_swap.packs import assembly
from udpipe_swap.packs.migration import FORMER_DEFAULTS
from udpipe_swap.packs.pack import MANIFEST, STAGE_OF_PART, Pack
from udpipe_swap.packs.parts.parser import load_parser
from udpipe_swap.pipeline.options import check_device
from udpipe_swap.system.process import usable_cores
from udpipe_swap.training.job import Job
from udpipe_swap.training.order import STAGE_NAMES, Order
from udpipe_swap.training.records import SILVER, Record, is_made_as, records_of
from udpipe_swap.training.runner import Runner, begun_fingerprint, result_folder
from udpipe_swap.training.scores import DEV_SCORES, score_pack
from udpipe_swap.training.stages import STAGES

log = logging.getLogger(__name__)

# A run that was just killed takes a moment to let go.
_LOCK_SECONDS = 10
_XLMR_PARTS = ["xlmr-parser", "xlmr-tokenizer"]
Parts = dict[str, tuple[Path, Record]]


def train(order: Order) -> Pack:
    order.recipe()
    check_device(order.device)
    output = order.output.resolve()
    if (
        output.exists()
        and not (output / MANIFEST).exists()
        and (output.is_file() or any(output.iterdir()))
    ):
        raise UsageError(f"{order.output} exists and is not a pack: choose a new --output")
    job = as_begun(order, order.job())
    work, records = job.work, records_of(job)
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work / "lock", timeout=_LOCK_SECONDS):
            assembly.recover(output, work / "former")
            pack = assembly.install(_build(order, job, records), output, work / "former")
    except Timeout:
        raise UdpipeSwapError(f"another run is training {order.output}: wait for it") from None
    shutil.rmtree(work)
    return pack


def as_begun(order: Order, job: Job) -> Job:
    """A parser that was begun or made under an earlier release's defaults keeps them."""
    part = "char-parser"
    known = [begun_fingerprint(job, part)]
    if (order.output / MANIFEST).exists() and not order.stages:
        known.append(Pack.open(order.output).manifest["parts"].get(part, {}).get("fingerprint"))
    if not any(known):
        return job
    begun = replace(
        job, recipe=replace(order, settings=[FORMER_DEFAULTS, *order.settings]).recipe()
    )
    record = records_of(begun)[part]
    return begun if any(is_made_as(record, found) for found in known) else job


def parts_to_train(order: Order) -> list[str]:
    job = as_begun(order, order.job())
    return _plan(order, job, records_of(job))[1]


def _plan(order: Order, job: Job, records: dict[str, Record]) -> tuple[Parts, list[str]]:
    """The parts that there are, and the names of those to train."""
    former = Pack.open(order.output) if (order.output / MANIFEST).exists() else None
    start = Pack.open(job.init) if job.init else None
    # What was trained in the output before prevails over what --init brings.
    parts = _parts_of(start) | _parts_of(former)
    to_train: list[str] = []
    for name in _wanted_parts(order, job, start):
        is_made = name in parts and is_made_as(records[name], parts[name][1]["fingerprint"])
        if is_made and not (order.redoes_stages and STAGE_OF_PART[name] in order.stages):
            log.info("%s: up to date", name)
        elif name == "xlmr-tokenizer" and "xlmr-parser" not in [*parts, *to_train]:
            log.info("%s: the pack has no xlmr parser, whose transformer it would read", name)
        elif _has_something_to_learn(name, job):
            to_train.append(name)
            if start and name.startswith("stanza"):
                log.warning("%s: Stanza's trainers start from nothing, not from --init", name)
        elif not start:
            log.debug("%s: the treebank has nothing for it to learn", name)
            parts.pop(name, None)

    outlives = start and "reads" in parts.get("xlmr-tokenizer", (None, {}))[1]
    if "xlmr-parser" in to_train and not outlives and "xlmr-tokenizer" in parts:
        del parts["xlmr-tokenizer"]
        # It read the former transformer, and a pack must not be left without a tokenizer.
        to_train += ["xlmr-tokenizer"] * (not any("tokenizer" in n for n in [*parts, *to_train]))
    return parts, to_train


def _has_something_to_learn(part: str, job: Job) -> bool:
    if any(map(STAGES[part].has_data, chain(*job.data.treebanks.values(), job.data.dev))):
        return True
    # The start's lemmatizer may be one of many, or lie in the parser that is being replaced.
    start = job.start if part == "lemmatizer" and not job.data.is_multilingual else None
    return bool(start and load_parser(start, job.recipe.encoder)[1])


def _build(order: Order, job: Job, records: dict[str, Record]) -> Pack:
    (parts, to_train), cores = _plan(order, job, records), order.threads or usable_cores()
    runner = Runner(job, records)
    if any(STAGES[name].learns_from_teacher(job) for name in to_train):
        runner.run([SILVER], 1, cores)
    about = order.description(job) | {
        "stanza_version": version("stanza"),
        "udpipe_swap_version": version("udpipe-swap"),
    }
    # Only a transformer has products large enough to share among cores.
    runner.run([name for name in to_train if name not in _XLMR_PARTS], cores, 1)
    runner.run([name for name in to_train if name == "xlmr-parser"], 1, cores)
    parts |= {name: (result_folder(job, name), records[name]) for name in to_train}
    if "xlmr-tokenizer" in to_train:
        assembly.assemble(job.pack_folder, about, {"xlmr-parser": parts["xlmr-parser"]})
        runner.run(["xlmr-tokenizer"], 1, cores)

    pack = assembly.assemble(job.pack_folder, about, parts)
    if (order.output / MANIFEST).exists() and not to_train:
        pack.manifest["scores"] = Pack.open(order.output).manifest.get("scores", {})
    else:
        scores = score_pack(pack.for_language(job.data.name), job.data.dev, job.device, cores)
        pack.manifest["scores"] = {DEV_SCORES: scores}
    assembly.write_manifest(pack)
    return pack


def _parts_of(pack: Pack | None) -> Parts:
    """A pack's sound parts. A damaged one is left out, and so trained again."""
    parts: Parts = {}
    for name, entry in pack.manifest["parts"].items() if pack else ():
        try:
            if pack and pack.files(name):
                parts[name] = (
                    pack.folder / name,
                    entry | {"fingerprint": entry.get("fingerprint")},
                )
        except UdpipeSwapError as error:
            log.warning("%s", error)
    return parts


def _wanted_parts(order: Order, job: Job, start: Pack | None) -> list[str]:
    """With --init the front end is kept, since a few hundred sentences would train a worse one."""
    # Stanza's expander is only for a pack that has no native tokenizer.
    unasked = ["mwt"] + ["tagger"] * (job.recipe.encoder != "tags")
    unasked += ["stanza-tokenizer"] * (not job.recipe.stanza.tokenizer_steps)
    stages = order.stages or (["parser"] if start else [s for s in STAGE_NAMES if s not in unasked])
    stages = stages + ["lemmatizer"] * ("parser" in stages)
    if order.is_multilingual:
        stages = [
            stage for stage in stages if stage in ("parser", "lemmatizer", "native-tokenizer")
        ]
    unwanted = ["char-parser"] if job.recipe.encoder == "xlmr" else _XLMR_PARTS
    if order.is_multilingual and job.recipe.encoder == "xlmr":
        unwanted.append("native-tokenizer")
    return [name for name in STAGES if STAGE_OF_PART[name] in stages and name not in unwanted]
