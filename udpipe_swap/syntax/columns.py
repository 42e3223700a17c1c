"""Reading the cells of FEATS, DEPREL and DEPS. The same few come again and again."""

from functools import lru_cache

from udpipe_swap.corpus.sentence import BLANK, Sentence


@lru_cache(maxsize=1 << 14)
def features(cell: str) -> dict[str, str]:
    """FEATS or MISC by name. Callers share the result."""
    items = (item.partition("=") for item in cell.split("|"))
    return {name: value for name, is_pair, value in items if is_pair}


@lru_cache(maxsize=1 << 12)
def universal(label: str) -> str:
    return label.partition(":")[0]


def enhanced_arcs(sentence: Sentence) -> list[tuple[int, int, str]]:
    """Each arc's head, dependent and label, from DEPS. Those of empty nodes are left out."""
    size = len(sentence)
    return [
        (head, word, label)
        for word, cell in enumerate(sentence.deps, 1)
        if cell != BLANK
        for head, label in arcs_of(cell)
        if head <= size
    ]


@lru_cache(maxsize=1 << 16)
def arcs_of(cell: str) -> list[tuple[int, str]]:
    """The heads and labels in a cell of DEPS."""
    arcs = (arc.partition(":") for arc in cell.split("|"))
    return [(int(head), label) for head, _, label in arcs if head.isdecimal() and len(head) < 10]
