"""What `train` was asked for, and the job that comes of it."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from udpipe_swap.errors import UsageError, require_choice
from udpipe_swap.packs import migration
from udpipe_swap.packs.licences import LEXICON, Credit, is_non_commercial, sources_of
from udpipe_swap.packs.pack import MANIFEST, MULTILINGUAL, STAGE_OF_PART, Pack
from udpipe_swap.packs.parts.parser import parser_part
from udpipe_swap.pipeline.options import DEVICES
from udpipe_swap.training import provenance
from udpipe_swap.training.data import OWN_TREEBANK, load_data, load_languages
from udpipe_swap.training.job import Job
from udpipe_swap.training.lexicon import ReferenceLexicon
from udpipe_swap.training.settings import Recipe, build_recipe

STAGE_NAMES = tuple(dict.fromkeys(STAGE_OF_PART.values()))


@dataclass
class Order:
    """`settings` are changes to the recipe, the last prevailing.

    `about` overrides the language, licence or credit that the treebank's files give, and
    `credits` are for the other works that the pack learns from.
    """

    sources: list[Path] = field(default_factory=list)
    output: Path = Path()
    dev: Path | None = None
    settings: list[dict[str, Any]] = field(default_factory=list)
    stages: list[str] = field(default_factory=list)
    # Whether those are trained even where the output has them up to date.
    redoes_stages: bool = True
    about: dict[str, str] = field(default_factory=dict)
    threads: int | None = None
    device: str = "cpu"
    init: Path | None = None
    teacher: Path | None = None
    unlabelled: list[Path] = field(default_factory=list)
    vectors: Path | None = None
    labelled: Path | None = None
    credits: list[Credit] = field(default_factory=list)

    @property
    def is_multilingual(self) -> bool:
        return self.about.get("language") == MULTILINGUAL

    def job(self) -> Job:
        recipe, output, sources = self.recipe(), self.output.resolve(), self.sources
        data = load_languages(sources) if self.is_multilingual else load_data(sources, self.dev)
        work = output.with_name(output.name + ".training")
        texts = tuple(self.unlabelled)
        job = Job(data, recipe, work, self.device, self.init, self.teacher, texts, self.vectors)
        about = self.description(job)
        language = about["language"]
        lexicon = ReferenceLexicon(language, recipe.lexicon, is_non_commercial(about["licence"]))
        return replace(
            job,
            language=language,
            treebank=about["treebank"],
            labelled=self.labelled,
            lexicon=lexicon,
        )

    def description(self, job: Job) -> dict[str, Any]:
        """The manifest, but for its parts and scores."""
        is_added_to = self.stages and (self.output / MANIFEST).exists()
        folders = (self.output if is_added_to else None, self.init, self.teacher)
        earlier = [Pack.open(folder) for folder in folders if folder]
        if self.teacher:
            # None of its lists goes into the student.
            learnt = [s for s in sources_of(earlier[-1].manifest) if s["kind"] != LEXICON]
            earlier[-1].manifest["sources"] = learnt
        kept = {"language": earlier[0].language} if is_added_to else {}
        about = provenance.describe(
            job.data, earlier, self.credits + job.lexicon_sources(), kept | self.about
        )
        if self.init and not self.is_multilingual and Pack.open(self.init).is_multilingual:
            if about["language"] == MULTILINGUAL:
                raise UsageError(f"{self.init} knows many languages: name yours with --lang")
            if about["treebank"] == OWN_TREEBANK:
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
        for stage in self.stages:
            require_choice("stage", stage, STAGE_NAMES)
        if self.is_multilingual and (self.teacher or self.dev):
            raise UsageError("--lang mul takes no --teacher, and each treebank's own dev file")
        if self.teacher and not self.unlabelled:
            raise UsageError("--teacher needs --unlabelled text to label")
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
        former = migration.settings(
            pack.manifest["parts"][parser_part(encoder)].get("settings", {})
        )
        names = ("system", "oracle", "nonprojective", "beam", "lookahead", "losses")
        return {"encoder": encoder} | {name: former[name] for name in names if name in former}
