"""The encoders in torch."""

import numpy as np
import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import (
    Packing,
    QuickDropout,
    QuickLinear,
    keep_mask,
    quick_linear,
    sent_to,
)
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.design import Design
from udpipe_swap.training.layers.speller import (
    SpellingKeys,
    SpeltTypes,
    TrainableSpeller,
    bidirectional_lstm,
)
from udpipe_swap.training.layers.weights import small_weights
from udpipe_swap.training.networks.step import Encoded, Teaching
from udpipe_swap.training.parser.examples import Batch, Targets


class LstmEncoder(nn.Module):
    tag_features: Tensor
    # The spellings of the word types that batches refer to by number.
    types: SpeltTypes

    def __init__(
        self, design: Design, teaching: Teaching, keys: SpellingKeys, transformer: nn.Module | None
    ) -> None:
        super().__init__()
        self.shape = shape = design.shape
        self.teaching, self.noise = teaching, teaching.noise
        self.speller = TrainableSpeller(
            keys,
            shape.word_width,
            shape.piece_width,
            shape.filters,
            shape.character_width,
            shape.character_encoder == "lstm",
        )
        self.treebank_vectors = small_weights(
            len(design.vocabulary.treebanks), shape.treebank_width
        )
        if len(self.treebank_vectors) > 1:
            # They must stand out from the start, or the largest treebank's conventions set first.
            self.treebank_vectors.data *= 20
        self.lstms = nn.ModuleList(
            bidirectional_lstm(shape.width_into(layer), shape.units)
            for layer in range(shape.layers)
        )
        features = torch.from_numpy(design.vocabulary.tag_features())
        self.register_buffer("tag_features", features, persistent=False)
        self.feature_vectors = small_weights(features.shape[1], shape.feature_width)
        below = 2 * shape.units if shape.tag_layer else shape.input_width
        self.early_features = QuickLinear(below, features.shape[1])
        self.dropout = QuickDropout(self.noise.dropout)

    def in_context(self, batch: Batch) -> list[Tensor]:
        """Further vectors for each word, which both the LSTMs and the heads read."""
        return []

    def forward(self, batch: Batch, random: np.random.Generator) -> Encoded:
        like, lengths = self.treebank_vectors, np.diff(batch.offsets)
        types, type_of_word = np.unique(batch.types, return_inverse=True)
        type_vectors = self.speller(self.types[types], random, self.noise.forget)
        spellings = self._drop_blocks(type_vectors.index_select(0, sent_to(like, type_of_word)))
        treebanks = sent_to(like, np.repeat(batch.signals, lengths))
        context = self.in_context(batch)
        signals = self.treebank_vectors.tanh().index_select(0, treebanks)
        states = torch.cat([spellings, *context, signals], 1)
        if unread := self.shape.unread_columns:
            states = states.index_fill(1, sent_to(like, np.array(unread)), 0)

        packing, early, is_tagged = Packing(batch.offsets), None, np.zeros(len(states), bool)
        states = packing.pack(states)
        sentences = sent_to(like, np.repeat(np.arange(len(lengths)), lengths)[packing.rows])
        for layer in range(len(self.lstms) + 1):
            if self.training and layer < len(self.lstms):
                rate = self.noise.dropout if layer else self.noise.input_dropout
                mask = keep_mask((len(lengths), states.shape[1]), rate, like)
                states = states * mask.index_select(0, sentences)
            if layer == self.shape.tag_layer:
                below = states if layer else self.teaching.auxiliary(states)
                features = packing.unpack(self.early_features(below))
                early = quick_linear(features, self.tag_features, None)
                is_tagged = np.repeat(
                    random.random(len(lengths)) < self.noise.tagged_share, lengths
                )
                given = self._given_tags(early.detach(), batch.tags, is_tagged, random)
                states = torch.cat([states, packing.pack(given)], 1)
            if layer < len(self.lstms):
                states = packing.through(self.lstms[layer], states)
        return Encoded(
            batch,
            random,
            spellings,
            self.dropout(torch.cat([packing.unpack(states), *context], 1)),
            treebanks,
            is_tagged,
            early,
        )

    def _drop_blocks(self, spellings: Tensor) -> Tensor:
        """Hide a word's own vector, its pieces or its characters, so that each can stand alone."""
        if not self.training:
            return spellings
        widths = self.speller.widths
        mask = keep_mask((len(spellings), len(widths)), self.noise.input_dropout, spellings)
        return spellings * (
            mask @ sent_to(mask, np.eye(len(widths), dtype=np.float32).repeat(widths, 1))
        )

    def _given_tags(
        self, scores: Tensor, gold: Targets, is_tagged: Array, random: np.random.Generator
    ) -> Tensor:
        """Tags with a tagger's kind of errors: some are drawn from the lower layer's guesses."""
        words = np.flatnonzero(is_tagged)
        rows = sent_to(scores, words)
        chances = (scores.index_select(0, rows) / 1.2).softmax(1).cumsum(1)
        points = sent_to(scores, random.random((len(words), 1), np.float32))
        drawn = torch.searchsorted(chances, points)[:, 0].clamp(max=scores.shape[1] - 1)
        # Guesses with no LSTM under them are much worse than a tagger's.
        share = (0.5 if self.shape.tag_layer else 0.75) if self.training else 1
        is_gold = (random.random(len(words)) < share) & (gold.shares[words, 0] > 0)
        tags = torch.where(sent_to(scores, is_gold), sent_to(scores, gold.classes[words, 0]), drawn)
        vectors = (self.tag_features[tags] @ self.feature_vectors).tanh()
        return vectors.new_zeros(len(is_tagged), vectors.shape[1]).index_copy(0, rows, vectors)


class TransformerEncoder(LstmEncoder):
    def __init__(
        self, design: Design, teaching: Teaching, keys: SpellingKeys, transformer: nn.Module | None
    ) -> None:
        super().__init__(design, teaching, keys, transformer)
        assert transformer is not None and isinstance(transformer.width, int)
        self.context = QuickLinear(transformer.width, design.shape.context_width)
        self.transformer = transformer

    def in_context(self, batch: Batch) -> list[Tensor]:
        if batch.vectors is None:
            vectors = self.transformer([s.forms for s in batch.sentences], batch.signals)
            batch.vectors = vectors.detach().half()
        else:
            vectors = batch.vectors.to(self.treebank_vectors)
        return [self.context(vectors).tanh()]


ENCODERS: dict[str, type[LstmEncoder]] = {"char": LstmEncoder, "xlmr": TransformerEncoder}
