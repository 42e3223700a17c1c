from array import array
from enum import IntEnum

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.lemmas.guesser import Tables

class Case(IntEnum):
    LOWER = 0
    AS_FORM = 1
    CAPITALISED = 2

class Tag:
    def __init__(self, letter: str, xpos: str, feats: str) -> None: ...

class Chooser:
    features: array[int]
    option_ends: array[int]
    def __init__(self, tables: Tables, weights: Array, notes: bool = False) -> None: ...
    def __call__(
        self, keys: list[str], forms: list[str], tags: list[Tag]
    ) -> tuple[list[str], list[int]]: ...
    def letters(self, key: str, form: str, tag: Tag) -> str: ...
    def options(self) -> list[str]: ...
    def case(self, lemma: str, form: str, tag: Tag) -> int: ...
    def marks(self, lemma: str, tag: Tag, count: int) -> list[tuple[int, int]]: ...
