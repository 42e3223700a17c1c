"""The moves for one sentence, by an oracle or by a model."""

import logging
from copy import deepcopy

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import UsageError
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.annotator import given_heads
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.heads.decoder import Decoded
from udpipe_swap.model.heads.moves import TransitionDecoder
from udpipe_swap.model.method import DEFAULT_SYSTEM, Method
from udpipe_swap.pipeline.analyser import PackAnalyser
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.transitions import SYSTEMS, greedy
from udpipe_swap.transitions.steps import Step, mending, oracle_moves, replay
from udpipe_swap.transitions.system import System
from udpipe_swap.trees.lifting import projectivize

log = logging.getLogger(__name__)


def oracle_for(system: str | None, oracle: str | None) -> System:
    method = Method(system or DEFAULT_SYSTEM, oracle or "").completed()
    if method.system not in SYSTEMS:
        raise UsageError(f"{system} makes no moves: choose from {', '.join(SYSTEMS)}")
    return SYSTEMS[method.system](method.oracle)


def by_oracle(system: System, sentence: Sentence) -> list[Step]:
    heads = projectivize(sentence.heads) if system.IS_PROJECTIVE else sentence.heads
    if heads != sentence.heads:
        log.warning(
            "line %d: this system cannot build a non-projective tree, so it builds the nearest one",
            sentence.line,
        )
    return replay(system, len(heads), oracle_moves(system, heads))


class _Recorder(TransitionDecoder):
    """A decoder that keeps the moves of its last parse, which is the one that the tree rests on."""

    def __init__(self, decoder: TransitionDecoder) -> None:
        vars(self).update(vars(decoder))
        self.moves: list[int] = []

    def __call__(self, batch: Encoded, chances: Array, given: Array | None, width: int) -> Decoded:
        scorer, self.moves = self.scorer(batch, chances), []
        heads, _ = self.parse(scorer, batch.offsets, width, self.moves)
        if given is not None and ((given >= 0) & (given != heads)).any():
            self.moves = []
            greedy.parse(self.system, scorer, batch.offsets, given, self.moves)
        return super().__call__(batch, chances, given, width)


def by_model(
    analyser: PackAnalyser, sentence: Sentence, source: str
) -> tuple[Sentence, list[Step]]:
    """The sentence as `parse` gives it, and the moves and the mending that made its tree."""
    annotator = analyser.models.annotator
    if not isinstance(decoder := annotator.decoder, TransitionDecoder):
        raise UsageError(f"the pack's parser is {annotator.system}, which makes no moves")
    parsed = deepcopy(sentence) if analyser.options.keep else sentence.unannotated()
    given = given_heads(parsed)
    annotator.decoder = recorder = _Recorder(decoder)
    try:
        analyser([Piece([parsed], "conllu", source)])
    finally:
        annotator.decoder = decoder
    steps = replay(decoder.system, len(parsed), map(decoder.system.name_of, recorder.moves))
    return parsed, steps + mending(steps, parsed.heads, given)
