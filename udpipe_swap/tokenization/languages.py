"""What the rules know of a language: its word lists, and its facts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from udpipe_swap.model.language_facts import fact
from udpipe_swap.model.orthography import plain

_WORD_LISTS = Path(__file__).with_name("word_lists.tsv")
_plain = lru_cache(4096)(plain)
_SAME_LISTS = {"no": "nb"}


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of them that fits, with either apostrophe; empty for no words."""
    longest_first = "|".join(sorted(words, key=len, reverse=True)).replace("'", "['’]")
    return longest_first and f"(?:{longest_first})"


@dataclass(frozen=True, eq=False)
class Language:
    """Abbreviations lack their last full stop. One in lower case stands for every case."""

    code: str
    # Abbreviations that go before something, and so end no sentence.
    titles: frozenset[str] = frozenset()
    abbreviations: frozenset[str] = frozenset()
    # Abbreviations that are spelt as ordinary words are.
    also_words: frozenset[str] = frozenset()
    # Common words that have a capital only at the start of a sentence, in plain spelling.
    openers: frozenset[str] = frozenset()
    # Further ones that seldom have a capital elsewhere, though some are surnames too.
    common: frozenset[str] = frozenset()

    @staticmethod
    @cache
    def of(code: str) -> "Language":
        start = f"{_SAME_LISTS.get(code, code)}\t".encode()
        with _WORD_LISTS.open("rb") as rows:
            row = next((row.decode() for row in rows if row.startswith(start)), "\t")
        titles, *others = (frozenset(cell.split()) for cell in row.split("\t")[1:])
        return Language(code, titles.union(fact("titles", code)), *others)

    @cached_property
    def listed(self) -> frozenset[str]:
        """Every abbreviation, in lower case."""
        return frozenset(map(str.lower, self.titles | self.abbreviations | self.also_words))

    def fact(self, name: str) -> tuple[str, ...]:
        return fact(name, self.code)

    def follows(self, rule: str) -> bool:
        """A rule is left to the model where a treebank of the language does otherwise."""
        return rule not in fact("left to the model", self.code)

    def is_opener(self, word: str) -> bool:
        return _plain(word, self.code) in self.openers

    def is_common(self, word: str) -> bool:
        return self.is_opener(word) or _plain(word, self.code) in self.common
