"""Opening an output: a file that appears when it is whole, or standard output."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from udpipe_swap.corpus.decoding import suffix_of, without_compression
from udpipe_swap.corpus.tables import BYTE_ORDER_MARK
from udpipe_swap.errors import UdpipeSwapError
from udpipe_swap.pipeline.journal import Digesting
from udpipe_swap.pipeline.plan import STDIO, stamp
from udpipe_swap.system.files import atomic_file

_COMPRESSION_LEVELS = {"gz": 6, "xz": 1}


def _is_for_excel(output: str) -> bool:
    """A program that reads from a pipe would take the byte order mark for a part of the header."""
    if output == STDIO:
        return (found := stamp(STDIO)) is not None and not found.size
    return suffix_of(output) == ".csv"


def _compressing(file: Any, output: str) -> Any:
    kind: Any = output.removeprefix(without_compression(output))[1:].lower()
    if not kind:
        return nullcontext(file)
    from xopen import xopen

    return xopen(file, "wb", _COMPRESSION_LEVELS.get(kind), threads=0, format=kind)


@contextmanager
def writing(
    output: str, output_format: str, sync: bool, when_whole: Callable[[str], None] | None
) -> Iterator[Any]:
    """`when_whole` gets the finished file's digest, before that takes the output's place."""
    try:
        file: Any
        with (
            nullcontext(sys.stdout.buffer)
            if output == STDIO
            else atomic_file(Path(output), sync) as file
        ):
            digesting = Digesting(file)
            with _compressing(digesting if when_whole else file, output) as file:
                if output_format == "csv" and _is_for_excel(output):
                    file.write(BYTE_ORDER_MARK.encode())
                yield file
            if when_whole:
                when_whole(digesting.hash.hexdigest())
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if output == STDIO else output
        raise UdpipeSwapError(f"cannot write {name}: {error.strerror or error}") from None
