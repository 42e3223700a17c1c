"""The choice of a lemma's edit script, in torch."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from udpipe_swap.backends.quick_torch import QuickLinear, sent_to
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.design import Design
from udpipe_swap.training.examples import NOT_GIVEN
from udpipe_swap.training.layers.speller import UNKNOWN_ROW
from udpipe_swap.training.layers.weights import small_weights
from udpipe_swap.training.networks.heads.head import IMPOSSIBLE, Head
from udpipe_swap.training.networks.step import Encoded, Teaching

_RARE_BELOW, _ONE_IN = 30, 8


class LemmaHead(Head):
    tag_features: Tensor
    # Among many languages: for each treebank, IMPOSSIBLE at the scripts that it does not use.
    script_masks: Tensor | None

    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        shape, vocabulary = design.shape, design.vocabulary
        features, masks = torch.from_numpy(vocabulary.tag_features()), None
        self.lemma_features = small_weights(features.shape[1], shape.feature_width)
        self.lemma_hidden = QuickLinear(shape.lemma_input_width, shape.lemma_hidden)
        self.lemma_output = QuickLinear(shape.lemma_hidden, len(vocabulary.scripts))
        if vocabulary.inventories:
            masks = torch.full((len(vocabulary.treebanks), len(vocabulary.scripts)), IMPOSSIBLE)
            for name, inventory in vocabulary.inventories.items():
                masks[vocabulary.treebanks.index(name), inventory.scripts] = 0
            self.add_treebank_biases("lemma_hidden")
        self.register_buffer("tag_features", features, persistent=False)
        self.register_buffer("script_masks", masks, persistent=False)

    def words(self, encoded: Encoded) -> Array:
        """Scripts matter for the words that the dictionary lacks, so learn from the rarer ones."""
        spelt, types = encoded.spelt, encoded.type_of_word
        is_rare = (spelt.counts[types] < _RARE_BELOW) | (spelt.words[types] == UNKNOWN_ROW)
        is_rare[::_ONE_IN] = True
        return np.flatnonzero((encoded.batch.scripts != NOT_GIVEN) & is_rare)

    def forward(self, encoded: Encoded) -> Tensor:
        """A row for each of `words`."""
        batch, words, like = encoded.batch, self.words(encoded), encoded.states
        types = sent_to(like, encoded.type_of_word[words])
        spellings = self.teaching.auxiliary(encoded.type_vectors)[:, self.shape.word_width :]
        features = self.tag_features[sent_to(like, batch.tags.classes[words, 0])]
        by_type = torch.cat([spellings, encoded.edges], 1).index_select(0, types)
        inputs = torch.cat([by_type, (features @ self.lemma_features).tanh()], 1)
        treebanks = sent_to(like, np.repeat(batch.treebanks, np.diff(batch.offsets))[words])
        hidden = self.biased("lemma_hidden", self.lemma_hidden(self.dropout(inputs)), treebanks)
        scores: Tensor = self.lemma_output(self.dropout(hidden.tanh()))
        return scores if self.script_masks is None else scores + self.script_masks[treebanks]

    def loss(self, scores: Tensor, encoded: Encoded, progress: float) -> Tensor:
        scripts = sent_to(scores, encoded.batch.scripts[self.words(encoded)])
        return functional.cross_entropy(scores, scripts, reduction="sum")
