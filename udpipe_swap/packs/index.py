"""The index of the packs that a source offers."""

import json
import re
from dataclasses import dataclass, fields
from pathlib import Path

from udpipe_swap.errors import PackError

INDEX = "index.json"
INDEX_VERSION = 1
MODELS_FOLDER = "resources/models"
_PACKAGE = Path(__file__).parents[1]
_NAME = re.compile("[a-z][a-z0-9_-]{0,63}")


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

    @property
    def file(self) -> str:
        return f"{self.name}.zip"


def read_index(content: bytes, source: str) -> dict[str, Entry]:
    try:
        index = json.loads(content)
        if index["format_version"] > INDEX_VERSION:
            raise PackError(f"{source} is newer than this udpipe-swap reads: upgrade udpipe-swap")
        entries = [Entry(*(row[field.name] for field in fields(Entry))) for row in index["packs"]]
        for entry in entries:
            is_typed = all(isinstance(getattr(entry, f.name), f.type) for f in fields(Entry))  # type: ignore[arg-type]
            if not is_typed or not _NAME.fullmatch(entry.name):
                raise ValueError
    except (ValueError, KeyError, TypeError, RecursionError):
        raise PackError(f"{source} is not an index of packs: check --source") from None
    return {entry.name: entry for entry in entries}


def index_text(entries: dict[str, Entry]) -> str:
    rows = [vars(entries[name]) for name in sorted(entries)]
    return json.dumps({"format_version": INDEX_VERSION, "packs": rows}, indent=1) + "\n"


def own_index() -> dict[str, Entry]:
    """This release's. A wheel has it inside the package, and a checkout beside it."""
    inside = _PACKAGE / INDEX
    path = inside if inside.exists() else _PACKAGE.parent / MODELS_FOLDER / INDEX
    return read_index(path.read_bytes(), str(path))
