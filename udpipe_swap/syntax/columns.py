"""Reading the cells of FEATS, DEPREL and DEPS. The same few come again and again."""

from collections.abc import Iterator
from functools import lru_cache

from udpipe_swap.corpus.sentence import Sentence


@lru_cache(maxsize=1 << 14)
def features(cell: str) -> dict[str, str]:
    """FEATS or MISC by name. Callers share the result."""
    items = (item.partition("=") for item in cell.split("|"))
    return {name: value for name, is_pair, value in items if is_pair}


@lru_cache(maxsize=1 << 12)
def universal(label: str) -> str:
    return label.partition(":")[0]


def enhanced_arcs(sentence: Sentence) -> Iterator[tuple[int, int, str]]:
    """Each arc's head, dependent and label, from DEPS. Those of empty nodes are left out."""
    for word, cell in enumerate(sentence.deps, 1):
        for arc in cell.split("|"):
            head, _, label = arc.partition(":")
            if head.isdecimal() and len(head) < 10 and int(head) <= len(sentence):
                yield int(head), word, label
