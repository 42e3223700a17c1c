"""What is done to a batch of pieces, a module a step. `analyser.py` chooses and orders them."""

from collections.abc import Callable

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.sentence_table import Selection
from udpipe_swap.pipeline.pieces import Piece


class Analysis:
    """A piece, and its sentences as far as the steps have got.

    Raw text has none at first. Then they are a `selection`, until a step asks for `sentences`.
    """

    __slots__ = ("_sentences", "piece", "selection")

    def __init__(self, piece: Piece, sentences: list[Sentence]) -> None:
        self.piece, self._sentences = piece, sentences
        self.selection: Selection | None = None

    @property
    def sentences(self) -> list[Sentence]:
        if self.selection is not None:
            self._sentences, self.selection = self.selection.sentences(), None
        return self._sentences


Step = Callable[[list[Analysis]], None]
