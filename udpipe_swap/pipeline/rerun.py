"""What a run does about the outputs that are there already."""

import logging
import os
from pathlib import Path

from udpipe_swap.errors import UsageError
from udpipe_swap.pipeline.journal import Journal, file_digest
from udpipe_swap.pipeline.plan import STDIO, FileJob, stamp

log = logging.getLogger(__name__)

REMEDY = "so it is left as it is: move it, or say --overwrite"


def _settle(job: FileJob, journal: Journal, resume: bool, overwrite: bool) -> None:
    job.found = stamp(job.output)
    if job.found is None:
        return
    versions, own = (
        journal.versions.get(journal.name_of(job.output)),
        journal.version_of(job.output),
    )
    # An empty file may be what a power cut left, and has nothing to lose.
    is_empty = not job.found.size
    # A corrected file is still the finished output of what it was made from.
    made = own or (versions[-1] if versions and not is_empty else None)
    if (
        resume
        and made
        and job.status
        and (made.settings, made.input) == (journal.settings, job.title)
    ):
        job.is_done, job.has_ids = made.input_digest == file_digest(job.input), made.has_ids
    if not (own or is_empty or overwrite or job.is_done):
        cause = "has changed since it was written" if versions else "is not a recorded output"
        job.refusal = f"{job.output} {cause}, {REMEDY}"


def settle(jobs: list[FileJob], journal: Journal | None, resume: bool, overwrite: bool) -> None:
    """Mark the jobs that are done, and those that would replace what is not ours to replace."""
    if resume and any(job.output == STDIO or job.is_followed for job in jobs):
        raise UsageError("--resume needs an output for each input: give --output FOLDER")
    if journal is None or not Path(journal.folder).is_dir():
        return
    for job in jobs:
        _settle(job, journal, resume, overwrite)
    planned = {journal.name_of(job.output) for job in jobs}
    suffixes = {os.path.splitext(name)[1] for name in planned}  # noqa: PTH122
    stale = [
        name
        for name, versions in journal.versions.items()
        if name not in planned and versions[-1].settings != journal.settings
        if Path(name).suffix in suffixes and Path(journal.folder, name).exists()
    ]
    if stale:
        cause = "was made with other options, and is no part of this run"
        others = f" (as are {len(stale) - 1:,} more)" * (len(stale) > 1)
        log.warning("%s%s %s%s", journal.folder, stale[0], cause, others)
