"""What is done to a batch of pieces, a module a step. `analyser.py` chooses and orders them."""

from collections.abc import Callable
from typing import NamedTuple

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.pipeline.pieces import Piece


class Analysis(NamedTuple):
    """A piece, and its sentences as far as the steps have got. Raw text has none at first."""

    piece: Piece
    sentences: list[Sentence]


Step = Callable[[list[Analysis]], None]
