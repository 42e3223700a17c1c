"""The index of the packs that a source offers."""

import json
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from udpipe_swap.errors import PackError
from udpipe_swap.packs.pack import language_of, sha256_of

INDEX = "index.json"
INDEX_VERSION = 1
MODELS_FOLDER = "resources/models"
_PACKAGE = Path(__file__).parents[1]
PACK_NAME = re.compile("[a-z][a-z0-9_-]{0,63}")


@dataclass(frozen=True)
class Entry:
    """`size` is the archive's, and `las` is from raw text."""

    name: str
    treebank: str
    licence: str
    las: float | None
    sha256: str
    size: int
    unpacked_size: int
    # Of a pack for many languages, between spaces.
    treebanks: str = ""
    # Of a difference: the packs that it is put together with, between spaces.
    needs: str = ""

    @property
    def file(self) -> str:
        return f"{self.name}.zip"


def read_index(content: bytes, source: str) -> dict[str, Entry]:
    try:
        index = json.loads(content)
        if index["format_version"] > INDEX_VERSION:
            raise PackError(f"{source} is newer than this udpipe-swap reads: upgrade udpipe-swap")
        names = [field.name for field in fields(Entry)]
        entries = [Entry(**{n: row[n] for n in names if n in row}) for row in index["packs"]]
        for entry in entries:
            is_typed = all(isinstance(getattr(entry, f.name), f.type) for f in fields(Entry))  # type: ignore[arg-type]
            if not is_typed or not PACK_NAME.fullmatch(entry.name):
                raise ValueError
    except (ValueError, KeyError, TypeError, RecursionError):
        raise PackError(f"{source} is not an index of packs: check --source") from None
    return {entry.name: entry for entry in entries}


def entry_of(name: str, archive: Path, manifest: dict[str, Any], unpacked_size: int) -> Entry:
    needs = manifest.get("needs", {})
    return Entry(
        name,
        str(manifest.get("treebank") or manifest["language"]),
        str(manifest.get("licence", "unknown")),
        headline_las(manifest),
        sha256_of(archive),
        archive.stat().st_size,
        unpacked_size,
        " ".join(manifest.get("treebanks", ())),
        " ".join(needs[role] for role in ("base", "lender") if role in needs),
    )


def headline_las(manifest: dict[str, Any]) -> float | None:
    """From raw text, for the pack's default way to run; on test if that was recorded, else dev."""
    scores = manifest.get("scores", {})
    for name in sorted(scores, key=lambda name: not name.startswith("test")):
        for metrics in scores[name].values():
            return float(metrics["LAS"]) if "LAS" in metrics else None
    return None


def index_text(entries: dict[str, Entry]) -> str:
    rows = [vars(entries[name]) for name in sorted(entries)]
    return json.dumps({"format_version": INDEX_VERSION, "packs": rows}, indent=1) + "\n"


def small_packs(index: dict[str, Entry]) -> list[str]:
    """The languages that have a small pack of their own, which is named by their code."""
    return [name for name, entry in index.items() if name == language_of(entry.treebank)]


def own_index() -> dict[str, Entry]:
    """This release's. A wheel has it inside the package, and a checkout beside it."""
    inside = _PACKAGE / INDEX
    path = inside if inside.exists() else _PACKAGE.parent / MODELS_FOLDER / INDEX
    return read_index(path.read_bytes(), str(path))
