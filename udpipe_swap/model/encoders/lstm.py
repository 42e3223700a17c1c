"""Sentences to one vector for each word, when parsing."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.kernels.arrays import Array, offsets_of
from udpipe_swap.kernels.int8 import ZERO, activations
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.shape import Shape
from udpipe_swap.model.spelling import Speller, TypeCache
from udpipe_swap.model.vocabulary import Vocabulary, traits_of

_CACHED_TAGS = 10_000


class ContextModel(Protocol):
    def vectors(self, sentences: list[list[str]], treebank: int) -> Array:
        """(words, width) floats."""


@dataclass
class Encoded:
    """A batch of sentences, with a row for each word."""

    offsets: Array
    forms: list[str]
    types: Array
    spellings: Array
    states: Array


class TraitVectors:
    """The vector of any UPOS and FEATS, whether or not training saw them together."""

    def __init__(self, vocabulary: Vocabulary, weights: Array) -> None:
        self.rows = {trait: row for row, trait in enumerate(vocabulary.traits)}
        self.weights = weights
        self.cache: dict[tuple[str, str], bytes] = {}

    def __call__(self, tags: list[tuple[str, str]]) -> Array:
        if len(self.cache) > _CACHED_TAGS:
            self.cache = {}
        for tag in set(tags) - self.cache.keys():
            rows = [self.rows[trait] for trait in traits_of(*tag) if trait in self.rows]
            self.cache[tag] = activations(np.tanh(self.weights[rows].sum(axis=0))).tobytes()
        joined = b"".join(map(self.cache.__getitem__, tags))
        return np.frombuffer(joined, np.uint8).reshape(len(tags), -1)


class Encoder:
    def __init__(
        self,
        layers: Layers,
        shape: Shape,
        vocabulary: Vocabulary,
        treebank: int,
        transformer: ContextModel | None,
    ) -> None:
        self.shape, self.transformer, self.treebank = shape, transformer, treebank
        self.types = TypeCache(Speller(layers))
        self.lstms, self.unread_columns = layers.lstms("lstms"), shape.unread_columns
        self.treebank_vector = activations(np.tanh(layers.floats("treebank_vectors")[treebank]))
        self.traits = TraitVectors(vocabulary, layers.floats("trait_vectors"))
        if transformer is not None:
            self.context = layers.floats("context.weight").T, layers.floats("context.bias")

    def in_context(self, sentences: list[list[str]]) -> Array:
        """The transformer's vector of each word."""
        assert self.transformer is not None
        return self.transformer.vectors(sentences, self.treebank)

    def __call__(self, sentences: list[Sentence], read_tags: bool) -> Encoded:
        forms: list[str] = []
        for sentence in sentences:
            forms += sentence.forms
        offsets = offsets_of([len(sentence.forms) for sentence in sentences])
        types = self.types.number(forms)
        spellings = self.types.vectors.take(types, axis=0)
        context = []
        if self.transformer is not None:
            vectors = self.in_context([sentence.forms for sentence in sentences])
            context = [activations(np.tanh(vectors @ self.context[0] + self.context[1]))]
        treebank = np.broadcast_to(self.treebank_vector, (len(forms), self.shape.treebank_width))
        states = np.hstack([spellings, *context, treebank])
        if self.unread_columns:
            states[:, self.unread_columns] = ZERO
        for layer in range(len(self.lstms) + 1):
            if layer == self.shape.tag_layer:
                traits = np.full((len(forms), self.shape.trait_width), ZERO, np.uint8)
                if read_tags:
                    traits = self.traits(
                        [tag for s in sentences for tag in zip(s.upos, s.feats, strict=True)]
                    )
                states = np.hstack([states, traits])
            if layer < len(self.lstms):
                states = self.lstms[layer](states, offsets)
        if context:
            states = np.hstack([states, *context])
        return Encoded(offsets, forms, types, spellings, states)
