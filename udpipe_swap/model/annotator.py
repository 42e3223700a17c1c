"""A trained parser: fills in the tags, lemmas and tree of tokenized sentences."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence, with_misc
from udpipe_swap.errors import UsageError
from udpipe_swap.kernels.arrays import Array, batches_by_length
from udpipe_swap.model import confidence
from udpipe_swap.model.encoders.lstm import ContextModel, Encoded, Encoder
from udpipe_swap.model.heads.arcs import ArcScorer
from udpipe_swap.model.heads.graph import GRAPH_SYSTEMS, GraphDecoder
from udpipe_swap.model.heads.moves import TransitionDecoder
from udpipe_swap.model.heads.relations import Labeller
from udpipe_swap.model.heads.tags import Lemmatizer, Tagger
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.shape import Shape
from udpipe_swap.model.vocabulary import ROOT, Vocabulary
from udpipe_swap.trees.spanning import complete_tree

BATCH_WORDS = 2000
# What the transition parser's own arc adds to the arc scorer's log-probability.
_PARSER_VOTE = 3.0
_CACHED_LEMMAS = 50_000


@dataclass(frozen=True)
class Request:
    """With `read_tags` the tags and lemmas are input. With `keep` no given value changes."""

    read_tags: bool = False
    keep: bool = False
    confidence: bool = False
    # 0 is the width that the parser trained with.
    beam: int = 0


@dataclass
class Tree:
    """Heads and relations for a batch, and the scores behind them."""

    heads: Array
    margins: Array
    chances: Array
    relations: Array
    relation_scores: Array


def _column(sentences: list[Sentence], name: str) -> list[str]:
    return [value for sentence in sentences for value in getattr(sentence, name)]


class Annotator:
    def __init__(
        self,
        layers: Layers,
        shape: Shape,
        vocabulary: Vocabulary,
        system: str,
        treebank: int = 0,
        transformer: ContextModel | None = None,
        beam: int = 1,
    ) -> None:
        self.layers, self.vocabulary, self.system = layers, vocabulary, system
        self.encoder = Encoder(layers, shape, vocabulary, treebank, transformer)
        self.tagger = Tagger(layers, shape, vocabulary)
        self.lemmatizer = Lemmatizer(layers, shape, vocabulary, self.encoder.types)
        self.labeller = Labeller(layers, shape, vocabulary)
        self.arcs = ArcScorer(layers)
        self.decoder: GraphDecoder | TransitionDecoder = (
            GRAPH_SYSTEMS[system](layers)
            if system in GRAPH_SYSTEMS
            else TransitionDecoder(layers, shape, system, beam)
        )

    def annotate(
        self, sentences: list[Sentence], request: Request, batch_words: int = BATCH_WORDS
    ) -> None:
        lengths = np.array([len(sentence.forms) for sentence in sentences])
        for chosen in batches_by_length(lengths, batch_words):
            group = [sentences[index] for index in chosen.tolist()]
            batch = self.encode(group, request.read_tags)
            tree = self.parse(batch, group if request.keep else None, request.beam)
            self.fill_in(group, batch, tree, request)

    def encode(self, sentences: list[Sentence], read_tags: bool) -> Encoded:
        forgot = self.encoder.types.make_room(sum([len(s.forms) for s in sentences]))
        if forgot or len(self.lemmatizer.cache) > _CACHED_LEMMAS:
            self.lemmatizer.cache = {}
        return self.encoder(sentences, read_tags)

    def parse(self, batch: Encoded, given: list[Sentence] | None = None, beam: int = 0) -> Tree:
        chances, offsets = self.arcs.nearby(batch.states, batch.offsets), batch.offsets
        wanted = np.array([head for s in given or () for head in given_heads(s)], np.int32)
        if isinstance(self.decoder, GraphDecoder):
            heads, margins = self.decoder(batch)
            steered = heads
        else:
            scorer = self.decoder.scorer(batch, chances)
            heads, margins = self.decoder.parse(scorer, offsets, beam)
            steered = self.decoder.steer(scorer, offsets, wanted) if given else heads
        scores = self.labeller.scores(batch, heads)
        relations = self.labeller.choose(scores, offsets, heads, None)
        self.labeller.lower(offsets, heads, relations)
        if given:
            self._keep_heads(batch, given, wanted, steered, heads)
            scores = self.labeller.scores(batch, heads)
            relations = self.labeller.choose(scores, offsets, heads, _column(given, "deprels"))
        return Tree(heads, margins, chances, relations, scores)

    def moves(self, sentence: Sentence, request: Request) -> list[str]:
        """The names of the moves that parse a sentence."""
        if isinstance(self.decoder, GraphDecoder):
            raise UsageError(f"the pack's parser is {self.system}, which makes no moves")
        batch, log = self.encode([sentence], request.read_tags), list[int]()
        scorer = self.decoder.scorer(batch, self.arcs.nearby(batch.states, batch.offsets))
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
        if request.confidence:
            self._write_confidence(sentences, batch, tree, request)
        columns = {
            "heads": tree.heads.tolist(),
            "deprels": self.labeller.names.take(tree.relations).tolist(),
        }
        if not request.read_tags:
            names = ("upos", "xpos", "feats")
            given = [_column(sentences, name) for name in names] if request.keep else None
            tags = self.tagger(batch, given)
            columns |= zip(names, self.tagger.name(tags), strict=True)
            columns["lemmas"] = self.lemmatizer(batch, tags)
        spans = [slice(*span) for span in pairwise(batch.offsets.tolist())]
        for name, values in columns.items():
            if request.keep and name != "heads":
                old = _column(sentences, name)
                values = [
                    new if kept == BLANK else kept for kept, new in zip(old, values, strict=True)
                ]
            for sentence, span in zip(sentences, spans, strict=True):
                setattr(sentence, name, values[span])

    def _keep_heads(
        self, batch: Encoded, sentences: list[Sentence], given: Array, steered: Array, heads: Array
    ) -> None:
        """Rebuild each tree that lacks a given head, with votes from both parses."""
        for sentence, (start, end) in zip(sentences, pairwise(batch.offsets), strict=True):
            wanted, found = given[start:end], heads[start:end]
            may_be_root = [name in (BLANK, ROOT) for name in sentence.deprels]
            if ((wanted < 0) | (wanted == found)).all() and may_be_root[found.argmin()]:
                continue
            scores, words = self.arcs(batch.states[start:end]), np.arange(end - start)
            scores[words, found] += _PARSER_VOTE / 2
            scores[words, steered[start:end]] += _PARSER_VOTE / 2
            heads[start:end] = complete_tree(scores, wanted.tolist(), may_be_root)

    def _write_confidence(
        self, sentences: list[Sentence], batch: Encoded, tree: Tree, request: Request
    ) -> None:
        weights = self.layers.tensors["confidence"]
        chances = confidence.probabilities(self.signs_of_doubt(batch, tree), weights)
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
