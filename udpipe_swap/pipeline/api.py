"""The `Pipeline` class."""

import io
import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from udpipe_swap.corpus.decoding import check_encoding, decode, read_blocks, whole_line_ends
from udpipe_swap.corpus.document import Document
from udpipe_swap.corpus.formats import INPUT_FORMATS
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import require_choice
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.reading import read_pieces
from udpipe_swap.pipeline.results import Sequence, process
from udpipe_swap.pipeline.workers import set_torch_threads

_TEXT_BLOCK = 1 << 16


@dataclass(eq=False)
class Pipeline(Options):
    """Tokenizes, tags and parses. The keywords are the command line's options of the same names.

    Threads may share one; they take turns. `threads` sets torch's count for the whole process.
    """

    def __post_init__(self) -> None:
        self._adopt(Analyser(Options(**{f.name: getattr(self, f.name) for f in fields(Options)})))

    def _adopt(self, analyser: Analyser) -> None:
        if self.threads and analyser.options.uses_torch:
            set_torch_threads(self.threads)
        self._analyser, self._lock = analyser, threading.RLock()
        analyser.load()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._adopt(self._analyser)

    def __call__(self, text: str, *, input_format: str | None = None) -> Document:
        if not isinstance(text, str):
            raise TypeError(
                f"a Pipeline takes a str, not {type(text).__name__}; `stream` reads files"
            )
        return Document(list(self.stream(text, input_format=input_format)))

    def stream(
        self,
        source: str | os.PathLike[str] | IO[Any] | Iterable[str],
        *,
        input_format: str | None = None,
        encoding: str | None = None,
    ) -> Iterator[Sentence]:
        """The sentences of a text, a `Path`, an open file or consecutive stretches of one text."""
        input_format = _checked(input_format) or self.input_format
        if encoding is not None:
            check_encoding(encoding)
        pieces = read_pieces(*_blocks(source, encoding), input_format, self._analyser)
        sequence = Sequence()
        while True:
            with self._lock:
                piece = next(pieces, None)
                if piece is None:
                    return
                result = process(self._analyser, piece, None)
            yield from sequence.sentences(result)


def _checked(input_format: str | None) -> str | None:
    if input_format is not None:
        require_choice("input format", input_format, INPUT_FORMATS)
    return input_format


def _blocks(source: Any, encoding: str | None) -> tuple[Iterable[str], str]:
    if isinstance(source, str):
        return [source], "<text>"
    if isinstance(source, os.PathLike):
        return read_blocks(Path(source), encoding), str(source)
    name = str(getattr(source, "name", "<text>"))
    if isinstance(source, io.RawIOBase | io.BufferedIOBase):
        return decode(cast(IO[bytes], source), name, encoding), name
    if isinstance(source, io.TextIOBase):
        source = iter(partial(source.read, _TEXT_BLOCK), "")
    return whole_line_ends(source), name
