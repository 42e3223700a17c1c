"""UPOS, XPOS, FEATS and lemmas from the parser's own encoder."""

import unicodedata

import numpy as np

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Array, as_objects
from udpipe_swap.model.encoders.lstm import Encoded, TraitVectors
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.shape import Shape
from udpipe_swap.model.spelling import TypeCache
from udpipe_swap.model.vocabulary import Vocabulary

_MISMATCH = 1000.0
_SCRIPTS_TRIED = 8


class Tagger:
    def __init__(self, layers: Layers, shape: Shape, vocabulary: Vocabulary) -> None:
        self.hidden = layers.dense("tag_hidden", shape.spelling_width)
        self.output = layers.dense_class(
            layers.tensors["tag_weights"], layers.tensors["tag_output.bias"]
        )
        self.columns = [as_objects(column) for column in zip(*vocabulary.tags, strict=True)]

    def scores(self, batch: Encoded) -> Array:
        return self.output.scores(self.hidden.tanh(batch.spellings, batch.states))

    def __call__(self, batch: Encoded, given: list[list[str]] | None = None) -> Array:
        """Each word's tag number; the tag that best agrees with the `given` columns, if any."""
        scores = self.scores(batch)
        for values, column, weight in zip(given or [], self.columns, (4, 1, 2), strict=False):
            wanted = as_objects(values)
            for value in set(values) - {BLANK}:
                scores[wanted == value] -= weight * _MISMATCH * (column != value)
        return np.asarray(scores.argmax(axis=1))

    def name(self, tags: Array) -> list[list[str]]:
        """The UPOS, XPOS and FEATS columns."""
        return [column.take(tags).tolist() for column in self.columns]


class Lemmatizer:
    """A lemma depends only on a word's type and tag, so each pair is worked out once."""

    def __init__(
        self, layers: Layers, shape: Shape, vocabulary: Vocabulary, types: TypeCache
    ) -> None:
        self.vocabulary, self.types, self.word_width = vocabulary, types, shape.word_width
        self.traits = TraitVectors(vocabulary, layers.floats("lemma_traits"))
        self.hidden, self.output = layers.dense("lemma_hidden"), layers.dense("lemma_output")
        self.cache: dict[int, str] = {}

    def __call__(self, batch: Encoded, tags: Array) -> list[str]:
        keys = (batch.types * len(self.vocabulary.tags) + tags).tolist()
        try:
            return list(map(self.cache.__getitem__, keys))
        except KeyError:
            cache = self.cache
            new = {key: word for word, key in enumerate(keys) if key not in cache}
            words = np.fromiter(new.values(), np.intp, len(new))
            cache.update(zip(new, self._lemmas(batch, words, tags[words].tolist()), strict=True))
            return list(map(cache.__getitem__, keys))

    def _lemmas(self, batch: Encoded, words: Array, tags: list[int]) -> list[str]:
        seen, inventory = self.vocabulary.lemmas, self.vocabulary.tags
        if not seen:
            return [BLANK] * len(tags)
        lemmas: list[str] = []
        unseen, traits = [], []
        for word, tag in zip(words.tolist(), tags, strict=True):
            form, (upos, _, feats) = batch.forms[word], inventory[tag]
            lemma = self._look_up(form, upos, feats)
            if lemma is None and "’" in form:
                lemma = self._look_up(form.replace("’", "'"), upos, feats)
            if lemma is None:
                unseen.append(len(lemmas))
                traits.append((upos, feats))
            lemmas.append(lemma or form)
        if unseen:
            forms = [lemmas[place] for place in unseen]
            spellings = batch.spellings[words[unseen], self.word_width :]
            inputs = np.hstack([spellings, self.types.speller.edges(forms), self.traits(traits)])
            scores = self.output.scores(self.hidden.tanh(inputs))
            scripts = self.vocabulary.scripts
            for row, best in enumerate(scores.argmax(axis=1).tolist()):
                form = forms[row]
                lemmas[unseen[row]] = scripts[best].apply(form) or self._next_best(
                    form, scores[row]
                )
        return lemmas

    def _look_up(self, form: str, upos: str, feats: str) -> str | None:
        seen = self.vocabulary.lemmas
        lemma = seen.get(f"{form}\t{upos}\t{feats}") or seen.get(f"{form}\t{upos}")
        if lemma is None and upos != "PROPN" and not form.islower():
            return seen.get(f"{form.lower()}\t{upos}")
        return lemma

    def _next_best(self, form: str, scores: Array) -> str:
        for script in np.argsort(-scores)[:_SCRIPTS_TRIED].tolist():
            if lemma := self.vocabulary.scripts[int(script)].apply(form):
                return lemma
        return unicodedata.normalize("NFC", form)
