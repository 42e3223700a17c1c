"""Two analyses of one text, aligned word by word as in the CoNLL 2017 and 2018 shared tasks.

Nothing aligns across a place where both end a sentence with the same token, so the files are
read side by side, from one such place to the next.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from os.path import commonprefix
from pathlib import Path

from udpipe_swap.corpus.sentence import NO_HEAD, Sentence
from udpipe_swap.errors import InputError
from udpipe_swap.evaluation.faults import require_trees
from udpipe_swap.trees.validity import tree_faults

# In place of a word's number.
ROOT, UNALIGNED = -1, -2
# What a form may hold that is no part of the text: in 2018, all of Unicode's category Zs.
_SPACES = {
    "2017": re.compile(" "),
    "2018": re.compile("[ \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]"),
}
_CONTEXT_CHARACTERS = 20

Span = tuple[int, int]


@dataclass
class Side:
    """One file's share of a stretch. Words are numbered from 0 through all its sentences."""

    sentences: list[Sentence] = field(default_factory=list)
    sentence_spans: list[Span] = field(default_factory=list)
    token_spans: list[Span] = field(default_factory=list)
    # Each word's token, and whether it shares that with other words.
    word_spans: list[Span] = field(default_factory=list)
    is_shared: list[bool] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)

    def column(self, name: str) -> list[str]:
        return [value for sentence in self.sentences for value in getattr(sentence, name)]

    def ranges(self) -> Iterator[range]:
        """The words of each sentence."""
        start = 0
        for sentence in self.sentences:
            yield range(start, start := start + len(sentence))


@dataclass
class Stretch:
    gold: Side
    system: Side
    has_trees: bool
    # Each system word's gold word. The extra last entry takes ROOT to ROOT.
    gold_words: list[int]

    def pairs(self) -> list[tuple[int, int]]:
        return [(gold, system) for system, gold in enumerate(self.gold_words) if gold >= 0]

    def rightly_attached(self) -> set[int]:
        """The gold words that count towards LAS."""
        gold, system = self.gold, self.system
        return {
            wanted
            for wanted, found in self.pairs()
            if gold.parents[wanted] == self.gold_words[system.parents[found]]
            and gold.relations[wanted] == system.relations[found]
        }

    def left_out(self, punctuation: bool) -> set[int]:
        """The gold words that are not scored."""
        tags = () if punctuation else self.gold.column("upos")
        return {word for word, tag in enumerate(tags) if tag == "PUNCT"}


class _Reader:
    def __init__(self, name: str, sentences: Iterable[Sentence], edition: str) -> None:
        self.name, self.rest, self.spaces = name, iter(sentences), _SPACES[edition]
        self.side, self.end = Side(), 0
        self.first: Sentence | None = None
        self.last: Sentence | None = None
        # The end of the text so far, which the other file has yet to match.
        self.ahead = ""

    @property
    def has_trees(self) -> bool:
        return self.first is not None and max(self.first.heads) != NO_HEAD

    def broken(self, sentence: Sentence, needs_trees: bool) -> list[Sentence]:
        """A file has a tree in every sentence, or no head at all."""
        if self.has_trees or needs_trees:
            return [sentence] if tree_faults(sentence.heads) else []
        return [self.first or sentence, sentence] if max(sentence.heads) != NO_HEAD else []

    def add(self, sentence: Sentence) -> None:
        side, forms = self.side, sentence.forms
        surface = list(sentence.surface()) if sentence.multiwords else None
        tokens = [form for form, _, _, _ in surface] if surface else forms
        if self.spaces.search(text := "".join(tokens)):
            tokens = [self.spaces.sub("", token) for token in tokens]
            text = "".join(tokens)
        edges = list(accumulate(map(len, tokens), initial=self.end))
        spans = list(pairwise(edges))
        before = len(side.forms) - 1
        side.parents += [before + head if head > 0 else ROOT for head in sentence.heads]
        side.relations += [relation.partition(":")[0] for relation in sentence.deprels]
        if surface:
            shared = {token.first for token in sentence.multiwords}
            for token, span, (_, _, first, last) in zip(tokens, spans, surface, strict=True):
                side.forms += forms[first - 1 : last] if first in shared else [token]
                side.word_spans += [span] * (last - first + 1)
                side.is_shared += [first in shared] * (last - first + 1)
        else:
            side.forms += tokens
            side.word_spans += spans
            side.is_shared += [False] * len(spans)
        side.token_spans += spans
        side.sentence_spans.append((self.end, edges[-1]))
        side.sentences.append(sentence)
        self.last, self.end, self.ahead = sentence, edges[-1], self.ahead + text

    def place(self, matched: int) -> str:
        """Where the text is that follows the first `matched` characters of `ahead`."""
        if self.last is None:
            return f"{self.name}:1 has ended"
        sentence, text = self.last, self.ahead[matched:]
        left = len(text)
        for form, _, first, last in reversed(list(sentence.surface())):
            where = f"{self.name}:{sentence.line_of(first) - (last > first)}"
            if (left := left - len(self.spaces.sub("", form))) <= 0:
                break
        if not text:
            return f"{where} has ended"
        where += f" (sentence {sentence.sent_id})" if sentence.sent_id else ""
        return f"{where} has {form!r}, going on {text[:_CONTEXT_CHARACTERS]!r}"


def stretches(
    gold: Iterable[Sentence],
    system: Iterable[Sentence],
    names: tuple[str, str],
    edition: str = "2018",
    needs_trees: bool = True,
) -> Iterator[Stretch]:
    """Both files in order. Broken trees, and texts that differ, are an InputError."""
    readers = first, second = _Reader(names[0], gold, edition), _Reader(names[1], system, edition)
    while True:
        for reader in readers:
            if reader.ahead or (sentence := next(reader.rest, None)) is None:
                continue
            reader.first = reader.first or sentence
            if broken := reader.broken(sentence, needs_trees):
                reader.rest = chain(broken, reader.rest)
                to_check = (r for r in readers if r.has_trees or needs_trees or r is reader)
                require_trees({Path(r.name): r.rest for r in to_check})
            reader.add(sentence)
        if first.last is None:
            raise InputError(f"{first.name}: the file has no sentences")
        if not first.ahead and not second.ahead:
            break
        matched = min(len(first.ahead), len(second.ahead))
        if not matched or first.ahead[:matched] != second.ahead[:matched]:
            matched = len(commonprefix([first.ahead, second.ahead]))
            places = "; ".join(reader.place(matched) for reader in readers)
            raise InputError(f"the two files' texts differ: {places}")
        first.ahead, second.ahead = first.ahead[matched:], second.ahead[matched:]
        if first.side.token_spans[-1] == second.side.token_spans[-1]:
            yield _take_stretch(first, second)
    if first.side.sentences:
        yield _take_stretch(first, second)


def _take_stretch(first: _Reader, second: _Reader) -> Stretch:
    gold, system, first.side, second.side = first.side, second.side, Side(), Side()
    gold_words = [UNALIGNED] * len(system.forms) + [ROOT]
    if (gold.word_spans, gold.forms) == (system.word_spans, system.forms):
        gold_words[:-1] = range(len(gold.forms))
    else:
        for wanted, found in _aligned(gold, system):
            gold_words[found] = wanted
    return Stretch(gold, system, first.has_trees and second.has_trees, gold_words)


def _aligned(gold: Side, system: Side) -> Iterator[tuple[int, int]]:
    """Words pair by their span, or around multiword tokens by their forms."""
    wanted = found = 0
    while wanted < len(gold.forms) and found < len(system.forms):
        if gold.is_shared[wanted] or system.is_shared[found]:
            left, right = _multiword_region(gold, system, wanted, found)
            yield from _common_forms(gold, system, left, right)
            wanted, found = left.stop, right.stop
        elif gold.word_spans[wanted] == system.word_spans[found]:
            yield wanted, found
            wanted, found = wanted + 1, found + 1
        elif gold.word_spans[wanted][0] <= system.word_spans[found][0]:
            wanted += 1
        else:
            found += 1


def _multiword_region(gold: Side, system: Side, *words: int) -> tuple[range, range]:
    """The words of each side in the least region that cuts no multiword token."""
    sides, starts = (gold, system), list(words)
    opener = 0 if gold.is_shared[starts[0]] else 1
    (start, end), other = sides[opener].word_spans[starts[opener]], 1 - opener
    if not sides[other].is_shared[starts[other]]:
        starts[other] += sides[other].word_spans[starts[other]][0] < start
    ends = starts[:]
    while True:
        waiting = [
            (side.word_spans[word], side.is_shared[word], number)
            for number, (side, word) in enumerate(zip(sides, ends, strict=True))
            if word < len(side.forms)
        ]
        if not any(span[0] < end if shared else span[1] <= end for span, shared, _ in waiting):
            return range(starts[0], ends[0]), range(starts[1], ends[1])
        span, shared, number = min(waiting, key=lambda word: word[0][0])
        end = max(end, span[1]) if shared else end
        ends[number] += 1


def _common_forms(gold: Side, system: Side, left: range, right: range) -> Iterator[tuple[int, int]]:
    """A longest common subsequence, whatever the letters' case."""
    rows, columns = [gold.forms[n].lower() for n in left], [system.forms[n].lower() for n in right]
    longest = [[0] * (len(columns) + 1) for _ in range(len(rows) + 1)]
    for row in reversed(range(len(rows))):
        here, below = longest[row : row + 2]
        for column in reversed(range(len(columns))):
            is_same = rows[row] == columns[column]
            here[column] = max(below[column + 1] + is_same, below[column], here[column + 1])
    row = column = 0
    while row < len(rows) and column < len(columns):
        if rows[row] == columns[column]:
            yield left[row], right[column]
            row, column = row + 1, column + 1
        elif longest[row][column] == longest[row + 1][column]:
            row += 1
        else:
            column += 1
