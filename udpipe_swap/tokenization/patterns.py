"""Regular expressions that are tried only at marks, and not at every letter of a text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from udpipe_swap.tokenization.scan import Scan


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of them that fits, with either apostrophe; empty for no words."""
    longest_first = "|".join(sorted(words, key=len, reverse=True)).replace("'", "['’]")
    return longest_first and f"(?:{longest_first})"


@dataclass(frozen=True)
class MarkPattern:
    """`pattern` is tried from each of `marks` on. They are neither letters nor digits."""

    marks: str
    pattern: str

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        """A short text needs few of the patterns, and compiling them all would slow the start."""
        return re.compile(self.pattern)

    def __call__(self, scan: Scan) -> Iterator[re.Match[str]]:
        """The matches in `scan.lettered`, in order and without overlaps."""
        if places := scan.places_of(self.marks):
            match_at, text, end = self.compiled.match, scan.lettered, 0
            for place in places:
                if place >= end and (match := match_at(text, place)):
                    end = match.end()
                    yield match
