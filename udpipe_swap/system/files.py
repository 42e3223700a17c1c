"""Writing files so that a failure leaves the old one, or none."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

_PARTIAL = re.compile(r"\..+\.[0-9a-f]{8}\.partial", re.DOTALL)


@lru_cache(maxsize=64)
def _remove_leftovers(folder: Path) -> None:
    """The partial files of killed runs. A live writer holds its own locked, or on Windows open."""
    with suppress(OSError):
        for name in filter(_PARTIAL.fullmatch, os.listdir(folder)):  # noqa: PTH208
            with suppress(OSError):
                if sys.platform == "win32":
                    (folder / name).unlink()
                else:
                    with (folder / name).open("r+b") as file:
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        (folder / name).unlink()


def _new_partial(folder: Path, name: str) -> BinaryIO:
    while True:
        file = open(f"{folder}{os.sep}.{name[:50]}.{os.urandom(4).hex()}.partial", "xb")  # noqa: PTH123, SIM115
        if sys.platform != "win32":
            # Where a file system has no locks, nothing is removed either.
            with suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX)
        # Another run may have taken it for a leftover before it was locked.
        if os.fstat(file.fileno()).st_nlink:
            return file
        file.close()


@contextmanager
def atomic_file(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is whole.

    Without `sync` it does not wait for the disk, so a power cut may leave it empty.
    """
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        mode = 0
    if mode and not stat.S_ISREG(mode):
        # A device or a pipe must be written to, not replaced.
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve() if path.is_symlink() else path
    folder = target.parent
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    _remove_leftovers(folder)
    with _new_partial(folder, target.name) as file:
        try:
            if mode:
                Path(file.name).chmod(stat.S_IMODE(mode))
            yield file
            file.flush()
            if sync:
                os.fsync(file.fileno())
            if sys.platform == "win32":
                file.close()
            os.replace(file.name, target)  # noqa: PTH105
        except BaseException:
            with suppress(OSError):
                file.close()
            Path(file.name).unlink(missing_ok=True)
            raise


def write_atomically(path: Path, content: str | bytes) -> None:
    with atomic_file(path) as file:
        file.write(content.encode("utf-8") if isinstance(content, str) else content)
