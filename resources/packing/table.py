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
    def is_tuned(self) -> bool:
        """Whether its parser goes on from that of its pack of format 1."""
        return self.recipe == "tuned"

    @property
    def keeps_front_end(self) -> bool:
        """Whether it has the tokenizers and the tagger of its pack of format 1."""
        return self.recipe in ("tuned", "long")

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

    def finished(self, name: str) -> Path:
        return self.folder / "finished" / name
