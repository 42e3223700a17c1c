"""Where packs are built from and published to, and the table that says how each is built."""

import tomllib
from collections import ChainMap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from udpipe_swap.corpus.tables import read_table
from udpipe_swap.errors import require_choice
from udpipe_swap.packs.names import LONG_SUFFIX, XLMR_SUFFIX
from udpipe_swap.packs.pack import MULTILINGUAL, language_of

REPOSITORY = Path(__file__).parents[2]


@dataclass(frozen=True)
class Row:
    """A pack follows the first of its `treebanks`; one for many languages lists none.

    `start` is the pack that it goes on from, and `teacher` the one that labels its `text`.
    """

    pack: str
    treebanks: list[str]
    text: list[str]
    start: str
    teacher: str
    licence: str
    recipes: list[str]

    @property
    def language(self) -> str:
        return language_of(self.treebanks[0]) if self.treebanks else MULTILINGUAL

    @property
    def student(self) -> str:
        """The small pack, of this row or of which this row is the tuned teacher."""
        return self.pack.removesuffix(XLMR_SUFFIX)

    @property
    def base(self) -> str:
        """The published pack that this one is put together with, if any."""
        if self.pack.endswith(LONG_SUFFIX):
            return self.pack.removesuffix(LONG_SUFFIX)
        return self.start if self.pack != self.student else ""

    @property
    def is_commercial(self) -> bool:
        return self.licence == "commercial"


@dataclass(frozen=True)
class Site:
    data: Path
    work: Path
    repository: Path = REPOSITORY
    # A file of further sentences to keep out of all text.
    exclude: Path | None = None
    device: str = "cpu"
    threads: int = 1

    @property
    def resources(self) -> Path:
        return self.repository / "resources"

    @property
    def models(self) -> Path:
        return self.resources / "models"

    @property
    def bundled(self) -> Path:
        return self.repository / "udpipe_swap" / "bundled"

    def recipe(self, name: str) -> dict[str, Any]:
        """A file's, or one setting, as in `seed=3`."""
        path = self.resources / "recipes" / f"{name}.toml"
        return tomllib.loads(name if "=" in name else path.read_text("utf-8"))

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those of packing itself, beside the recipes that `train` takes."""
        return self.recipe("packing")

    def tuning(self, student: str) -> dict[str, Any]:
        """How a small pack's teacher is made."""
        own = (
            self.settings["teacher_of"].get(n, {}) for n in (student, self.rows[student].licence)
        )
        return dict(ChainMap(*own, self.settings["teachers"]))

    @cached_property
    def rows(self) -> dict[str, Row]:
        table = read_table(self.resources / "languages.tsv", list(Row.__annotations__))
        lists = ("treebanks", "text", "recipes")
        cells: list[dict[str, Any]] = [row | {n: row[n].split() for n in lists} for _, row in table]
        return {row["pack"]: Row(**row) for row in cells}

    @property
    def packs(self) -> list[str]:
        return [
            *(name for name in self.rows if name not in self.settings["unpublished"]),
            *(row.teacher for row in self.rows.values() if row.teacher.endswith(XLMR_SUFFIX)),
        ]

    def row(self, name: str) -> Row:
        """A pack's own teacher needs no row: it is the multilingual one, tuned on the same gold."""
        student = self.rows.get(name.removesuffix(XLMR_SUFFIX))
        if name in self.rows or student is None:
            require_choice("pack", name, self.rows)
            return self.rows[name]
        tuning = self.tuning(student.pack)
        start, recipes = tuning[student.licence], tuning["recipes"]
        return Row(name, student.treebanks, student.text, start, "", student.licence, recipes)
