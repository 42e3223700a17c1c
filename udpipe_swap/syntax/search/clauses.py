"""What each clause of a request means, as a relation or a constraint."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from lark import Token

from udpipe_swap.syntax.search.arcs import ArcClause
from udpipe_swap.syntax.search.forest import COLUMNS, Forest, Mask, Places, Values, where
from udpipe_swap.syntax.search.grammar import Node, lacking, wrong
from udpipe_swap.syntax.search.matching import SENTENCE, Constraint, Item, Relation
from udpipe_swap.syntax.search.values import Test, compared, defined, is_equality, read_test
from udpipe_swap.trees.validity import find_cycle, tree_faults

MOST_WORDS = 30
_METADATA = ("meta", "global")
_LACKING_FEATURES = ("textform", "wordform", "__RAW_MISC__")
_OTHER_NAMES = {"cat": "upos", "pos": "upos", "phon": "form"}
_OTHER_NAMES |= {name.upper(): name for name in COLUMNS}
_COMPARISONS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, ">": operator.gt}
_COMPARISONS |= {"<=": operator.le, ">=": operator.ge}
_SHAPES: dict[str, Callable[[Forest], Any]] = {
    "projective": lambda forest: forest.is_projective,
    "tree": lambda forest: [not tree_faults(sentence.heads) for sentence in forest.sentences],
    "forest": lambda forest: [not find_cycle(sentence.heads) for sentence in forest.sentences],
    "cyclic": lambda forest: [bool(find_cycle(sentence.heads)) for sentence in forest.sentences],
}

# The column that a field such as V.lemma is read by, and the values of that column's entries.
Field = tuple[str, Callable[[Forest], Values]]


class Clauses:
    """Reads one item. A `with` or `without` also knows the names of the `outer` pattern."""

    def __init__(self, clauses: list[Node], outer: "Clauses | None" = None) -> None:
        self.item = item = Item()
        self.is_enhanced = False
        outer_words = outer.item.words if outer else []
        self.words: list[str] = outer_words[:]
        self.arcs: dict[str, ArcClause] = dict(outer.arcs) if outer else {}
        for name in (name for clause in clauses for name in _words_brought_in(clause)):
            if name not in self.words:
                self.words.append(str(name))
            if len(self.words) > MOST_WORDS:
                raise wrong(name, f"the request is over the limit of {MOST_WORDS} words")
        item.words = self.words[len(outer_words) :]
        for clause in sorted(clauses, key=lambda clause: clause.data != "arc"):
            getattr(self, f"_{clause.data}")(*clause.children)
        item.complete(outer_words)

    def _constrain(self, holds: Callable[..., Mask], *names: str) -> None:
        self.item.constraints.append(Constraint(tuple(map(str, names)), holds))

    def _known(self, name: str, place: Token) -> str:
        if name not in self.words:
            raise wrong(place, f"no word is named {name}: bring it in as {name} [] or in an arc")
        return str(name)

    def _word(self, name: Token, *alternatives: Node) -> None:
        choices = [[_of_word(test.children) for test in own.children] for own in alternatives]

        def holds(forest: Forest, words: Places) -> Mask:
            fits = np.zeros(len(forest.ids), bool)
            for tests in choices:
                masks = [where(forest.values(test.feature), test.holds) for test in tests]
                fits |= np.logical_and.reduce(masks)
            return fits[words]

        self._constrain(holds, name)

    def _arc(self, name: Token | None, head: Token, label: Node, dependent: Token) -> None:
        arc = ArcClause(head, label, dependent)
        self.is_enhanced |= arc.is_enhanced
        ends = [end for end in (head, dependent) if end.type != "ANY"]
        if head == dependent or (name and len(ends) < 2):
            raise wrong(head, "an arc is between two words, and only an unnamed one may have a *")
        if name in self.arcs or name in self.words:
            raise wrong(name, f"the name {name} is taken")
        if len(ends) < 2:
            self._constrain(arc.leaves if ends[0] is head else arc.enters, ends[0])
        elif name:
            self.arcs[name] = arc
            self.item.arcs.append(str(name))
            self.item.relations.append(Relation((*arc.ends, str(name)), arc.numbered_rows))
        else:
            self.item.relations.append(Relation(arc.ends, arc.rows))

    def _order(self, left: Token, sign: Token, values: Node) -> None:
        right = values.children[0]
        if sign in (">", ">>"):
            left, right = right, left
        if len(values.children) > 1 or right.type != "WORD" or sign in ("=", "<=", ">="):
            raise wrong(sign, f"write a feature as N [{left}=...], and metadata in global {{ }}")
        if left in self.arcs or right in self.arcs or sign in ("><", "<>"):
            self._arc_order(left, sign, right)
        elif left == right:
            raise wrong(sign, f"{left} is on both sides")
        elif sign in ("<", ">"):
            self.item.relations.append(Relation((str(left), str(right)), _neighbours))
        else:
            holds = _dominates if sign == "->>" else lambda forest, first, second: first < second
            self._constrain(holds, self._known(left, left), self._known(right, right))

    def _arc_order(self, left: Token, sign: Token, right: Token) -> None:
        is_fit = left in self.arcs or sign in ("<<", ">>")
        if not is_fit or right not in self.arcs or sign not in ("<<", ">>", "><", "<>"):
            raise wrong(sign, f"`{sign}` cannot stand between these: name arcs as in e: A -> B")
        ends = self.arcs[left].ends if left in self.arcs else (self._known(left, left),) * 2

        def holds(forest: Forest, *words: Places) -> Mask:
            (first, last), (start, end) = np.sort(words[:2], 0), np.sort(words[2:], 0)
            if sign == "<>":
                fits = (last <= start) | (end <= first)
            elif sign == "><":
                fits = (first < start) & (start < last) & (last < end)
                fits |= (start < first) & (first < end) & (end < last)
            else:
                fits = (start <= first) & (last <= end) & (start < last) & (first < end)
            return np.asarray(fits)

        self._constrain(holds, *ends, *self.arcs[right].ends)

    def field(self, token: Token) -> Field:
        name, _, feature = token.partition(".")
        if name in self.arcs:
            if feature != "label":
                raise lacking(token, f"{token}: of an arc there is only {name}.label")
            return name, lambda forest: self.arcs[name].table(forest).labels
        if name in _METADATA and name not in self.words:
            return SENTENCE, lambda forest: forest.metadata(feature)
        _check_feature(feature, token)
        return self._known(name, token), lambda forest: forest.values(feature)

    def _comparison(self, left: Token, sign: Token, right: Any = None) -> None:
        if right is None:
            self._test(self.field(sign), defined("", False))
        elif not isinstance(right, Token):
            self._test(self.field(left), compared("", sign, right.children))
        elif left.endswith(".__id__") and right.endswith(".__id__") and sign in _COMPARISONS:
            names = self.field(left)[0], self.field(right)[0]
            self._constrain(lambda forest, *words: _COMPARISONS[sign](*words), *names)
        elif (name := right.partition(".")[0]) not in (*self.words, *self.arcs, *_METADATA):
            raise lacking(right, f"lexicons, and no word is named {name}")
        else:
            self._agreement(self.field(left), is_equality(sign), self.field(right))

    def _test(self, field: Field, test: Test) -> None:
        name, read = field
        self._constrain(lambda forest, rows: where(read(forest), test.holds)[rows], name)

    def _agreement(self, left: Field, is_equal: bool, right: Field) -> None:
        def holds(forest: Forest, *columns: Places) -> Mask:
            first, second = (
                np.array(read(forest), object)[rows]
                for (_, read), rows in zip((left, right), columns, strict=True)
            )
            return np.asarray(
                first.astype(bool) & second.astype(bool) & ((first == second) == is_equal)
            )

        self._constrain(holds, left[0], right[0])

    def _distance(self, kind: Token, first: Token, second: Token, sign: Token, size: Token) -> None:
        if kind not in ("length", "delta") or sign not in _COMPARISONS:
            raise lacking(kind, f"{kind}(...) {sign}: it has length and delta, with =, < or >")

        def holds(forest: Forest, start: Places, end: Places) -> Mask:
            distance = end - start if kind == "delta" else abs(end - start)
            return np.asarray(_COMPARISONS[sign](distance, int(size)))

        self._constrain(holds, self._known(first, first), self._known(second, second))

    def _fact(self, *tokens: Token) -> None:
        name = tokens[-1]
        raise wrong(name, f"`{name}` stands alone: a word is written {name} []")

    def add_global(self, clause: Node) -> None:
        first, *rest = clause.children
        if clause.data == "order":
            self._test(_metadata(first), compared("", rest[0], rest[1].children))
        elif clause.data == "comparison" and first.partition(".")[0] in _METADATA:
            self._comparison(first, *rest)
        elif clause.data != "fact":
            place = next(clause.scan_values(lambda value: value is not None))
            raise wrong(place, "a global item is about the sentence: put words in pattern { }")
        elif first.startswith("is_"):
            self._constrain(_shape(first), SENTENCE)
        else:
            self._test(_metadata(clause.children[-1]), defined("", not rest))


def _words_brought_in(clause: Node) -> Iterator[Token]:
    parts = clause.children
    if clause.data == "order" and parts[1] in ("<", ">"):
        parts = [parts[0], *parts[2].children]
    elif clause.data not in ("word", "arc"):
        return
    for part in parts[clause.data == "arc" :]:
        if isinstance(part, Token) and part.type == "WORD":
            yield part


def _check_feature(feature: str, place: Token) -> None:
    if feature in _LACKING_FEATURES:
        raise lacking(place, f"feature {feature}")
    if feature in _OTHER_NAMES:
        raise wrong(place, f"write {_OTHER_NAMES[feature]}, not {feature}")


def _of_word(parts: list[Any]) -> Test:
    test = read_test(parts)
    _check_feature(test.feature, parts[0])
    return test


def _metadata(key: str) -> Field:
    return SENTENCE, lambda forest: forest.metadata(key)


def _neighbours(forest: Forest) -> tuple[Places, Places]:
    later = np.flatnonzero(forest.ids > 1)
    return later - 1, later


def _dominates(forest: Forest, above: Places, below: Places) -> Mask:
    ranks, ends = forest.subtrees
    return (ranks[above] < ranks[below]) & (ranks[below] < ends[above])


def _shape(name: Token) -> Callable[[Forest, Places], Mask]:
    shape = name.removeprefix("is_").removeprefix("not_")
    if shape not in _SHAPES:
        raise lacking(name, f"{name}: it has is_ and is_not_ with {', '.join(_SHAPES)}")
    is_wanted = not name.startswith("is_not_")
    return lambda forest, rows: np.array(_SHAPES[shape](forest), bool)[rows] == is_wanted
