"""A transformer's parser, with the small parser of its treebank as a second opinion.

The small one takes next to no time, errs elsewhere, and learnt XPOS and FEATS as one tag.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import ContextModel, Encoded
from udpipe_swap.model.encoders.lstm import LstmEncoder
from udpipe_swap.model.encoders.transformer import TransformerEncoder
from udpipe_swap.model.heads.arcs import ArcScorer
from udpipe_swap.model.heads.relations import MlpLabeller
from udpipe_swap.model.heads.tags import FactoredTagger, JointTagger
from udpipe_swap.model.layers import Layers

# The weights of the transformer's scores and the small parser's, from fourteen dev sets. The small
# one's are flatter, so those for trees add up to over 1, which keeps `--confidence` calibrated.
_FOR_TAGS, _FOR_TREES = (0.4, 0.6), (0.72, 0.38)
_NO_CHANCE = 1e-6


class SmallParser(NamedTuple):
    layers: Layers
    design: Design


def _second(batch: Encoded) -> Encoded:
    assert batch.second is not None
    return batch.second


def _mixed(own: Array, other: Array, weights: tuple[float, float]) -> Array:
    return weights[0] * own + weights[1] * other


class PairedEncoder(TransformerEncoder):
    def __init__(
        self, layers: Layers, design: Design, transformer: ContextModel | None, small: SmallParser
    ) -> None:
        super().__init__(layers, design, transformer)
        self.small = LstmEncoder(*small, None)

    def __call__(
        self, forms: list[str], offsets: Array, tags: list[tuple[str, str]] | None = None
    ) -> Encoded:
        batch = super().__call__(forms, offsets, tags)
        return replace(batch, second=self.small(forms, offsets, tags))


class PairedTagger(FactoredTagger):
    """It chooses among the small parser's tags, which `design` must list."""

    def __init__(self, layers: Layers, design: Design, small: SmallParser) -> None:
        self.small = JointTagger(*small)
        self.small_weights = self.small.tag_weights(*small)
        super().__init__(layers, design)

    def tag_weights(self, layers: Layers, design: Design) -> tuple[Array, Array]:
        weight, bias = super().tag_weights(layers, design)
        both = np.hstack([_FOR_TAGS[0] * weight, _FOR_TAGS[1] * self.small_weights[0]])
        return both, _mixed(bias, self.small_weights[1], _FOR_TAGS)

    def read(self, batch: Encoded) -> Array:
        return np.hstack([super().read(batch), self.small.read(_second(batch))])


class PairedArcScorer(ArcScorer):
    def __init__(self, layers: Layers, design: Design, small: SmallParser) -> None:
        super().__init__(layers, design)
        self.small = ArcScorer(*small)

    def nearby(self, batch: Encoded) -> Array:
        own, other = super().nearby(batch), self.small.nearby(_second(batch))
        logs = _mixed(np.log(own + _NO_CHANCE), np.log(other + _NO_CHANCE), _FOR_TREES)
        odds = np.exp(logs) * (own + other > 0)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class PairedLabeller(MlpLabeller):
    def __init__(self, layers: Layers, design: Design, small: SmallParser) -> None:
        super().__init__(layers, design)
        self.small = MlpLabeller(*small)
        known = {name: column for column, name in enumerate(small.design.vocabulary.relations)}
        self.columns = [known.get(name, len(known)) for name in design.vocabulary.relations]

    def scores(self, batch: Encoded, heads: Array) -> Array:
        other = self.small.scores(_second(batch), heads)
        # A relation that the small parser does not know counts as its least likely.
        other = np.column_stack([other, other.min(axis=1)])[:, self.columns]
        return _mixed(super().scores(batch, heads), other, _FOR_TREES)
