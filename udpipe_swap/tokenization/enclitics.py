"""Verbs with clitics written onto them, found by the language's grammar and its lexicon's verbs.

A treebank has too few of them to learn from: "dímelo" has three words, and loses an accent.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from udpipe_swap.tokenization.word_list import EMPTY, WordList, word_keys


class Grammar(NamedTuple):
    """The facts `clitic hosts`, `enclitics` and `stress accents`, and the treebank's convention."""

    hosts: Sequence[str] = ()
    patterns: Sequence[str] = ()
    accents: Sequence[str] = ()
    is_multiword: bool = True


class Analysis(NamedTuple):
    """It holds if the stem is of one of these conjugations, or if it needs none."""

    parts: list[str]
    stem: str
    conjugations: int


def _sequences(pattern: str) -> Iterator[tuple[str, list[str]]]:
    """As written, and as what the host gets back followed by the clitics."""
    joint, *slots = (slot.split("|") for slot in pattern.split("+"))
    for change, *chosen in product(joint, *slots):
        written, _, restored = change.partition(">")
        if clitics := [clitic.split(">") for clitic in chosen if clitic]:
            written += "".join(clitic[0] for clitic in clitics)
            yield written, [restored, *(clitic[-1] for clitic in clitics)]


class Enclitics:
    """A stem's class has a bit for each of its conjugations. `look_alikes` stay whole."""

    def __init__(
        self, grammar: Grammar, stems: WordList = EMPTY, look_alikes: WordList = EMPTY
    ) -> None:
        self.grammar, self.stems, self.look_alikes = grammar, stems, look_alikes
        hosts, patterns = grammar.hosts, grammar.patterns
        accented = "".join(item[0] for item in grammar.accents)
        self.unstressed = str.maketrans(accented, "".join(item[-1] for item in grammar.accents))
        # No word is stressed so early unless it has a clitic still.
        self.early_stress = rf"[{accented}][aeiou]*(?:[^aeiou]+[aeiou]+){{2}}"
        self.sequences: dict[str, list[list[str]]] = {}
        for pattern in patterns:
            for written, parts in _sequences(pattern):
                self.sequences.setdefault(written, []).append(parts)
        self.sizes = sorted(set(map(len, self.sequences)))
        self.whole_hosts = {host for host in hosts if ":" not in host}
        self.conjugations = [item.split(":") for item in hosts if ":" in item]
        self.endings: dict[str, int] = {}
        for number, (_, endings) in enumerate(self.conjugations):
            for ending in endings.split("|"):
                self.endings[ending] = self.endings.get(ending, 0) | 1 << number
        self.ending_sizes = sorted(set(map(len, self.endings)), reverse=True)

    def analyses(self, word: str) -> Iterator[Analysis]:
        """Those with the longest host first."""
        for size in self.sizes:
            for restored, *clitics in self.sequences.get(word[-size:], ()):
                host = word[:-size] + restored
                bare = host if host.isascii() else host.translate(self.unstressed)
                if bare == host:
                    yield from self._of_host([host, *clitics])
                elif not re.search(self.early_stress, host):
                    yield from self._of_host([host, *clitics])
                    yield from self._of_host([bare, *clitics])

    def _of_host(self, parts: list[str]) -> Iterator[Analysis]:
        host = parts[0]
        if host in self.whole_hosts:
            yield Analysis(parts, host, 0)
        for size in self.ending_sizes:
            if size < len(host) and (conjugations := self.endings.get(host[-size:])):
                yield Analysis(parts, host[:-size], conjugations)

    def __call__(self, words: list[str]) -> dict[str, Analysis]:
        """For those of these lower-case words that are verbs with clitics."""
        found = [(word, analysis) for word in words for analysis in self.analyses(word)]
        if not found:
            return {}
        wholes = self.look_alikes(word_keys([word for word, _ in found])).tolist()
        stems = self.stems(word_keys([analysis.stem for _, analysis in found])).tolist()
        chosen: dict[str, Analysis] = {}
        for (word, analysis), whole, stem in zip(found, wholes, stems, strict=True):
            if not whole and (stem & analysis.conjugations or not analysis.conjugations):
                chosen.setdefault(word, analysis)
        return chosen
