"""Noun phrases: a noun and the words around it that modify it, without clauses and adpositions."""

from dataclasses import dataclass, field
from functools import cached_property

from udpipe_swap.corpus.sentence import Sentence, Word
from udpipe_swap.corpus.spacing import written_tokens
from udpipe_swap.syntax.tree import Tree

_NOUNS = ("NOUN", "PROPN", "PRON")
# These make a nominal of most other words, as in "the rich" and "two of them".
_ARGUMENTS = ("nsubj", "obj", "iobj", "obl")
_NEVER_NOMINAL = ("ADP", "ADV", "VERB")
_MODIFIERS = frozenset(("amod", "clf", "compound", "det", "fixed", "flat", "goeswith", "nummod"))
_NO_PHRASES = _MODIFIERS | {"expl"}
# A noun that is a predicate has these of its clause among its dependents.
_OF_A_CLAUSE = ("aux", "cop", "csubj", "mark", "nsubj")
_PAIRED_MARKS = frozenset("\"'()[]«»‹›“”„‘’「」『』（）")


@dataclass(frozen=True)
class Phrase:
    """Adjacent words. `text` is theirs as it was written, from `start_char` to `end_char`."""

    text: str
    root: Word = field(repr=False)
    words: list[Word] = field(repr=False, hash=False)
    start_char: int | None
    end_char: int | None

    def __str__(self) -> str:
        return self.text


class Phrases:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        # A word in a cycle, or under one with no head, is in no phrase.
        self.attached = dict.fromkeys(tree.top_down())

    def nominal(self) -> list[Phrase]:
        """In the sentence's order. No word is in two."""
        taken, found = set[int](), []
        for word in self.attached:
            if word not in taken and self._is_nominal(word):
                first, last = self._extent(word, (), taken)
                taken.update(range(first, last + 1))
                found.append((word, first, last))
        return [self._phrase(*each) for each in sorted(found)]

    def around(self, root: int, *also: str) -> Phrase:
        """`also` names further relations whose dependents belong to the phrase."""
        return self._phrase(root, *self._extent(root, also, set()))

    def _is_nominal(self, word: int) -> bool:
        tree, bearer = self.tree, word
        while tree.relations[bearer] == "conj":
            bearer = tree.heads[bearer]
        if tree.upos[word] in _NOUNS:
            return tree.relations[word] not in _NO_PHRASES
        return tree.relations[bearer] in _ARGUMENTS and tree.upos[word] not in _NEVER_NOMINAL

    def _modifies(self, word: int, also: tuple[str, ...]) -> bool:
        tree, relation = self.tree, self.tree.relations[word]
        if relation == "nmod":
            is_bare = word < tree.heads[word] and not tree.children_by(word, "case")
            return is_bare or tree.deprels[word] == "nmod:poss" or bool(tree.feature(word, "Poss"))
        if relation == "advmod":
            return tree.upos[tree.heads[word]] in ("ADJ", "ADV", "NUM") and not tree.negates(word)
        return relation in _MODIFIERS or relation in also

    def _extent(self, root: int, also: tuple[str, ...], taken: set[int]) -> tuple[int, int]:
        """The ids of the first and the last word."""
        tree = self.tree
        own = {root}
        # What comes before the root is taken whole. After it, a modifier's complement is left out.
        pending = [word for word in tree.children[root] if self._modifies(word, also)]
        for word in pending:
            own.add(word)
            pending += [
                child
                for child in tree.children[word]
                if word < root
                or self._modifies(child, ("cc", "conj") * (tree.upos[word] == "ADJ"))
                or (tree.relations[child] == "case" and child < word)
            ]
        return self._edge(root, -1, own, taken), self._edge(root, 1, own, taken)

    def _edge(self, root: int, step: int, own: set[int], taken: set[int]) -> int:
        """The farthest of the phrase's own words, with nothing foreign on the way to it."""
        tree, edge, has_passed_mark = self.tree, root, False
        for word in range(root + step, min(own) - 1 if step < 0 else max(own) + 1, step):
            if word in taken or not (word in own or self._may_stand_inside(word, root)):
                break
            if word in own and tree.relations[word] != "punct":
                edge = word
            elif word in own and tree.sentence.forms[word - 1] in _PAIRED_MARKS:
                # A quotation mark at the edge belongs to the phrase if its partner does.
                edge, has_passed_mark = word if has_passed_mark else edge, True
        return edge

    def _may_stand_inside(self, word: int, root: int) -> bool:
        """As the participle does in "the broken window", and the hyphen in "Jean-Paul"."""
        tree = self.tree
        if word > root or word not in self.attached:
            return tree.relations[word] == "punct"
        while (head := tree.heads[word]) not in (0, root):
            word = head
        return head == root and tree.relations[word] not in _OF_A_CLAUSE

    @cached_property
    def _layout(self) -> tuple[str, list[tuple[int, int, int, int]]]:
        """The sentence's text; and where each word's token, and the word, start and end in it."""
        sentence, text, places = self.tree.sentence, "", []
        for token, (before, form, after) in zip(
            sentence.tokens, written_tokens(sentence), strict=True
        ):
            start = place = len(text) + len(before)
            end = start + len(form)
            is_spelt_out = "".join(word.form for word in token.words) == form
            for word in token.words:
                own = (place, place := place + len(word.form)) if is_spelt_out else (start, end)
                places.append((start, end, *own))
            text += before + form + after
        return text, places

    def _phrase(self, root: int, first: int, last: int) -> Phrase:
        (text, places), sentence = self._layout, self.tree.sentence
        (opening, _, start, _), (_, closing, _, end) = places[first - 1], places[last - 1]
        words = [sentence.word(word) for word in range(first, last + 1)]
        start_char, end_char = words[0].start_char, words[-1].end_char
        return Phrase(
            text[start:end],
            sentence.word(root),
            words,
            None if start_char is None else start_char + start - opening,
            None if end_char is None else end_char + end - closing,
        )


def noun_phrases(sentence: Sentence) -> list[Phrase]:
    return Phrases(Tree(sentence)).nominal()
