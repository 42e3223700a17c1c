"""Running a parser on dev data: to report on it, and to fit what is chosen there."""

import operator
from dataclasses import replace

import numpy as np

from udpipe_swap.corpus.sentence import Sentence, column_of
from udpipe_swap.kernels.arrays import Array, Tensors, batches_by_length
from udpipe_swap.model import confidence
from udpipe_swap.model.annotator import BATCH_WORDS, Annotator, Request
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.heads.moves import LOOKAHEAD, TransitionDecoder

# What a parser runs with until `calibrate` has chosen.
UNCALIBRATED = {
    "lookahead": np.zeros(1, np.float32),
    "confidence": np.zeros(confidence.FIRST_SIGNS, np.float32),
}


def dev_scores(annotator: Annotator, gold: list[Sentence], read_tags: bool) -> dict[str, float]:
    """From gold tokens."""
    parsed = [replace(sentence) for sentence in gold]
    annotator.annotate(parsed, Request(read_tags))
    hits = {
        name: list(map(operator.eq, column_of(gold, column), column_of(parsed, column)))
        for name, column in {"UPOS": "upos", "UFeats": "feats", "UAS": "heads"}.items()
    }
    hits["LAS"] = _rightly_attached(gold, column_of(parsed, "heads"), column_of(parsed, "deprels"))
    return {name: 100 * float(np.mean(own)) for name, own in hits.items()}


def _rightly_attached(gold: list[Sentence], heads: list[int], relations: list[str]) -> list[bool]:
    """As the scorer counts it: a relation's subtype does not matter."""
    arcs = [arc for sentence in gold for arc in zip(sentence.heads, sentence.deprels, strict=True)]
    return [
        head == gold_head and name.split(":")[0] == gold_name.split(":")[0]
        for head, name, (gold_head, gold_name) in zip(heads, relations, arcs, strict=True)
    ]


def calibrate(
    parsers: list[tuple[Annotator, list[Sentence]]], read_tags: bool, may_look_ahead: bool
) -> Tensors:
    """From each parser's dev sentences. Lookahead expects projective trees, and may not help."""
    batches = [
        (annotator, sentences, annotator.encode(sentences, read_tags))
        for annotator, dev in parsers
        for chosen in batches_by_length(np.array([len(s) for s in dev]), BATCH_WORDS)
        for sentences in [[dev[index] for index in chosen]]
    ]
    trials = {}
    for lookahead in (0.0, LOOKAHEAD)[: 1 + may_look_ahead]:
        decoders = [a.decoder for a, _ in parsers if isinstance(a.decoder, TransitionDecoder)]
        for decoder in decoders:
            decoder.lookahead = lookahead
        if decoders or not lookahead:
            trials[lookahead] = _signs_and_outcomes(batches)
    lookahead = max(trials)
    changes = trials[lookahead][1].astype(int) - trials[0.0][1]
    # It helps most treebanks, so a loss must be larger than its own standard error to count.
    if changes.sum() < -np.sqrt(np.abs(changes).sum()):
        lookahead = 0.0
    return {
        "lookahead": np.array([lookahead], np.float32),
        "confidence": confidence.calibrate(*trials[lookahead]),
    }


def _signs_and_outcomes(
    batches: list[tuple[Annotator, list[Sentence], Encoded]],
) -> tuple[Array, Array]:
    signs: list[Array] = []
    is_right: list[bool] = []
    for annotator, sentences, batch in batches:
        tree = annotator.parse(batch)
        signs.append(annotator.signs_of_doubt(batch, tree))
        names = annotator.labeller.names[tree.relations].tolist()
        is_right += _rightly_attached(sentences, tree.heads.tolist(), names)
    return np.vstack(signs), np.array(is_right)
