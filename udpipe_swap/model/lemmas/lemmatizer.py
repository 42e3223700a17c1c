"""A treebank's lemmas: as it had them, or else guessed."""

import re
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.numbering import Numbering, fingerprints, picked
from udpipe_swap.model.lemmas.guesser import Guesser
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.orthography import lower, plain
from udpipe_swap.model.vocabulary import Tag

_CACHED_LEMMAS = 50_000
# An odd number, by which a tag changes all the bits of a form's fingerprint.
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
GENDER = re.compile(r"(?<![^|])Gender=(\w+)(?![^|])")


@dataclass
class Lemmatizer:
    language: str
    guesser: Guesser
    # By "form<tab>UPOS", and by "form<tab>UPOS<tab>FEATS" where that gives another lemma.
    seen: dict[str, str]
    # Of the nouns that have only one, in a line's last cell.
    genders: Table = field(default_factory=lambda: Table(""))

    def __call__(self, forms: list[str], tags: list[Tag]) -> list[str]:
        """The forms are in standard spelling."""
        lemmas = list(map(self._look_up, forms, tags))
        unseen = [place for place, lemma in enumerate(lemmas) if not lemma]
        guesses = self.guesser(
            [forms[place] for place in unseen], [tags[place] for place in unseen]
        )
        for place, guess in zip(unseen, guesses, strict=True):
            lemmas[place] = guess
        return lemmas

    def _look_up(self, form: str, tag: Tag) -> str:
        seen, (upos, _, feats), key = self.seen, tag, seen_form(form, self.language)
        key = form if key != form and f"{form}\t{upos}" in seen else key
        lemma = seen.get(f"{key}\t{upos}\t{feats}") or seen.get(f"{key}\t{upos}")
        if lemma is None and upos != "PROPN" and not key.islower():
            lemma = seen.get(f"{lower(key, self.language)}\t{upos}")
        if lemma is None and not inflects(form):
            return form
        return lemma or ""


def seen_form(form: str, language: str) -> str:
    return plain(form, language).replace("’", "'")


def inflects(form: str) -> bool:
    """Signs, numbers, handles and addresses do not."""
    if form.isalpha():
        return True
    return form[0] not in "@#" and "://" not in form and any(map(str.isalpha, form))


class CachedLemmas:
    """A lemma depends only on a word's form and tag, so each pair is worked out once."""

    def __init__(self, lemmatizer: Lemmatizer | None, tags: list[Tag]) -> None:
        self.lemmatizer, self.tags = lemmatizer, tags
        self.nouns = {tag[2]: n for n, tag in reversed([*enumerate(tags)]) if tag[0] == "NOUN"}
        self._forget()

    def _forget(self) -> None:
        self.pairs, self.lemmas = Numbering(), list[str]()
        # Each pair's tag, or another where a noun's gender is not its lemma's.
        self.mended_tags = np.empty(0, np.int32)

    def __call__(self, forms: list[str], tags: Array, mends_tags: bool = False) -> list[str]:
        """`tags` are by number."""
        if self.lemmatizer is None:
            return [BLANK] * len(forms)
        if len(self.pairs) > _CACHED_LEMMAS:
            self._forget()
        pairs, new = self.pairs(fingerprints(forms) + tags.astype(np.uint64) * _SPREAD)
        if len(new):
            own = tags[new].tolist()
            lemmas = self.lemmatizer(picked(forms, new), [self.tags[tag] for tag in own])
            self.lemmas += lemmas
            genders = self.lemmatizer.genders
            mended = map(partial(self._with_gender, genders), lemmas, own) if genders.text else own
            self.mended_tags = np.concatenate([self.mended_tags, [*mended]], dtype=np.int32)
        if mends_tags:
            tags[:] = self.mended_tags.take(pairs)
        return picked(self.lemmas, pairs)

    def _with_gender(self, genders: Table, lemma: str, tag: int) -> int:
        upos, _, feats = self.tags[tag]
        cells = genders.get(lemma) if upos == "NOUN" else None
        gender = cells and cells.rpartition("\t")[2]
        if not gender or f"Gender={gender}" in feats or not GENDER.search(feats):
            return tag
        return self.nouns.get(GENDER.sub(f"Gender={gender}", feats), tag)
