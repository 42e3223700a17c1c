"""The loaded models, and what they do with one piece of input. Not for two threads at once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence, sorted_feats
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.errors import input_error
from udpipe_swap.model.annotator import Annotator, Request, given_heads
from udpipe_swap.model.method import check_beam
from udpipe_swap.model.vocabulary import ROOT
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.packs.parts.stanza import load_official_stanza, load_stanza
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer, load_xlmr_tokenizer
from udpipe_swap.pipeline.options import ENCODERS, Options
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.tokenization.tokenizer import Tokenizer
from udpipe_swap.trees.validity import tree_faults

if TYPE_CHECKING:
    from udpipe_swap.backends.stanza.frontend import StanzaFrontend


@dataclass
class Piece:
    """Raw text or given sentences, from one input. The flags say where in the input it stands."""

    content: Passage | list[Sentence]
    input_format: str
    source: str
    # The comment that opens a document, on its first piece.
    newdoc: str = ""
    is_followed: bool = False


CUT_SENTENCE, STALE_DEPS = "cut", "deps"
_TAG_COLUMNS, _TREE_COLUMNS = ("lemmas", "upos", "xpos", "feats"), ("heads", "deprels")


class Analyser:
    """`options` is completed for `pack`, which is by default the one that it names."""

    def __init__(self, options: Options, pack: Pack | None = None) -> None:
        options = options.checked()
        pack = pack or options.find_pack()
        self.pack = replace(pack, folder=pack.folder.absolute())
        self.options = options.completed(self.pack)
        self.encoder = ENCODERS[str(self.options.encoder)]
        # The server's clients may turn off either stage. Its columns then stay as they came.
        self.tags = self.parses = True

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the models, which load again wherever it goes."""
        return Analyser, (self.options, self.pack)

    def load(self, tokenizer: bool = False) -> None:
        """Load the models now, so that a damaged pack is reported before any output."""
        _ = self.annotator, self.encoder.reads_tags and self.stanza
        _ = tokenizer and self.tokenizer

    def variant(self, tags: bool = True, parses: bool = True, **switches: Any) -> "Analyser":
        """The same loaded models, under other switches of `Options`."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), tags=tags, parses=parses)
        other.options = replace(self.options, **switches)
        return other

    @property
    def request(self) -> Request:
        options = self.options
        return Request(self.encoder.reads_tags, options.keep, options.confidence, options.beam or 0)

    @cached_property
    def annotator(self) -> Annotator:
        annotator = load_annotator(self.pack, str(self.options.encoder), self.options.device)
        check_beam(self.options.beam or 1, annotator.system)
        return annotator

    @cached_property
    def stanza(self) -> "StanzaFrontend":
        processors = ["tokenize", "mwt"] * (self.options.tokenizer == "stanza")
        processors += ["pos", "lemma"] * (self.encoder.reads_tags)
        load = load_official_stanza if self.options.stanza == "official" else load_stanza
        return load(self.pack, processors, self.options.device)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        if self.options.tokenizer == "xlmr":
            return load_xlmr_tokenizer(self.pack, self.annotator)
        is_native = self.options.tokenizer == "native"
        return load_native_tokenizer(self.pack) if is_native else self.stanza

    def segmenter(self, input_format: str) -> Segmenter:
        options = self.options
        lines = (
            "only" if input_format == "lines" else "end" if options.split_at_newlines else "flow"
        )
        return Segmenter(self.tokenizer, lines, options.verbatim, options.ranges)

    def __call__(self, piece: Piece) -> tuple[list[Sentence], dict[str, int]]:
        """The sentences, and the first line at which each kind of warning applies."""
        warnings: dict[str, int] = {}
        if isinstance(piece.content, Passage):
            segmenter = self.segmenter(piece.input_format)
            sentences = segmenter(piece.content)
            if segmenter.cut_lines:
                warnings[CUT_SENTENCE] = min(segmenter.cut_lines)
            self.annotate(sentences)
        else:
            sentences = piece.content
            if self.options.expand_mwt and piece.input_format != "conllu":
                self.segmenter("lines").expand_given(sentences)
            enhanced = [(s, s.heads[:]) for s in sentences if set(s.deps) != {BLANK}]
            for sentence in sentences:
                self._prepare(sentence, piece.source)
            self.annotate(sentences)
            for sentence, heads in reversed(enhanced):
                if any(
                    old not in (NO_HEAD, new)
                    for old, new in zip(heads, sentence.heads, strict=True)
                ):
                    warnings[STALE_DEPS] = sentence.line
        if sentences and piece.newdoc and not sentences[0].starts("newdoc"):
            sentences[0].comments.insert(0, piece.newdoc)
        if sentences and piece.is_followed:
            _end_document(sentences[-1])
        return sentences, warnings

    def _prepare(self, sentence: Sentence, source: str) -> None:
        if sentence.comment("text") is None:
            sentence.comments.append(f"# text = {sentence.text}")
        if self.options.keep:
            sentence.feats = [sorted_feats(feats) for feats in sentence.feats]
            if faults := _impossible(sentence):
                word, cause = faults[0]
                raise input_error(source, sentence.line_of(word), f"no tree can keep this: {cause}")

    def annotate(self, sentences: list[Sentence]) -> None:
        options, request = self.options, self.request
        if not sentences or not (self.tags or self.parses):
            return
        spared = _TAG_COLUMNS * (not self.tags) + _TREE_COLUMNS * (not self.parses)
        given = [(s, name, getattr(s, name)[:]) for name in spared for s in sentences]
        if request.read_tags:
            # Tags that the user brought for the parser are read, and only their gaps are filled.
            self.stanza.tag(sentences, options.keep or not self.tags)
        if self.parses or not request.read_tags:
            self.annotator.annotate(sentences, request)
        for sentence, name, column in given:
            setattr(sentence, name, column)


def _impossible(sentence: Sentence) -> list[tuple[int, str]]:
    heads = given_heads(sentence)
    faults = tree_faults(heads, partial=True)
    for word, (head, name) in enumerate(zip(heads, sentence.deprels, strict=True), 1):
        if head >= 0 and name != BLANK and (head == 0) != (name.split(":")[0] == ROOT):
            faults.append(
                (word, f"HEAD {head} with DEPREL {name}, but head 0 and root go together")
            )
    free = (
        head == NO_HEAD and name == BLANK
        for head, name in zip(heads, sentence.deprels, strict=True)
    )
    if not faults and 0 not in heads and not any(free):
        faults.append((1, "every word has a head or a relation that keeps it from being the root"))
    return faults


def _end_document(last: Sentence) -> None:
    """The validator forbids SpaceAfter=No before a new document, so say the same in other words."""
    if last.multiwords and last.multiwords[-1].last == len(last):
        last.multiwords[-1].misc = last.multiwords[-1].misc.replace(NO_SPACE, "SpacesAfter=")
    last.misc[-1] = last.misc[-1].replace(NO_SPACE, "SpacesAfter=")
