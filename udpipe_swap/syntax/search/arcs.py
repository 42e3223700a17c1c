"""The arcs that a clause such as `V -[nsubj|obj]-> N` stands for."""

from functools import cache

import numpy as np
from lark import Token

from udpipe_swap.syntax.search.forest import ENHANCED, Arcs, Forest, Mask, Places, where
from udpipe_swap.syntax.search.grammar import Node, lacking
from udpipe_swap.syntax.search.values import among, read_test, text_of

_PARTS = ("1", "2", "3", "4", "deep", "enhanced")


def _parts(label: str) -> dict[str, str]:
    """As Grew has them: E:obl:in is 1=obl, 2=in, enhanced=yes."""
    surface, _, deep = label.removeprefix(ENHANCED).partition("@")
    parts = {str(number): part for number, part in enumerate(surface.split(":"), 1)}
    parts |= {"deep": deep, "enhanced": "yes" * label.startswith(ENHANCED)}
    return {name: part for name, part in parts.items() if part}


class ArcClause:
    """It takes in enhanced arcs, and the arc from the root's anchor, only if it names them."""

    def __init__(self, head: Token, label: Node, dependent: Token) -> None:
        self.ends = str(head), str(dependent)
        named = [text_of(token) for token in label.scan_values(lambda token: token is not None)]
        self.is_enhanced = "enhanced" in named or any(name.startswith(ENHANCED) for name in named)
        self.takes_root = "root" in named or f"{ENHANCED}root" in named
        if label.data == "labels":
            is_negated, is_among = label.children[0] is not None, among(label.children[1].children)
            self.fits = cache(lambda text: is_among(text) != is_negated)
        else:
            tests = [read_test(test.children) for test in label.children]
            for test, written in zip(tests, label.children, strict=True):
                if test.feature not in _PARTS:
                    raise lacking(written.children[0], f"arc feature {test.feature}")
            self.fits = cache(lambda text: all(t.holds(_parts(text).get(t.feature)) for t in tests))

    def table(self, forest: Forest) -> Arcs:
        return forest.with_enhanced_arcs(self.fits) if self.is_enhanced else forest.basic_arcs

    def numbered_rows(self, forest: Forest) -> tuple[Places, Places, Places]:
        heads, dependents, labels = self.table(forest)
        fits = where(labels, lambda label: label is not None and self.fits(label))
        fits &= (heads != dependents) & ((forest.ids[heads] > 0) | self.takes_root)
        return heads[fits], dependents[fits], np.flatnonzero(fits)

    def rows(self, forest: Forest) -> tuple[Places, Places]:
        """Two words with both a basic and an enhanced arc are one match."""
        heads, dependents, _ = self.numbered_rows(forest)
        if self.is_enhanced:
            return np.divmod(np.unique(heads * len(forest.ids) + dependents), len(forest.ids))
        return heads, dependents

    def leaves(self, forest: Forest, words: Places) -> Mask:
        return np.isin(words, self.numbered_rows(forest)[0])

    def enters(self, forest: Forest, words: Places) -> Mask:
        return np.isin(words, self.numbered_rows(forest)[1])
