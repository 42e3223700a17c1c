"""What the heads have in common."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from udpipe_swap.backends.quick_torch import QuickDropout, sent_to
from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.design import Design
from udpipe_swap.model.stored import TREEBANK_BIASES
from udpipe_swap.training.networks.step import Encoded, Teaching
from udpipe_swap.training.parser.examples import Targets

IMPOSSIBLE = -1e4
# How much faster than the other weights a treebank's biases are learnt.
_BIAS_PACE = 4.0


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

    def biased(self, layer: str, scores: Tensor, treebanks: Tensor) -> Tensor:
        if layer not in self.treebank_biases:
            return scores
        return scores + _BIAS_PACE * torch.index_select(self.treebank_biases[layer], 0, treebanks)

    def finish_export(self, tensors: Tensors) -> None:
        """Turn the head's own weights among `tensors` into those that parsing reads."""
        for layer in self.treebank_biases:
            tensors[TREEBANK_BIASES + layer] *= _BIAS_PACE

    def finish_restore(self, tensors: Tensors) -> None:
        for biases in self.treebank_biases.values():
            biases.data /= _BIAS_PACE


def cross_entropy(logs: Tensor, targets: Targets, smoothing: float = 0.0) -> Tensor:
    shares = sent_to(logs, targets.shares)
    loss = -(logs.gather(1, sent_to(logs, targets.classes)) * shares).sum()
    return loss - smoothing * logs.mean(1) @ shares.sum(1) if smoothing else loss
