"""BiLSTMs over the words' spellings, and over their tags where those are given."""

import numpy as np

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.kernels.arrays import Array, offsets_of
from udpipe_swap.kernels.int8 import ZERO, activations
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
        self.lstms = [
            layers.lstm(f"lstms.{layer}", shape.width_into(layer), shape.units)
            for layer in range(shape.layers)
        ]
        count = len(design.vocabulary.treebanks)
        treebanks = layers.floats("treebank_vectors", count, shape.treebank_width)
        self.treebank_vector = activations(np.tanh(treebanks[None, design.treebank]))
        self.no_features = np.full((1, shape.feature_width), ZERO, np.uint8)
        self.features = FeatureVectors(layers, "feature_vectors", design.vocabulary.features, shape)

    def context(self, types: Array, offsets: Array) -> list[Array]:
        """Further vectors for each word, which both the LSTMs and the heads read."""
        return []

    def __call__(self, sentences: list[Sentence], read_tags: bool) -> Encoded:
        forms: list[str] = []
        for sentence in sentences:
            forms += self.truecase(sentence.forms) if self.language else sentence.forms
        offsets = offsets_of([len(sentence.forms) for sentence in sentences])
        types = self.types.number(forms)
        spellings = self.types.vectors.take(types, axis=0)
        context = self.context(types, offsets)
        states = _joined(spellings, *context, self.treebank_vector)
        if self.unread_columns:
            states[:, self.unread_columns] = ZERO
        for layer in range(len(self.lstms) + 1):
            if layer == self.shape.tag_layer:
                features = self.no_features
                if read_tags:
                    features = self.features(
                        [tag for s in sentences for tag in zip(s.upos, s.feats, strict=True)]
                    )
                states = _joined(states, features)
            if layer < len(self.lstms):
                states = self.lstms[layer](states, offsets)
        if context:
            states = _joined(states, *context)
        return Encoded(offsets, types, spellings, states)


def _joined(*blocks: Array) -> Array:
    """Side by side. A block of one row stands in all."""
    width, start = sum([block.shape[1] for block in blocks]), 0
    joined = np.empty((len(blocks[0]), width), blocks[0].dtype)
    for block in blocks:
        joined[:, start : (start := start + block.shape[1])] = block
    return joined
