"""treebanks.tsv: what the project knows of each treebank."""

import re
from dataclasses import dataclass, fields
from pathlib import Path

from udpipe_swap.corpus.tables import read_table
from udpipe_swap.errors import input_error

CODE = re.compile("[a-z]{2,3}_[a-z0-9]+")
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Treebank:
    """`train_on` names, between spaces, the relatives to learn from if it has little or nothing."""

    code: str
    language: str = ""
    iso639_3: str = ""
    folder: str = ""
    group: str = ""
    stanza_language: str = ""
    stanza_package: str = ""
    licence: str = ""
    train_on: str = ""


def table_path() -> Path:
    """A wheel has the table inside the package, and a checkout beside it."""
    inside = _PACKAGE / "treebanks.tsv"
    return inside if inside.exists() else _PACKAGE.parent / "treebanks.tsv"


def listed_treebanks(path: Path | None = None) -> dict[str, Treebank]:
    path, columns = path or table_path(), [field.name for field in fields(Treebank)]
    treebanks = {}
    for line, row in read_table(path, columns):
        if not CODE.fullmatch(row["code"]) or row["code"] in treebanks:
            raise input_error(str(path), line, f"{row['code']!r} is not a new code like sv_lines")
        treebanks[row["code"]] = Treebank(**{name: row[name] for name in columns})
    return treebanks
