"""Parsing files into files, or onto standard output."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from udpipe_swap.corpus.characters import as_form
from udpipe_swap.corpus.decoding import check_encoding, decode
from udpipe_swap.corpus.formats import WRITERS
from udpipe_swap.errors import InputError, UdpipeSwapError, UsageError, require_choice
from udpipe_swap.pipeline.analyser import Analyser, Piece
from udpipe_swap.pipeline.reading import read_pieces
from udpipe_swap.pipeline.results import Sequence, process
from udpipe_swap.pipeline.workers import Cores, Workers, set_torch_threads
from udpipe_swap.system.files import atomic_file

STDIO = "-"
_COMPRESSED = (".gz", ".xz")
_LEVELS = {"gz": 6, "xz": 1}


def _stem(name: str) -> str:
    path = Path("stdin" if name == STDIO else name)
    return Path(path.stem).stem if path.suffix in _COMPRESSED else path.stem


def _identity(name: str) -> tuple[int, int] | None:
    """The same for all the names of one ordinary file."""
    try:
        status = os.fstat(sys.stdin.fileno()) if name == STDIO else Path(name).stat()
    except (OSError, ValueError, AttributeError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@dataclass
class Batch:
    """`{}` in `output` stands for each input's name, without its folder and extension."""

    inputs: list[str]
    output: str = STDIO
    output_format: str = "conllu"
    encoding: str | None = None
    show_progress: bool = False

    def plan(self) -> dict[str, list[str]]:
        """The inputs of each output. Fails now on whatever would fail or be lost later."""
        require_choice("output format", self.output_format, list(WRITERS))
        if self.encoding is not None:
            check_encoding(self.encoding)
        plan: dict[str, list[str]] = {}
        for name in self.inputs:
            if name != STDIO and (Path(name).is_dir() or not Path(name).exists()):
                cause = (
                    "is a folder: name the files in it" if Path(name).is_dir() else "no such file"
                )
                raise InputError(f"{name}: {cause}")
            plan.setdefault(self.output.replace("{}", _stem(name)), []).append(name)
        originals = set(map(_identity, self.inputs)) - {None}
        for output, inputs in plan.items():
            if "{}" in self.output and len(inputs) > 1:
                raise UsageError(f"{inputs[0]} and {inputs[1]} would both be written to {output}")
            if output != STDIO and _identity(output) in originals:
                raise UsageError(f"--output {output} would overwrite an input: choose another name")
            if output != STDIO and Path(output).is_dir():
                raise UsageError(f"--output {output} is a folder: try {Path(output, '{}.conllu')}")
        return plan

    def run(self, analyser: Analyser, cores: Cores) -> None:
        plan = self.plan()
        if analyser.options.uses_torch:
            set_torch_threads(cores.threads)
        analyser.load()
        workers = Workers(analyser, cores)
        with ExitStack() as stack:
            stack.callback(workers.close)
            bar = stack.enter_context(self._progress_bar()) if self.show_progress else None
            for output, inputs in plan.items():
                sequence = Sequence(self.output_format)
                with _writing(output) as file:
                    work = partial(process, output_format=self.output_format)
                    for result in workers.map(work, self._pieces(inputs, analyser, bar)):
                        file.write(sequence.output(result))
                        if output == STDIO:
                            file.flush()

    def _progress_bar(self) -> Any:
        from tqdm import tqdm

        is_known = all(name != STDIO and Path(name).is_file() for name in self.inputs)
        total = sum(Path(name).stat().st_size for name in self.inputs) if is_known else None
        return tqdm(total=total, unit="B", unit_scale=True, leave=False)

    def _pieces(self, inputs: list[str], analyser: Analyser, bar: Any) -> Iterator[Piece]:
        for number, name in enumerate(inputs, 1):
            source = "<stdin>" if name == STDIO else name
            title = as_form(os.fsencode(source).decode(errors="replace"), verbatim=False)
            newdoc = f"# newdoc id = {title.replace(' ', '_')}" if len(inputs) > 1 else "# newdoc"
            with _reading(name) as stream:
                counted: Any = stream if bar is None else _Counted(stream, bar)
                blocks = decode(counted, source, self.encoding)
                yield from read_pieces(
                    blocks,
                    source,
                    analyser.options.input_format,
                    analyser,
                    newdoc,
                    number < len(inputs),
                )


class _Counted:
    """A stream that moves a progress bar."""

    def __init__(self, stream: IO[bytes], bar: Any) -> None:
        self.stream, self.bar = stream, bar

    def read(self, size: int) -> bytes:
        block = self.stream.read(size)
        self.bar.update(len(block))
        return block


@contextmanager
def _reading(name: str) -> Iterator[Any]:
    try:
        with nullcontext(sys.stdin.buffer) if name == STDIO else Path(name).open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}") from None


@contextmanager
def _writing(output: str) -> Iterator[Any]:
    """An output named .gz or .xz is compressed."""
    try:
        with ExitStack() as stack:
            file: Any = (
                sys.stdout.buffer
                if output == STDIO
                else stack.enter_context(atomic_file(Path(output)))
            )
            if output.endswith(_COMPRESSED):
                from xopen import xopen

                kind: Any = output.rpartition(".")[2]
                file = stack.enter_context(xopen(file, "wb", _LEVELS[kind], 0, format=kind))
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if output == STDIO else output
        raise UdpipeSwapError(f"cannot write {name}: {error.strerror or error}") from None
