"""Parsing files into files, or onto standard output."""

import hashlib
import logging
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from typing import Any

from udpipe_swap.corpus.characters import as_form, as_id
from udpipe_swap.corpus.decoding import check_encoding, opened
from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.formats.registry import (
    OTHER_OUTPUT_NAMES,
    OUTPUT_FORMATS,
    RECORD_WRITERS,
    output_format_for,
)
from udpipe_swap.corpus.seen import SeenIds
from udpipe_swap.errors import InputError, UdpipeSwapError, require_choice
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.journal import Journal, Written, file_digest, settings_of
from udpipe_swap.pipeline.outputs import writing
from udpipe_swap.pipeline.pieces import Piece, batched, of_input
from udpipe_swap.pipeline.plan import (
    STDIO,
    FileJob,
    output_folder,
    output_pattern,
    plan_jobs,
    protect_inputs,
    stamp,
)
from udpipe_swap.pipeline.reading import Input
from udpipe_swap.pipeline.rerun import REMEDY, settle
from udpipe_swap.pipeline.results import Result, Sequence, process
from udpipe_swap.pipeline.workers import Cores, Workers, set_torch_threads

log = logging.getLogger(__name__)

# For a smaller file of a corpus, waiting for the disk would take longer than parsing it.
_SYNCED_BYTES = 100_000
# For more than this, the workers load their models while this process loads its own.
_LONG_INPUT_BYTES = 500_000


@dataclass
class FileRun:
    """Files and folders, and where and how to write them.

    `output` is a file, a folder, or a pattern in which `{}` is a name without its extension.
    """

    inputs: list[str]
    output: str = STDIO
    output_format: str | None = None
    encoding: str | None = None
    show_progress: bool = False
    resume: bool = False
    overwrite: bool = False

    def __post_init__(self) -> None:
        named = self.output_format
        if named is None:
            named = "conllu" if os.path.isdir(self.output) else output_format_for(self.output)  # noqa: PTH112
        require_choice("output format", named, OUTPUT_FORMATS)
        if self.encoding is not None:
            check_encoding(self.encoding)
        self.format = OTHER_OUTPUT_NAMES.get(named, named)
        self.pattern = output_pattern(self.inputs, self.output, self.format)

    def _journal(self, analyser: Analyser) -> Journal | None:
        """A file that the user has named is theirs to replace, and needs none."""
        if "{}" not in self.pattern and not self.resume:
            return None
        settings = settings_of(analyser, output_format=self.format, encoding=self.encoding)
        return Journal(output_folder(self.pattern), settings)

    def plan(self, analyser: Analyser) -> list[FileJob]:
        journal, options = self._journal(analyser), analyser.options
        jobs = plan_jobs(self.inputs, self.output, self.pattern, journal)
        protect_inputs(jobs, [*options.lists.values(), os.fspath(options.model or "")])
        settle(jobs, journal, self.resume, self.overwrite)
        return jobs

    def run(self, analyser: Analyser, cores: Cores) -> None:
        jobs, failed = self.plan(analyser), 0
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
        yield from (InputError(job.refusal) for job in jobs if job.refusal)
        done = [job for job in jobs if job.is_done]
        jobs = [job for job in jobs if not (job.is_done or job.refusal)]
        if not jobs:
            return
        if analyser.options.uses_torch:
            set_torch_threads(cores.threads)
        journal = self._journal(analyser)
        with (
            closing(journal) if journal else nullcontext(),
            Workers(analyser, cores) as workers,
            _progress_bar(jobs) if self.show_progress else nullcontext() as bar,
        ):
            if sum(job.status.st_size for job in jobs if job.status) > _LONG_INPUT_BYTES:
                workers.start()
            analyser.load()
            reader = _Reader(analyser, self.encoding, SeenIds(), is_noted=journal is not None)
            reader.recall_ids(done)
            pieces = chain.from_iterable(
                of_input(reader.pieces(job, bar), job.input, number)
                for number, job in enumerate(jobs)
            )
            batches = batched(pieces, is_live=not all(job.status for job in jobs))
            work = partial(
                process, output_format=None if self.format in RECORD_WRITERS else self.format
            )
            results = chain.from_iterable(workers.map(work, batches))
            for _, own in groupby(results, lambda result: jobs[result.piece.input].output):
                try:
                    yield from self._write(own, jobs, journal)
                except InputError as error:
                    if self.output != STDIO and jobs[0].is_followed:
                        raise
                    yield error

    def _note(self, job: FileJob, journal: Journal, digest: str) -> None:
        has_changed = not self.overwrite and stamp(job.output) not in (None, job.found)
        # On a cluster, a task that was lost may have written it.
        if has_changed and not journal.version_of(job.output):
            raise InputError(f"{job.output} has changed during this run, {REMEDY}")
        made = job.title, job.digest, journal.settings, job.has_ids
        journal.note(Written(journal.name_of(job.output), digest, *made))

    def _write(
        self, results: Iterator[Result], jobs: list[FileJob], journal: Journal | None
    ) -> Iterator[InputError]:
        """One output. A bad input leaves none, unless it is a stream or joins a corpus."""
        first, failed = next(results), None
        job, sequence = jobs[first.piece.input], Sequence(self.format)
        goes_on = job.is_followed and bool(job.name or job.output == STDIO)
        is_small = job.status and job.status.st_size < _SYNCED_BYTES and not job.is_followed
        note = partial(self._note, job, journal) if journal else None
        with writing(job.output, self.format, not (job.name and is_small), note) as file:
            kind = RECORD_WRITERS.get(self.format)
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
                        own = sentences[0].comment("newdoc id") if sentences else None
                        record.id = own or _as_id(piece.file)
                    writer.write(record, sentences)
                    begun = piece.input
                if job.output == STDIO:
                    file.flush()
            if writer:
                writer.close()


@dataclass
class _Reader:
    """Reads a run's inputs. `is_noted` says that a journal wants their digests."""

    analyser: Analyser
    encoding: str | None
    ids: SeenIds
    is_noted: bool

    def recall_ids(self, done: list[FileJob]) -> None:
        """The finished outputs keep their sentence ids, so the others must not take them."""
        for job in done:
            with suppress(InputError):
                deque(self.pieces(job, None) if job.has_ids else (), maxlen=0)

    def pieces(self, job: FileJob, bar: Any) -> Iterator[Piece]:
        source = "<stdin>" if job.input == STDIO else job.input
        file = _as_text(job.name or source) if job.is_named else ""
        newdoc = f"# newdoc id = {_as_id(file)}" if file else "# newdoc"
        id_prefix = job.name and f"{as_id(job.name)}-"
        # The outputs of a corpus may be joined later.
        is_followed = job.is_followed or bool(job.name)
        given = Input(source, self.analyser, newdoc, is_followed, self.ids if file else None)
        with nullcontext(sys.stdin.buffer) if job.input == STDIO else opened(source) as stream:
            if self.is_noted and job.status and job.input != STDIO:
                job.digest = _input_digest(job, stream)
            done = 0
            for piece in given.from_bytes(
                stream, self.analyser.options.input_format, self.encoding
            ):
                piece.id_prefix, piece.file = id_prefix + piece.id_prefix, file
                job.has_ids = given.has_ids
                if bar is not None:
                    place = max(stream.tell(), done) if job.status else done + piece.characters
                    bar.update(place - done)
                    done = place
                yield piece


def _input_digest(job: FileJob, stream: Any) -> str:
    """A small file is in the stream's buffer whole, and need not be read twice."""
    start = stream.peek()
    is_whole = job.status and len(start) == job.status.st_size
    return hashlib.sha256(start).hexdigest() if is_whole else file_digest(job.input)


def _as_text(name: str) -> str:
    """Bytes that are not UTF-8 are written as \\xe9."""
    return as_form(os.fsencode(name).decode(errors="backslashreplace"), verbatim=False) or "_"


def _as_id(file: str) -> str:
    return file.replace(" ", "_")


@contextmanager
def _progress_bar(jobs: list[FileJob]) -> Iterator[Any]:
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    sizes = [job.status.st_size for job in jobs if job.status]
    total = sum(sizes) if len(sizes) == len(jobs) else None
    with (
        tqdm(total=total, unit="B", unit_scale=True, leave=False) as bar,
        logging_redirect_tqdm([logging.getLogger("udpipe_swap")]),
    ):
        yield bar
