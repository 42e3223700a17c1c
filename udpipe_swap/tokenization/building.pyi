from udpipe_swap.corpus.sentence import Multiword
from udpipe_swap.corpus.sentence_table import Selection
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.scan import Scan

class Tokens:
    forms: list[str]
    misc: list[str]
    first_tokens: list[int]
    edges: list[int]
    spans: Array
    longest: int
    has_inner_gaps: bool
    def __init__(
        self, scan: Scan, labels: Array, starts: Array, ends: Array, bounds: list[int]
    ) -> None: ...
    def selections(
        self, multiwords: dict[int, list[str]], opens_paragraph: list[bool], lang: str
    ) -> list[Selection]: ...

def divide(forms: list[str], misc: list[str], index: int, words: list[str]) -> Multiword: ...
