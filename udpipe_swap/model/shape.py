"""The sizes of a parser's network."""

from dataclasses import dataclass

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
    # Which of SPELLINGS the LSTM reads. The tag and lemma heads read all.
    inputs: str = "words pieces characters"
    # A transformer's output is projected to this width; 0 where there is none.
    context_width: int = 0
    treebank_width: int = 16
    trait_width: int = 32
    layers: int = 3
    layers_over_tags: int = 1
    units: int = 128
    tag_hidden: int = 160
    lemma_hidden: int = 192
    # The first so many of s2, s1, s0, b0, b1, b2 and twelve dependents. Without b1, a word that
    # was swapped back looks just as it did before it was shifted.
    slots: int = 5
    move_hidden: int = 128
    activation: str = "relu"
    relation_hidden: int = 128
    arc_width: int = 96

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
        tags = self.trait_width * (layer == self.tag_layer)
        return (2 * self.units if layer else self.input_width) + tags

    @property
    def unread_columns(self) -> list[int]:
        """Those of a word's spelling that `inputs` leaves out."""
        widths = zip(SPELLINGS, (self.word_width, self.piece_width, self.filters), strict=True)
        names = [name for name, width in widths for _ in range(width)]
        return [column for column, name in enumerate(names) if name not in self.inputs.split()]
