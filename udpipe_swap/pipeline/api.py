"""The `Pipeline` class."""

import io
import os
import threading
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from udpipe_swap.corpus.decoding import check_encoding, decode, read_blocks, whole_line_ends
from udpipe_swap.corpus.document import Document
from udpipe_swap.corpus.formats import INPUT_FORMATS
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import UsageError, require_choice
from udpipe_swap.model.method import check_beam
from udpipe_swap.packs.catalogue import find_pack
from udpipe_swap.packs.pack import Pack
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.options import STANZA_MODELS, Options, check_device, choose_variant
from udpipe_swap.pipeline.reading import read_pieces
from udpipe_swap.pipeline.results import Sequence, process
from udpipe_swap.pipeline.workers import set_torch_threads

_TEXT_BLOCK = 1 << 16


def choose_options(
    lang: str | None,
    model: str | os.PathLike[str] | None,
    *,
    encoder: str | None = None,
    tokenizer: str | None = None,
    fast: bool = False,
    device: str = "cpu",
    stanza: str = "pack",
    beam: int | None = None,
    source: str | None = None,
    **switches: bool,
) -> Options:
    if (lang is None) == (model is None):
        raise UsageError("give either a language (--lang sv) or a pack of your own (--model DIR)")
    encoder, tokenizer = choose_variant(encoder, tokenizer, fast)
    require_choice("--stanza", stanza, STANZA_MODELS)
    if beam is not None:
        check_beam(beam)
    check_device(device)
    pack = Pack.open(Path(model or "")) if lang is None else find_pack(lang, encoder, source)
    folder = pack.folder.absolute()
    return Options(folder, encoder, tokenizer, device, stanza, beam or 0, **switches).completed(
        pack
    )


class Pipeline:
    """Tokenizes, tags and parses. The keywords are the command line's options of the same names.

    Threads may share one; they take turns. `threads` sets torch's count for the whole process.
    """

    def __init__(
        self,
        lang: str | None = None,
        *,
        model: str | os.PathLike[str] | None = None,
        encoder: str | None = None,
        tokenizer: str | None = None,
        fast: bool = False,
        stanza: str = "pack",
        beam: int | None = None,
        source: str | None = None,
        device: str = "cpu",
        threads: int | None = None,
        input_format: str | None = None,
        split_at_newlines: bool = False,
        expand_mwt: bool = False,
        keep: bool = False,
        confidence: bool = False,
        ranges: bool = False,
        verbatim: bool = False,
    ) -> None:
        self._input_format = _checked(input_format)
        options = choose_options(
            lang,
            model,
            encoder=encoder,
            tokenizer=tokenizer,
            fast=fast,
            device=device,
            stanza=stanza,
            beam=beam,
            source=source,
            split_at_newlines=split_at_newlines,
            expand_mwt=expand_mwt,
            keep=keep,
            confidence=confidence,
            ranges=ranges,
            verbatim=verbatim,
        )
        if threads and options.uses_torch:
            set_torch_threads(threads)
        self._analyser, self._lock = Analyser(options), threading.RLock()
        self._analyser.load()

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
        input_format = _checked(input_format) or self._input_format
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
