"""What the decoders have in common."""

from typing import NamedTuple, Protocol

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.layers import Layers


class Decoded(NamedTuple):
    """`margins` are as `greedy` gives them. `steered` are heads that lean to the given ones."""

    heads: Array
    margins: Array
    steered: Array


class Decoder(Protocol):
    def __init__(self, layers: Layers, design: Design) -> None: ...

    def __call__(self, batch: Encoded, chances: Array, given: Array | None, width: int) -> Decoded:
        """`chances` are the arc scorer's. A beam's `width` of 0 is the one it trained with."""
