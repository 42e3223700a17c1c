"""A trained parser: fills in the tags, lemmas and tree of tokenized sentences."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence, with_misc
from udpipe_swap.neural.arrays import Array, batches_by_length
from udpipe_swap.neural.layers import Layers
from udpipe_swap.parser import confidence
from udpipe_swap.parser.arcs import ArcScorer
from udpipe_swap.parser.encoder import ContextModel, Encoded, Encoder
from udpipe_swap.parser.labeller import Labeller
from udpipe_swap.parser.shape import Shape
from udpipe_swap.parser.tagger import Lemmatizer, Tagger
from udpipe_swap.parser.vocabulary import ROOT, Vocabulary
from udpipe_swap.transitions import SYSTEMS, greedy
from udpipe_swap.trees.completion import complete_tree

BATCH_WORDS = 2000
# What the transition parser's own arc adds to the arc scorer's log-probability.
_PARSER_VOTE = 3.0
# What each arc that the arc scorer expects a move to lose takes off its score.
FORESIGHT = 4.0
_CACHED_LEMMAS = 150_000


@dataclass(frozen=True)
class Request:
    """With `read_tags` the tags and lemmas are input. With `keep` no given value changes."""

    read_tags: bool = False
    keep: bool = False
    confidence: bool = False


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
    ) -> None:
        self.layers, self.vocabulary, self.system = layers, vocabulary, SYSTEMS[system]()
        self.encoder = Encoder(layers, shape, vocabulary, treebank, transformer)
        self.tagger = Tagger(layers, shape, vocabulary)
        self.lemmatizer = Lemmatizer(layers, shape, vocabulary, self.encoder.types)
        self.labeller = Labeller(layers, shape, vocabulary)
        self.slots = layers.dense("slots")
        names = ("placeholders", "move_output.weight", "move_output.bias")
        self.move_weights = [layers.floats(name) for name in names]
        self.arcs = ArcScorer(layers)
        self.foresight = float(layers.tensors.get("foresight", [FORESIGHT])[0])

    def annotate(
        self, sentences: list[Sentence], request: Request, batch_words: int = BATCH_WORDS
    ) -> None:
        lengths = np.array([len(sentence.forms) for sentence in sentences])
        for chosen in batches_by_length(lengths, batch_words):
            group = [sentences[index] for index in chosen.tolist()]
            batch = self.encode(group, request.read_tags)
            self.fill_in(group, batch, self.parse(batch, group if request.keep else None), request)

    def encode(self, sentences: list[Sentence], read_tags: bool) -> Encoded:
        forgot = self.encoder.types.make_room(sum([len(s.forms) for s in sentences]))
        if forgot or len(self.lemmatizer.cache) > _CACHED_LEMMAS:
            self.lemmatizer.cache = {}
        return self.encoder(sentences, read_tags)

    def parse(self, batch: Encoded, given: list[Sentence] | None = None) -> Tree:
        scorer = greedy.MoveScorer(self.slots.scores(batch.states), *self.move_weights)
        chances = self.arcs.nearby(batch.states, batch.offsets)
        parse = partial(
            greedy.parse,
            self.system,
            scorer,
            batch.offsets,
            chances=chances,
            foresight=self.foresight,
        )
        heads, margins = parse()
        if given is not None:
            wanted = np.array([head for s in given for head in given_heads(s)], np.int32)
            self._keep_heads(batch, given, wanted, parse(given=wanted)[0], heads)
        scores = self.labeller.scores(batch, heads)
        names = None if given is None else _column(given, "deprels")
        return Tree(
            heads,
            margins,
            chances,
            self.labeller.choose(scores, batch.offsets, heads, names),
            scores,
        )

    def signs_of_doubt(self, batch: Encoded, tree: Tree) -> Array:
        return confidence.signs(
            batch,
            tree.heads,
            tree.margins,
            tree.chances,
            tree.relation_scores,
            tree.relations,
            self.tagger.scores(batch),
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
