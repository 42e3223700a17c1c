"""The loaded models, and what they do with pieces of input. Not for two threads at once."""

import logging
import re
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udpipe_swap.corpus.decoding import count_lines
from udpipe_swap.corpus.lexicon import Lexicon, fill_from
from udpipe_swap.corpus.limits import CUT_SENTENCE_TOKENS
from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence, sorted_feats
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.errors import input_error
from udpipe_swap.model.annotator import Annotator, Request, given_heads
from udpipe_swap.model.method import check_beam
from udpipe_swap.model.orthography import lower
from udpipe_swap.model.vocabulary import ROOT
from udpipe_swap.packs.names import language_name
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.packs.parts.stanza import load_official_stanza, load_stanza
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer, load_xlmr_tokenizer
from udpipe_swap.pipeline.options import ENCODERS, Options
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.tokenization.abbreviations import read_abbreviations
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.tokenization.tokenizer import Tokenizer
from udpipe_swap.tokenization.voting import VotingTokenizer
from udpipe_swap.trees.validity import tree_faults

if TYPE_CHECKING:
    from udpipe_swap.backends.stanza.frontend import StanzaFrontend


log = logging.getLogger(__name__)

_UNTRAINED = "%s is untrained for %s: it knows no treebank of it, so expect many errors"
_CUT_SENTENCE = (
    f"no sentence ends within {CUT_SENTENCE_TOKENS} tokens, so it is cut there; "
    "--input-format lines keeps your own sentences"
)
_CODE_IN_WORD = re.compile(r"[^\WmK](?:\x1b\[[0-9;]{0,40}[mK]){1,4}\w")
_DIVIDED_WORD = "a terminal's colour code inside a word divides it: save the text without colours"
_STALE_DEPS = (
    "heads changed, while DEPS is kept as it was; --keep leaves given heads alone, and "
    "--drop-deps leaves DEPS out"
)
_TAG_COLUMNS, _TREE_COLUMNS = ("lemmas", "upos", "xpos", "feats"), ("heads", "deprels")


class Analyser:
    """`options` is completed for `pack`, which is by default the one that it names."""

    identifies = False

    def __init__(self, options: Options, pack: Pack | None = None) -> None:
        options = options.checked()
        pack = pack or options.find_pack()
        self.pack = replace(pack, folder=pack.folder.absolute())
        self.options = options.completed(self.pack)
        self.encoder = ENCODERS[str(self.options.encoder)]
        listed = self.options.abbreviations
        self.abbreviations = read_abbreviations(Path(listed)) if listed else ()
        self.lexicon = Lexicon(Path(self.options.lexicon)) if self.options.lexicon else None
        # A pack's own Stanza models are weaker than its network, which weighs what they say.
        self.weighs_stanza = self.pack.format_version > 1 and self.options.stanza == "pack"
        if not self.pack.is_trained:
            log.warning(_UNTRAINED, self.pack.folder.name, language_name(self.pack.language))
        # The server's clients may turn off either stage. Its columns then stay as they came.
        self.tags = self.parses = True

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the models, which load again wherever it goes."""
        return Analyser, (self.options, self.pack)

    def identify(self, sample: str, source: str, line: int) -> str:
        """The language of a document that begins so, if that was left open."""
        return ""

    def of(self, language: str) -> "Analyser":
        """The analyser for a language that `identify` gave."""
        return self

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
        request = Request(
            self.encoder.reads_tags, options.keep, options.confidence, options.beam or 0
        )
        if request.read_tags and self.weighs_stanza:
            return replace(request, read_tags=False, other_tagger=self.stanza.tag)
        return request

    @property
    def _tokenizers_vote(self) -> bool:
        return self.weighs_stanza and self.pack.has("native-tokenizer")

    @cached_property
    def annotator(self) -> Annotator:
        annotator = load_annotator(self.pack, str(self.options.encoder), self.options.device)
        check_beam(self.options.beam or 1, annotator.system)
        return annotator

    @cached_property
    def stanza(self) -> "StanzaFrontend":
        tokenizing = ["tokenize"] + ["mwt"] * (not self._tokenizers_vote)
        tagging = ["pos"] + ["lemma"] * (not self.weighs_stanza)
        processors = tokenizing * (self.options.tokenizer == "stanza")
        processors += tagging * self.encoder.reads_tags
        load = load_official_stanza if self.options.stanza == "official" else load_stanza
        return load(self.pack, processors, self.options.device)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        if self.options.tokenizer == "xlmr":
            return load_xlmr_tokenizer(self.pack, self.annotator)
        if self.options.tokenizer == "native":
            return load_native_tokenizer(self.pack)
        if self._tokenizers_vote:
            return VotingTokenizer(load_native_tokenizer(self.pack), self.stanza)
        return self.stanza

    def segmenter(self, input_format: str) -> Segmenter:
        options = self.options
        lines = (
            "only" if input_format == "lines" else "end" if options.split_at_newlines else "flow"
        )
        language = Language.of(self.pack.language) if self.pack.format_version > 1 else None
        return Segmenter(
            self.tokenizer, lines, options.verbatim, options.ranges, language, self.abbreviations
        )

    def __call__(self, pieces: list[Piece]) -> list[list[Sentence]]:
        """Each piece's sentences, the same as it would get alone. It adds to their warnings."""
        analysed = self._segmented(pieces)
        enhanced = [
            (piece, sentence, sentence.heads[:])
            for piece in pieces
            if piece.input_format == "conllu" and isinstance(piece.content, list)
            for sentence in piece.content
            if set(sentence.deps) != {BLANK}
        ]
        self.annotate(list(chain.from_iterable(analysed)))
        for piece, sentence, heads in enhanced:
            if any(a not in (NO_HEAD, b) for a, b in zip(heads, sentence.heads, strict=True)):
                piece.warnings.setdefault(_STALE_DEPS, sentence.line)
        for piece, sentences in zip(pieces, analysed, strict=True):
            if sentences:
                _frame(piece, sentences)
        return analysed

    def _segmented(self, pieces: list[Piece]) -> list[list[Sentence]]:
        analysed: list[list[Sentence]] = []
        raw: dict[str, dict[int, Passage]] = {}
        tokenized: list[Sentence] = []
        for number, piece in enumerate(pieces):
            if isinstance(piece.content, Passage):
                raw.setdefault(piece.input_format, {})[number] = piece.content
            analysed.append([] if isinstance(piece.content, Passage) else piece.content)
            for sentence in analysed[-1]:
                self._prepare(sentence, piece.source)
            tokenized += analysed[-1] * (piece.input_format != "conllu")
        for input_format, passages in raw.items():
            segmented = self.segmenter(input_format).each(list(passages.values()))
            for (number, passage), sentences in zip(passages.items(), segmented, strict=True):
                analysed[number] = sentences
                if code := "\x1b" in passage.text and _CODE_IN_WORD.search(passage.text):
                    line = passage.line + count_lines(passage.text[: code.start()])
                    pieces[number].warnings[_DIVIDED_WORD] = line
                if passage.cut_line:
                    pieces[number].warnings[_CUT_SENTENCE] = passage.cut_line
        if self.options.expand_mwt and tokenized:
            self.segmenter("lines").expand_given(tokenized)
        return analysed

    def _prepare(self, sentence: Sentence, source: str) -> None:
        if sentence.comment("text") is None:
            sentence.comments.append(f"# text = {sentence.text}")
        if self.options.drop_deps:
            sentence.deps, sentence.empty_nodes = [BLANK] * len(sentence), []
        if self.options.keep:
            sentence.feats = [sorted_feats(feats) for feats in sentence.feats]
            if faults := _impossible(sentence):
                word, cause = faults[0]
                raise input_error(source, sentence.line_of(word), f"no tree can keep this: {cause}")

    def annotate(self, sentences: list[Sentence]) -> None:
        if not sentences or not (self.tags or self.parses):
            return
        spared = _TAG_COLUMNS * (not self.tags) + _TREE_COLUMNS * (not self.parses)
        given = [(s, name, getattr(s, name)[:]) for name in spared for s in sentences]
        keep = self.options.keep
        listed = self._with_lexicon(sentences, self.lexicon) if self.lexicon and self.tags else {}
        self._annotate([s for s in sentences if id(s) not in listed], keep)
        self._annotate(list(listed.values()), True)
        for sentence, name, column in given:
            setattr(sentence, name, column)

    def _annotate(self, sentences: list[Sentence], keep: bool) -> None:
        """Tags that the user brought for the parser are read, and only their gaps are filled."""
        request, keeps_tags = replace(self.request, keep=keep), keep or not self.tags
        if request.read_tags and sentences:
            self.stanza.tag(sentences, keeps_tags)
        elif request.other_tagger and keeps_tags:
            tagged = [sentence for sentence in sentences if BLANK not in sentence.upos]
            sentences = [sentence for sentence in sentences if BLANK in sentence.upos]
            arcs = [(sentence.heads, sentence.deprels) for sentence in tagged]
            for sentence in tagged * (not keep):
                sentence.heads, sentence.deprels = (
                    [NO_HEAD] * len(sentence),
                    [BLANK] * len(sentence),
                )
            self.annotator.annotate(tagged, Request(keep=True))
            for sentence, own in zip(tagged, arcs, strict=True):
                sentence.heads, sentence.deprels = own
            self.annotator.annotate(tagged, replace(request, read_tags=True, other_tagger=None))
        if self.parses or not request.read_tags:
            self.annotator.annotate(sentences, request)

    def _with_lexicon(self, sentences: list[Sentence], lexicon: Lexicon) -> dict[int, Sentence]:
        """Those that have its words, by id, with all that is to be kept filled in."""
        language = self.pack.language
        found = [[lexicon.find(form, lower(form, language)) for form in s.forms] for s in sentences]
        listed = [pair for pair in zip(sentences, found, strict=True) if any(pair[1])]
        guesses = [sentence.unannotated() for sentence, _ in listed]
        self._annotate(guesses, False)
        for (sentence, words), guess in zip(listed, guesses, strict=True):
            blank = sentence.unannotated()
            for name in (*_TAG_COLUMNS, *_TREE_COLUMNS) * (not self.options.keep):
                setattr(sentence, name, getattr(blank, name))
            for index, entries in enumerate(words):
                if entries:
                    fill_from(entries, sentence, guess, index)
        return {id(sentence): sentence for sentence, _ in listed}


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


def _frame(piece: Piece, sentences: list[Sentence]) -> None:
    """Say where the piece's document begins and ends, and what is known of it."""
    opening = [piece.newdoc] * bool(piece.newdoc and not sentences[0].starts("newdoc"))
    if piece.record:
        opening += piece.record.comments() if piece.newdoc else []
        for sentence in sentences:
            sentence.metadata = piece.record.fields
    sentences[0].comments[:0] = opening
    for sentence in sentences if piece.language else ():
        if sentence.comment("lang") is None:
            sentence.comments.append(f"# lang = {piece.language}")
    if piece.is_followed:
        _end_document(sentences[-1])


def _end_document(last: Sentence) -> None:
    """The validator forbids SpaceAfter=No before a new document, so say the same in other words."""
    if last.multiwords and last.multiwords[-1].last == len(last):
        last.multiwords[-1].misc = last.multiwords[-1].misc.replace(NO_SPACE, "SpacesAfter=")
    last.misc[-1] = last.misc[-1].replace(NO_SPACE, "SpacesAfter=")
