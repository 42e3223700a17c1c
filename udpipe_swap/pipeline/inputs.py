"""A run's input files, read in their order and shared among the workers."""

import hashlib
import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from udpipe_swap.corpus.characters import as_form, as_id
from udpipe_swap.corpus.decoding import opened
from udpipe_swap.corpus.seen import SeenIds
from udpipe_swap.errors import InputError
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.journal import file_digest
from udpipe_swap.pipeline.languages_of_input import Tally
from udpipe_swap.pipeline.pieces import Piece, batched, of_input
from udpipe_swap.pipeline.plan import STDIO, FileJob
from udpipe_swap.pipeline.reading import Input
from udpipe_swap.pipeline.results import Result
from udpipe_swap.pipeline.workers import Cores, Workers, set_torch_threads

log = logging.getLogger(__name__)

# For more than this, the workers load their models while this process loads its own.
_LONG_INPUT_BYTES = 500_000


@dataclass
class Inputs:
    """`is_noted` says that a journal wants their digests."""

    analyser: Analyser
    encoding: str | None
    is_noted: bool = False
    kind: type[Input] = Input
    ids: SeenIds = field(default_factory=SeenIds)
    tally: Tally = field(default_factory=Tally)

    @contextmanager
    def results(
        self,
        jobs: list[FileJob],
        work: Callable[[Analyser, list[Piece]], list[Result]],
        cores: Cores,
        show_progress: bool,
    ) -> Iterator[Iterator[Result]]:
        """What `work` makes of the jobs' pieces, in order."""
        if self.analyser.options.uses_torch:
            set_torch_threads(cores.threads)
        with (
            Workers(self.analyser, cores) as workers,
            _progress_bar(jobs) if show_progress else nullcontext() as bar,
        ):
            if sum(job.status.st_size for job in jobs if job.status) > _LONG_INPUT_BYTES:
                workers.start()
            self.analyser.load()
            pieces = chain.from_iterable(
                of_input(self.pieces(job, bar), job.input, number)
                for number, job in enumerate(jobs)
            )
            batches = batched(self.tally.counted(pieces), not all(job.status for job in jobs))
            yield chain.from_iterable(workers.map(work, batches))
        self.tally.report(log.warning)

    def recall_ids(self, done: list[FileJob]) -> None:
        """The finished outputs keep their sentence ids, so the others must not take them."""
        for job in done:
            with suppress(InputError):
                deque(self.pieces(job, None) if job.has_ids else (), maxlen=0)

    def pieces(self, job: FileJob, bar: Any) -> Iterator[Piece]:
        source = "<stdin>" if job.input == STDIO else job.input
        file = _as_text(job.name or source) if job.is_named else ""
        newdoc = f"# newdoc id = {file_id(file)}" if file else "# newdoc"
        id_prefix = job.name and f"{as_id(job.name)}-"
        # The outputs of a corpus may be joined later.
        is_followed = job.is_followed or bool(job.name)
        given = self.kind(source, self.analyser, newdoc, is_followed, self.ids if file else None)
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


def file_id(file: str) -> str:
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
