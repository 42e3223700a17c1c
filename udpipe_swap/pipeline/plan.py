"""Which inputs go to which outputs. It fails now on whatever would fail or be lost later."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from udpipe_swap.corpus.decoding import COMPRESSED, without_compression
from udpipe_swap.corpus.formats.registry import BY_SUFFIX, SUFFIXES
from udpipe_swap.errors import InputError, UsageError
from udpipe_swap.pipeline.journal import Journal

STDIO = "-"


class Stamp(NamedTuple):
    size: int
    changed_ns: int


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
    # The output as it was found, and why it may not be replaced.
    found: Stamp | None = None
    refusal: str = ""
    # Whether an earlier run has finished it, and whether the input gives its sentences ids.
    is_done: bool = False
    has_ids: bool = False
    # Of the input, as it was read.
    digest: str = ""

    @property
    def title(self) -> str:
        return self.name or os.path.basename(self.input)  # noqa: PTH119


def _status(name: str, standard: IO[Any]) -> os.stat_result | None:
    """Of an ordinary file."""
    try:
        status = os.stat(standard.fileno() if name == STDIO else name)  # noqa: PTH116
    except (OSError, ValueError, AttributeError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def stamp(output: str) -> Stamp | None:
    status = _status(output, sys.stdout)
    return status and Stamp(status.st_size, status.st_mtime_ns)


def _stem(name: str) -> str:
    return os.path.splitext(without_compression(name))[0]  # noqa: PTH122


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
    is_file = path.suffix.lower() in (*SUFFIXES.values(), *BY_SUFFIX, *COMPRESSED)
    return output.endswith(("/", os.sep)) or (has_folders and not is_file)


def _folders(inputs: list[str]) -> set[str]:
    return {given for given in inputs if given != STDIO and Path(given).is_dir()}


def output_pattern(inputs: list[str], output: str, output_format: str) -> str:
    """A file's name, or one in which `{}` stands for an input's name without its extension."""
    is_mirror = _is_folder(output, bool(_folders(inputs)))
    return str(Path(output, "{}" + SUFFIXES[output_format])) if is_mirror else output


def output_folder(pattern: str) -> str:
    """The one that all outputs are under, with its last slash."""
    fixed = pattern.partition("{}")[0]
    return fixed.removesuffix(os.path.basename(fixed))  # noqa: PTH119


def _without_outputs(
    files: list[tuple[str, str]], pattern: str, journal: Journal
) -> list[tuple[str, str]]:
    """Outputs may lie among their inputs, and are not parsed in their turn."""
    folder, ending = Path(journal.folder).resolve(), pattern.rpartition("{}")[2]
    titles = {name for _, name in files}
    outputs = {
        (status.st_dev, status.st_ino)
        for name, versions in journal.versions.items()
        if name.endswith(ending) or versions[-1].input in titles
        if (status := _status(f"{folder}{os.sep}{name}", sys.stdout))
    }
    found = ((pair, _status(pair[0], sys.stdin)) for pair in files)
    kept = [pair for pair, own in found if not own or (own.st_dev, own.st_ino) not in outputs]
    return kept or files


def plan_jobs(
    inputs: list[str], output: str, pattern: str, journal: Journal | None = None
) -> list[FileJob]:
    folders = _folders(inputs)
    files = list(_files(inputs, folders, Path(output).resolve()))
    if journal and journal.versions:
        files = _without_outputs(files, pattern, journal)
    is_corpus = pattern != output or bool(folders)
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
    return jobs


def protect_inputs(jobs: list[FileJob], others: Iterable[str]) -> None:
    """`others` are further files that the run reads."""
    read = [(job.input, job.status) for job in jobs]
    read += [(name, _status(name, sys.stdin)) for name in others]
    inputs = {(status.st_dev, status.st_ino): name for name, status in read if status}
    for output in {job.output for job in jobs}:
        status = _status(output, sys.stdout)
        if status and (name := inputs.get((status.st_dev, status.st_ino))):
            raise UsageError(
                f"standard output goes to the input {name}: redirect it to another file"
                if output == STDIO
                else f"--output {output} would overwrite an input: choose another name"
            )
