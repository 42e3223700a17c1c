"""A request, and its matches."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from lark import Token

from udpipe_swap.corpus.sentence import BLANK, Sentence, Word
from udpipe_swap.errors import InputError, UsageError
from udpipe_swap.syntax.search.clauses import Clauses, Field
from udpipe_swap.syntax.search.forest import Forest
from udpipe_swap.syntax.search.grammar import parse
from udpipe_swap.syntax.search.matching import MOST_ROWS, SENTENCE, Table, TooManyRowsError, find

log = logging.getLogger(__name__)

_BATCH_SENTENCES = 1000


class Match(Mapping[str, Word | None]):
    """The pattern's words by name. The head of a `root` arc is no word: it is None, with id 0."""

    def __init__(self, sentence: Sentence, ids: dict[str, int]) -> None:
        self.sentence, self.ids = sentence, ids

    def __getitem__(self, name: str) -> Word | None:
        return self.sentence.word(self.ids[name]) if self.ids[name] else None

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return (
            f"Match({', '.join(f'{name}={word and word.form!r}' for name, word in self.items())})"
        )


class Found(NamedTuple):
    """The matches in some sentences, a row each."""

    forest: Forest
    rows: Table
    names: list[str]

    @property
    def size(self) -> int:
        return len(self.rows[SENTENCE])

    def numbers(self) -> list[int]:
        """Each match's sentence."""
        return list(self.rows[SENTENCE].tolist())

    def ids(self) -> list[list[int]]:
        """For each name, its word in each match."""
        return [self.forest.ids[self.rows[name]].tolist() for name in self.names]

    def values(self, field: Field) -> list[str | None]:
        name, read = field
        return list(np.array(read(self.forest), object)[self.rows[name]])

    def matches(self) -> Iterator[Match]:
        for number, *ids in zip(self.numbers(), *self.ids(), strict=True):
            yield Match(self.forest.sentences[number], dict(zip(self.names, ids, strict=True)))


class Request:
    """A wrong one is a UsageError. One that passes a limit as it runs is an InputError."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a request is a str, not {type(text).__name__}")
        self.text = text
        items = parse(text)
        self._pattern = Clauses([c for kind, *own in items if kind == "pattern" for c in own])
        for clause in (clause for kind, *own in items if kind == "global" for clause in own):
            self._pattern.add_global(clause)
        filters = [
            (kind == "with", Clauses(own, self._pattern))
            for kind, *own in items
            if kind in ("with", "without")
        ]
        self._filters = [(is_wanted, own.item) for is_wanted, own in filters]
        self.is_enhanced = self._pattern.is_enhanced or any(own.is_enhanced for _, own in filters)
        self.names = self._pattern.item.words

    def __reduce__(self) -> tuple[Any, ...]:
        return _known_request, (self.text,)

    def field(self, key: str) -> Field:
        """For a key such as V.lemma, e.label or meta.year."""
        name, _, feature = key.partition(".")
        known = [*self.names, *self._pattern.arcs, "meta"]
        if name not in known or not feature:
            raise UsageError(f"the key {key!r} is not NAME.FEATURE, with one of {', '.join(known)}")
        try:
            return self._pattern.field(Token("FIELD", key))
        except UsageError as error:
            raise UsageError(f"the key {key!r}: {str(error).partition(': ')[2]}") from None

    def find(self, sentences: Sequence[Sentence], source: str = "") -> Iterator[Found]:
        """In order, a few sentences at a time, so that the tables stay small."""
        starts = range(0, len(sentences), _BATCH_SENTENCES)
        pending = [sentences[start : start + _BATCH_SENTENCES] for start in reversed(starts)]
        while pending:
            forest = Forest(some := pending.pop())
            try:
                rows = find(forest, self._pattern.item, self._filters)
            except TooManyRowsError:
                if len(some) == 1:
                    raise _too_many(some[0], source) from None
                pending += some[len(some) // 2 :], some[: len(some) // 2]
            else:
                yield Found(forest, rows, self.names)

    def lacks_deps(self, sentences: Sequence[Sentence]) -> bool:
        return self.is_enhanced and {sentence.deps[0] for sentence in sentences} == {BLANK}

    def matches(self, sentences: Sequence[Sentence], most: int | None = None) -> list[Match]:
        if self.lacks_deps(sentences):
            log.warning("the text has no DEPS, which the request needs: parse with enhanced=True")
        return list(islice((m for found in self.find(sentences) for m in found.matches()), most))


@lru_cache(maxsize=1)
def _known_request(text: str) -> Request:
    """A worker is sent the same one with each task."""
    return Request(text)


def _too_many(sentence: Sentence, source: str) -> InputError:
    name = sentence.sent_id or repr(sentence.text[:40])
    place = f"{source}:{sentence.line}: " if sentence.line else f"{source}: "
    return InputError(
        f"{place * bool(source)}in sentence {name}, of {len(sentence):,} words, the request is "
        f"over the limit of {MOST_ROWS:,} partial matches: tie its words by arcs, or narrow them"
    )
