"""A guesser that ranks edit scripts by a network. Packs have such ones, but `train` makes none."""

from functools import cached_property
from typing import Any

import numpy as np

from udpipe_swap.model.encoders.lstm import FeatureVectors
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.lemmas.scripts import ranked_lemmas
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.orthography import lower
from udpipe_swap.model.shape import Shape
from udpipe_swap.model.spelling import Speller
from udpipe_swap.model.vocabulary import Tag

_SCRIPTS_TRIED = 8
# What it adds to a candidate's score that the dictionary gives it for the form, that it is a lemma
# there, and that the treebank has it with the same UPOS.
_FOR_FORM, _LISTED, _ATTESTED = 2.0, 3.0, 3.0
# How far below the best script the dictionary's lemma starts, at most.
_UNRANKED = 2.5
_SHORTEST_PART, _LONGEST_START = 5, 20


class NetworkGuesser:
    """`dictionary` has each form's lemma, as a digit for the letters to cut and those to add.

    It speaks only for the classes of words on its first line.
    """

    def __init__(self, about: dict[str, Any], layers: Layers, dictionary: Table) -> None:
        shape, self.scripts = Shape(**about["shape"]), about["scripts"]
        self.language, self.word_width = about["language"], shape.word_width
        self.speller, self.dictionary, self.seen = Speller(layers, shape), dictionary, about["seen"]
        self.features = FeatureVectors(layers, "lemma_features", about["features"], shape)
        self.hidden = layers.dense("lemma_hidden")
        self.output = layers.dense("lemma_output", outputs=len(self.scripts))
        self.classes = set(dictionary.text[: dictionary.text.find("\n")].split())

    def __call__(self, forms: list[str], tags: list[Tag]) -> list[str]:
        if not forms:
            return []
        spellings = self.speller(forms)[0][:, self.word_width :]
        inputs = [spellings, self.speller.edges(forms), self.features([tag[::2] for tag in tags])]
        scores, lemmas = self.output.scores(self.hidden.tanh(np.hstack(inputs))), []
        for row, (form, (upos, _, feats)) in enumerate(zip(forms, tags, strict=True)):
            small = lower(form, self.language)
            form = form if small == form.lower() or upos == "PROPN" else small
            found = ranked_lemmas(self.scripts, form, scores, row, _SCRIPTS_TRIED) or {form: 0.0}
            verb_form = (f for f in feats.split("|") if f.startswith(("VerbForm", "Tense")))
            if "|".join([upos, *verb_form]) in self.classes:
                self._weigh(found, small if next(iter(found))[0].islower() else form, upos)
            elif upos == "PROPN" and self._in_dictionary(form) == form:
                found = {form: 0.0}
            lemmas.append(max(found, key=found.__getitem__))
        return lemmas

    def _weigh(self, found: dict[str, float], form: str, upos: str) -> None:
        listed = self._in_dictionary(form) or self._in_dictionary(lower(form, self.language))
        if listed := listed or self._as_compound(form, found):
            listed = next((lemma for lemma in found if lemma.lower() == listed.lower()), listed)
            unranked = max(found.values()) - _UNRANKED
            # Its one lemma for a form may be a verb's, which is seldom as short as a noun.
            if upos != "VERB" and len(listed) > len(form) and form == next(iter(found)):
                found[form] += _LISTED + _FOR_FORM
            found[listed] = max(found.get(listed, unranked), unranked) + _FOR_FORM
        for lemma in found if len(found) > 1 else ():
            found[lemma] += _LISTED * (lemma == listed or self._in_dictionary(lemma) == lemma)
            found[lemma] += _ATTESTED * ((lemma, upos) in self._attested)

    def _as_compound(self, form: str, found: dict[str, float]) -> str | None:
        """It is inflected as its last part is."""
        for cut in range(3, min(len(form) - _SHORTEST_PART + 1, _LONGEST_START)):
            if (last := self._in_dictionary(form[cut:])) and form[:cut] + last in found:
                return form[:cut] + last
        return None

    @cached_property
    def _attested(self) -> set[tuple[str, str]]:
        return {(lemma, key.split("\t")[1]) for key, lemma in self.seen.items()}

    def _in_dictionary(self, form: str) -> str | None:
        if (cells := self.dictionary.get(form)) is None:
            return None
        edit = cells.partition("\t")[0] or "0"
        return (form[: len(form) - int(edit[0])] if edit[0] in "0123456789" else "") + edit[1:]
