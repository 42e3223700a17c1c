"""What is known of a language's words beside its treebank: from its lexicon and from plain text."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import regex

from udpipe_swap.model.language_facts import fact
from udpipe_swap.model.orthography import Orthography, all_respelt, standard
from udpipe_swap.tokenization.divisions import lookup_key
from udpipe_swap.training.lexicon import ReferenceLexicon

_TOKEN = regex.compile(r"\w+|\S")
_NEVER_SEEN = 1_000_000


@dataclass
class WordSources:
    """`most_words` limits any one list, so that a pack stays small."""

    language: str
    lexicon: ReferenceLexicon
    lines: Callable[[], Iterable[str]] = tuple
    most_words: int = 120_000

    def _text(self) -> Iterator[list[str]]:
        return (_TOKEN.findall(standard(line, self.language)) for line in self.lines())

    @cached_property
    def common(self) -> list[str]:
        """In lower case and standard spelling, the commonest first."""
        if words := self.lexicon.common_words:
            return list(dict.fromkeys(all_respelt(words, Orthography.of(self.language).standard)))
        counts = Counter(lookup_key(word) for words in self._text() for word in words)
        return [word for word, _ in counts.most_common()]

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {word: rank for rank, word in enumerate(self.common, 1)}

    def rank(self, word: str) -> int:
        return self.ranks.get(word, _NEVER_SEEN)

    def lemma(self, form: str) -> str:
        return self.lexicon.lemmas.get(form, form)

    def lemmas_of(self, endings: tuple[str, ...]) -> dict[str, str]:
        """Of the lexicon's forms that end so, in lower case."""
        lemmas = self.lexicon.lemmas
        forms = sorted(form for form in lemmas if form.endswith(endings))
        return {form.lower(): lemmas[form] for form in forms}

    def names_and_nouns(self) -> list[str]:
        """In lower case, the words that often have a capital inside a sentence, or an article."""
        articles, counts, signs = fact("articles", self.language), Counter[str](), Counter[str]()
        for words in self._text():
            for before, word in pairwise([".", *words]):
                counts[word.lower()] += 1
                if before.lower() in articles or (word.istitle() and before.isalpha()):
                    signs[word.lower()] += 1
        return [word for word, count in signs.items() if 4 * count > counts[word]]
