"""The input and output of the commands that show a CoNLL-U file's sentences."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

from udpipe_swap.corpus.decoding import decode, read_blocks
from udpipe_swap.corpus.formats.conllu import read_conllu
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError, UsageError
from udpipe_swap.system.files import atomic_file

Item = TypeVar("Item")


def read_sentences(name: str) -> Iterator[Sentence]:
    source = "<stdin>" if name == "-" else name
    blocks = decode(sys.stdin.buffer, source) if name == "-" else read_blocks(Path(name))
    sentences = read_conllu(blocks, source)
    if (first := next(sentences, None)) is None:
        raise InputError(f"{source}: there are no sentences")
    yield first
    yield from sentences


def chosen(items: Iterable[Item], choice: str | None) -> Iterable[Item]:
    """Those whose numbers are in a list such as 1,5-8, in its order; with no list, all."""
    if not choice:
        return items
    parts, spans = choice.replace(" ", "").split(","), []
    for part in parts:
        span = re.fullmatch("([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        spans.append(range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0))
    kept, count = {}, 0
    for count, item in enumerate(items, 1):
        if any(count in numbers for numbers in spans):
            kept[count] = item
    for part, numbers in zip(parts, spans, strict=True):
        if not 1 <= numbers.start < numbers.stop <= count + 1:
            raise UsageError(
                f"--sentences takes numbers from 1 to {count}, as in 1,5-8, not {part!r}"
            )
    return [kept[number] for numbers in spans for number in numbers]


def protect_inputs(output: str, *inputs: str | None) -> None:
    for name in filter(None, inputs):
        if Path(name).is_file() and Path(output).is_file() and Path(name).samefile(output):
            raise UsageError(f"--output {output} would overwrite an input: choose another name")


def write_parts(output: str, parts: Iterable[str]) -> None:
    with nullcontext(sys.stdout.buffer) if output == "-" else atomic_file(Path(output)) as file:
        file.writelines(part.encode() for part in parts)
