"""Fitting the weights by which the lemmatizer chooses among options."""

from collections.abc import Iterable

import numpy as np

from udpipe_swap.kernels.arrays import Array, offsets_of
from udpipe_swap.kernels.runs import rows_of_runs
from udpipe_swap.model.lemmas.choosing import Chooser

_EPOCHS, _RATE, _STEPS_AN_EPOCH = 6, 0.12, 150
# Each step draws the weights that it touches so much towards zero, so that most end there.
_SHRINKING = 0.02


class Contests:
    """Each has some options with their features, and some of those are right."""

    def __init__(self) -> None:
        self.is_right: list[bool] = []
        self.sizes: list[int] = []
        self.features: list[Array] = []
        self.feature_counts: list[Array] = []

    def add(self, is_right: Iterable[bool]) -> None:
        """For the options that a chooser has just noted."""
        before = len(self.is_right)
        self.is_right += is_right
        self.sizes.append(len(self.is_right) - before)

    def take_notes(self, chooser: Chooser) -> None:
        self.features.append(np.array(chooser.features, np.int32))
        self.feature_counts.append(np.diff(np.array(chooser.option_ends), prepend=0))

    def fit(self, size: int, random: np.random.Generator) -> Array:
        """So many weights, by AdaGrad on the likelihood of the right options."""
        features, counts = np.concatenate(self.features), np.concatenate(self.feature_counts)
        is_right, sizes = np.array(self.is_right), np.array(self.sizes)
        first_options, first_features = offsets_of(sizes)[:-1], offsets_of(counts)[:-1]
        rights = np.add.reduceat(is_right.astype(int), first_options)
        open_contests = np.flatnonzero((rights > 0) & (rights < sizes))
        weights, squares = np.zeros(size), np.full(size, 0.1)
        for _ in range(_EPOCHS if len(open_contests) else 0):
            steps = min(_STEPS_AN_EPOCH, len(open_contests))
            for chosen in np.array_split(random.permutation(open_contests), steps):
                options = rows_of_runs(first_options[chosen], sizes[chosen])
                own = features[rows_of_runs(first_features[options], counts[options])]
                owners = np.repeat(np.arange(len(options)), counts[options])
                contest = np.repeat(np.arange(len(chosen)), sizes[chosen])
                odds = np.exp(np.bincount(owners, weights[own], len(options)).clip(-40, 40))
                wanted = odds * is_right[options]
                errors = wanted / np.bincount(contest, wanted)[contest]
                errors -= odds / np.bincount(contest, odds)[contest]
                gradient = np.bincount(own, errors[owners], size)
                touched = np.flatnonzero(gradient)
                squares[touched] += gradient[touched] ** 2
                rates = _RATE / np.sqrt(squares[touched])
                moved = weights[touched] + rates * gradient[touched]
                weights[touched] = np.sign(moved) * (abs(moved) - rates * _SHRINKING).clip(0)
        return weights.astype(np.float32)
