"""What keeps a list of heads from being a tree. A negative head is one that is not known."""

from collections.abc import Sequence


def find_cycle(heads: Sequence[int]) -> list[int]:
    """The words of one cycle, or none."""
    reached_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        word = start
        while word > 0 and not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if word > 0 and reached_from[word] == start:
            cycle = [word]
            while heads[cycle[-1] - 1] != word:
                cycle.append(heads[cycle[-1] - 1])
            return sorted(cycle)
    return []


def tree_faults(heads: Sequence[int], partial: bool = False) -> list[tuple[int, str]]:
    """Each fault's word and cause. With `partial`, heads may be missing."""
    faults = []
    if not partial and min(heads) < 0:
        faults.append((list(heads).index(min(heads)) + 1, "the word has no head"))
    roots = [word for word, head in enumerate(heads, 1) if head == 0]
    if len(roots) > 1:
        count = "two" if len(roots) == 2 else len(roots)
        faults.append((roots[1], f"{count} roots (words {_listed(roots)})"))
    if cycle := find_cycle(heads):
        faults.append((cycle[0], f"the heads form a cycle (words {_listed(cycle)})"))
    return faults


def _listed(words: list[int]) -> str:
    return ", ".join(map(str, words[:10])) + (", ..." if len(words) > 10 else "")
