"""Which sentences make up an epoch."""

from dataclasses import dataclass

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.packs.pack import language_of

# The last part of a student's training leans on the gold trees.
_GOLD_FINISH = 0.12
# A language's share grows with this power of its words, and so does a treebank's share of that.
_FLATTENING = 0.55
_MOST_REPEATS, _LEADER_WEIGHT = 2.5, 1.5


@dataclass
class GoldAndSilver:
    """All the gold, and the next `each` of the model-labelled sentences."""

    gold: Array
    silver: Array
    each: int

    def __call__(self, epoch: int, random: np.random.Generator, progress: float) -> Array:
        count = self.each if progress < 1 - _GOLD_FINISH else self.each // 4
        turn = (epoch * self.each + np.arange(count)) % max(len(self.silver), 1)
        return np.concatenate([self.gold, self.silver[turn]])


class ManyLanguages:
    """Small languages and treebanks are repeated, and large ones sampled."""

    def __init__(self, names: list[str], treebanks: Array, lengths: Array) -> None:
        """`treebanks` numbers each sentence's among `names`."""
        numbers = list(dict.fromkeys(treebanks.tolist()))
        self.parts = [np.flatnonzero(treebanks == number) for number in numbers]
        words = np.array([lengths[part].sum() for part in self.parts], float)
        codes = [language_of(names[number]) for number in numbers]
        _, leaders, languages = np.unique(codes, return_index=True, return_inverse=True)
        within = words**_FLATTENING
        within[leaders] *= _LEADER_WEIGHT
        shares = (np.bincount(languages, words) ** _FLATTENING / np.bincount(languages, within))[
            languages
        ] * within
        self.repeats = (shares / shares.sum() * words.sum() / words).clip(max=_MOST_REPEATS)

    def __call__(self, epoch: int, random: np.random.Generator, progress: float) -> Array:
        return np.concatenate(
            [
                np.resize(random.permutation(part), max(round(repeats * len(part)), 1))
                for part, repeats in zip(self.parts, self.repeats, strict=True)
            ]
        )
