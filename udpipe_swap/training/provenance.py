"""A pack's language, licence and credit, from its treebanks' own files."""

import re
from pathlib import Path

from udpipe_swap.training.data import OWN_TREEBANK, treebank_of

UNKNOWN = "unknown"
_FIELD = re.compile(r"^(License|Contributors):[ \t]*(\S.*?)\s*$", re.MULTILINE)


def _metadata(folder: Path) -> dict[str, str]:
    """The machine-readable lines that end every UD README."""
    for readme in sorted(folder.glob("README*")):
        if readme.is_file():
            return dict(_FIELD.findall(readme.read_text(encoding="utf-8", errors="replace")))
    return {}


def describe(files: list[Path]) -> dict[str, str]:
    treebank = treebank_of(files[0])
    folders = {path.resolve().parent: _metadata(path.resolve().parent) for path in files}
    licences = dict.fromkeys(fields.get("License", UNKNOWN) for fields in folders.values())
    credits = [
        f"{folder.name}: {fields['Contributors']}"
        for folder, fields in folders.items()
        if "Contributors" in fields
    ]
    return {
        "language": "und" if treebank == OWN_TREEBANK else treebank.split("_")[0],
        "treebank": treebank,
        "licence": "; ".join(licences),
        "credit": ". ".join(credits) or UNKNOWN,
    }
