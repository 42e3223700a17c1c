"""Transition-based parsing of an encoded batch."""

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.encoders.lstm import Encoded
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.shape import Shape
from udpipe_swap.transitions import SYSTEMS, beam, greedy
from udpipe_swap.transitions.scorer import MoveScorer

# What each arc that the arc scorer expects a move to lose takes off its score.
FORESIGHT = 4.0


class TransitionDecoder:
    """`trained_beam` is over 1 if the moves' scores were trained to be added up."""

    def __init__(self, layers: Layers, shape: Shape, system: str, trained_beam: int) -> None:
        self.system, self.trained_beam = SYSTEMS[system](), trained_beam
        self.slots, self.activation = layers.dense("slots"), shape.activation
        self.placeholders = layers.floats("placeholders")
        self.output = layers.floats("move_output.weight"), layers.floats("move_output.bias")
        self.foresight = float(layers.tensors.get("foresight", [0])[0])

    def scorer(self, batch: Encoded, chances: Array) -> MoveScorer:
        words = self.slots.scores(batch.states)
        return MoveScorer(
            words, self.placeholders, *self.output, self.activation, chances, self.foresight
        )

    def parse(
        self, scorer: MoveScorer, offsets: Array, width: int, log: list[int] | None = None
    ) -> tuple[Array, Array]:
        """Heads, and margins as `greedy` gives them. A `width` of 0 is the one it trained with."""
        width = width or self.trained_beam
        heads, margins = greedy.parse(self.system, scorer, offsets, log=log if width == 1 else None)
        if width == 1:
            return heads, margins
        found = beam.parse(self.system, scorer, offsets, width, self.trained_beam > 1, log)
        margins[found != heads] = 0
        return found, margins

    def steer(self, scorer: MoveScorer, offsets: Array, given: Array) -> Array:
        return greedy.parse(self.system, scorer, offsets, given)[0]
