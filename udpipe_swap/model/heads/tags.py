"""UPOS, XPOS and FEATS from the parser's own encoder."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Array, as_objects
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.layers import Layers

_MISMATCH = 1000.0
# What another tagger's choice of UPOS, XPOS and FEATS adds to the scores of the tags that have it.
VOTES = (0.5, 0.1, 0.4)
# From some words of a batch to their score for each tag.
TagScores = Callable[[Array], Array]


class Tagger(ABC):
    def __init__(self, layers: Layers, design: Design) -> None:
        shape, first = design.shape, design.shape.spelling_width
        self.hidden = layers.dense(
            "tag_hidden", first, outputs=shape.tag_hidden, inputs=first + shape.output_width
        )
        self.output = layers.dense_class(*self.tag_weights(layers, design))
        self.columns = [as_objects(column) for column in zip(*design.vocabulary.tags, strict=True)]

    @abstractmethod
    def tag_weights(self, layers: Layers, design: Design) -> tuple[Array, Array]:
        """The weights and the bias of each of the vocabulary's tags."""

    def scores(self, batch: Encoded) -> Array:
        return self.output.scores(self.read(batch))

    def read(self, batch: Encoded) -> Array:
        """What `output` takes."""
        return self.hidden.tanh(batch.spellings, batch.states)

    def obey(self, scores: Array, given: list[list[str]]) -> None:
        """Rule out the tags that disagree with the `given` columns, as far as any is left."""
        for values, column, weight in zip(given, self.columns, (4, 1, 2), strict=False):
            wanted = as_objects(values)
            for value in set(values) - {BLANK}:
                scores[wanted == value] -= weight * _MISMATCH * (column != value)

    def votes(self, opinions: list[list[str]]) -> Array:
        """(words, tags), from another tagger's columns."""
        distinct = {tag: row for row, tag in enumerate(dict.fromkeys(zip(*opinions, strict=True)))}
        table = sum(
            vote * (as_objects(values)[:, None] == column)
            for values, column, vote in zip(
                zip(*distinct, strict=True), self.columns, VOTES, strict=True
            )
        )
        return np.asarray(table, np.float32)[[distinct[tag] for tag in zip(*opinions, strict=True)]]

    def name(self, tags: Array) -> list[list[str]]:
        """The UPOS, XPOS and FEATS columns."""
        return [column.take(tags).tolist() for column in self.columns]


class JointTagger(Tagger):
    """Each tag is a class of its own."""

    def tag_weights(self, layers: Layers, design: Design) -> tuple[Array, Array]:
        count, width = len(design.vocabulary.tags), design.shape.tag_hidden
        return layers.floats("tag_weights", count, width), layers.floats("tag_output.bias", count)


class FactoredTagger(Tagger):
    """Each feature is predicted by itself, so the likeliest tag has the highest sum of scores."""

    def tag_weights(self, layers: Layers, design: Design) -> tuple[Array, Array]:
        features = design.vocabulary.tag_features()
        weight, bias = layers.linear("feature_output", features.shape[1], design.shape.tag_hidden)
        return features @ weight, features @ bias
