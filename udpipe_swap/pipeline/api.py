"""The `Pipeline` class."""

import io
import logging
import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import partial
from itertools import groupby
from typing import IO, Any, Literal, TypeVar, cast, overload

from udpipe_swap.corpus.characters import as_form, find_surrogate
from udpipe_swap.corpus.decoding import check_encoding, opened, whole_line_ends
from udpipe_swap.corpus.document import Document
from udpipe_swap.corpus.formats.registry import INPUT_FORMATS
from udpipe_swap.corpus.limits import check_sentence
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import input_error, require_choice
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.any_language import open_analyser
from udpipe_swap.pipeline.languages_of_input import Tally
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pieces import Piece, batched, of_input
from udpipe_swap.pipeline.reading import Input
from udpipe_swap.pipeline.results import Result, Sequence, process
from udpipe_swap.pipeline.workers import Cores, Workers, set_torch_threads

log = logging.getLogger(__name__)

Text = str | list[str] | list[list[str]]
Context = TypeVar("Context")

_TEXT_BLOCK = 1 << 16


@dataclass(eq=False)
class Pipeline(Options):
    """Tokenizes, tags and parses. The keywords are the command line's options of the same names.

    Threads may share one; they take turns. `threads` sets torch's count for the whole process.
    """

    def __post_init__(self) -> None:
        given = {option.name: getattr(self, option.name) for option in fields(Options)}
        self._adopt(open_analyser(Options(**given)))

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
        pieces = _read(source, input_format, encoding, self._analyser)
        sequence = Sequence()
        for result in self._results(of_input(pieces, "", 0), 1, is_live=True):
            yield from sequence.sentences(result)

    @overload
    def pipe(
        self,
        texts: Iterable[Text],
        *,
        as_tuples: Literal[False] = False,
        input_format: str | None = None,
        workers: int = 1,
    ) -> Iterator[Document]: ...

    @overload
    def pipe(
        self,
        texts: Iterable[tuple[Text, Context]],
        *,
        as_tuples: Literal[True],
        input_format: str | None = None,
        workers: int = 1,
    ) -> Iterator[tuple[Document, Context]]: ...

    def pipe(
        self,
        texts: Iterable[Any],
        *,
        as_tuples: bool = False,
        input_format: str | None = None,
        workers: int = 1,
    ) -> Iterator[Any]:
        """A `Document` for each text, in order. It reads ahead, to analyse many at a time.

        A text is a string, a list of a sentence's tokens, or a list of such lists. A string is
        running text unless an option names a format. With `as_tuples` it takes and gives pairs,
        whose second item is passed on untouched.
        """
        if isinstance(texts, str | bytes):
            raise TypeError("`pipe` takes many texts: for one, call the Pipeline itself")
        if hasattr(texts, "columns") or isinstance(texts, Mapping):
            raise TypeError(
                f"`pipe` would read only the names in a {type(texts).__name__}: "
                "give it a column, as in pipe(frame['text']), or a dict's values()"
            )
        is_implied = self.text_column or self.text_elements
        input_format = (
            _checked(input_format) or self.input_format or (None if is_implied else "text")
        )
        contexts: deque[Any] = deque()
        failures: list[Exception] = []
        chooser = self._analyser.chooser()

        def pieces() -> Iterator[Piece]:
            try:
                for number, text in enumerate(texts):
                    source = f"<text {number + 1}>"
                    if as_tuples:
                        if not isinstance(text, tuple | list) or len(text) != 2:
                            raise TypeError(f"{source}: as_tuples needs pairs of text and context")
                        text, context = text
                        contexts.append(context)
                    given = Input(source, self._analyser, chooser=chooser)
                    yield from of_input(self._pieces(text, given, input_format), source, number)
            # The texts that were read ahead of it are given first.
            except Exception as error:
                failures.append(error)

        results = self._results(pieces(), workers)
        for _, own in groupby(results, lambda result: result.piece.input):
            sequence = Sequence()
            document = Document([s for result in own for s in sequence.sentences(result)])
            yield (document, contexts.popleft()) if as_tuples else document
        if failures:
            raise failures[0]

    def _pieces(self, text: Text, given: Input, input_format: str | None) -> Iterator[Piece]:
        if isinstance(text, str):
            yield from given.from_text([text], input_format)
        else:
            yield from given.tokenized(_given(text, given.source, self.verbatim), "horizontal")

    def _results(
        self, pieces: Iterator[Piece], workers: int, is_live: bool = False
    ) -> Iterator[Result]:
        cores, tally = Cores() if workers == 1 else Cores.choose(self._analyser, workers), Tally()
        with Workers(self._analyser, cores) as pool:
            answers = pool.map(process, batched(tally.counted(pieces), is_live))
            while True:
                with self._lock:
                    results = next(answers, None)
                if results is None:
                    tally.report(log.warning)
                    return
                yield from results


def _given(text: Any, source: str, verbatim: bool) -> list[Sentence]:
    if isinstance(text, tuple):
        raise TypeError(f"{source} is a tuple: pairs need as_tuples=True, and tokens go in a list")
    if not isinstance(text, list):
        is_missing = text is None or str(text) in ("nan", "<NA>", "NaT")
        cause = f"{text}: drop it, or put '' for it" if is_missing else f"a {type(text).__name__}"
        raise TypeError(f"{source} is not a str or a list of tokens, but {cause}")
    sentences = []
    for line, tokens in enumerate([text] if text and isinstance(text[0], str) else text, 1):
        if not isinstance(tokens, list) or not all(isinstance(t, str) for t in tokens):
            raise TypeError(f"{source}: a sentence is a list of str; pairs need as_tuples=True")
        forms = [as_form(token, verbatim) for token in tokens]
        if not forms or "" in forms or find_surrogate("".join(forms)) is not None:
            raise input_error(source, line, "a sentence or token is blank, or has a lone surrogate")
        check_sentence(forms, source, line)
        sentences.append(Sentence.of(forms, line=line))
    return sentences


def _checked(input_format: str | None) -> str | None:
    if input_format is not None:
        require_choice("input format", input_format, INPUT_FORMATS)
    return input_format


def _read(
    source: Any, input_format: str | None, encoding: str | None, analyser: Analyser
) -> Iterator[Piece]:
    if isinstance(source, os.PathLike):
        with opened(source) as stream:
            yield from Input(str(source), analyser).from_bytes(stream, input_format, encoding)
        return
    given = Input(str(getattr(source, "name", "<text>")), analyser)
    if isinstance(source, io.RawIOBase | io.BufferedIOBase):
        yield from given.from_bytes(cast(IO[bytes], source), input_format, encoding)
        return
    if isinstance(source, io.TextIOBase):
        source = iter(partial(source.read, _TEXT_BLOCK), "")
    blocks = [source] if isinstance(source, str) else whole_line_ends(source)
    yield from given.from_text(blocks, input_format)
