"""A treebank's words, and how it spells their lemmas."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import methodcaller
from typing import NamedTuple

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.language_facts import replacements
from udpipe_swap.model.lemmas.guesser import key_of, letter_of
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.orthography import all_respelt, as_standard, lower, plain
from udpipe_swap.model.vocabulary import Tag, tags_of

# The share of a treebank's lemmas that must have a mark, for it to be a convention.
_MARKED_SHARE, _MOST_MARKS, _SPELT_SHARE = 0.005, 8, 0.02
# The share of their common words on whose lemmas a relative must agree with the treebank.
_AGREEMENT = 0.9


class GoldWord(NamedTuple):
    form: str
    tag: Tag
    lemma: str


def gold_words(treebanks: Iterable[list[Sentence]], language: str) -> Counter[GoldWord]:
    """The first treebank's, and the other words of the relatives that lemmatize as it does."""
    words, lemmas = Counter[GoldWord](), dict[tuple[str, str], str]()
    mend = methodcaller("translate", str.maketrans(replacements("lemma letters", language)))
    for sentences in treebanks:
        rows = (
            zip(
                as_standard(s.forms, language), tags_of(s), all_respelt(s.lemmas, mend), strict=True
            )
            for s in sentences
        )
        counts = Counter(word for row in rows for word in row if word[2] != BLANK)
        own = {(form, tag[0]): lemma for (form, tag, lemma), _ in reversed(counts.most_common())}
        shared = [lemma == lemmas[key] for key, lemma in own.items() if key in lemmas]
        if sum(shared) >= _AGREEMENT * len(shared):
            words.update(
                {GoldWord(*w): n for w, n in counts.items() if (w[0], w[1][0]) not in lemmas}
            )
            lemmas = own | lemmas
    return words


class Conventions:
    def __init__(self, words: Iterable[GoldWord], language: str) -> None:
        self.language = language
        self.pairs = {(lower(w.form, language), lower(w.lemma, language)) for w in words}
        foreign = Counter(
            letter
            for form, lemma in self.pairs
            for letter in set(lemma[1:]) - set(form)
            if unicodedata.category(letter)[0] in "MPS" and letter not in ".-'’"
        )
        least = max(_MARKED_SHARE * len(self.pairs), 10)
        written = Counter(letter for form, _ in self.pairs for letter in set(form))
        # The vowel signs of Hindi or Tamil are combining marks too, but they spell the word.
        signs = {s for s in foreign if unicodedata.category(s)[0] == "M" and written[s] >= least}
        self.mark_letters = {letter for letter, count in foreign.items() if count >= least} - signs

    def unmarked(self, word: GoldWord) -> tuple[str, list[str]]:
        """The lemma's key, and the marks that stand after each of its letters."""
        own = self.mark_letters - set(word.form)
        if own.isdisjoint(word.lemma[1:]):
            key = key_of(word.lemma, self.language)
            return key, [""] * len(key)
        key, marks, form = "", list[str](), key_of(word.form, self.language)
        for letter in word.lemma:
            if letter in own and marks and form.startswith(f"{key}-"):
                key, marks = f"{key}-", [*marks, letter]
            elif letter in own and marks:
                marks[-1] += letter
            else:
                key += key_of(letter, self.language)
                marks += [""] * (len(key) - len(marks))
        return key, marks

    def marks(self, words: Iterable[GoldWord]) -> list[str]:
        counts = Counter(mark for word in words for mark in self.unmarked(word)[1] if mark)
        return [mark for mark, count in counts.most_common(_MOST_MARKS) if count >= 10]

    @cached_property
    def kept_variants(self) -> str:
        """The letters that are read as others, but that most lemmas keep from their forms."""
        balance = Counter[str]()
        for form, lemma in self.pairs:
            for letter in set(form) - set(plain(form, self.language)):
                balance[letter] += 1 if letter in lemma else -1
        # Forms come in standard spelling, so Latin "v" shows in the lemmas alone.
        for letter in replacements("standard letters", self.language):
            if sum(letter in lemma for _, lemma in self.pairs) > _SPELT_SHARE * len(self.pairs):
                balance[letter] = 1
        return "".join(sorted(letter for letter, count in balance.items() if count > 0))

    def attested(self, words: dict[GoldWord, str]) -> Table:
        """`words` gives each one's key."""
        classes: dict[str, set[str]] = defaultdict(set)
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for word, key in words.items():
            small, letter = lower(word.lemma, self.language), letter_of(word.tag[0])
            classes[key].add(letter if small == word.lemma else letter.upper())
            spellings[key][small] += 1
        values = {}
        for key, own in classes.items():
            spelt = spellings[key].most_common(1)[0][0]
            is_as_key = spelt == unicodedata.normalize("NFC", key)
            values[key] = "".join(sorted(own)) + f"\t{spelt}" * (not is_as_key)
        return Table.of(values)
