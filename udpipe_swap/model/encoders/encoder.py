"""What the encoders have in common."""

from dataclasses import dataclass
from typing import Protocol

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.design import Design
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.spelling import TypeCache


class ContextModel(Protocol):
    """A pretrained model that a back end runs."""

    width: int

    def vectors(self, sentences: list[list[str]], treebank: int) -> Array:
        """(words, width) floats."""


@dataclass
class Encoded:
    """A batch of sentences, with a row for each word. `types` are as the encoder numbers them."""

    offsets: Array
    types: Array
    spellings: Array
    states: Array
    # The same words, as a second opinion's encoder has them.
    second: "Encoded | None" = None


class Encoder(Protocol):
    types: TypeCache

    def __init__(
        self, layers: Layers, design: Design, transformer: ContextModel | None
    ) -> None: ...

    def __call__(
        self, forms: list[str], offsets: Array, tags: list[tuple[str, str]] | None = None
    ) -> Encoded:
        """`tags` are the UPOS and FEATS to read."""
