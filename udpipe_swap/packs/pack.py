"""A pack on disk: its manifest, and its files checked against their sums."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from udpipe_swap.errors import MissingPartError, PackError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"

# The parts that a pack may have, and the stage of `train` that makes each.
STAGE_OF_PART = {
    "native-tokenizer": "segmenter",
    "stanza-tokenizer": "tokenizer",
    "stanza-mwt": "mwt",
    "stanza-tagger": "tagger",
    "stanza-lemmatizer": "lemmatizer",
    "char-parser": "parser",
    "xlmr-parser": "parser",
    "xlmr-tokenizer": "segmenter",
}
_ENCODER_OF_PART = {"char-parser": "char", "xlmr-parser": "xlmr", "xlmr-tokenizer": "xlmr"}


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_well_formed(manifest: dict[str, Any]) -> bool:
    parts = manifest.get("parts")
    if not isinstance(manifest.get("language"), str) or not isinstance(parts, dict):
        return False
    for part in parts.values():
        if not isinstance(part, dict) or not isinstance(part.get("files"), dict):
            return False
        for name in part["files"]:
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts or "\\" in name or ":" in name:
                return False
    return True


@dataclass(frozen=True)
class Pack:
    folder: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> "Pack":
        path = folder / MANIFEST
        if not path.is_file():
            cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
            raise PackError(f"{folder} is not a pack: {cause}; `udpipe-swap train` makes one")
        try:
            manifest = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise _damaged(path, str(error)) from None
        version = manifest.get("format_version") if isinstance(manifest, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise PackError(
                f"{folder} has pack format {version}, newer than the {FORMAT_VERSION} that this "
                "udpipe-swap reads: upgrade udpipe-swap"
            )
        if version not in range(1, FORMAT_VERSION + 1) or not _is_well_formed(manifest):
            raise _damaged(path, "it is not a pack's manifest")
        return cls(folder, manifest)

    @property
    def format_version(self) -> int:
        return int(self.manifest["format_version"])

    @property
    def language(self) -> str:
        return str(self.manifest["language"])

    @property
    def treebank(self) -> str:
        return str(self.manifest.get("treebank") or self.language)

    def verified(self) -> "Pack":
        for part in self.manifest["parts"]:
            self.files(part)
        return self

    def has(self, part: str) -> bool:
        return part in self.manifest["parts"]

    def require(self, part: str, alternative: str = "") -> None:
        if not self.has(part):
            encoder = _ENCODER_OF_PART.get(part)
            flags = f"--stages {STAGE_OF_PART[part]}" + (f" --encoder {encoder}" if encoder else "")
            instead = f"use {alternative}, or " if alternative else ""
            raise MissingPartError(
                f"the pack {self.folder} has no {part}: {instead}add it with "
                f"`udpipe-swap train TREEBANK --output PACK {flags}`"
            )

    def files(self, part: str) -> dict[str, Path]:
        """A part's files by their names within it, each checked against its sum."""
        self.require(part)
        files = {}
        for name, checksum in self.manifest["parts"][part]["files"].items():
            path = self.folder / name
            if not path.is_file():
                raise _damaged(path, "it is missing")
            if sha256_of(path) != checksum:
                raise _damaged(path, "it is cut off or changed, by its SHA-256 checksum")
            files[name.removeprefix(f"{part}/")] = path
        return files


def _damaged(path: Path, cause: str) -> PackError:
    return PackError(f"damaged pack: {path}: {cause}; fetch or train the pack again")
