"""Fetching a pack into the cache: checked, all at once, and by one process at a time."""

import hashlib
import logging
import lzma
import os
import shutil
import time
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TypeVar

from filelock import FileLock
from tqdm import tqdm

from udpipe_swap.errors import PackError
from udpipe_swap.packs import assembly
from udpipe_swap.packs.index import INDEX, Entry, own_index, read_index
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.sources import SOURCE_VARIABLE, Source, TransferError, find_source

log = logging.getLogger(__name__)

PAUSES = (0.5, 2.0)
_BLOCK, _LARGEST_INDEX = 1 << 16, 1 << 22
_ARCHIVE_SUM = "archive.sha256"
Result = TypeVar("Result")


def _with_retries(attempt: Callable[[], Result]) -> Result:
    for pause in PAUSES:
        try:
            return attempt()
        except TransferError as error:
            log.info("%s; trying again", error)
            time.sleep(pause)
    try:
        return attempt()
    except TransferError as error:
        raise PackError(f"{error}; try again later, or give another --source") from None


def fetch_index(source: Source) -> dict[str, Entry]:
    def attempt() -> bytes:
        with source.open(INDEX) as stream:
            return stream.read(_LARGEST_INDEX)

    return read_index(_with_retries(attempt), f"{source}/{INDEX}")


def offered_packs(source: str | None) -> dict[str, Entry]:
    """What a chosen source offers; with none, this release's own list, which is read offline."""
    is_chosen = source or os.environ.get(SOURCE_VARIABLE)
    return fetch_index(find_source(source)) if is_chosen else own_index()


def _transfer(source: Source, entry: Entry, path: Path) -> None:
    digest, size, start = hashlib.sha256(), 0, b""
    is_hidden = None if log.isEnabledFor(logging.INFO) else True
    with (
        path.open("wb") as file,
        tqdm(total=entry.size, unit="B", unit_scale=True, leave=False, disable=is_hidden) as bar,
        source.open(entry.file) as stream,
    ):
        while size <= entry.size and (block := stream.read(_BLOCK)):
            size, start = size + file.write(block), start or block
            digest.update(block)
            bar.update(len(block))
    if digest.hexdigest() == entry.sha256.lower():
        return
    if start and not b"PK".startswith(start[:2]):
        cause = "this is no zip archive, but perhaps an error page"
    elif size < entry.size:
        cause = f"the transfer was cut off after {size:,} of {entry.size:,} bytes"
    else:
        cause = "its SHA-256 checksum is not the one in the index"
    raise TransferError(f"{source}/{entry.file}: {cause}")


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


def download(entry: Entry, source: Source, cache: Path) -> Pack:
    """A sound copy of the same archive is kept, and any other is replaced."""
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
            _with_retries(lambda: _transfer(source, entry, work / entry.file))
            pack = _unpack(work / entry.file, entry, work / "pack")
            (pack.folder / _ARCHIVE_SUM).write_text(entry.sha256)
            return assembly.swap_in(pack, target, work / "former")
        finally:
            assembly.recover(target, work / "former")
            shutil.rmtree(work)
