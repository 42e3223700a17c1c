"""What the heads have in common."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import QuickDropout, quick_linear
from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.design import Design
from udpipe_swap.model.stored import TREEBANK_BIASES
from udpipe_swap.training.networks.step import Encoded, Teaching

IMPOSSIBLE = -1e4
# How much faster than the other weights a treebank's biases are learnt.
_BIAS_PACE = 4.0
# oneDNN compiles a product anew for each shape.
_COLUMN_STEP = 16


class Head(nn.Module, ABC):
    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__()
        self.design, self.shape, self.teaching = design, design.shape, teaching
        self.dropout = QuickDropout(teaching.noise.dropout / 2)
        self.treebank_biases = nn.ParameterDict()

    @abstractmethod
    def forward(self, encoded: Encoded) -> Tensor: ...

    @abstractmethod
    def loss(self, scores: Tensor, encoded: Encoded, progress: float) -> Tensor:
        """Summed over the words. `progress` goes from 0 to 1 as training does."""

    def add_treebank_biases(self, layer: str) -> None:
        """A treebank's vector fades on its way up the LSTMs, so its labels get a direct lift."""
        if (count := len(self.design.vocabulary.treebanks)) > 1:
            self.treebank_biases[layer] = torch.zeros(count, getattr(self, layer).out_features)

    def scores_of(
        self, layer: str, hidden: Tensor, treebanks: Tensor, weight: Tensor | None = None
    ) -> Tensor:
        """The biases join the product as further columns, which spares passes over the scores."""
        own = getattr(self, layer)
        weight, biases = own.weight if weight is None else weight, own.bias[None]
        if layer in self.treebank_biases:
            biases = biases + _BIAS_PACE * self.treebank_biases[layer]
        present, columns = treebanks.unique(return_inverse=True)
        biases = biases.index_select(0, present.clamp(max=len(biases) - 1))
        padding = -len(present) % _COLUMN_STEP
        flags = nn.functional.one_hot(columns, len(present) + padding).to(hidden)
        weight = torch.cat([weight, nn.functional.pad(biases.T, (0, padding))], 1)
        return quick_linear(torch.cat([hidden, flags], 1), weight, None)

    def finish_export(self, tensors: Tensors) -> None:
        """Turn the head's own weights among `tensors` into those that parsing reads."""
        for layer in self.treebank_biases:
            tensors[TREEBANK_BIASES + layer] *= _BIAS_PACE

    def finish_restore(self, tensors: Tensors) -> None:
        for biases in self.treebank_biases.values():
            biases.data /= _BIAS_PACE
