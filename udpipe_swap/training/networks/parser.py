"""The parser's network in torch, for training. `Encoder` and its heads run it when parsing."""

import numpy as np
import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import QuickLinear
from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.shape import DISTANCE_WIDTH, MAX_DISTANCE, Shape
from udpipe_swap.model.spelling import EDGE_CHARACTERS
from udpipe_swap.model.vocabulary import Vocabulary, traits_of
from udpipe_swap.training.layers.speller import (
    SpellingKeys,
    TrainableSpeller,
    bidirectional_lstm,
    export,
)
from udpipe_swap.training.networks.graph import GRAPH_NETWORKS, BiaffineLabels
from udpipe_swap.transitions import SYSTEMS


def _small(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape) * 0.05)


class Network(nn.Module):
    tag_traits: Tensor
    tag_xpos: Tensor

    def __init__(
        self,
        shape: Shape,
        vocabulary: Vocabulary,
        keys: SpellingKeys,
        system: str,
        transformer_width: int = 0,
    ) -> None:
        super().__init__()
        self.shape = shape
        self.speller = TrainableSpeller(
            keys,
            shape.word_width,
            shape.piece_width,
            shape.filters,
            shape.character_width,
            shape.character_encoder == "lstm",
        )
        if shape.context_width:
            self.context = QuickLinear(transformer_width, shape.context_width)
        self.treebank_vectors = _small(len(vocabulary.treebanks), shape.treebank_width)
        if len(vocabulary.treebanks) > 1:
            # They must stand out from the start, or the largest treebank's habits set first.
            self.treebank_vectors.data *= 20
        self.lstms = nn.ModuleList(
            bidirectional_lstm(shape.width_into(layer), shape.units)
            for layer in range(shape.layers)
        )

        self._describe_tags(vocabulary)
        traits, width = self.tag_traits.shape[1], shape.output_width
        self.trait_vectors = _small(traits, shape.trait_width)
        self.early_traits = QuickLinear(
            2 * shape.units if shape.tag_layer else shape.input_width, traits
        )
        self.tag_hidden = QuickLinear(shape.spelling_width + width, shape.tag_hidden)
        self.tag_output = QuickLinear(shape.tag_hidden, len(vocabulary.tags))
        nn.init.zeros_(self.tag_output.weight)
        # A tag's weights are its own plus those of its parts, so rare tags learn from common ones.
        self.trait_weights = _small(traits, shape.tag_hidden)
        self.xpos_weights = _small(int(self.tag_xpos.max()) + 1, shape.tag_hidden)

        self.lemma_traits = _small(traits, shape.trait_width)
        lemma_inputs = shape.piece_width + shape.filters + EDGE_CHARACTERS * shape.character_width
        self.lemma_hidden = QuickLinear(lemma_inputs + shape.trait_width, shape.lemma_hidden)
        self.lemma_output = QuickLinear(shape.lemma_hidden, len(vocabulary.scripts))

        if system in GRAPH_NETWORKS:
            self.graph = GRAPH_NETWORKS[system](shape)
        else:
            self.slots = QuickLinear(width, shape.slots * shape.move_hidden)
            self.placeholders = _small(2, shape.slots * shape.move_hidden)
            self.move_output = QuickLinear(shape.move_hidden, len(SYSTEMS[system]().moves))
        relations = len(vocabulary.relations)
        self.biaffine_labels = BiaffineLabels(shape, relations) if system == "biaffine" else None
        if self.biaffine_labels is None:
            both_ends = 2 * width + DISTANCE_WIDTH * (not shape.layers)
            self.relation_hidden = QuickLinear(both_ends, shape.relation_hidden)
            self.relation_output = QuickLinear(shape.relation_hidden, relations)
        # Choosing each word's head directly aids training, and gives parsing a second opinion.
        self.arc_ends = QuickLinear(width, 2 * shape.arc_width)
        self.arc_root = _small(shape.arc_width)
        self.arc_distances = nn.Parameter(torch.zeros(2 * MAX_DISTANCE + 1))

    def _describe_tags(self, vocabulary: Vocabulary) -> None:
        columns = {trait: column for column, trait in enumerate(vocabulary.traits)}
        xpos_rows = {BLANK: 0}
        traits = np.zeros((len(vocabulary.tags), max(len(columns), 1)), np.float32)
        for row, (upos, xpos, feats) in enumerate(vocabulary.tags):
            traits[row, [columns[trait] for trait in traits_of(upos, feats)]] = 1
            xpos_rows.setdefault(xpos, len(xpos_rows))
        xpos_of_tags = torch.tensor([xpos_rows[xpos] for _, xpos, _ in vocabulary.tags])
        self.register_buffer("tag_traits", torch.from_numpy(traits), persistent=False)
        self.register_buffer("tag_xpos", xpos_of_tags, persistent=False)

    def tag_weights(self) -> Tensor:
        parts = self.tag_traits @ self.trait_weights + self.xpos_weights[self.tag_xpos]
        return self.tag_output.weight + parts

    def export(self) -> Tensors:
        return export(self) | {"tag_weights": self.tag_weights().detach().half().cpu().numpy()}
