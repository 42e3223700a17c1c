"""A lemma depends only on a word's form and tag, so each pair is worked out once."""

import re

import numpy as np

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.numbering import Numbering, picked
from udpipe_swap.model.lemmas.lemmatizer import Lemmatizer
from udpipe_swap.model.spelling import TypeCache
from udpipe_swap.model.vocabulary import Tag

GENDER = re.compile(r"(?<![^|])Gender=(\w+)(?![^|])")
_CACHED_LEMMAS = 60_000
# An odd number, by which a tag changes all the bits of a form's fingerprint.
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class CachedLemmas:
    def __init__(self, lemmatizer: Lemmatizer | None, types: TypeCache, tags: list[Tag]) -> None:
        self.lemmatizer, self.types, self.tags = lemmatizer, types, tags
        self.nouns = {tag[2]: n for n, tag in reversed([*enumerate(tags)]) if tag[0] == "NOUN"}
        self.tag_keys = np.arange(len(tags), dtype=np.uint64) * _SPREAD
        found = [upos == "NOUN" and GENDER.search(feats) for upos, _, feats in tags]
        self.genders = [match[1] if match else "" for match in found]
        self._forget(0)

    def _forget(self, words: int) -> None:
        self.pairs, self.lemmas = Numbering(), list[str]()
        # Each pair's tag, or another where a noun's gender is not its lemma's.
        self.mended_tags = np.empty(max(words, _CACHED_LEMMAS), np.int32)

    def __call__(self, types: Array, tags: Array, mends_tags: bool = False) -> list[str]:
        """Both are by number."""
        if self.lemmatizer is None:
            return [BLANK] * len(types)
        if len(self.lemmas) + len(types) > len(self.mended_tags):
            self._forget(len(types))
        pairs, new = self.pairs(self.types.fingerprints.take(types) + self.tag_keys.take(tags))
        if len(new):
            self._add(self.lemmatizer, types.take(new), tags.take(new).astype(np.intp))
        if mends_tags:
            tags[:] = self.mended_tags.take(pairs)
        return picked(self.lemmas, pairs)

    def join_particles(
        self, lemmas: list[str], tags: Array, particles: Array, heads: Array
    ) -> None:
        """Both are rows."""
        if self.lemmatizer and (mark := self.lemmatizer.particle_mark) is not None:
            for particle, head in reversed([*zip(particles.tolist(), heads.tolist(), strict=True)]):
                if self.tags[tags[head]][0] == "VERB":
                    lemmas[head] = lemmas[particle] + mark + lemmas[head]

    def _add(self, lemmatizer: Lemmatizer, types: Array, tags: Array) -> None:
        lemmas = lemmatizer(picked(self.types.forms, types), picked(self.tags, tags))
        mended = self.mended_tags[len(self.lemmas) : len(self.pairs)]
        self.lemmas += lemmas
        mended[:] = tags
        for place, gender in lemmatizer.genders.differing(lemmas, picked(self.genders, tags)):
            feats = GENDER.sub(f"Gender={gender}", self.tags[mended[place]][2])
            mended[place] = self.nouns.get(feats, mended[place])
