"""Reading one file of a commit from a git repository, with no prompt and no endless wait."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from filelock import FileLock

from udpipe_swap.errors import PackError
from udpipe_swap.system import transfers
from udpipe_swap.system.transfers import TransferError, without_password

_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# What git says, and what that means.
_LASTING_FAILURES = {
    r"could not read (Username|Password)|Authentication failed|Permission denied \(": (
        "it needs a password or a key, which git's credential helper or ssh-agent must give"
    ),
    r"not our ref|unadvertised object|couldn't find remote ref|[Nn]ot a valid object name": (
        "it lacks the commit that this package was built from"
    ),
}
_PASSING_FAILURE = re.compile(
    r"Could not resolve|Connection (refused|reset|timed out)|Failed to connect|Empty reply"
    r"|error: (5\d\d|408|429)|early EOF|unexpected disconnect|RPC failed|hung up"
)


def _bytes_in(repository: Path) -> int:
    size = 0
    for folder in (repository, repository / ".git"):
        for path in folder.glob("objects/pack/*"):
            # A transfer that ends renames its file.
            with suppress(FileNotFoundError):
                size += path.stat().st_size
    return size


def _git(repository: Path, *arguments: str, output: IO[bytes] | None = None) -> None:
    """It is stopped when nothing has come in for a while, by whatever protocol."""
    try:
        # In a session of its own, ssh has no terminal to prompt on, and all can be ended at once.
        process = subprocess.Popen(
            ["git", "-C", repository, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output or subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,
        )
    except FileNotFoundError:
        raise PackError("git is not installed") from None
    with process:
        try:
            message = _wait(process, repository)
        except BaseException:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
            raise
    if process.returncode:
        for pattern, cause in _LASTING_FAILURES.items():
            if re.search(pattern, message):
                raise PackError(cause)
        kind = TransferError if _PASSING_FAILURE.search(message) else PackError
        raise kind(f"git says: {without_password(' '.join(message.split()))}")


def _wait(process: "subprocess.Popen[bytes]", repository: Path) -> str:
    while True:
        received = _bytes_in(repository)
        try:
            return os.fsdecode(process.communicate(timeout=transfers.SECONDS)[1])
        except subprocess.TimeoutExpired:
            if _bytes_in(repository) == received:
                raise TransferError(f"it was silent for {transfers.SECONDS} seconds") from None


def copy_local(repository: Path, commit: str, name: str, path: Path) -> None:
    _git(repository, "cat-file", "-e", f"{commit}^{{commit}}")
    with path.open("wb") as file:
        _git(repository, "cat-file", "blob", f"{commit}:{name}", output=file)


def copy_remote(address: str, commit: str, name: str, path: Path, clone: Path) -> None:
    """Only the file is fetched. A server that cannot do that sends all, so `clone` is kept."""
    clone.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{clone}.lock"):
        fetched = clone / "FETCH_HEAD"
        try:
            if not (fetched.exists() and fetched.read_text().startswith(commit)):
                shutil.rmtree(clone, ignore_errors=True)
                _git(clone.parent, "init", "--quiet", "--bare", clone.name)
                _git(clone, "remote", "add", "--", "origin", address)
                _git(clone, "config", "fetch.unpackLimit", "1")
                _git(clone, "fetch", "-q", "--depth=1", "--filter=blob:none", "origin", commit)
        except BaseException:
            shutil.rmtree(clone, ignore_errors=True)
            raise
        copy_local(clone, commit, name, path)
