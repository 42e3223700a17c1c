"""Lemmas: as the treebank had them, or else by the edit scripts that the network ranks.

A pack's dictionary chooses among those.
"""

import re
import unicodedata
from functools import cached_property

import numpy as np

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.numbering import Numbering, picked
from udpipe_swap.model.design import Design
from udpipe_swap.model.dictionary import Dictionary, word_class
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.encoders.lstm import FeatureVectors
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.lookups import apply_script, ranked_lemmas
from udpipe_swap.model.orthography import lower
from udpipe_swap.model.spelling import TypeCache

_SCRIPTS_TRIED, _CACHED_LEMMAS = 8, 50_000
# How far below the best script's score another may be, and win by making a known lemma.
_LEEWAY = 3.5
_SHORTEST_PART, _LONGEST_START = 5, 20
_GENDER, _INFLECTED = (
    re.compile(r"(?<![^|])Gender=(\w+)(?![^|])"),
    re.compile("Case=(?!Nom)|Definite"),
)


class Lemmatizer:
    """A lemma depends only on a word's type and tag, so each pair is worked out once."""

    def __init__(
        self, layers: Layers, design: Design, types: TypeCache, dictionary: Dictionary | None
    ) -> None:
        shape, vocabulary, width = design.shape, design.vocabulary, design.shape.lemma_hidden
        self.vocabulary, self.types, self.word_width = vocabulary, types, shape.word_width
        self.language, self.dictionary = design.language, dictionary
        self.features = FeatureVectors(layers, "lemma_features", design)
        self.hidden = layers.dense("lemma_hidden", outputs=width, inputs=shape.lemma_input_width)
        self.output = layers.dense("lemma_output", outputs=len(vocabulary.scripts), inputs=width)
        classes = dictionary.classes if dictionary else ()
        self.is_listed = [word_class(upos, feats) in classes for upos, _, feats in vocabulary.tags]
        nouns = [(n, tag[2]) for n, tag in enumerate(vocabulary.tags) if tag[0] == "NOUN"]
        self.nouns = {feats: number for number, feats in reversed(nouns)}
        self.forget()

    def forget(self) -> None:
        """Call it when the types are numbered anew."""
        self.pairs, self.lemmas = Numbering(), list[str]()
        # Each pair's tag, or another where a noun's gender is not its lemma's.
        self.mended_tags = np.empty(0, np.int32)

    def __call__(self, batch: Encoded, tags: Array, mends_tags: bool = False) -> list[str]:
        if len(self.pairs) > _CACHED_LEMMAS:
            self.forget()
        pairs, new = self.pairs((batch.types * len(self.vocabulary.tags) + tags).astype(np.uint64))
        if len(new):
            own = tags[new].tolist()
            self.lemmas += (lemmas := self._lemmas(batch, new, own))
            mended = list(map(self._with_own_gender, lemmas, own)) if self.dictionary else own
            self.mended_tags = np.concatenate([self.mended_tags, mended], dtype=np.int32)
        if mends_tags:
            tags[:] = self.mended_tags.take(pairs)
        return picked(self.lemmas, pairs)

    def _with_own_gender(self, lemma: str, tag: int) -> int:
        upos, _, feats = self.vocabulary.tags[tag]
        gender = self.dictionary.gender(lemma) if self.dictionary and upos == "NOUN" else ""
        if not gender or f"Gender={gender}" in feats or not _GENDER.search(feats):
            return tag
        return self.nouns.get(_GENDER.sub(f"Gender={gender}", feats), tag)

    def _lemmas(self, batch: Encoded, words: Array, tags: list[int]) -> list[str]:
        seen, inventory = self.vocabulary.lemmas, self.vocabulary.tags
        if not seen:
            return [BLANK] * len(tags)
        lemmas: list[str] = []
        unseen, features = [], []
        for word, tag in zip(words.tolist(), tags, strict=True):
            form, (upos, _, feats) = batch.forms[word], inventory[tag]
            lemma = self._look_up(form, upos, feats)
            if lemma is None and "’" in form:
                lemma = self._look_up(form.replace("’", "'"), upos, feats)
            if lemma is None and self.language and _is_own_lemma(form, upos, feats):
                lemma = unicodedata.normalize("NFC", form)
            if lemma is None:
                unseen.append(len(lemmas))
                features.append((upos, feats))
            lemmas.append(lemma or form)
        if unseen:
            forms = [lemmas[place] for place in unseen]
            spellings = batch.spellings[words[unseen], self.word_width :]
            inputs = np.hstack(
                [spellings, self.types.speller.edges(forms), self.features(features)]
            )
            scores = self.output.scores(self.hidden.tanh(inputs))
            for row, best in enumerate(scores.argmax(axis=1).tolist()):
                place = unseen[row]
                lemmas[place] = self._choose(forms[row], tags[place], best, scores, row)
        return lemmas

    def _look_up(self, form: str, upos: str, feats: str) -> str | None:
        seen = self.vocabulary.lemmas
        lemma = seen.get(f"{form}\t{upos}\t{feats}") or seen.get(f"{form}\t{upos}")
        if lemma is None and upos != "PROPN" and not form.islower():
            return seen.get(f"{lower(form, self.language)}\t{upos}")
        return lemma

    def _choose(self, form: str, tag: int, best: int, scores: Array, row: int) -> str:
        script, small = self.vocabulary.scripts[best], lower(form, self.language)
        form = small if script.case and small != form.lower() else form
        first = apply_script(script, form)
        if self.dictionary is None or not self.is_listed[tag]:
            return first or next(iter(self._candidates(form, scores, row)), _composed(form))
        look_up = self.dictionary.lemma
        is_small = first is not None and first[0].islower()
        listed = (look_up(small) if is_small else look_up(form)) or look_up(small)
        if first and (listed or "").lower() == first.lower():
            return first
        if first and not listed and look_up(first) == first:
            return first
        candidates = self._candidates(form, scores, row)
        floor = max(candidates.values(), default=0) - _LEEWAY
        known = [c for c, score in candidates.items() if score > floor and look_up(c) == c]
        # The dictionary has one lemma for a form, which may be that of another part of speech.
        upos = self.vocabulary.tags[tag][0]
        if (
            listed
            and (listed, upos) not in self.attested
            and candidates.get(listed, floor) <= floor
        ):
            if first == small and len(listed) > len(small) and upos != "VERB":
                return small
            if known and ((known[0], upos) in self.attested or known[0] == first):
                return known[0]
        if listed or known:
            return listed or known[0]
        # A compound is inflected as its last part is.
        for cut in range(3, min(len(small) - _SHORTEST_PART + 1, _LONGEST_START)):
            if (last := look_up(small[cut:])) and small[:cut] + last in candidates:
                return small[:cut] + last
        return next(iter(candidates), _composed(form))

    @cached_property
    def attested(self) -> set[tuple[str, str]]:
        """The treebank's lemmas, each with its UPOS."""
        return {(lemma, key.split("\t")[1]) for key, lemma in self.vocabulary.lemmas.items()}

    def _candidates(self, form: str, scores: Array, row: int) -> dict[str, float]:
        return ranked_lemmas(self.vocabulary.scripts, form, scores, row, _SCRIPTS_TRIED)


def _composed(form: str) -> str:
    return unicodedata.normalize("NFC", form)


def _is_own_lemma(form: str, upos: str, feats: str) -> bool:
    """Signs, handles and addresses, and names that are not inflected."""
    if upos == "PROPN" and form.istitle() and "Number" in feats and not _INFLECTED.search(feats):
        return "Case" not in feats
    return form[0] in "@#" or "://" in form or (not form.isalpha() and not re.search(r"\w", form))
