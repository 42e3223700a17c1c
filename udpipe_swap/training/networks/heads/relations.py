"""The labellers in torch. They learn from the gold arcs."""

import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import QuickLinear, sent_to
from udpipe_swap.kernels.runs import head_rows
from udpipe_swap.model.design import Design
from udpipe_swap.model.heads.relations import distance_columns
from udpipe_swap.training.layers.cross_entropy import cross_entropy
from udpipe_swap.training.networks.heads.graph import with_one
from udpipe_swap.training.networks.heads.head import Head
from udpipe_swap.training.networks.step import Encoded, Teaching


class RelationHead(Head):
    def governors(self, encoded: Encoded) -> Tensor:
        rows = head_rows(encoded.batch.offsets, encoded.batch.heads)
        return encoded.states.index_select(0, sent_to(encoded.states, rows))

    def loss(self, scores: Tensor, encoded: Encoded, progress: float) -> Tensor:
        gold, smoothing = encoded.batch.relations, self.teaching.noise.label_smoothing
        return cross_entropy(scores, gold.classes, gold.shares, smoothing)


class MlpRelationHead(RelationHead):
    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        width = design.shape.relation_hidden
        self.relation_hidden = QuickLinear(design.shape.arc_input_width, width)
        self.relation_output = QuickLinear(width, len(design.vocabulary.relations))
        self.add_treebank_biases("relation_output")

    def forward(self, encoded: Encoded) -> Tensor:
        batch, ends = encoded.batch, [encoded.states, self.governors(encoded)]
        if not self.shape.layers:
            ends.append(sent_to(ends[0], distance_columns(head_rows(batch.offsets, batch.heads))))
        hidden = self.dropout(self.relation_hidden(torch.cat(ends, 1)).tanh())
        return self.scores_of("relation_output", hidden, encoded.treebanks)


class _BiaffineForms(nn.Module):
    def __init__(self, inputs: int, width: int, relations: int) -> None:
        super().__init__()
        self.dependents, self.heads = QuickLinear(inputs, width), QuickLinear(inputs, width)
        self.weight = nn.Parameter(torch.zeros(relations, width + 1, width + 1))

    def forward(self, dependents: Tensor, heads: Tensor, dropout: nn.Module) -> Tensor:
        dependents = with_one(dropout(self.dependents(dependents).relu()))
        heads = with_one(dropout(self.heads(heads).relu()))
        return torch.einsum("wd,rdh,wh->wr", dependents, self.weight, heads)


class BiaffineRelationHead(RelationHead):
    """A biaffine form for each relation. Half of `relation_hidden` is for each end."""

    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        shape, count = design.shape, len(design.vocabulary.relations)
        self.biaffine_labels = _BiaffineForms(shape.output_width, shape.relation_hidden // 2, count)

    def forward(self, encoded: Encoded) -> Tensor:
        scores: Tensor = self.biaffine_labels(encoded.states, self.governors(encoded), self.dropout)
        return scores
