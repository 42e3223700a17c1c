"""Training a pack: which parts to make, which to keep, and putting them together."""

import logging
import shutil
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from udpipe_swap.errors import UdpipeSwapError, UsageError, require_choice
from udpipe_swap.model.renamed import with_current_names
from udpipe_swap.packs import assembly
from udpipe_swap.packs.licences import is_non_commercial
from udpipe_swap.packs.pack import MANIFEST, MULTILINGUAL, STAGE_OF_PART, Pack
from udpipe_swap.packs.parts.parser import parser_part
from udpipe_swap.pipeline.options import DEVICES, check_device
from udpipe_swap.system.process import usable_cores
from udpipe_swap.training import provenance
from udpipe_swap.training.data import load_data, load_languages
from udpipe_swap.training.job import Job
from udpipe_swap.training.lexicon import ReferenceLexicon
from udpipe_swap.training.records import records_of
from udpipe_swap.training.runner import SILVER, Runner, begun_fingerprint, result_folder
from udpipe_swap.training.scores import DEV_SCORES, score_pack
from udpipe_swap.training.settings import Recipe, build_recipe
from udpipe_swap.training.stages import STAGES

log = logging.getLogger(__name__)

STAGE_NAMES = tuple(dict.fromkeys(STAGE_OF_PART.values()))
_FORMER_STAGE_NAMES = {"tokenizer": "stanza-tokenizer", "segmenter": "native-tokenizer"}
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

    @property
    def is_multilingual(self) -> bool:
        return self.about.get("language") == MULTILINGUAL

    def named_stages(self) -> list[str]:
        return [_FORMER_STAGE_NAMES.get(stage, stage) for stage in self.stages]

    def job(self) -> Job:
        recipe, output, sources = self.recipe(), self.output.resolve(), self.sources
        data = load_languages(sources) if self.is_multilingual else load_data(sources, self.dev)
        work = output.with_name(output.name + ".training")
        texts = tuple(self.unlabelled)
        job = Job(data, recipe, work, self.device, self.init, self.teacher, texts, self.vectors)
        about = self.description(job)
        language = about["language"]
        lexicon = ReferenceLexicon(language * recipe.lexicon, is_non_commercial(about["licence"]))
        return replace(job, language=language, lexicon=lexicon)

    def description(self, job: Job) -> dict[str, Any]:
        """The manifest, but for its parts and scores."""
        is_added_to = self.stages and (self.output / MANIFEST).exists()
        folders = (self.output if is_added_to else None, self.init, self.teacher)
        earlier = [Pack.open(folder) for folder in folders if folder]
        kept = {"language": earlier[0].language} if is_added_to else {}
        about = provenance.describe(job.data, earlier, job.lexicon.sources, kept | self.about)
        if self.init and not self.is_multilingual and Pack.open(self.init).is_multilingual:
            if about["language"] == MULTILINGUAL:
                raise UsageError(f"{self.init} knows many languages: name yours with --lang")
            about["treebank"] = Pack.open(self.init).for_language(about["language"]).treebank
        return about | {"seed": job.recipe.seed, "recipe": asdict(job.recipe)}

    def recipe(self) -> Recipe:
        """The whole recipe, once everything that can be checked without the data has been."""
        inherited = [self._inherited()] if self.init else []
        recipe = build_recipe(
            *inherited, *self.settings, student=bool(self.teacher), init=bool(self.init)
        )
        if inherited and inherited[0].get("system", recipe.system) != recipe.system:
            raise UsageError(f"--init goes on with the pack's own system, {inherited[0]['system']}")
        require_choice("device", self.device, DEVICES)
        for stage in self.named_stages():
            require_choice("stage", stage, STAGE_NAMES)
        if self.is_multilingual and (self.teacher or self.dev):
            raise UsageError("--lang mul takes no --teacher, and each treebank's own dev file")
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
        former = with_current_names(
            pack.manifest["parts"][parser_part(encoder)].get("settings", {})
        )
        names = ("system", "oracle", "nonprojective", "beam", "lookahead", "losses")
        return {"encoder": encoder} | {name: former[name] for name in names if name in former}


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
    """The first release knew only the large network. What it began or made stays that size."""
    large = replace(order, settings=[{"size": "large"}, *order.settings]).recipe()
    begun, part = replace(job, recipe=large), "char-parser"
    known = [begun_fingerprint(job, part)]
    if (order.output / MANIFEST).exists() and not order.stages:
        known.append(Pack.open(order.output).manifest["parts"].get(part, {}).get("fingerprint"))
    return begun if any(known) and records_of(begun)[part]["fingerprint"] in known else job


def _build(order: Order, job: Job, records: dict[str, dict[str, Any]]) -> Pack:
    former = Pack.open(order.output) if (order.output / MANIFEST).exists() else None
    start = Pack.open(job.init) if job.init else None
    # What was trained in the output before prevails over what --init brings.
    parts = _parts_of(start) | _parts_of(former)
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
            if start and name.startswith("stanza"):
                log.warning("%s: Stanza's trainers start from nothing, not from --init", name)
        else:
            log.info("%s: the treebank has nothing for it to learn", name)
            parts.pop(name, None)

    outlives = start and "reads" in parts.get("xlmr-tokenizer", (None, {}))[1]
    if "xlmr-parser" in to_train and not outlives and "xlmr-tokenizer" in parts:
        del parts["xlmr-tokenizer"]
        # It read the former transformer, and a pack must not be left without a tokenizer.
        to_train += ["xlmr-tokenizer"] * (not any("tokenizer" in n for n in [*parts, *to_train]))

    cores = order.threads or usable_cores()
    runner = Runner(job, {name: record["fingerprint"] for name, record in records.items()})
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
    if former and not to_train:
        pack.manifest["scores"] = former.manifest.get("scores", {})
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
                parts[name] = (pack.folder / name, {"fingerprint": None, **entry})
        except UdpipeSwapError as error:
            log.warning("%s", error)
    return parts


def _wanted_parts(order: Order, job: Job, start: Pack | None) -> list[str]:
    """With --init the front end is kept, since a few hundred sentences would train a worse one."""
    stages = order.named_stages() or (["parser"] if start else list(STAGE_NAMES))
    if order.is_multilingual:
        stages = [stage for stage in stages if stage in ("parser", "native-tokenizer")]
    if not order.stages and job.recipe.encoder != "tags":
        stages = [stage for stage in stages if stage not in ("tagger", "lemmatizer")]
    unwanted = ["char-parser"] if job.recipe.encoder == "xlmr" else _XLMR_PARTS
    if order.is_multilingual and job.recipe.encoder == "xlmr":
        unwanted.append("native-tokenizer")
    return [name for name in STAGES if STAGE_OF_PART[name] in stages and name not in unwanted]
