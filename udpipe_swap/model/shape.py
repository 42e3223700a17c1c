"""The sizes of a parser's network."""

from dataclasses import dataclass

from udpipe_swap.errors import UsageError, require_choice
from udpipe_swap.transitions.scorer import ACTIVATIONS, SLOT_COUNTS

# The arc scorer tells distances apart up to this one.
MAX_DISTANCE = 16
SPELLINGS = ("words", "pieces", "characters")
CHARACTER_ENCODERS = ("convolution", "lstm")
# With no LSTM, the labeller is told each arc's direction and length in this many columns.
DISTANCE_WIDTH = 16


@dataclass(frozen=True)
class Shape:
    """Widths are multiples of 16, for the compiled layers."""

    word_width: int = 64
    piece_width: int = 64
    character_width: int = 32
    # The width of the vector that a word's characters give.
    filters: int = 64
    character_encoder: str = "convolution"
    # Which of SPELLINGS the LSTM reads. The tagger reads all.
    inputs: str = "words pieces characters"
    # A transformer's output is projected to this width; 0 where there is none.
    context_width: int = 0
    treebank_width: int = 16
    feature_width: int = 32
    layers: int = 3
    layers_over_tags: int = 1
    units: int = 128
    tag_hidden: int = 160
    # The first so many of s2, s1, s0, b0, b1, b2 and twelve dependents. Without b1, a word that
    # was swapped back looks just as it did before it was shifted.
    slots: int = 5
    move_hidden: int = 128
    activation: str = "relu"
    relation_hidden: int = 128
    arc_width: int = 96

    def check(self, encoder: str) -> None:
        require_choice("network.activation", self.activation, ACTIVATIONS)
        require_choice("network.character_encoder", self.character_encoder, CHARACTER_ENCODERS)
        for name in self.inputs.split():
            require_choice("part of network.inputs", name, SPELLINGS)
        if self.slots not in SLOT_COUNTS:
            raise UsageError(f"network.slots must be from 4 to {SLOT_COUNTS[-1]}, not {self.slots}")
        if self.layers < 0 or self.layers_over_tags < 1:
            raise UsageError("network.layers_over_tags must be at least 1")
        widths = {
            name: width
            for name, width in vars(self).items()
            if name.endswith(("width", "hidden", "units", "filters"))
        }
        if encoder != "xlmr" and widths.pop("context_width"):
            raise UsageError("network.context_width is only for the xlmr encoder")
        for name, width in widths.items():
            step = 32 if name == "filters" and self.character_encoder == "lstm" else 16
            if width % step or width < step:
                raise UsageError(
                    f"network.{name} must be a positive multiple of {step}, not {width}"
                )

    @property
    def arc_input_width(self) -> int:
        return 2 * self.output_width + DISTANCE_WIDTH * (not self.layers)

    @property
    def spelling_width(self) -> int:
        return self.word_width + self.piece_width + self.filters

    @property
    def input_width(self) -> int:
        return self.spelling_width + self.context_width + self.treebank_width

    @property
    def output_width(self) -> int:
        """The heads read the last LSTM, and the transformer directly."""
        return self.width_into(self.layers) + self.context_width

    @property
    def tag_layer(self) -> int | None:
        """The LSTM that given tags enter. A transformer's parser takes none."""
        return None if self.context_width else max(self.layers - self.layers_over_tags, 0)

    def width_into(self, layer: int) -> int:
        tags = self.feature_width * (layer == self.tag_layer)
        return (2 * self.units if layer else self.input_width) + tags

    @property
    def unread_columns(self) -> list[int]:
        """Those of a word's spelling that `inputs` leaves out."""
        widths = zip(SPELLINGS, (self.word_width, self.piece_width, self.filters), strict=True)
        names = [name for name, width in widths for _ in range(width)]
        return [column for column, name in enumerate(names) if name not in self.inputs.split()]
