"""What the tokenizers have in common."""

from typing import NamedTuple, Protocol

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.scan import Scan

# Flags on a token's last character.
TOKEN_END, SENTENCE_END, DIVISIBLE = 1, 2, 4
BOTH_ENDS = TOKEN_END | SENTENCE_END
GOES_ON = ~np.uint8(SENTENCE_END)
# The five classes that the tokenizers choose from, as flags.
OUTCOMES = np.array(
    [0, TOKEN_END, BOTH_ENDS, TOKEN_END | DIVISIBLE, BOTH_ENDS | DIVISIBLE], np.uint8
)
WHOLE_OUTCOMES, DIVIDED_OUTCOMES = slice(1, 3), slice(3, 5)


class Division(NamedTuple):
    """The parts of a token: the words of a multiword token, or else tokens of their own."""

    parts: list[str]
    is_multiword: bool = True


class Tokenizer(Protocol):
    def label(self, scan: Scan) -> Array:
        """The flags of each character, as bytes. Paragraphs are labelled apart."""

    def divide(self, forms: list[str]) -> list[Division | None]:
        """The parts of tokens that were flagged as divisible."""
