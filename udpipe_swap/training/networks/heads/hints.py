"""A teacher's vector of a word says far more than its labels do (Romero et al., 2015)."""

import numpy as np
from torch import Tensor

from udpipe_swap.backends.quick_torch import QuickLinear, sent_to
from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.design import Design
from udpipe_swap.training.networks.heads.head import Head
from udpipe_swap.training.networks.step import Encoded, Teaching
from udpipe_swap.training.parser.examples import HINT_WIDTH


class HintHead(Head):
    """It serves training alone."""

    def __init__(self, design: Design, teaching: Teaching) -> None:
        super().__init__(design, teaching)
        self.hint_output = QuickLinear(self.shape.output_width, HINT_WIDTH)

    def forward(self, encoded: Encoded) -> Tensor:
        hints: Tensor = self.hint_output(encoded.states)
        return hints

    def loss(self, scores: Tensor, encoded: Encoded, progress: float) -> Tensor:
        wanted = encoded.batch.hints.astype(np.float32)
        errors = (scores[:, : wanted.shape[1]] - sent_to(scores, wanted)).square().sum(1)
        is_read = sent_to(scores, np.asarray(wanted.any(axis=1), np.float32))
        return errors @ is_read * (self.teaching.losses.hints / HINT_WIDTH)

    def finish_export(self, tensors: Tensors) -> None:
        del tensors["hint_output.weight"], tensors["hint_output.bias"]
