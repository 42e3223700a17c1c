"""Telling texts' languages: by their letters, by what is common, and by the texts around them."""

import unicodedata
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

import numpy as np
import regex

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.ngrams import NgramScorer
from udpipe_swap.packs.names import known_languages
from udpipe_swap.pipeline.pieces import Verdict

UNDETERMINED = "und"

# The model takes overlapping n-grams for independent evidence. Divided by this, and by the root
# of their number, its scores are about as sure as they are right.
_TEMPERATURE = 0.5
# A word or two may be a name or a loan, so each byte counts for no more than this, in logarithms.
_MOST_A_BYTE = 1.0
# How much likelier, in logarithms, each degree of commonness makes a language.
_COMMONNESS = 1.2
# What is common in the world counts as much as so many texts of the input, and at least this share.
_PRIOR_TEXTS, _LEAST_PRIOR = 3, 0.05
# The chance from which a text is clearly in none of the candidates.
_CLEARLY = 0.95
_CODES = {"no": "nb"}
# A lone letter, as in an emoticon, is none.
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]|[\p{Han}\p{Hangul}]")
_ADDRESS = regex.compile(r"(?<!\S)\S*?(?:://|www\.|@\w)\S*")


class _Model:
    """py3langid's, with a column for each language and script that it knows."""

    def __init__(self) -> None:
        from py3langid.langid import MODEL_FILE, LanguageIdentifier

        model = LanguageIdentifier.from_model_file(MODEL_FILE)
        self.scorer = NgramScorer(model.tk_nextmove, model.tk_row, model.tk_output, model.nb_ptc)
        known = known_languages()
        classes = [_CODES.get(code, code) for code in model.nb_classes]
        self.columns = [column for column, code in enumerate(classes) if code in known]
        self.codes = [classes[column] for column in self.columns]
        self.scripts = [set(known[code]["scripts"].split()) for code in self.codes]
        prior = np.exp([_COMMONNESS * int(known[code]["commonness"]) for code in self.codes])
        self.prior = prior / prior.sum()
        names = sorted(set().union(*self.scripts))
        groups = "".join(rf"(?P<{name}>\p{{{name}}})|" for name in names)
        self.letter = regex.compile(rf"(?=\p{{L}})(?:{groups}(?P<other>\P{{Common}}))")
        self.script_of = lru_cache(1 << 16)(self._script_of)
        self.writers_of = cache(self._writers_of)

    def _script_of(self, character: str) -> str | None:
        letter = self.letter.match(character)
        return str(letter.lastgroup) if letter else None

    def _writers_of(self, scripts: frozenset[str | None]) -> Array:
        return np.array([not own.isdisjoint(scripts) for own in self.scripts])

    def likelihoods(self, texts: Sequence[str]) -> tuple[Array, list[bool]]:
        """As (texts, columns), with 0 where the script is another; and which texts have letters."""
        contents, writers, lettered = [], [], []
        for text in texts:
            if "@" in text or "://" in text or "www." in text:
                text = _ADDRESS.sub("", text)
            letters = set(text) if _WORD.search(text) else ()
            scripts = frozenset(map(self.script_of, letters)) - {None}
            text = unicodedata.normalize("NFKC", text).lower()
            contents.append(f" {' '.join(text.split())} ".encode(errors="replace"))
            writers.append(self.writers_of(scripts))
            lettered.append(bool(scripts))
        table = self.scorer(contents)[:, self.columns].astype(np.float64)
        size = np.array(list(map(len, contents)))[:, None]
        table = (table - table.max(axis=1, keepdims=True)) / (_TEMPERATURE * np.sqrt(size))
        floor = np.maximum(-_MOST_A_BYTE * (size - 2), -600)
        return np.exp(np.maximum(table, floor)) * np.array(writers), lettered


_model = cache(_Model)


def _normalised(rows: Array) -> Array:
    return np.asarray(rows / rows.sum(axis=-1, keepdims=True).clip(1e-300))


class Identifier:
    """For one input, whose languages it remembers.

    Texts that tell nothing take the `fallback`; with none, the input's commonest candidate.
    """

    def __init__(self, candidates: Collection[str], fallback: str = "") -> None:
        self.candidates, self.fallback, self.model = candidates, fallback, _model()
        self.seen = np.zeros(len(self.model.codes))
        self.is_candidate = np.array([code in candidates for code in self.model.codes])
        self.prior = self.model.prior.copy()
        if fallback:
            # Whoever names the candidates expects them, and the first most of all.
            self.prior[self.is_candidate] = self.prior.max()
            self.prior[np.array(self.model.codes) == fallback] *= np.exp(_COMMONNESS)
            self.prior = _normalised(self.prior)

    def __call__(self, texts: Sequence[str]) -> list[Verdict]:
        if not texts:
            return []
        likelihoods, lettered = self.model.likelihoods(texts)
        chances = _normalised(likelihoods * self.prior)
        found = self._in_context(likelihoods, chances, 1)
        # Among the input's own languages too, a doubtful text goes to the commoner.
        chances = self._in_context(likelihoods, found, np.sqrt(self.prior))
        self.seen += found.sum(axis=0)
        usual = self.fallback or self._best(self.seen + self.prior, self.is_candidate)
        return [
            Verdict(self.model.codes[best])
            if self.is_candidate[best] and row[best]
            else self._doubtful(row, usual, has_letters)
            for row, best, has_letters in zip(
                chances, chances.argmax(axis=1).tolist(), lettered, strict=True
            )
        ]

    def _in_context(self, likelihoods: Array, chances: Array, bias: Array | float) -> Array:
        """Each text's chances, given those of all the other texts."""
        others = (self.seen + chances.sum(axis=0) - chances).clip(0)
        count = others.sum(axis=1, keepdims=True)
        weight = np.maximum(_PRIOR_TEXTS / (_PRIOR_TEXTS + count), _LEAST_PRIOR)
        expected = weight * self.prior + (1 - weight) * _normalised(others * bias)
        return _normalised(likelihoods * expected)

    def _best(self, chances: Array, among: Array) -> str:
        return self.model.codes[int(np.where(among, chances, -1).argmax())]

    def _doubtful(self, chances: Array, usual: str, has_letters: bool) -> Verdict:
        """A text whose likeliest language, if it has any, is no candidate."""
        if not chances.any():
            return Verdict(usual, UNDETERMINED * has_letters)
        likeliest = self.model.codes[int(chances.argmax())]
        neighbours = known_languages()[likeliest]["close_to"].split()
        if close := [code for code in neighbours if code in self.candidates]:
            return Verdict(self._best(chances, np.isin(self.model.codes, close)))
        if chances[self.is_candidate].sum() < 1 - _CLEARLY:
            return Verdict(usual, likeliest)
        return Verdict(self._best(chances, self.is_candidate))
