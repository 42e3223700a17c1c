"""Fetching a pack into the cache: checked, all at once, and by one process at a time."""

import logging
import lzma
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from filelock import FileLock
from tqdm import tqdm

from udpipe_swap.errors import PackError
from udpipe_swap.packs import assembly, difference
from udpipe_swap.packs.index import INDEX, Entry, index_text, own_index, read_index
from udpipe_swap.packs.pack import Pack, refuse_lfs_pointer, sha256_of
from udpipe_swap.packs.sources import SOURCE_VARIABLE, Source, Web, find_source
from udpipe_swap.system.files import write_atomically
from udpipe_swap.system.transfers import TransferError, retried

log = logging.getLogger(__name__)

_LARGEST_INDEX = 1 << 22
_ARCHIVE_SUM = "archive.sha256"


class _Bar(tqdm):  # type: ignore[misc]
    """It also stops a transfer that goes on past the size that is due."""

    def __init__(self, size: int, is_shown: bool) -> None:
        super().__init__(
            total=size, unit="B", unit_scale=True, leave=False, disable=None if is_shown else True
        )
        self.room = 2 * size + (1 << 24)

    def __bool__(self) -> bool:
        return True

    def update(self, n: int = 1) -> None:
        self.room -= n
        if self.room < 0:
            raise PackError("the source sends far more than its index states")
        super().update(n)


def _fetch(source: Source, path: Path, entry: Entry | None = None) -> None:
    """The index, or an entry's archive."""
    name, size = (entry.file, entry.size) if entry else (INDEX, _LARGEST_INDEX)

    def transfer(partial: Path) -> None:
        with _Bar(size, bool(entry) and log.isEnabledFor(logging.INFO)) as bar:
            source.fetch(name, partial, bar)
        refuse_lfs_pointer(partial, f"{source}/{name}")
        if entry and sha256_of(partial) != entry.sha256.lower():
            # Any other source would give the same bytes again.
            kind = TransferError if isinstance(source, Web) else PackError
            raise kind(f"{source}/{name}: {_mismatch(partial, entry)}")

    try:
        retried(transfer, path)
    except PackError as error:
        later = "try again later, or " * isinstance(error, TransferError)
        raise PackError(f"{error}; {later}give another --source") from None


def _mismatch(path: Path, entry: Entry) -> str:
    content = path.read_bytes()
    if not b"PK".startswith(content[:2]):
        return "this is no zip archive, but perhaps an error page"
    if len(content) < entry.size:
        return f"the transfer was cut off after {len(content):,} of {entry.size:,} bytes"
    return "its SHA-256 checksum is not the one in the index"


def fetch_index(source: Source) -> dict[str, Entry]:
    with tempfile.TemporaryDirectory() as folder:
        _fetch(source, Path(folder, INDEX))
        return read_index(Path(folder, INDEX).read_bytes(), f"{source}/{INDEX}")


def offered_packs(source: str | None) -> dict[str, Entry]:
    """What a chosen source offers; with none, this release's own list, which is read offline."""
    is_chosen = source or os.environ.get(SOURCE_VARIABLE)
    return fetch_index(find_source(source)) if is_chosen else own_index()


def copy_archive(entry: Entry, source: Source, folder: Path) -> Path:
    """Into a folder that can then serve as a source."""
    path, index = folder / entry.file, folder / INDEX
    listed = read_index(index.read_bytes(), str(index)) if index.exists() else {}
    if not path.exists() or sha256_of(path) != entry.sha256:
        with tempfile.TemporaryDirectory() as work:
            _fetch(source, Path(work, entry.file), entry)
            write_atomically(path, Path(work, entry.file).read_bytes())
    write_atomically(index, index_text(listed | {entry.name: entry}))
    return path


def _unpack(path: Path, entry: Entry, folder: Path) -> Pack:
    try:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                member = PurePosixPath(name)
                if member.is_absolute() or ".." in member.parts or "\\" in name or ":" in name:
                    raise PackError(f"{entry.file} is refused: {name!r} is outside its folder")
            # zipfile reads no more of a member than the size that it states.
            if sum(member.file_size for member in archive.infolist()) > entry.unpacked_size:
                raise PackError(
                    f"{entry.file} is refused: it unpacks past its stated size of "
                    f"{entry.unpacked_size:,} bytes"
                )
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError) as error:
        raise PackError(f"{entry.file} is a damaged archive: {error}") from None
    return Pack.open(folder).verified()


def _is_current(folder: Path, entry: Entry) -> bool:
    try:
        Pack.open(folder).verified()
        return (folder / _ARCHIVE_SUM).read_text() == entry.sha256
    except (PackError, OSError):
        return False


def download(entry: Entry, source: Source, cache: Path, find: Callable[[str], Pack]) -> Pack:
    """A sound copy of the same archive is kept, and any other is replaced.

    `find` gives by name the packs that this one needs, if it is a difference.
    """
    target, work = cache / entry.name, cache / f".{entry.name}.partial"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f".{entry.name}.lock"):
        assembly.recover(target, work / "former")
        shutil.rmtree(work, ignore_errors=True)
        if _is_current(target, entry):
            return Pack.open(target)
        log.info(
            "fetching %s (%.1f MB, %s) from %s", entry.name, entry.size / 1e6, entry.licence, source
        )
        work.mkdir()
        try:
            _fetch(source, work / entry.file, entry)
            pack = _unpack(work / entry.file, entry, work / "pack")
            if "needs" in pack.manifest:
                pack = difference.restored(pack, find, work / "whole")
            (pack.folder / _ARCHIVE_SUM).write_text(entry.sha256)
            return assembly.swap_in(pack, target, work / "former")
        finally:
            assembly.recover(target, work / "former")
            shutil.rmtree(work)
