"""The table of languages, and where their files are."""

from dataclasses import dataclass
from pathlib import Path

from udpipe_swap.corpus.tables import read_table

RESOURCES = Path(__file__).parents[1]
TEACHERS = {"commercial": "multi", "non-commercial": "multi-nc"}


@dataclass(frozen=True)
class Row:
    """The pack follows the first of `treebanks`. `lexicon` is a language of simplemma's."""

    language: str
    treebanks: list[str]
    text: list[str]
    lexicon: str
    licence: str
    recipe: str

    @property
    def has_own_teacher(self) -> bool:
        """Whether an XLM-R parser of this language alone labels its text, and all of it."""
        return self.recipe in ("long", "medium")

    @property
    def keeps_front_end(self) -> bool:
        """The same languages have a pack of format 1, whose tokenizers and tagger they keep."""
        return self.has_own_teacher

    @property
    def teacher(self) -> str:
        return TEACHERS[self.licence]


def read_rows(path: Path = RESOURCES / "languages.tsv") -> dict[str, Row]:
    return {
        row["language"]: Row(**row | {name: row[name].split() for name in ("treebanks", "text")})
        for _, row in read_table(path, list(Row.__annotations__))
    }


@dataclass(frozen=True)
class Work:
    """The folder that holds every step's results."""

    folder: Path

    def gold(self, treebank: str, split: str = "") -> Path:
        folder = self.folder / "gold" / treebank
        return folder / f"{treebank}-ud-{split}.conllu.xz" if split else folder

    def text(self, language: str) -> Path:
        return self.folder / "text" / language

    def released(self, name: str) -> Path:
        return self.folder / "released" / name

    def trained(self, name: str) -> Path:
        """A pack as training leaves it."""
        return self.folder / "trained" / name

    def teacher(self, row: Row) -> Path:
        if not row.has_own_teacher:
            return self.trained(row.teacher)
        name = f"{row.language}-xlmr"
        return self.released(name) if self.released(name).exists() else self.trained(name)

    def finished(self, name: str) -> Path:
        return self.folder / "finished" / name
