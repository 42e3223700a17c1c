"""What turns pieces of input into sentences: steps, chosen from the options and a pack."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udpipe_swap.model.annotator import Request
from udpipe_swap.packs.pack import MANIFEST
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.pipeline.steps import Analysis, Step, annotating, given, segmenting
from udpipe_swap.pipeline.steps.detached import DetachedAffixes
from udpipe_swap.pipeline.steps.enhancing import enhancing
from udpipe_swap.pipeline.steps.framing import frame
from udpipe_swap.pipeline.steps.lexicon import join_listed_forms, with_lexicon
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.segmentation import Passage, Segmenter

if TYPE_CHECKING:
    from udpipe_swap.pipeline.language_packs import Chooser


class Analyser(ABC):
    """One pack's steps, or a router to several. Not for two threads at once."""

    options: Options
    # It has the checksums of all of a pack's files. A router has none.
    pack_manifest: Path | None = None

    @abstractmethod
    def __call__(self, pieces: list[Piece]) -> list[Analysis]:
        """Each piece's sentences, the same as it would get alone. It adds to their warnings."""

    @abstractmethod
    def load(self) -> None:
        """Load the models now, so that a damaged pack is reported before any output."""

    @abstractmethod
    def of(self, language: str) -> "PackAnalyser":
        """The analyser for a language that its chooser gave."""

    def chooser(self) -> "Chooser | None":
        """What tells the languages of an input's texts, if they were left open."""
        return None


class PackAnalyser(Analyser):
    """A server's clients share `models`, and each has its own `switches` of `Options`.

    They may also turn off tagging or parsing, whose columns then stay as they came.
    """

    def __init__(
        self, models: PackModels, tags: bool = True, parses: bool = True, **switches: Any
    ) -> None:
        self.models, self.tags, self.parses = models, tags, parses
        self.options = replace(models.options, **switches)
        self.pack_manifest = models.pack.folder / MANIFEST

    def __getstate__(self) -> dict[str, Any]:
        return {n: value for n, value in vars(self).items() if n not in ("steps", "_segmenters")}

    def __call__(self, pieces: list[Piece]) -> list[Analysis]:
        batch = [Analysis(p, [] if isinstance(p.content, Passage) else p.content) for p in pieces]
        for step in self.steps:
            step(batch)
        return batch

    def load(self) -> None:
        self.models.load()

    def of(self, language: str) -> "PackAnalyser":
        return self

    def segmenter(self, input_format: str) -> Segmenter:
        if input_format not in self._segmenters:
            self._segmenters[input_format] = self._new_segmenter(input_format)
        return self._segmenters[input_format]

    @cached_property
    def _segmenters(self) -> dict[str, Segmenter]:
        return {}

    def _new_segmenter(self, input_format: str) -> Segmenter:
        options, models = self.options, self.models
        lines = "end" if options.split_at_newlines else "flow"
        return Segmenter(
            models.tokenizer,
            Language.of(models.pack.language),
            "only" if input_format == "lines" else lines,
            options.verbatim,
            options.ranges,
            models.abbreviations,
        )

    @cached_property
    def steps(self) -> list[Step]:
        options, lexicon, language = self.options, self.models.lexicon, self.models.pack.language
        annotate, enhance = self._annotating(), None
        if (detached := DetachedAffixes(language)).affixes and self._annotates_all():
            annotate = partial(detached.annotate, annotate)
        if options.enhanced:
            enhance = enhancing(self.models.pack, options.keep or not self.parses)
        else:
            annotate = partial(given.warn_of_stale_deps, annotate)
        steps: list[tuple[bool, Step | None]] = [
            (True, given.add_text_comments),
            (options.drop_deps, given.drop_deps),
            (options.keep, given.check_what_is_kept),
            (options.expand_mwt, partial(segmenting.expand_given_tokens, self.segmenter)),
            (True, partial(segmenting.segment, self.segmenter)),
            (True, partial(segmenting.keep_given_tokens, options)),
            (True, partial(join_listed_forms, lexicon, language, options) if lexicon else None),
            (not options.verbatim, segmenting.keep_original),
            (self.tags or self.parses, annotate),
            (True, enhance),
            (True, partial(frame, language)),
        ]
        return [step for is_wanted, step in steps if is_wanted and step]

    def _annotates_all(self) -> bool:
        return self.tags and self.parses and self.models.annotator.design.has_trees

    def _annotating(self) -> Step:
        models, options = self.models, self.options
        request = Request(models.parser_reads_tags, False, options.confidence, options.beam or 0)
        annotate = annotating.by_network(models.annotator, request)
        if models.parser_reads_tags:
            parse = annotate if self.parses else None
            tag = annotating.with_lemmas(models.stanza.tag, models.stanza.lemmatize)
            annotate = annotating.after_tagger(tag, parse, not self.tags)
        elif models.stanza_tags:
            request = replace(request, other_tagger=models.stanza.tag)
            annotate = annotating.with_votes(models.annotator, request, not self.tags)
            if models.stanza_lemmas:
                annotate = annotating.with_lemmas(annotate, models.stanza.lemmatize)
        if models.lexicon and self.tags:
            annotate = with_lexicon(annotate, models.lexicon, models.pack.language)
        spared = [*annotating.TAG_COLUMNS * (not self.tags)]
        spared += annotating.TREE_COLUMNS * (not self.parses)
        step = partial(annotating.annotate_all, annotate, options.keep, spared)
        if spared or options.keep or models.lexicon or models.stanza_lemmas or request.confidence:
            return step
        return partial(annotating.annotate_selections, models.annotator, request, step)
