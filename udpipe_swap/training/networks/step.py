"""What the parts of a network are told of the training, and what they tell each other."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.training.parser.examples import Batch

MOVE_LOSSES = ("likelihood", "hinge")


@dataclass(frozen=True)
class Noise:
    """What keeps the network from learning its treebank by heart."""

    dropout: float = 0.3
    input_dropout: float = 0.2
    # A word seen n times is read as unknown with chance forget / (forget + n).
    forget: float = 3.0
    # The chance of following the model's own move, right or wrong.
    exploration: float = 0.9
    # The share of sentences that are given tags, as the `tags` encoder is.
    tagged_share: float = 0.12
    label_smoothing: float = 0.06
    # The share of sentences that are also learnt as people might type them: see `augmentation`.
    augmented_share: float = 0.0
    # Sentences with a crossing arc are repeated until they are about this share of a treebank.
    crossing_share: float = 0.0


@dataclass(frozen=True)
class Losses:
    moves: str = "likelihood"
    # Whether the tagger and the head-choosing head also teach the encoder, or only read it.
    shared: bool = True
    # The weight of foretelling a teacher's vectors of the words that it labelled.
    hints: float = 0.0


@dataclass(frozen=True)
class Teaching:
    noise: Noise = Noise()
    losses: Losses = Losses()
    oracle: str = ""

    def auxiliary(self, vectors: Tensor) -> Tensor:
        """The encoder's vectors, for a head that does not build the tree."""
        return vectors if self.losses.shared else vectors.detach()


@dataclass
class Encoded:
    """A batch's vectors, with a row for each word."""

    batch: Batch
    random: np.random.Generator
    spellings: Tensor
    states: Tensor
    # The treebank that each word is said to be from.
    treebanks: Tensor
    # The words whose tags the encoder was given.
    is_tagged: Array
    # The scores of the tags, from below the layer that given tags enter.
    early_tags: Tensor | None = None
