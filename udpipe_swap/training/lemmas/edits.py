"""Which edits go with which starts and endings of words."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import log, log2

from udpipe_swap.model.lemmas.candidates import LONGEST_ADDITION, LONGEST_ENDING, LONGEST_START
from udpipe_swap.model.lemmas.table import Table

# The number of letters to cut, and those to add.
Edit = tuple[int, str]
_LEAST_COUNT, _LEAST_SHARE = 2, 0.002
# What an edit's share is taken to be where no shorter ending has it.
_UNHEARD_SHARE = 0.001


def digit(number: int) -> str:
    """Past 9, the characters that follow."""
    return chr(ord("0") + number)


def edits_between(form: str, lemma: str) -> tuple[Edit, Edit] | None:
    """Those of the start and of the end, around the longest common part. None if there is none."""
    left = right = 0
    stem, shorter = 0, min(len(form), len(lemma))
    while stem < shorter and form[stem] == lemma[stem]:
        stem += 1
    for size in range(shorter, stem + 1, -1):
        places = ((at, lemma.find(form[at : at + size])) for at in range(len(form) - size + 1))
        if found := next((pair for pair in places if pair[1] >= 0), None):
            (left, right), stem = found, size
            break
    start, end = (left, lemma[:right]), (len(form) - left - stem, lemma[right + stem :])
    fits = left <= LONGEST_START and end[0] <= LONGEST_ENDING
    return (start, end) if stem and fits and max(right, len(end[1])) <= LONGEST_ADDITION else None


def edit_tables(words: Iterable[tuple[str, str, str]], most: int) -> tuple[Table, Table]:
    """The starts' and the endings', from each word's first letter of its keys, form and lemma."""
    starts, endings = Counter[tuple[str, str, Edit]](), Counter[tuple[str, str, Edit]]()
    for first, form, lemma in words:
        if edits := edits_between(form, lemma):
            starts[first, form[:LONGEST_START], edits[0]] += 1
            endings[first, form[: -LONGEST_ENDING - 1 : -1], edits[1]] += 1
    return _table(starts, most // 8, 1), _table(endings, most, -1)


def suffixing_classes(words: Iterable[tuple[str, str, str]]) -> Table:
    """From each word's UPOS, form and lemma: where most that differ begin with their lemma."""
    balance = Counter[str]()
    for upos, form, lemma in words:
        if form != lemma:
            balance[upos] += 1 if form.startswith(lemma) else -1
    return Table.of({upos: "" for upos, count in balance.items() if count > 0})


def _table(words: Counter[tuple[str, str, Edit]], most: int, direction: int) -> Table:
    """Of the edits that tell the most. Affixes are read from the word's edge inwards."""
    rows: dict[str, list[tuple[float, Edit]]] = defaultdict(list)
    by_first: dict[str, list[tuple[str, Edit, int]]] = defaultdict(list)
    for (first, affix, edit), count in words.items():
        by_first[first].append((affix, edit, count))
    findings = ((*f, first) for first, own in by_first.items() for f in _findings(own, "", {}))
    for _, affix, share, edit, first in heapq.nlargest(most, findings):
        rows[first + affix[::direction]].append((-share, edit))
    return Table.of({key: "\t".join(map(_cell, sorted(row))) for key, row in rows.items()})


def _cell(entry: tuple[float, Edit]) -> str:
    share, (cut, added) = -entry[0], entry[1]
    return f"{min(max(round(6 + log2(share / (1.001 - share))), 1), 9)}{digit(cut)}{added}"


def _findings(
    words: list[tuple[str, Edit, int]], affix: str, expected: dict[Edit, float]
) -> Iterator[tuple[float, str, float, Edit]]:
    """For this affix and longer ones: each edit that is likelier than a shorter affix said.

    Each comes after what knowing it adds to the likelihood of the words.
    """
    counts: dict[Edit, int] = defaultdict(int)
    longer, size = defaultdict(list), len(affix) + 1
    for word in words:
        counts[word[1]] += word[2]
        longer[word[0][:size]].append(word)
    total, shares = sum(counts.values()) + 0.5, {}
    for edit, count in counts.items():
        if edit[0] <= len(affix) and count >= max(_LEAST_COUNT, _LEAST_SHARE * total):
            shares[edit] = share = count / total
            if (gain := count * log(share / expected.get(edit, _UNHEARD_SHARE))) > 1:
                yield gain, affix, share, edit
    if len(counts) > 1 or not shares:
        for own_affix, own in longer.items():
            if own_affix != affix and max(len(own), own[0][2]) >= _LEAST_COUNT:
                yield from _findings(own, own_affix, shares)
