from typing import Any

from udpipe_swap.kernels.arrays import Array

def ranked_lemmas(
    scripts: list[Any], form: str, scores: Array, row: int, tried: int
) -> dict[str, float]: ...
