"""Where packs come from: a folder, a web address, a Hugging Face repository or a git repository."""

import json
import os
import re
import shutil
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from udpipe_swap import installation
from udpipe_swap.errors import PackError
from udpipe_swap.installation import local_path
from udpipe_swap.packs import git_files
from udpipe_swap.packs.catalogue import cache_folder
from udpipe_swap.packs.index import INDEX, MODELS_FOLDER, PACK_NAME, Entry, entry_of, index_text
from udpipe_swap.packs.pack import MANIFEST, refuse_lfs_pointer
from udpipe_swap.system.transfers import from_hub, from_web, without_password

SOURCE_VARIABLE = "UDPIPE_SWAP_MODEL_SOURCE"
_REPOSITORY = re.compile(
    r"(?:hf:(?://)?|https://huggingface\.co/(?=[^/]+/[^/]+(?:/tree/.*|/?)$))"
    r"(.*?)(?:(?:@|/tree/)(.+?))?/?"
)
_BARE_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*/?")
_LARGEST_MANIFEST, _MOST_COMPRESSION = 1 << 24, 50


class Source(Protocol):
    def fetch(self, name: str, path: Path, bar: Any) -> None:
        """Copy a file to `path`. `bar` is a progress bar for a slow transfer."""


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
            raise PackError(f"{error.filename}: {error.strerror}") from None


@dataclass
class Web:
    address: str

    def __str__(self) -> str:
        return without_password(self.address)

    def fetch(self, name: str, path: Path, bar: Any) -> None:
        from_web(f"{self.address}/{name}", path, bar)


@dataclass
class Hub:
    repository: str
    revision: str | None

    def __str__(self) -> str:
        return f"hf://{self.repository}"

    def fetch(self, name: str, path: Path, bar: Any) -> None:
        from_hub(self.repository, self.revision, name, path)


@dataclass
class Git:
    address: str
    commit: str

    def __str__(self) -> str:
        return without_password(self.address)

    def fetch(self, name: str, path: Path, bar: Any) -> None:
        wanted = self.commit, f"{MODELS_FOLDER}/{name}", path
        try:
            if self.address.startswith("file:"):
                git_files.copy_local(local_path(self.address), *wanted)
            else:
                git_files.copy_remote(self.address, *wanted, cache_folder() / ".repository")
        except PackError as error:
            raise type(error)(f"cannot fetch {name} from {self}: {error}") from None


def find_source(given: str | None) -> Source:
    """`given`, the environment's, or where the package was installed or built from."""
    given = given or os.environ.get(SOURCE_VARIABLE)
    if not given:
        return _origin()
    if repository := _REPOSITORY.fullmatch(given):
        return Hub(repository[1], repository[2])
    if given.lower().startswith(("http://", "https://")):
        return Web(given.removesuffix(f"/{INDEX}").rstrip("/"))
    path = local_path(given)
    if not path.exists():
        hint = f"; for Hugging Face, write hf://{given}" * bool(_BARE_REPOSITORY.fullmatch(given))
        raise PackError(f"{without_password(given)}: no such folder or file: check --source{hint}")
    path = path.parent if path.name == INDEX else path
    archives = [path] if path.is_file() else [] if (path / INDEX).exists() else path.glob("*.zip")
    return Folder(path, {describe_archive(archive).file: archive for archive in archives})


def _origin() -> Source:
    if recorded := installation.origin().get("source"):
        return find_source(recorded)
    if (checkout := installation.checkout()) and any((checkout / MODELS_FOLDER).glob("*.zip")):
        return Folder(checkout / MODELS_FOLDER)
    if repository := installation.repository():
        return Git(*repository)
    raise PackError(
        f"this installation has no source of packs: give --source, or {SOURCE_VARIABLE}, "
        f"the project's {MODELS_FOLDER} folder or an address that serves it"
    )
