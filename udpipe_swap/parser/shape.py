"""The sizes of a parser's network."""

from dataclasses import dataclass

# The arc scorer tells distances apart up to this one.
MAX_DISTANCE = 16


@dataclass(frozen=True)
class Shape:
    """Widths are multiples of 16, for the compiled layers."""

    word_width: int = 64
    piece_width: int = 64
    character_width: int = 32
    filters: int = 64
    # A transformer's output is projected to this width; 0 where there is none.
    context_width: int = 0
    treebank_width: int = 16
    trait_width: int = 32
    layers: int = 3
    units: int = 128
    tag_hidden: int = 160
    lemma_hidden: int = 192
    # 4 reads three words of the stack and one of the buffer; 5 reads two of the buffer.
    slots: int = 5
    move_hidden: int = 128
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
        return 2 * self.units + self.context_width

    @property
    def reads_tags(self) -> bool:
        """Tags enter before the last LSTM, if there is one under it."""
        return self.layers > 1
