"""Where packs come from: a folder, a web address, a Hugging Face repository or a git repository."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit
from urllib.request import url2pathname

from udpipe_swap.errors import PackError
from udpipe_swap.packs.index import INDEX, MODELS_FOLDER, PACK_NAME, Entry, entry_of, index_text
from udpipe_swap.packs.pack import MANIFEST, refuse_lfs_pointer

SOURCE_VARIABLE = "UDPIPE_SWAP_MODEL_SOURCE"
_CHECKOUT = Path(__file__).parents[2]
# The build writes it.
_ORIGIN = Path(__file__).parents[1] / "origin.json"
_REPOSITORY = re.compile(
    r"(?:hf:(?://)?|https://huggingface\.co/)(\w[\w.-]*/\w[\w.-]*)(?:(?:@|/tree/)([\w./-]*\w))?/?"
)
_BARE_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*/?")
_SECONDS, _LARGEST_MANIFEST, _MOST_COMPRESSION = 30, 1 << 24, 50


class TransferError(PackError):
    """A failure that another try may mend."""


class Source(Protocol):
    def fetch(self, name: str, path: Path, bar: Any) -> None:
        """Copy a file to `path`. `bar` is a progress bar for a slow transfer."""


def _without_password(text: str) -> str:
    return re.sub(r"//\S*@", "//", text)


def describe_archive(path: Path) -> Entry:
    """The entry that an index would have for a pack's zip file."""
    refuse_lfs_pointer(path)
    try:
        with zipfile.ZipFile(path) as archive, archive.open(MANIFEST) as file:
            manifest = json.loads(file.read(_LARGEST_MANIFEST))
            size = sum(member.file_size for member in archive.infolist())
        name = path.stem if PACK_NAME.fullmatch(path.stem) else manifest["language"]
        if not PACK_NAME.fullmatch(name):
            raise ValueError(name)
        return entry_of(name, path, manifest, min(size, _MOST_COMPRESSION * path.stat().st_size))
    # Each of zipfile's methods of compression has errors of its own.
    except Exception:
        raise PackError(f"{path} is not a pack: it is no zip file with a {MANIFEST}") from None


@dataclass
class Folder:
    """`archives`, by name, stand in for the folder's own files and its index."""

    path: Path
    archives: dict[str, Path] = field(default_factory=dict)

    def __str__(self) -> str:
        return str(self.path)

    def fetch(self, name: str, path: Path, bar: Any) -> None:
        try:
            if name == INDEX and self.archives:
                entries = map(describe_archive, self.archives.values())
                path.write_text(index_text({entry.name: entry for entry in entries}))
            else:
                shutil.copyfile(self.archives.get(name, self.path / name), path)
        except OSError as error:
            raise PackError(f"{error.filename}: {error.strerror}: check --source") from None


@dataclass
class Web:
    address: str
    headers: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return _without_password(self.address)

    def fetch(self, name: str, path: Path, bar: Any) -> None:
        import pooch

        download = pooch.HTTPDownloader(bar, 1 << 16, timeout=_SECONDS, headers=self.headers)
        try:
            download(f"{self.address}/{name}", str(path), None)
        except (OSError, ValueError) as error:
            if (response := getattr(error, "response", None)) is not None:
                status = response.status_code
                kind = TransferError if status >= 500 or status in (408, 429) else PackError
                raise kind(f"{self}/{name}: HTTP {status} {response.reason}") from None
            # The library's own message may quote any part of the address, its password too.
            cause = type(error).__name__
            cause = "was cut off" if cause == "ChunkedEncodingError" else f"failed ({cause})"
            raise TransferError(f"{self}/{name}: the transfer {cause}") from None


@dataclass
class Git:
    """Where the server allows, only the file that is asked for is fetched."""

    address: str
    commit: str

    def __str__(self) -> str:
        return _without_password(self.address)

    def fetch(self, name: str, path: Path, bar: Any) -> None:
        with tempfile.TemporaryDirectory() as folder, path.open("wb") as file:
            for step in (
                ["init", "--quiet", "--bare"],
                ["remote", "add", "--", "origin", self.address],
                ["fetch", "-q", "--depth=1", "--filter=blob:none", "--", "origin", self.commit],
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


def find_source(given: str | None) -> Source:
    """`given`, the environment's, or where the package was installed or built from."""
    given = given or os.environ.get(SOURCE_VARIABLE)
    if not given:
        return _origin()
    if repository := _REPOSITORY.fullmatch(given):
        from huggingface_hub import get_token, hf_hub_url

        address = hf_hub_url(repository[1], INDEX, revision=repository[2])
        headers = {"Authorization": f"Bearer {token}"} if (token := get_token()) else {}
        return Web(address.removesuffix(f"/{INDEX}"), headers)
    if given.lower().startswith(("http://", "https://")):
        return Web(given.removesuffix(f"/{INDEX}").rstrip("/"))
    path = _local_path(given)
    if not path.exists():
        hint = f"; for Hugging Face, write hf://{given}" * bool(_BARE_REPOSITORY.fullmatch(given))
        raise PackError(f"{_without_password(given)}: no such folder or file: check --source{hint}")
    path = path.parent if path.name == INDEX else path
    archives = [path] if path.is_file() else [] if (path / INDEX).exists() else path.glob("*.zip")
    return Folder(path, {describe_archive(archive).file: archive for archive in archives})


def _local_path(address: str) -> Path:
    is_url = address.startswith("file:")
    return Path(url2pathname(urlsplit(address).path) if is_url else address).expanduser()


def _origin() -> Source:
    if any((_CHECKOUT / MODELS_FOLDER).glob("*.zip")):
        return Folder(_CHECKOUT / MODELS_FOLDER)
    built = json.loads(_ORIGIN.read_bytes()) if _ORIGIN.exists() else {}
    if "source" in built:
        return find_source(built["source"])
    try:
        installed = json.loads(
            metadata.distribution("udpipe-swap").read_text("direct_url.json") or "{}"
        )
    except metadata.PackageNotFoundError:
        installed = {}
    if installed.get("vcs_info", {}).get("vcs") == "git":
        return Git(installed["url"], installed["vcs_info"]["commit_id"])
    if "dir_info" in installed and any(
        (folder := _local_path(installed["url"]) / MODELS_FOLDER).glob("*.zip")
    ):
        return Folder(folder)
    if "commit" in built:
        return Git(built["url"], built["commit"])
    raise PackError(
        f"this installation has no source of packs: give --source, or {SOURCE_VARIABLE}, "
        f"the project's {MODELS_FOLDER} folder or an address that serves it"
    )
