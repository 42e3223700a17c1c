"""Where packs come from: a folder, a web address, a Hugging Face repository or a git repository."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from http.client import HTTPException
from importlib import metadata
from pathlib import Path
from typing import IO, Protocol
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import url2pathname, urlopen

from udpipe_swap.errors import PackError
from udpipe_swap.packs.index import INDEX, MODELS_FOLDER

SOURCE_VARIABLE = "UDPIPE_SWAP_MODEL_SOURCE"
_CHECKOUT = Path(__file__).parents[2]
_REPOSITORY = re.compile(r"(hf:(?://)?|https://huggingface\.co/)?(\w[\w.-]*/\w[\w.-]*)/?")
_SECONDS = 30


class TransferError(PackError):
    """A failure that another try may mend."""


class Source(Protocol):
    def open(self, name: str) -> AbstractContextManager[IO[bytes]]: ...


def _without_password(address: str) -> str:
    return re.sub("//[^/]*@", "//", address)


@dataclass
class Folder:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def open(self, name: str) -> IO[bytes]:
        try:
            return (self.path / name).open("rb")
        except OSError as error:
            raise PackError(f"{self.path / name}: {error.strerror}: check --source") from None


@dataclass
class Web:
    address: str

    def __str__(self) -> str:
        return _without_password(self.address)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with urlopen(f"{self.address}/{name}", timeout=_SECONDS) as response:
                yield response
        except HTTPError as error:
            kind = TransferError if error.code >= 500 or error.code in (408, 429) else PackError
            raise kind(f"{self}/{name}: HTTP {error.code} {error.reason}") from None
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", None) or repr(error)
            raise TransferError(f"{self}/{name}: the transfer failed ({cause})") from None


@dataclass
class Git:
    """Where the server allows, only the file that is asked for is fetched."""

    address: str
    commit: str

    def __str__(self) -> str:
        return _without_password(self.address)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
            for step in (
                ["init", "--quiet", "--bare"],
                ["remote", "add", "--", "origin", self.address],
                [
                    "fetch",
                    "--quiet",
                    "--depth=1",
                    "--filter=blob:none",
                    "--",
                    "origin",
                    self.commit,
                ],
                ["cat-file", "blob", f"FETCH_HEAD:{MODELS_FOLDER}/{name}"],
            ):
                command = ["git", f"--git-dir={folder}", *step]
                try:
                    subprocess.run(command, stdout=file, stderr=subprocess.PIPE, check=True)
                except FileNotFoundError:
                    raise PackError(f"fetching from {self} needs git: or give --source") from None
                except subprocess.CalledProcessError as error:
                    cause = _without_password(" ".join(os.fsdecode(error.stderr).split()))
                    raise TransferError(f"{self}: git cannot fetch {name} ({cause})") from None
            file.seek(0)
            yield file


def find_source(given: str | None) -> Source:
    """`given`, the environment's, or where the package was installed from."""
    given = given or os.environ.get(SOURCE_VARIABLE)
    if not given:
        return _origin()
    repository = _REPOSITORY.fullmatch(given)
    if repository and (repository[1] or not Path(given).parent.exists()):
        from huggingface_hub import hf_hub_url

        return Web(hf_hub_url(repository[2], INDEX).removesuffix(f"/{INDEX}"))
    if given.lower().startswith(("http://", "https://")):
        return Web(given.removesuffix(f"/{INDEX}").rstrip("/"))
    return Folder(_local_path(given))


def _local_path(address: str) -> Path:
    is_url = address.startswith("file:")
    return Path(url2pathname(urlsplit(address).path) if is_url else address).expanduser()


def _origin() -> Source:
    if (_CHECKOUT / MODELS_FOLDER / INDEX).exists():
        return Folder(_CHECKOUT / MODELS_FOLDER)
    try:
        origin = json.loads(
            metadata.distribution("udpipe-swap").read_text("direct_url.json") or "{}"
        )
    except metadata.PackageNotFoundError:
        origin = {}
    if origin.get("vcs_info", {}).get("vcs") == "git":
        return Git(origin["url"], origin["vcs_info"]["commit_id"])
    if "dir_info" in origin and (folder := _local_path(origin["url"]) / MODELS_FOLDER).is_dir():
        return Folder(folder)
    raise PackError(
        f"this installation has no source of packs: give --source, or {SOURCE_VARIABLE}, "
        f"the project's {MODELS_FOLDER} folder or an address that serves it"
    )
