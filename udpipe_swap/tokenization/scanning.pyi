import re
from collections.abc import Callable
from enum import IntEnum

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.scan import Scan

class Kind(IntEnum):
    UNSEEN = 0
    GAP = 1
    LETTER = 2
    DIGIT = 3
    SINGLE = 4
    PICTURE = 5
    JOINER = 6

class Flag(IntEnum):
    CLUSTERS = 8
    COMBINES = 16

class Marks:
    def find(
        self, marks: str, after: str = "", before: str = "", is_glued: bool = False
    ) -> list[int]: ...

class MarkPattern:
    pattern: str
    def __init__(
        self, marks: str, pattern: str, after: str = "", before: str = "", is_glued: bool = False
    ) -> None: ...
    def __call__(
        self, scan: Scan, in_doubt: Callable[[list[int]], list[int]] | None = None
    ) -> list[re.Match[str]]: ...

def fill_scan(
    scan: Scan, text: str, table: Array, kind_of: Callable[[str], int], wraps: list[int]
) -> None: ...
def atom_spans(kinds: Array, is_inside: Array | None) -> tuple[Array, Array]: ...
def token_spans(kinds: Array, labels: Array) -> tuple[Array, Array]: ...
