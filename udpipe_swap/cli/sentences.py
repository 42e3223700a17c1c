"""Reading the sentences that `draw` and `trace` show."""

import re
import sys
from pathlib import Path

from udpipe_swap.corpus.conllu_format import read_conllu, read_conllu_file
from udpipe_swap.corpus.decoding import decode
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError, UsageError


def read_sentences(name: str) -> list[Sentence]:
    if name == "-":
        sentences = list(read_conllu(decode(sys.stdin.buffer, "<stdin>"), "<stdin>"))
    else:
        sentences = read_conllu_file(Path(name))
    if not sentences:
        raise InputError(f"{'<stdin>' if name == '-' else name}: there are no sentences")
    return sentences


def chosen_numbers(choice: str | None, count: int) -> list[int]:
    """The numbers in a list such as 1,5-8, or all."""
    numbers: list[int] = []
    for part in (choice or f"1-{count}").replace(" ", "").split(","):
        span = re.fullmatch("([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= count:
            raise UsageError(
                f"--sentences takes numbers from 1 to {count}, as in 1,5-8, not {part!r}"
            )
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return numbers
