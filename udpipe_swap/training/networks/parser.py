"""The parser's network in torch: an encoder, and the heads that its design names."""

import numpy as np
import torch
from torch import Tensor, nn

from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.design import Design
from udpipe_swap.training.layers.speller import SpellingKeys
from udpipe_swap.training.layers.weights import export, restore
from udpipe_swap.training.networks.encoders import ENCODERS
from udpipe_swap.training.networks.heads import DECODERS, LABELLERS, TAGGERS
from udpipe_swap.training.networks.heads.arcs import ArcHead
from udpipe_swap.training.networks.heads.head import Head
from udpipe_swap.training.networks.heads.hints import HintHead
from udpipe_swap.training.networks.step import Encoded, Teaching
from udpipe_swap.training.parser.examples import Batch


class Network(nn.Module):
    def __init__(
        self,
        design: Design,
        teaching: Teaching,
        keys: SpellingKeys,
        transformer: nn.Module | None = None,
    ) -> None:
        super().__init__()
        self.encoder = ENCODERS[design.encoder](design, teaching, keys, transformer)
        kinds: dict[str, type[Head]] = {
            "tags": TAGGERS[design.tagger],
            "relations": LABELLERS[design.labeller],
            "arcs": ArcHead,
            **({"hints": HintHead} if teaching.losses.hints else {}),
            # Last, because a GPU waits while the moves are rolled out.
            "tree": DECODERS[design.system],
        }
        self.head_of = {name: kind(design, teaching) for name, kind in kinds.items()}
        self.heads = nn.ModuleDict(self.head_of)

    def forward(
        self, batch: Batch, random: np.random.Generator
    ) -> tuple[Encoded, dict[str, Tensor]]:
        """The encoder's vectors, and each head's scores."""
        encoded = self.encoder(batch, random)
        return encoded, {name: head(encoded) for name, head in self.head_of.items()}

    def loss(self, batch: Batch, random: np.random.Generator, progress: float) -> Tensor:
        encoded, scores = self(batch, random)
        losses = [head.loss(scores[name], encoded, progress) for name, head in self.head_of.items()]
        return torch.stack(losses).sum() / len(encoded.states)

    def export(self) -> Tensors:
        tensors = export(self, skip=("transformer",))
        for head in self.head_of.values():
            head.finish_export(tensors)
        return tensors

    def restore(self, tensors: Tensors) -> None:
        restore(self, tensors)
        for head in self.head_of.values():
            head.finish_restore(tensors)
