"""How far a model doubts each word of an annotated file."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence, column_of
from udpipe_swap.kernels.arrays import Array, as_objects, log_softmax
from udpipe_swap.kernels.runs import head_rows
from udpipe_swap.model.annotator import BATCH_WORDS, Annotator, Request
from udpipe_swap.model.heads.arcs import REACH
from udpipe_swap.pipeline.pieces import grouped

# The surprise, in nats, at which a disputed word's doubt is halfway from 50 to 100 percent.
_HALFWAY = 8.0
# Treebanks differ more from a model in their tags than in their arcs.
_TAG_WEIGHT = 0.7


class Doubted(NamedTuple):
    """`doubts` are from 0 to 1, and over a half only where the `proposal` differs."""

    sentence: Sentence
    doubts: list[float]
    proposal: Sentence | None


def by_confidence(sentences: Iterable[Sentence]) -> Iterator[Doubted]:
    """For a parser's output that says how sure it was."""
    for sentence in sentences:
        chances = (word.confidence for word in sentence)
        yield Doubted(sentence, [0 if chance is None else 1 - chance for chance in chances], None)


def _universal(relations: Iterable[str]) -> Array:
    return as_objects([relation.partition(":")[0] for relation in relations])


def _surprise(scores: Array, labels: Array, given: Array) -> Array:
    """At the `given` labels, each of which may stand for several columns of `scores`."""
    chances = (np.exp(log_softmax(scores)) * (given[:, None] == labels)).sum(axis=1)
    return np.asarray(-np.log(chances + 1e-7))


def by_model(sentences: Iterable[Sentence], annotator: Annotator) -> Iterator[Doubted]:
    """The model sees only the words. Where it agrees, the doubt is half its own."""
    for group in grouped(sentences, BATCH_WORDS):
        proposals = [sentence.unannotated() for sentence in group]
        batch = annotator.encode(proposals, read_tags=False)
        tree = annotator.parse(batch)
        annotator.fill_in(proposals, batch, tree, Request(confidence=True))
        heads, upos = np.array(column_of(group, "heads")), as_objects(column_of(group, "upos"))
        heads = np.where(heads == NO_HEAD, tree.heads, heads).astype(np.int32)
        relations, words = _universal(column_of(group, "deprels")), np.arange(len(heads))
        steps = np.where(heads == 0, 0, head_rows(batch.offsets, heads) - words)
        arcs = np.where(
            abs(steps) > REACH, 0.01, tree.chances[words, REACH + steps.clip(-REACH, REACH)]
        )
        labeller, tagger = annotator.labeller, annotator.tagger
        is_relabelled = (relations != _universal(column_of(proposals, "deprels"))) & (
            relations != BLANK
        )
        is_moved = heads != tree.heads
        is_retagged = (upos != as_objects(column_of(proposals, "upos"))) & (upos != BLANK)
        of_relation = _surprise(
            labeller.scores(batch, heads), _universal(labeller.names[:-1]), relations
        )
        of_relation *= (relations != BLANK) & ((heads > 0) | (relations != "root"))
        surprise = np.maximum(
            (is_moved | is_relabelled) * (of_relation - np.log(arcs + 1e-7)),
            is_retagged * _TAG_WEIGHT * _surprise(tagger.scores(batch), tagger.columns[0], upos),
        ).clip(0)
        own = 1 - np.array([word.confidence or 0 for proposal in proposals for word in proposal])
        is_disputed = is_moved | is_relabelled | is_retagged
        doubts = np.where(is_disputed, 1 + surprise / (surprise + _HALFWAY), own) / 2
        spans = pairwise(batch.offsets.tolist())
        for sentence, proposal, (start, end) in zip(group, proposals, spans, strict=True):
            yield Doubted(sentence, doubts[start:end].tolist(), proposal)
