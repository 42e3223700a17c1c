from collections.abc import Sequence
from enum import IntEnum

from udpipe_swap.kernels.arrays import Array

Edit = tuple[int, str, str, str, str]

class Case(IntEnum):
    KEEP = 0
    LOWER = 1
    CAPITALISE = 2

def find_line(lines: bytes, key: str) -> str | None: ...
def letters(text: str) -> str: ...
def apply_script(script: Edit, form: str) -> str | None: ...
def ranked_lemmas(
    scripts: Sequence[Edit], form: str, scores: Array, row: int, tried: int
) -> dict[str, float]: ...
