"""Which inputs go to which outputs. It fails now on whatever would fail or be lost later."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from udpipe_swap.corpus.decoding import COMPRESSED
from udpipe_swap.corpus.formats.registry import SUFFIXES
from udpipe_swap.errors import InputError, UsageError

STDIO = "-"


@dataclass(slots=True)
class FileJob:
    """An input and its output. `name` is its place in the corpus, in a run over folders."""

    input: str
    output: str
    name: str
    # None for a pipe, a device or what cannot be read.
    status: os.stat_result | None
    # Whether its document has an id, and whether another comes after it in the output.
    is_named: bool
    is_followed: bool


def _status(name: str, standard: IO[Any]) -> os.stat_result | None:
    """Of an ordinary file."""
    try:
        status = os.stat(standard.fileno() if name == STDIO else name)  # noqa: PTH116
    except (OSError, ValueError, AttributeError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _stem(name: str) -> str:
    stem, suffix = os.path.splitext(name)  # noqa: PTH122
    return _stem(stem) if suffix in COMPRESSED else stem


def _walk(folder: str, name: str, skipped: set[Path]) -> Iterator[tuple[str, str]]:
    """Each file's path and name, in order, without hidden ones. Links are followed, but no loop."""
    real = Path(folder).resolve()
    if real in skipped:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        # Reading it will say why, in its turn.
        yield folder, name.rstrip("/") or folder
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
            yield from _walk(entry.path, f"{name}{entry.name}/", skipped | {real})
        elif entry.is_symlink() or entry.is_file():
            yield entry.path, name + entry.name


def _files(inputs: list[str], folders: set[str], output: Path) -> Iterator[tuple[str, str]]:
    for given in inputs:
        path = Path(given)
        if given in folders:
            top = f"{path.resolve().name}/" * (len(inputs) > 1)
            files = list(_walk(given, top, {output} - {path.resolve()}))
            if not files:
                raise InputError(f"{given}: there are no files in this folder")
            yield from files
        elif given == STDIO or path.exists():
            yield given, "stdin" if given == STDIO else path.name
        else:
            raise InputError(f"{given}: no such file")


def _is_folder(output: str, has_folders: bool) -> bool:
    path = Path(output)
    if output == STDIO or "{}" in output:
        return False
    if path.exists():
        return path.is_dir()
    is_file = path.suffix.lower() in (*SUFFIXES.values(), *COMPRESSED, ".json", ".conll")
    return output.endswith(("/", os.sep)) or (has_folders and not is_file)


def plan_jobs(inputs: list[str], output: str, output_format: str) -> list[FileJob]:
    """`output` is a file, a folder, or a pattern in which `{}` is a name without its extension."""
    folders = {given for given in inputs if given != STDIO and Path(given).is_dir()}
    files = list(_files(inputs, folders, Path(output).resolve()))
    is_mirror = _is_folder(output, bool(folders))
    pattern = str(Path(output, "{}" + SUFFIXES[output_format])) if is_mirror else output
    is_corpus = is_mirror or bool(folders)
    # Some file systems ignore case.
    stems = Counter(_stem(name).lower() for _, name in files)
    jobs, writers = list[FileJob](), dict[str, str]()
    for path, name in files:
        stem = _stem(name)
        target = pattern.replace("{}", name if is_corpus and stems[stem.lower()] > 1 else stem)
        key = target if "{}" in pattern else name if is_corpus else None
        if key in writers:
            raise UsageError(f"{writers[key]} and {path} would both be written to {target}")
        if key is not None:
            writers[key] = path
        is_joined = "{}" not in pattern and len(files) > 1
        is_followed, status = is_joined and len(jobs) + 1 < len(files), _status(path, sys.stdin)
        jobs.append(
            FileJob(path, target, name * is_corpus, status, is_corpus or is_joined, is_followed)
        )
    _protect_inputs(jobs)
    return jobs


def _protect_inputs(jobs: list[FileJob]) -> None:
    inputs = {(job.status.st_dev, job.status.st_ino): job.input for job in jobs if job.status}
    for output in {job.output for job in jobs}:
        status = _status(output, sys.stdout)
        if status and (name := inputs.get((status.st_dev, status.st_ino))):
            raise UsageError(
                f"standard output goes to the input {name}: redirect it to another file"
                if output == STDIO
                else f"--output {output} would overwrite an input: choose another name"
            )


def unfinished(jobs: list[FileJob]) -> list[FileJob]:
    """An output appears only when whole, so it is finished unless its input changed since."""
    if any(job.output == STDIO or job.is_followed for job in jobs):
        raise UsageError("--resume needs an output for each input: give --output FOLDER")
    return [
        job
        for job in jobs
        if not (
            job.status
            and (written := _status(job.output, sys.stdout))
            # An empty one may be what a power cut left.
            and written.st_size
            and written.st_mtime_ns >= job.status.st_mtime_ns
        )
    ]
