"""What the rules know of a language: its word lists, and where its treebanks go their own way."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

_WORD_LISTS = Path(__file__).with_name("word_lists.tsv")
_SAME_LISTS = {"no": "nb"}
# The languages in which a rule is left to the model, because a treebank of theirs does otherwise.
_EXEMPT = {
    "stop in abbreviation": "cs sk pl lt uk hsb hy hyw xcl la id mt cy",
    "stops inside abbreviation": "ru be bg de orv",
    "percent sign": "af ca el es fa ga he hr hu is ja nl ro sr vi zh",
    "single quotes": "br cy ga gd gv mt tl",
    "bracket": "cs ga orv",
    "en dash": "fi hu ka",
}


@dataclass(frozen=True, eq=False)
class Language:
    """Abbreviations lack their last full stop. One in lower case stands for every case."""

    code: str
    # Abbreviations that go before something, and so end no sentence.
    titles: frozenset[str] = frozenset()
    abbreviations: frozenset[str] = frozenset()
    # Abbreviations that are spelt as ordinary words are.
    also_words: frozenset[str] = frozenset()
    # Common words that have a capital only at the start of a sentence.
    openers: frozenset[str] = frozenset()

    @staticmethod
    @cache
    def of(code: str) -> "Language":
        start = _SAME_LISTS.get(code, code) + "\t"
        with _WORD_LISTS.open(encoding="utf-8") as rows:
            row = next((row for row in rows if row.startswith(start)), "")
        return Language(code, *(frozenset(cell.split()) for cell in row.split("\t")[1:]))

    def follows(self, rule: str) -> bool:
        return self.code not in _EXEMPT.get(rule, "").split()
