from numpy.typing import ArrayLike

from udpipe_swap.kernels.arrays import Array

class NgramScorer:
    def __init__(
        self, next_states: ArrayLike, rows: ArrayLike, ngram_of: ArrayLike, weights: ArrayLike
    ) -> None: ...
    def __call__(self, texts: list[bytes]) -> Array: ...
