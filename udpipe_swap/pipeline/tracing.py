"""The moves for one sentence, by an oracle or by a model."""

import logging

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import UsageError
from udpipe_swap.model.annotator import Request
from udpipe_swap.model.method import DEFAULT_SYSTEM, Method
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.transitions import SYSTEMS
from udpipe_swap.transitions.steps import Step, oracle_moves, replay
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


def by_model(models: PackModels, sentence: Sentence) -> list[Step]:
    words, annotator = sentence.unannotated(), models.annotator
    if models.parser_reads_tags:
        models.stanza.tag([words], keep=False)
    moves = annotator.moves(words, Request(models.parser_reads_tags, beam=models.options.beam or 0))
    return replay(SYSTEMS[annotator.system](), len(words), moves)
