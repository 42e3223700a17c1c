"""The native tokenizer, with another tokenizer's decisions as evidence."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.native import NativeTokenizer
from udpipe_swap.tokenization.scan import Scan
from udpipe_swap.tokenization.tokenizer import OUTCOMES, Division

_VOTE = 1.0


class Voter(Protocol):
    def label(self, scan: Scan, places: Array | None = None) -> Array:
        """As a tokenizer's. Only the flags at `places` need be right."""


@dataclass
class VotingTokenizer:
    native: NativeTokenizer
    voter: Voter

    def label(self, scan: Scan) -> Array:
        lasts, scores = self.native.scores(scan)
        # Elsewhere its vote could change nothing.
        close = np.flatnonzero(
            (scores >= scores.max(axis=1, keepdims=True) - _VOTE).sum(axis=1) > 1
        )
        if len(close):
            votes = self.voter.label(scan, lasts[close])[lasts[close]]
            scores[close] += _VOTE * (votes[:, None] == OUTCOMES)
        labels = np.zeros(len(scan.text), np.uint8)
        labels[lasts] = OUTCOMES[scores.argmax(axis=1)]
        return labels

    def divide(self, forms: list[str]) -> list[Division | None]:
        return self.native.divide(forms)
