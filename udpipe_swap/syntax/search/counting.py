"""How often each combination of keys matches, and how strongly two keys attract each other."""

from collections import Counter
from collections.abc import Iterator
from math import log, log2

Counts = Counter[tuple[str, ...]]

SCORES = ("logDice", "log_likelihood")


def log_dice(both: int, first: int, second: int) -> float:
    return 14 + log2(2 * both / (first + second))


def log_likelihood(both: int, first: int, second: int, total: int) -> float:
    """Dunning's G², from the table of two by two."""
    cells = (
        (both, first, second),
        (first - both, first, total - second),
        (second - both, total - first, second),
        (total - first - second + both, total - first, total - second),
    )
    terms = (seen * log(seen * total / (row * column)) for seen, row, column in cells if seen)
    return max(2 * sum(terms), 0.0)


def frequency_rows(counts: Counts) -> Iterator[tuple[str, ...]]:
    """The commonest first. The scores take each key's own frequency from among the matches."""
    firsts, seconds, total = Counter[str](), Counter[str](), counts.total()
    for values, count in counts.items():
        firsts[values[0]] += count
        seconds[values[-1]] += count
    for values, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        if len(values) == 2:
            margins = count, firsts[values[0]], seconds[values[1]]
            scores = log_dice(*margins), log_likelihood(*margins, total)
            yield *values, str(count), f"{scores[0]:.3f}", f"{scores[1]:.3f}"
        else:
            yield *values, str(count)
