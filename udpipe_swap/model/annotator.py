"""A trained parser: fills in the tags, lemmas and tree of tokenized sentences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from udpipe_swap.corpus.columns import set_column
from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence, column_of, with_misc
from udpipe_swap.corpus.sentence_table import Selection
from udpipe_swap.errors import UsageError
from udpipe_swap.kernels.arrays import Array, batches_by_length, distinct, offsets_of, runs_of_rows
from udpipe_swap.kernels.numbering import picked
from udpipe_swap.kernels.runs import head_rows, rows_of_runs
from udpipe_swap.model import confidence, pairing
from udpipe_swap.model.constraints.enforcing import Enforcer
from udpipe_swap.model.constraints.guidelines import Guidelines
from udpipe_swap.model.constraints.repair import PARSER_VOTE
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders import ENCODERS
from udpipe_swap.model.encoders.encoder import ContextModel, Encoded
from udpipe_swap.model.heads import DECODERS, LABELLERS, TAGGERS
from udpipe_swap.model.heads.arcs import ArcRows, ArcScorer
from udpipe_swap.model.heads.moves import TransitionDecoder
from udpipe_swap.model.heads.priors import TagPriors
from udpipe_swap.model.heads.relations import Tree
from udpipe_swap.model.heads.tags import VOTES, TagScores
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.lemmas.cache import CachedLemmas
from udpipe_swap.model.lemmas.lemmatizer import PARTICLE, Lemmatizer
from udpipe_swap.model.vocabulary import ROOT
from udpipe_swap.trees.spanning import complete_tree

BATCH_WORDS = 2000
# Larger batches save calls, as far as their widest scores stay within so many floats.
_MOST_BATCH_WORDS, _BATCH_FLOATS = 4000, 1_600_000
_TAG_COLUMNS = ("upos", "xpos", "feats")
# Each one's values, and the place of each word's among them.
Columns = dict[str, tuple[list[Any] | None, Array | None]]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Request:
    """With `read_tags` the tags and lemmas are input. With `keep` no given value changes.

    `other_tagger` fills in the tags of copies of the sentences, which then count as evidence.
    """

    read_tags: bool = False
    keep: bool = False
    confidence: bool = False
    # 0 is the width that the parser trained with.
    beam: int = 0
    other_tagger: Callable[[list[Sentence]], None] | None = None


class Annotator:
    def __init__(
        self,
        layers: Layers,
        design: Design,
        transformer: ContextModel | None = None,
        guidelines: Guidelines | None = None,
        lemmatizer: Lemmatizer | None = None,
        small: pairing.SmallParser | None = None,
    ) -> None:
        self.design, self.transformer = design, transformer
        self.vocabulary, self.system = design.vocabulary, design.system
        if small is None:
            self.encoder = ENCODERS[design.encoder](layers, design, transformer)
            self.tagger = TAGGERS[design.tagger](layers, design)
            self.arcs = ArcScorer(layers, design)
            self.labeller = LABELLERS[design.labeller](layers, design)
        else:
            self.encoder = pairing.PairedEncoder(layers, design, transformer, small)
            self.tagger = pairing.PairedTagger(layers, design, small)
            self.arcs = pairing.PairedArcScorer(layers, design, small)
            self.labeller = pairing.PairedLabeller(layers, design, small)
        self.lemmatizer = CachedLemmas(lemmatizer, self.encoder.types, design.vocabulary.tags)
        language = lemmatizer.language if lemmatizer else ""
        self.priors = TagPriors(self.tagger.columns, self.encoder.types, language)
        self.decoder = DECODERS[design.system](layers, design)
        self.enforcer = Enforcer(guidelines, self.tagger, self.labeller) if guidelines else None
        joins = design.has_trees and lemmatizer and lemmatizer.particle_mark is not None
        names = self.labeller.labels.tolist()
        self._particle = names.index(PARTICLE) if joins and PARTICLE in names else None
        self.confidence_weights = layers.floats("confidence", None)
        if len(self.confidence_weights) not in confidence.sign_counts(self.labeller.universal):
            raise ValueError("the tensor confidence does not fit the relations")

    def annotate(self, sentences: list[Sentence], request: Request) -> None:
        for group in self._batches(sentences, [len(s.forms) for s in sentences], request):
            batch = self.encode(group, request.read_tags)
            tree = self.parse(batch, group if request.keep else None, request.beam)
            self.fill_in(group, batch, tree, request)

    def annotate_selection(self, selection: Selection, request: Request) -> None:
        """The request may ask for a beam and another tagger, but for nothing else."""
        for numbers in self._batches(selection.numbers, selection.lengths(), request):
            group = Selection(selection.table, numbers)
            batch = self.encoder(group.forms(), offsets_of(group.lengths()))
            tree = self.parse(batch, None, request.beam)
            for name, (values, places) in self._columns(group, batch, tree, request).items():
                group.set_column(name, values, places)

    def _batches(self, items: list[Item], lengths: list[int], request: Request) -> list[list[Item]]:
        shape = self.design.shape
        widest = shape.slots * shape.move_hidden
        if request.keep or request.confidence or request.other_tagger:
            widest = max(widest, len(self.vocabulary.tags))
        size = BATCH_WORDS if self.transformer else min(_BATCH_FLOATS // widest, _MOST_BATCH_WORDS)
        if 0 < sum(lengths) <= size:
            return [items]
        return [picked(items, chosen) for chosen in batches_by_length(np.array(lengths), size)]

    def encode(self, sentences: list[Sentence], read_tags: bool) -> Encoded:
        offsets, tags = offsets_of([len(sentence.forms) for sentence in sentences]), None
        if read_tags:
            tags = [tag for s in sentences for tag in zip(s.upos, s.feats, strict=True)]
        return self.encoder(column_of(sentences, "forms"), offsets, tags)

    def parse(self, batch: Encoded, given: list[Sentence] | None = None, beam: int = 0) -> Tree:
        chances, offsets = self.arcs.nearby(batch), batch.offsets
        wanted = np.array([h for s in given for h in given_heads(s)], np.int32) if given else None
        heads, margins, steered = self.decoder(batch, chances, wanted, beam)
        scores = self.labeller.scores(batch, heads)
        relations = self.labeller.choose(scores, offsets, heads, None)
        self.labeller.lower(offsets, heads, relations)
        if given and wanted is not None:
            self._keep_heads(batch, given, wanted, steered, heads)
            scores = self.labeller.scores(batch, heads)
            relations = self.labeller.choose(scores, offsets, heads, column_of(given, "deprels"))
        return Tree(heads, margins, chances, relations, scores)

    def moves(self, sentence: Sentence, request: Request) -> list[str]:
        """The names of the moves that parse a sentence."""
        if not isinstance(self.decoder, TransitionDecoder):
            raise UsageError(f"the pack's parser is {self.system}, which makes no moves")
        batch, log = self.encode([sentence], request.read_tags), list[int]()
        scorer = self.decoder.scorer(batch, self.arcs.nearby(batch))
        self.decoder.parse(scorer, batch.offsets, request.beam, log)
        return [self.decoder.system.name_of(move) for move in log]

    def signs_of_doubt(self, batch: Encoded, tree: Tree) -> Array:
        return confidence.signs(
            batch,
            tree.heads,
            tree.margins,
            tree.chances,
            tree.relation_scores,
            tree.relations,
            self.tagger.scores(batch),
            self.labeller.universal,
        )

    def fill_in(
        self, sentences: list[Sentence], batch: Encoded, tree: Tree, request: Request
    ) -> None:
        columns = self._columns(sentences, batch, tree, request)
        if request.confidence and self.design.has_trees:
            self._write_confidence(sentences, batch, tree, request)
        for name, (values, places) in columns.items():
            set_column(sentences, name, values, places, request.keep and name != "heads")

    def _columns(
        self, sentences: Sequence[Sentence], batch: Encoded, tree: Tree, request: Request
    ) -> Columns:
        columns: Columns = {}
        if self.enforcer or not request.read_tags:
            tags, scores_of = self._tags(sentences, batch, request)
            lemmas = self.lemmatizer(batch.types, tags, mends_tags=not request.keep)
            # A mended tag brings another lemma, which the rules may refuse in its turn.
            for _ in range(2):
                if self.enforcer is None:
                    break
                before, given = tags.copy(), (request.keep or request.read_tags, request.keep)
                self.enforcer(sentences, batch.offsets, tree, (tags, scores_of), lemmas, given)
                if not len(changed := (tags != before).nonzero()[0]):
                    break
                others = self.lemmatizer(batch.types[changed], tags[changed])
                for word, lemma in zip(changed.tolist(), others, strict=True):
                    lemmas[word] = lemma
            if self.enforcer:
                self.enforcer.blank_continuations(tree, lemmas)
            if self._particle is not None:
                rows = (tree.relations == self._particle).nonzero()[0]
                heads = head_rows(batch.offsets, tree.heads).take(rows)
                self.lemmatizer.join_particles(lemmas, tags, rows, heads)
            if not request.read_tags:
                columns = {name: (self._names[name], tags) for name in _TAG_COLUMNS}
                columns["lemmas"] = lemmas, None
        if self.design.has_trees:
            columns["heads"] = None, tree.heads
            columns["deprels"] = self._names["deprels"], tree.relations
        return columns

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names = zip(
            (*_TAG_COLUMNS, "deprels"), (*self.tagger.columns, self.labeller.names), strict=True
        )
        return {column: values.tolist() for column, values in names}

    def _tags(
        self, sentences: Sequence[Sentence], batch: Encoded, request: Request
    ) -> tuple[Array, TagScores]:
        """Most words' scores are never looked at again, so they are not kept."""
        hidden, kinds = self.tagger.read(batch), self.priors.kinds(sentences, batch)

        def scores_of(words: Array) -> Array:
            scores = self.tagger.output.scores(hidden.take(words, axis=0))
            if len(known := kinds.take(words).nonzero()[0]):
                scores[known] -= self.priors.losses[kinds[words[known]]]
            return scores

        if request.keep or request.other_tagger:
            scores = scores_of(np.arange(len(hidden)))
            self._heed_others(sentences, scores, batch.offsets, request)
            return scores.argmax(axis=1).astype(np.int32), scores.__getitem__
        tags = self.tagger.output.best(hidden)
        if len(known := kinds.nonzero()[0]):
            tags[known] = scores_of(known).argmax(axis=1)
        return tags, scores_of

    def _heed_others(
        self, sentences: Sequence[Sentence], scores: Array, offsets: Array, request: Request
    ) -> None:
        if request.keep:
            self.tagger.obey(scores, [column_of(sentences, name) for name in _TAG_COLUMNS])
        if request.other_tagger:
            # It is asked only about the sentences in which its votes could change a tag.
            rivals = (scores >= scores.max(axis=1, keepdims=True) - sum(VOTES)).sum(axis=1)
            asked = distinct(runs_of_rows(offsets, np.flatnonzero(rivals > 1)))
            if copies := [Sentence.of(sentences[number].forms) for number in asked.tolist()]:
                request.other_tagger(copies)
                votes = self.tagger.votes([column_of(copies, name) for name in _TAG_COLUMNS])
                scores[rows_of_runs(offsets[asked], np.diff(offsets)[asked])] += votes

    def _keep_heads(
        self, batch: Encoded, sentences: list[Sentence], given: Array, steered: Array, heads: Array
    ) -> None:
        """Rebuild each tree that lacks a given head, with votes from both parses."""
        for sentence, (start, end) in zip(sentences, pairwise(batch.offsets), strict=True):
            wanted, found = given[start:end], heads[start:end]
            may_be_root = [name in (BLANK, ROOT) for name in sentence.deprels]
            if ((wanted < 0) | (wanted == found)).all() and may_be_root[found.argmin()]:
                continue
            votes = found.copy(), steered[start:end]
            scores = ArcRows(self.arcs, batch.states[start:end], votes, PARSER_VOTE / 2)
            heads[start:end] = complete_tree(scores, wanted.tolist(), may_be_root)

    def _write_confidence(
        self, sentences: list[Sentence], batch: Encoded, tree: Tree, request: Request
    ) -> None:
        chances = confidence.probabilities(
            self.signs_of_doubt(batch, tree), self.confidence_weights
        )
        for sentence, (start, end) in zip(sentences, pairwise(batch.offsets), strict=True):
            own = chances[start:end]
            if request.keep:
                # What the user gave is taken to be right.
                own[(np.array(sentence.heads) >= 0) & (np.array(sentence.deprels) != BLANK)] = 1
            sentence.misc = [
                with_misc(misc, "Confidence", f"{chance:.2f}")
                for misc, chance in zip(sentence.misc, own.tolist(), strict=True)
            ]
            others = [line for line in sentence.comments if not line.startswith("# confidence =")]
            sentence.comments = [*others, f"# confidence = {own.mean():.2f}"]


def given_heads(sentence: Sentence) -> list[int]:
    """The heads that a partial annotation fixes: a word labelled root has head 0."""
    return [
        0 if head == NO_HEAD and name == ROOT else head
        for head, name in zip(sentence.heads, sentence.deprels, strict=True)
    ]
