"""Parsing files into files, or onto standard output."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby

from udpipe_swap.corpus.decoding import check_encoding
from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.formats.registry import (
    BARE_FORMATS,
    OTHER_OUTPUT_NAMES,
    OUTPUT_FORMATS,
    RECORD_WRITERS,
    output_format_for,
)
from udpipe_swap.errors import InputError, UdpipeSwapError, require_choice
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.inputs import Inputs, file_id
from udpipe_swap.pipeline.journal import Journal, Written, settings_of
from udpipe_swap.pipeline.outputs import writing
from udpipe_swap.pipeline.plan import (
    STDIO,
    FileJob,
    output_folder,
    output_pattern,
    plan_jobs,
    protect_inputs,
    stamp,
)
from udpipe_swap.pipeline.rerun import REMEDY, settle
from udpipe_swap.pipeline.results import Result, Sequence, process
from udpipe_swap.pipeline.workers import Cores

log = logging.getLogger(__name__)

# For a smaller file of a corpus, waiting for the disk would take longer than parsing it.
_SYNCED_BYTES = 100_000
_WITHOUT_DEPS = ("horizontal", "vertical", "text", "vrt", "tei")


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
        if options.enhanced and self.format in _WITHOUT_DEPS:
            log.warning("%s has no place for DEPS: conllu, json, xml and tables do", self.format)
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
        journal = self._journal(analyser)
        inputs = Inputs(analyser, self.encoding, is_noted=journal is not None)
        inputs.recall_ids(done)
        work = partial(
            process, output_format=None if self.format in RECORD_WRITERS else self.format
        )
        with (
            closing(journal) if journal else nullcontext(),
            inputs.results(jobs, work, cores, self.show_progress) as results,
        ):
            for _, own in groupby(results, lambda result: jobs[result.piece.input].output):
                try:
                    yield from self._write(own, jobs, journal)
                except InputError as error:
                    if self.output != STDIO and jobs[0].is_followed:
                        raise
                    yield error
        if inputs.tally.packs_used and self.format in BARE_FORMATS:
            log.info("texts by language: %s", inputs.tally.packs_used)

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
                        record.id = own or file_id(piece.file)
                    writer.write(record, sentences)
                    begun = piece.input
                if job.output == STDIO:
                    file.flush()
            if writer:
                writer.close()
