"""The probability that a word's head and relation are both right.

Raw scores are overconfident, so a small model, fitted on dev data, weighs several signs of doubt.
"""

import numpy as np

from udpipe_swap.kernels.arrays import Array, log_softmax
from udpipe_swap.kernels.runs import head_rows
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.heads.arcs import REACH

_SURE = 12.0
FIRST_SIGNS = 28


def _log_odds(logs: Array) -> Array:
    odds: Array = logs - np.log(np.maximum(-np.expm1(logs), 1e-6))
    return odds.clip(-_SURE, _SURE)


def sign_counts(universal: Array) -> tuple[int, int]:
    """How many weights a pack may have: the oldest know only the signs up to the constant one."""
    return FIRST_SIGNS, FIRST_SIGNS + 3 + int(universal.max()) + 1


def signs(
    batch: Encoded,
    heads: Array,
    margins: Array,
    chances: Array,
    relation_scores: Array,
    relations: Array,
    tag_scores: Array,
    universal: Array,
) -> Array:
    """(words, signs), each about -1 to 1. `universal` numbers the relations without subtypes.

    New signs go at the end: a pack has weights for those that existed when it was trained.
    """
    words, lengths = np.arange(len(heads)), np.diff(batch.offsets)
    is_root, governors = heads == 0, head_rows(batch.offsets, heads)
    steps = np.where(is_root, 0, governors - words)
    arc_logs = np.log(
        chances[words, REACH + steps.clip(-REACH, REACH)] * (abs(steps) <= REACH) + 1e-6
    )
    logs = log_softmax(relation_scores)
    relation_logs = np.where(is_root, 0, logs[words, relations * ~is_root])
    tag_odds = _log_odds(log_softmax(tag_scores).max(axis=1))
    both = arc_logs + relation_logs
    typical = np.repeat(np.add.reduceat(np.exp(both), batch.offsets[:-1]) / lengths, lengths)
    odds = np.column_stack(
        [
            _log_odds(arc_logs),
            _log_odds(relation_logs),
            _log_odds(both),
            tag_odds,
            tag_odds[governors],
            _log_odds(both)[governors],
            margins.clip(0, _SURE),
            margins[governors].clip(0, _SURE),
        ]
    )
    distances = np.log(abs(steps).clip(1, REACH))
    extras = np.column_stack([typical, distances / 2, is_root, np.ones(len(heads))])
    is_kin = universal[:-1] == universal[relations][:, None]
    kin = _log_odds(np.log((np.exp(logs) * is_kin).sum(axis=1).clip(1e-6, 1)))
    kinds = np.eye(universal.max() + 1)[universal[relations]] / 2
    size = np.log(np.repeat(lengths, lengths)) / 3
    columns = [odds / 6, np.tanh(odds / 3), extras, kin / 6, np.tanh(kin / 3), size, kinds]
    return np.asarray(np.nan_to_num(np.column_stack(columns)))


def probabilities(signs: Array, weights: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh((signs[:, : len(weights)] * weights).sum(axis=1) / 2))


def calibrate(signs: Array, is_right: Array) -> Array:
    """Logistic regression by Newton's method, with a slight pull towards zero."""
    weights = np.zeros(signs.shape[1])
    for _ in range(15):
        guesses = probabilities(signs, weights)
        curvature = (signs.T * guesses * (1 - guesses)) @ signs + np.eye(len(weights))
        weights += np.linalg.solve(curvature, signs.T @ (is_right - guesses) - weights)
    return weights.astype(np.float32)
