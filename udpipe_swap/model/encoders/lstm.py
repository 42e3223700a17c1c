"""BiLSTMs over the words' spellings, and over their tags where those are given."""

from copy import copy
from functools import cached_property

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.int8 import ZERO, BiLstm, activations
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import ContextModel, Encoded
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.orthography import Orthography, Truecaser
from udpipe_swap.model.shape import Shape
from udpipe_swap.model.spelling import Speller, TypeCache
from udpipe_swap.model.vocabulary import features_of

_CACHED_TAGS = 10_000


class FeatureVectors:
    """The vector of any UPOS and FEATS, whether or not training saw them together."""

    def __init__(self, layers: Layers, name: str, features: list[str], shape: Shape) -> None:
        self.rows = {feature: row for row, feature in enumerate(features)}
        self.weights = layers.floats(name, max(len(self.rows), 1), shape.feature_width)
        self.cache: dict[tuple[str, str], bytes] = {}

    def __call__(self, tags: list[tuple[str, str]]) -> Array:
        if len(self.cache) > _CACHED_TAGS:
            self.cache = {}
        for tag in set(tags).difference(self.cache):
            rows = [self.rows[feature] for feature in features_of(*tag) if feature in self.rows]
            self.cache[tag] = activations(np.tanh(self.weights[rows].sum(axis=0))).tobytes()
        joined = b"".join(map(self.cache.__getitem__, tags))
        return np.frombuffer(joined, np.uint8).reshape(len(tags), -1)


class LstmEncoder:
    def __init__(self, layers: Layers, design: Design, transformer: ContextModel | None) -> None:
        self.shape = shape = design.shape
        self.language = design.language
        self.truecase = Truecaser(design.vocabulary.capitalised, design.language)
        speller = Speller(layers, shape)
        # A letter that the network has learnt is read as it is.
        learnt = speller.known(list(Orthography.of(design.language).alike))
        self.types = TypeCache(speller, Orthography(design.language, learnt), bool(design.language))
        self.unread_columns = shape.unread_columns
        count = len(design.vocabulary.treebanks)
        treebanks = layers.floats("treebank_vectors", count, shape.treebank_width)
        self.treebank_vector = np.tanh(treebanks[design.treebank])
        self.lstms = [self._lstm(layers, layer, reads_tags=False) for layer in range(shape.layers)]
        self.features = FeatureVectors(layers, "feature_vectors", design.vocabulary.features, shape)
        own = f"lstms.{shape.tag_layer}."
        self._over_tags = copy(layers)
        self._over_tags.tensors = {n: t for n, t in layers.tensors.items() if n.startswith(own)}

    def _lstm(self, layers: Layers, layer: int, reads_tags: bool) -> BiLstm:
        shape, fixed = self.shape, {}
        width = shape.width_into(layer)
        if layer == 0:
            first = shape.input_width - shape.treebank_width
            fixed = dict(enumerate(self.treebank_vector.tolist(), first))
        if layer == shape.tag_layer and not reads_tags:
            fixed |= dict.fromkeys(range(width - shape.feature_width, width), 0)
        type_width = 0 if layer else shape.spelling_width
        return layers.lstm(f"lstms.{layer}", width, shape.units, fixed, type_width)

    @cached_property
    def _lstm_over_tags(self) -> BiLstm:
        return self._lstm(self._over_tags, self.shape.tag_layer or 0, reads_tags=True)

    def context(self, types: Array, offsets: Array) -> list[Array]:
        """Further vectors for each word, which both the LSTMs and the heads read."""
        return []

    def __call__(
        self, forms: list[str], offsets: Array, tags: list[tuple[str, str]] | None = None
    ) -> Encoded:
        self.types.make_room(len(forms))
        types = self.types.number(self.truecase(forms, offsets) if self.language else forms)
        spellings = self.types.vectors.take(types, axis=0)
        context = self.context(types, offsets)
        vectors, rows = self.types.vectors, types
        if self.unread_columns:
            vectors, rows = spellings.copy(), np.arange(len(types))
            vectors[:, self.unread_columns] = ZERO
        states = _joined(*context) if context else np.empty((len(types), 0), np.uint8)
        for layer, lstm in enumerate(self.lstms):
            if tags and layer == self.shape.tag_layer:
                lstm, states = self._lstm_over_tags, _joined(states, self.features(tags))
            states = lstm(states, offsets) if layer else lstm(states, offsets, vectors, rows)
        if not self.lstms:
            treebank = np.tile(activations(self.treebank_vector), (len(types), 1))
            states = _joined(vectors[rows], states, treebank)
            if not context:
                blank = np.full((len(types), self.shape.feature_width), ZERO, np.uint8)
                states = _joined(states, self.features(tags) if tags else blank)
        return Encoded(offsets, types, spellings, _joined(states, *context))


def _joined(first: Array, *others: Array) -> Array:
    return np.hstack([first, *others]) if others else first
