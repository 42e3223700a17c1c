"""Transition-based parsing of an encoded batch."""

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.heads.crossing import add_crossing_arcs
from udpipe_swap.model.heads.decoder import Decoded
from udpipe_swap.model.layers import Layers
from udpipe_swap.transitions import SYSTEMS, beam, greedy
from udpipe_swap.transitions.scorer import MoveScorer

# What each arc that the arc scorer expects a move to lose takes off its score.
LOOKAHEAD = 4.0


class TransitionDecoder:
    def __init__(self, layers: Layers, design: Design) -> None:
        shape, width = design.shape, design.shape.slots * design.shape.move_hidden
        self.system, self.trained_beam = SYSTEMS[design.system](), design.beam
        self.slots = layers.dense("slots", outputs=width, inputs=shape.output_width)
        self.placeholders, self.activation = (
            layers.floats("placeholders", 2, width),
            shape.activation,
        )
        self.output = layers.linear("move_output", len(self.system.moves), shape.move_hidden)
        self.lookahead = float(layers.floats("lookahead", 1)[0])

    def __call__(self, batch: Encoded, chances: Array, given: Array | None, width: int) -> Decoded:
        scorer, offsets = self.scorer(batch, chances), batch.offsets
        heads, margins = self.parse(scorer, offsets, width)
        if self.lookahead and not self.system.IS_PROJECTIVE:
            add_crossing_arcs(heads, margins, chances, offsets)
        steered = heads if given is None else greedy.parse(self.system, scorer, offsets, given)[0]
        return Decoded(heads, margins, steered)

    def scorer(self, batch: Encoded, chances: Array) -> MoveScorer:
        words = self.slots.scores(batch.states)
        return MoveScorer(
            words, self.placeholders, *self.output, self.activation, chances, self.lookahead
        )

    def parse(
        self, scorer: MoveScorer, offsets: Array, width: int, log: list[int] | None = None
    ) -> tuple[Array, Array]:
        width = width or self.trained_beam
        heads, margins = greedy.parse(self.system, scorer, offsets, log=log if width == 1 else None)
        if width == 1:
            return heads, margins
        found = beam.parse(self.system, scorer, offsets, width, self.trained_beam > 1, log)
        margins[found != heads] = 0
        return found, margins
