"""Matching as joins of tables, over many sentences at once. A row is a partial match."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from udpipe_swap.syntax.search.forest import Forest, Mask, Places

MOST_ROWS = 1_000_000
# The columns that no request can name: a row's sentence, and the match that it is a test of.
SENTENCE, _MATCH = "", "#"

# By name, a word's place in the forest or an arc's number.
Table = dict[str, Places]


class TooManyRowsError(Exception):
    pass


@dataclass(frozen=True)
class Relation:
    """`rows` lists what fits the names. The first of them is a word."""

    names: tuple[str, ...]
    rows: Callable[[Forest], tuple[Places, ...]]


@dataclass(frozen=True)
class Constraint:
    """`holds` takes the forest, and a column for each name."""

    names: tuple[str, ...]
    holds: Callable[..., Mask]


@dataclass
class Item:
    """The clauses between a pair of braces."""

    # The words that it brings in, in the order of their first mention.
    words: list[str] = field(default_factory=list)
    arcs: list[str] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)

    def complete(self, outer_words: list[str]) -> None:
        """Let a word in no relation be any word, and keep different names apart."""
        related = {name for relation in self.relations for name in relation.names}
        self.relations += [
            Relation((name,), lambda forest: (np.flatnonzero(forest.ids),))
            for name in self.words
            if name not in related
        ]
        distinct = [name for name in (*outer_words, *self.words) if not name.endswith("$")]
        self.constraints += [
            Constraint(pair, lambda forest, first, second: first != second)
            for pair in combinations(distinct, 2)
            if pair[1] in self.words
        ]


def find(forest: Forest, pattern: Item, filters: list[tuple[bool, Item]]) -> Table:
    """The matches in order. Each filter is an item, and whether a match must be with it."""
    rows = _extend(forest, {SENTENCE: np.arange(len(forest.sentences))}, pattern)
    for is_wanted, item in filters:
        numbers = np.arange(len(rows[SENTENCE]))
        fitting = _extend(forest, rows | {_MATCH: numbers}, item)[_MATCH]
        rows = _taken(rows, np.isin(numbers, fitting) == is_wanted)
    order = [SENTENCE, *pattern.words, *pattern.arcs]
    return _taken(rows, np.lexsort([rows[name] for name in reversed(order)]))


def _extend(forest: Forest, rows: Table, item: Item) -> Table:
    rows = _constrained(forest, rows, item.constraints)
    tables = []
    for relation in item.relations:
        table = dict(zip(relation.names, relation.rows(forest), strict=True))
        table[SENTENCE] = forest.sentence_of[table[relation.names[0]]]
        tables.append(_constrained(forest, table, item.constraints))
    while tables:
        # A table that shares a word with the rows multiplies them least.
        tables.sort(key=lambda own: (-len(own.keys() & rows.keys()), len(own[SENTENCE])))
        table = tables.pop(0)
        due = [
            constraint
            for constraint in item.constraints
            if not any(own.keys() >= set(constraint.names) for own in (rows, table))
        ]
        rows = _constrained(forest, _joined(rows, table), due)
    return rows


def _constrained(forest: Forest, rows: Table, constraints: list[Constraint]) -> Table:
    for constraint in constraints:
        if rows.keys() >= set(constraint.names):
            rows = _taken(
                rows, constraint.holds(forest, *(rows[name] for name in constraint.names))
            )
    return rows


def _joined(rows: Table, table: Table) -> Table:
    shared = [name for name in table if name in rows and name != SENTENCE] or [SENTENCE]
    # Of an arc's two ends the dependent, which comes later, has fewer arcs.
    key = shared.pop()
    table = _taken(table, np.argsort(table[key], kind="stable"))
    starts = np.searchsorted(table[key], rows[key])
    counts = np.searchsorted(table[key], rows[key], "right") - starts
    if counts.sum() > MOST_ROWS:
        raise TooManyRowsError
    left = np.repeat(np.arange(len(counts)), counts)
    right = np.arange(len(left)) + (starts + counts - np.cumsum(counts))[left]
    for name in shared:
        agrees = rows[name][left] == table[name][right]
        left, right = left[agrees], right[agrees]
    return _taken(table, right) | _taken(rows, left)


def _taken(table: Table, chosen: Places | Mask) -> Table:
    return {name: column[chosen] for name, column in table.items()}
