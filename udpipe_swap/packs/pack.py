"""A pack on disk: its manifest, and its files checked against their sums."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from udpipe_swap.errors import MissingPartError, PackError

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
# The language of a pack for many.
MULTILINGUAL = "mul"

# The parts that a pack may have, and the stage of `train` that makes each.
STAGE_OF_PART = {
    "native-tokenizer": "native-tokenizer",
    "stanza-tokenizer": "stanza-tokenizer",
    "stanza-mwt": "mwt",
    "stanza-tagger": "tagger",
    "lemmatizer": "lemmatizer",
    "enhancement": "parser",
    "char-parser": "parser",
    "xlmr-parser": "parser",
    "xlmr-tokenizer": "native-tokenizer",
}
_ENCODER_OF_PART = {"char-parser": "char", "xlmr-parser": "xlmr", "xlmr-tokenizer": "xlmr"}


def language_of(treebank: str) -> str:
    return {"no_bokmaal": "nb", "no_nynorsk": "nn"}.get(treebank[:10], treebank.partition("_")[0])


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def refuse_lfs_pointer(path: Path, name: object = None) -> None:
    with path.open("rb") as file:
        if file.read(100).startswith(b"version https://git-lfs"):
            raise PackError(
                f"{name or path} is a Git LFS pointer, not the file itself: run `git lfs pull`"
            )


def _is_well_formed(manifest: dict[str, Any]) -> bool:
    parts = manifest.get("parts")
    if not isinstance(manifest.get("language"), str) or not isinstance(parts, dict):
        return False
    languages, treebanks = manifest.get("languages", {}), manifest.get("treebanks", [])
    if not isinstance(languages, dict) or not isinstance(treebanks, list):
        return False
    if bool(languages) != bool(treebanks) or not all(isinstance(t, str) for t in treebanks):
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
    # In a pack for many languages, the language or treebank that is asked of it.
    variety: str = ""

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
    def is_multilingual(self) -> bool:
        return bool(self.manifest.get("languages"))

    def for_language(self, code: str) -> "Pack":
        """`code` may also be a treebank's. A pack for one language stays as it is."""
        return replace(self, variety=code) if self.is_multilingual else self

    @property
    def language(self) -> str:
        return language_of(self.variety) if self.variety else str(self.manifest["language"])

    @property
    def treebank(self) -> str:
        """The one whose annotation it follows; failing that, the language."""
        if self.variety:
            return str(self.manifest["languages"].get(self.variety, self.variety))
        return str(self.manifest.get("treebank") or self.language)

    @property
    def is_trained(self) -> bool:
        """Whether it learnt from a treebank of the language that is asked of it."""
        return not self.is_multilingual or self.treebank in self.manifest["treebanks"]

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

    def files(self, part: str, subfolder: str = "") -> dict[str, Path]:
        """A part's files by their names within it, each checked against its sum."""
        self.require(part)
        files, home = {}, f"{part}/{subfolder}/" if subfolder else f"{part}/"
        for name, checksum in self.manifest["parts"][part]["files"].items():
            if subfolder and not name.startswith(home):
                continue
            path = self.folder / name
            if not path.is_file():
                raise _damaged(path, "it is missing")
            if sha256_of(path) != checksum:
                refuse_lfs_pointer(path)
                raise _damaged(path, "it is cut off or changed, by its SHA-256 checksum")
            files[name.removeprefix(home)] = path
        return files


def _damaged(path: Path, cause: str) -> PackError:
    return PackError(f"damaged pack: {path}: {cause}; fetch or train the pack again")
