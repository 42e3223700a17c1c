"""Parsing files into files, or onto standard output."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import IO, Any

from udpipe_swap.corpus.characters import as_form, as_id
from udpipe_swap.corpus.decoding import COMPRESSED, check_encoding, decode
from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.formats.registry import OUTPUT_FORMATS, RECORD_WRITERS
from udpipe_swap.errors import InputError, UdpipeSwapError, require_choice
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.pieces import Piece, batched, of_input
from udpipe_swap.pipeline.plan import STDIO, FileJob, plan_jobs, unfinished
from udpipe_swap.pipeline.reading import read_pieces
from udpipe_swap.pipeline.results import Result, Sequence, process
from udpipe_swap.pipeline.workers import Cores, Workers, set_torch_threads
from udpipe_swap.system.files import atomic_file

log = logging.getLogger(__name__)

_COMPRESSION_LEVELS = {"gz": 6, "xz": 1}
# For a smaller file of a corpus, waiting for the disk would take longer than parsing it.
_SYNCED_BYTES = 100_000
# For more than this, the workers load their models while this process loads its own.
_LONG_INPUT_BYTES = 500_000


@dataclass
class FileRun:
    """Files and folders, and where and how to write them. `output` is as `plan_jobs` has it."""

    inputs: list[str]
    output: str = STDIO
    output_format: str = "conllu"
    encoding: str | None = None
    show_progress: bool = False
    resume: bool = False

    def plan(self) -> list[FileJob]:
        require_choice("output format", self.output_format, OUTPUT_FORMATS)
        if self.encoding is not None:
            check_encoding(self.encoding)
        jobs = plan_jobs(self.inputs, self.output, self.output_format)
        return unfinished(jobs) if self.resume else jobs

    def run(self, analyser: Analyser, cores: Cores) -> None:
        jobs, failed = self.plan(), 0
        for failure in self.failures(jobs, analyser, cores):
            if len(jobs) == 1:
                raise failure
            failed += 1
            log.error("%s", failure)
        if failed:
            raise UdpipeSwapError(f"{failed:,} of {len(jobs):,} inputs failed")

    def failures(
        self, jobs: list[FileJob], analyser: Analyser, cores: Cores
    ) -> Iterator[InputError]:
        """Do the jobs, and give the error of each bad input in its turn."""
        if analyser.options.uses_torch:
            set_torch_threads(cores.threads)
        with Workers(analyser, cores) as workers, self._progress_bar(jobs) as bar:
            if sum(job.status.st_size for job in jobs if job.status) > _LONG_INPUT_BYTES:
                workers.start()
            analyser.load()
            pieces = chain.from_iterable(
                of_input(self._pieces(job, analyser, bar), job.input, number)
                for number, job in enumerate(jobs)
            )
            batches = batched(pieces, is_live=not all(job.status for job in jobs))
            work = partial(process, output_format=self.output_format)
            results = chain.from_iterable(workers.map(work, batches))
            for _, own in groupby(results, lambda result: jobs[result.piece.input].output):
                try:
                    yield from self._write(own, jobs)
                except InputError as error:
                    if self.output != STDIO and jobs[0].is_followed:
                        raise
                    yield error

    def _write(self, results: Iterator[Result], jobs: list[FileJob]) -> Iterator[InputError]:
        """One output. A bad input leaves none, unless it is a stream or joins a corpus."""
        first, failed = next(results), None
        job, sequence = jobs[first.piece.input], Sequence(self.output_format)
        goes_on = job.is_followed and bool(job.name or job.output == STDIO)
        is_small = job.status and job.status.st_size < _SYNCED_BYTES and not job.is_followed
        with _writing(job.output, sync=not (job.name and is_small)) as file:
            kind = RECORD_WRITERS.get(self.output_format)
            writer, begun = kind and kind(file, job.is_followed), None
            for result in chain([first], results):
                if result.piece.input == failed:
                    continue
                if result.piece.error and goes_on:
                    failed = result.piece.input
                    yield result.piece.error
                    continue
                if writer is None:
                    file.write(sequence.output(result))
                elif (sentences := sequence.sentences(result)) or result.piece.record:
                    piece = result.piece
                    record = piece.record or Record([], starts_document=piece.input != begun)
                    if record.starts_document and not record.id and jobs[piece.input].is_named:
                        record.id = _title(jobs[piece.input].name or piece.source)
                    writer.write(record, sentences)
                    begun = piece.input
                if job.output == STDIO:
                    file.flush()
            if writer:
                writer.close()

    @contextmanager
    def _progress_bar(self, jobs: list[FileJob]) -> Iterator[Any]:
        if not self.show_progress:
            yield None
            return
        from tqdm import tqdm
        from tqdm.contrib.logging import logging_redirect_tqdm

        sizes = [job.status.st_size for job in jobs if job.status]
        total = sum(sizes) if len(sizes) == len(jobs) else None
        with (
            tqdm(total=total, unit="B", unit_scale=True, leave=False) as bar,
            logging_redirect_tqdm([logging.getLogger("udpipe_swap")]),
        ):
            yield bar

    def _pieces(self, job: FileJob, analyser: Analyser, bar: Any) -> Iterator[Piece]:
        source = "<stdin>" if job.input == STDIO else job.input
        newdoc = f"# newdoc id = {_title(job.name or source)}" if job.is_named else "# newdoc"
        id_prefix = job.name and f"{as_id(job.name)}-"
        # The outputs of a corpus may be joined later.
        is_followed = job.is_followed or bool(job.name)
        with _reading(job.input) as stream:
            blocks: Iterable[str] = decode(stream, source, self.encoding)
            blocks = blocks if bar is None else _counted(blocks, stream, bar)
            for piece in read_pieces(
                blocks, source, analyser.options.input_format, analyser, newdoc, is_followed
            ):
                piece.id_prefix = id_prefix + piece.id_prefix
                yield piece


def _title(name: str) -> str:
    """Bytes that are not UTF-8 are written as \\xe9."""
    text = os.fsencode(name).decode(errors="backslashreplace")
    return as_form(text, verbatim=False).replace(" ", "_") or "_"


def _counted(blocks: Iterable[str], stream: IO[bytes], bar: Any) -> Iterator[str]:
    done = 0
    for block in blocks:
        place = stream.tell() if stream.seekable() else done + len(block)
        bar.update(place - done)
        done = place
        yield block


@contextmanager
def _reading(name: str) -> Iterator[Any]:
    try:
        with nullcontext(sys.stdin.buffer) if name == STDIO else Path(name).open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}") from None


@contextmanager
def _writing(output: str, sync: bool) -> Iterator[Any]:
    """An output named .gz or .xz is compressed."""
    try:
        with ExitStack() as stack:
            file: Any = (
                sys.stdout.buffer
                if output == STDIO
                else stack.enter_context(atomic_file(Path(output), sync))
            )
            if output.endswith(COMPRESSED):
                from xopen import xopen

                kind: Any = output.rpartition(".")[2]
                level = _COMPRESSION_LEVELS.get(kind)
                file = stack.enter_context(xopen(file, "wb", level, threads=0, format=kind))
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if output == STDIO else output
        raise UdpipeSwapError(f"cannot write {name}: {error.strerror or error}") from None
