"""Training a pack: which parts to make, which to keep, and putting them together."""

import hashlib
import json
import logging
import shutil
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from udpipe_swap.errors import InputError, UdpipeSwapError, UsageError, require_choice
from udpipe_swap.packs import assembly
from udpipe_swap.packs.pack import MANIFEST, STAGE_OF_PART, Pack, sha256_of
from udpipe_swap.packs.parts.parser import parser_part
from udpipe_swap.pipeline.options import DEVICES, check_device
from udpipe_swap.system.process import usable_cores
from udpipe_swap.training import provenance
from udpipe_swap.training.data import load_data
from udpipe_swap.training.job import Job
from udpipe_swap.training.runner import SILVER, Runner, result_folder
from udpipe_swap.training.scores import DEV_SCORES, score_pack
from udpipe_swap.training.settings import Recipe, build_recipe
from udpipe_swap.training.stages import STAGES

log = logging.getLogger(__name__)

STAGE_NAMES = tuple(dict.fromkeys(STAGE_OF_PART.values()))
# A run that was just killed takes a moment to let go.
_LOCK_SECONDS = 10
_XLMR_PARTS = ["xlmr-parser", "xlmr-tokenizer"]
Parts = dict[str, tuple[Path, dict[str, Any]]]


@dataclass
class Order:
    """What `train` was asked for. `settings` are changes to the recipe, the last prevailing.

    `about` overrides the language, licence or credit that the treebank's files give.
    """

    sources: list[Path] = field(default_factory=list)
    output: Path = Path()
    dev: Path | None = None
    settings: list[dict[str, Any]] = field(default_factory=list)
    stages: list[str] = field(default_factory=list)
    about: dict[str, str] = field(default_factory=dict)
    threads: int | None = None
    device: str = "cpu"
    init: Path | None = None
    teacher: Path | None = None
    unlabelled: list[Path] = field(default_factory=list)
    vectors: Path | None = None

    def recipe(self) -> Recipe:
        """The whole recipe, once everything that can be checked without the data has been."""
        inherited = [self._inherited()] if self.init else []
        recipe = build_recipe(
            *inherited, *self.settings, student=bool(self.teacher), init=bool(self.init)
        )
        if inherited and inherited[0].get("system", recipe.system) != recipe.system:
            raise UsageError(f"--init goes on with the pack's own system, {inherited[0]['system']}")
        require_choice("device", self.device, DEVICES)
        for stage in self.stages:
            require_choice("stage", stage, STAGE_NAMES)
        if bool(self.teacher) != bool(self.unlabelled):
            raise UsageError("--teacher and --unlabelled go together: the one labels the other")
        if recipe.transformer.adapters and recipe.encoder != "xlmr":
            raise UsageError("--adapters is for --encoder xlmr")
        if self.vectors and self.init:
            raise UsageError("--vectors cannot be added to the word table that --init brings")
        return recipe

    def _inherited(self) -> dict[str, Any]:
        """How the parser of --init was trained. A pack with only xlmr needs no --encoder."""
        assert self.init is not None
        pack = Pack.open(self.init)
        encoder = "tags" if pack.has("char-parser") else "xlmr"
        for choice in self.settings:
            encoder = choice.get("encoder", encoder)
        pack.require(parser_part(encoder))
        former = pack.manifest["parts"][parser_part(encoder)].get("settings", {})
        names = ("system", "oracle", "nonprojective", "beam", "foresight", "losses")
        return {"encoder": encoder} | {name: former[name] for name in names if name in former}


def train(order: Order) -> Pack:
    recipe, output = order.recipe(), order.output.resolve()
    check_device(order.device)
    work = output.with_name(output.name + ".training")
    if (
        output.exists()
        and not (output / MANIFEST).exists()
        and (output.is_file() or any(output.iterdir()))
    ):
        raise UsageError(f"{order.output} exists and is not a pack: choose a new --output")
    job = Job(
        load_data(order.sources, order.dev),
        recipe,
        work,
        order.device,
        order.init,
        order.teacher,
        tuple(order.unlabelled),
        order.vectors,
    )
    records = _records(job)
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work / "lock", timeout=_LOCK_SECONDS):
            assembly.recover(output, work / "former")
            pack = assembly.install(_build(order, job, records), output, work / "former")
    except Timeout:
        raise UdpipeSwapError(f"another run is training {order.output}: wait for it") from None
    shutil.rmtree(work)
    return pack


def _build(order: Order, job: Job, records: dict[str, dict[str, Any]]) -> Pack:
    former = Pack.open(order.output) if (order.output / MANIFEST).exists() else None
    start = Pack.open(job.init) if job.init else None
    own = _XLMR_PARTS if job.recipe.encoder == "xlmr" else ["char-parser"]
    parts = _parts_of(former) | _parts_of(start, but=own)
    to_train: list[str] = []
    for name in _wanted_parts(order, job, start):
        if (
            not order.stages
            and name in parts
            and parts[name][1]["fingerprint"] == records[name]["fingerprint"]
        ):
            log.info("%s: up to date", name)
        elif name == "xlmr-tokenizer" and "xlmr-parser" not in [*parts, *to_train]:
            log.info("%s: the pack has no xlmr parser, whose transformer it would read", name)
        elif any(STAGES[name].has_data(s) for part in job.data.treebanks.values() for s in part):
            to_train.append(name)
            if name == "xlmr-parser":
                # It read the former transformer.
                parts.pop("xlmr-tokenizer", None)
        else:
            log.info("%s: the treebank has nothing for it to learn", name)
            parts.pop(name, None)

    cores = order.threads or usable_cores()
    runner = Runner(job, {name: record["fingerprint"] for name, record in records.items()})
    if job.teacher and any(STAGES[name].reads_silver for name in to_train):
        runner.run([SILVER], 1, cores)
    about = _about(order, job, former if order.stages else None, start)
    # Only a transformer has products large enough to share among cores.
    runner.run([name for name in to_train if name not in _XLMR_PARTS], cores, 1)
    runner.run([name for name in to_train if name == "xlmr-parser"], 1, cores)
    parts |= {name: (result_folder(job, name), records[name]) for name in to_train}
    if "xlmr-tokenizer" in to_train:
        assembly.assemble(job.pack_folder, about, {"xlmr-parser": parts["xlmr-parser"]})
        runner.run(["xlmr-tokenizer"], 1, cores)

    pack = assembly.assemble(job.pack_folder, about, parts)
    if former and not to_train:
        pack.manifest["scores"] = former.manifest.get("scores", {})
    else:
        pack.manifest["scores"] = {DEV_SCORES: score_pack(pack, job.data.dev, job.device, cores)}
    assembly.write_manifest(pack)
    return pack


def _parts_of(pack: Pack | None, but: list[str] | None = None) -> Parts:
    """A pack's sound parts. A damaged one is left out, and so trained again."""
    parts: Parts = {}
    for name, entry in pack.manifest["parts"].items() if pack else ():
        try:
            if pack and name not in (but or ()) and pack.files(name):
                parts[name] = (pack.folder / name, {"fingerprint": None, **entry})
        except UdpipeSwapError as error:
            log.warning("%s", error)
    return parts


def _wanted_parts(order: Order, job: Job, start: Pack | None) -> list[str]:
    """With --init the front end is kept, since a few hundred sentences would train a worse one."""
    stages = order.stages or (["parser"] if start else list(STAGE_NAMES))
    if not order.stages and job.recipe.encoder != "tags":
        stages = [stage for stage in stages if stage not in ("tagger", "lemmatizer")]
    unwanted = ["char-parser"] if job.recipe.encoder == "xlmr" else _XLMR_PARTS
    return [name for name in STAGES if STAGE_OF_PART[name] in stages and name not in unwanted]


def _checksum(path: Path) -> str:
    try:
        return sha256_of(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def _records(job: Job) -> dict[str, dict[str, Any]]:
    """How each part would be made. A part whose fingerprint is unchanged need not be made again."""

    def pack_record(folder: Path) -> dict[str, str]:
        return {
            "treebank": Pack.open(folder).manifest.get("treebank", ""),
            "sha256": _checksum(folder / MANIFEST),
        }

    gold = {"treebanks": [path.name for path in job.data.files], "sha256": job.data.digest()}
    silver: dict[str, Any] = {}
    if job.teacher:
        texts = {path.name: _checksum(path) for path in job.unlabelled}
        silver = {"teacher": pack_record(job.teacher), "model-labelled text": texts}
    records = {SILVER: {"data": gold | silver, "max_words": job.recipe.distillation.max_words}}
    for name, stage in STAGES.items():
        data = gold | (silver if stage.reads_silver else {})
        if name.endswith("parser") and job.init:
            data["init"] = pack_record(job.init)
        if name.endswith("parser") and job.vectors:
            data["vectors"] = {job.vectors.name: _checksum(job.vectors)}
        records[name] = {"settings": stage.settings_of(job), "data": data}
    return {
        name: record | {"fingerprint": hashlib.sha256(json.dumps(record).encode()).hexdigest()}
        for name, record in records.items()
    }


def _about(order: Order, job: Job, former: Pack | None, start: Pack | None) -> dict[str, Any]:
    about: dict[str, Any] = provenance.describe(job.data.files)
    for earlier in filter(None, (former, start, Pack.open(job.teacher) if job.teacher else None)):
        # What was learnt from another pack keeps that pack's terms and credit.
        for key in ("licence", "credit"):
            inherited = str(earlier.manifest.get(key, provenance.UNKNOWN))
            if about[key] in inherited:
                about[key] = inherited
            elif inherited not in about[key]:
                about[key] += f"; {inherited}"
        if about["language"] == "und" or earlier is former:
            about["language"] = earlier.language
    versions = {"stanza_version": version("stanza"), "udpipe_swap_version": version("udpipe-swap")}
    return about | order.about | versions | {"seed": job.recipe.seed, "recipe": asdict(job.recipe)}
