"""A guesser that ranks edit scripts by a network. Packs have such ones, but `train` makes none."""

from functools import lru_cache, partial
from typing import Any

from udpipe_swap.kernels import features
from udpipe_swap.kernels.runs import side_by_side
from udpipe_swap.model.encoders.lstm import FeatureVectors
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.lemmas.scripts import ScriptChooser
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.orthography import all_respelt, lower
from udpipe_swap.model.shape import Shape
from udpipe_swap.model.spelling import Speller
from udpipe_swap.model.vocabulary import Tag

# So many words' scores fit the cache.
_WORDS_AT_ONCE = 48


@lru_cache(1 << 14)
def _class_of(tag: Tag) -> str:
    verb_form = (f for f in tag[2].split("|") if f.startswith(("VerbForm", "Tense")))
    return "|".join([tag[0], *verb_form])


class NetworkGuesser:
    """The `dictionary` speaks only for the classes of words on its first line."""

    def __init__(self, about: dict[str, Any], layers: Layers, dictionary: Table) -> None:
        shape = Shape(**about["shape"])
        self.speller = Speller(layers, shape)
        self.lower = partial(lower, language=about["language"])
        self.features = FeatureVectors(layers, "lemma_features", about["features"], shape)
        self.hidden = layers.dense("lemma_hidden")
        self.output = layers.dense("lemma_output", outputs=len(about["scripts"]))
        self.classes = set(dictionary.text[: dictionary.text.find("\n")].split())
        self.chooser = ScriptChooser(about["scripts"], dictionary, about["seen"])

    def __call__(self, forms: list[str], tags: list[Tag]) -> list[str]:
        speller, (_, pieces, letters) = self.speller, features.spell(forms)
        rows = speller.character_index.rows(letters)
        edges = speller.characters.take(features.edge_characters(rows), axis=0)
        inputs = [speller.pieces.pooled(pieces), speller.by_characters(rows)]
        inputs += [edges.reshape(len(forms), -1), self.features([tag[::2] for tag in tags])]
        hidden = self.hidden.tanh(side_by_side(len(forms), [(own, None) for own in inputs]))
        smalls, lemmas = all_respelt(forms, self.lower), []
        is_listed = [own in self.classes for own in map(_class_of, tags)]
        for first in range(0, len(forms), _WORDS_AT_ONCE):
            own = slice(first, first + _WORDS_AT_ONCE)
            scores = self.output.scores(hidden[own])
            lemmas += self.chooser(scores, forms[own], smalls[own], tags[own], is_listed[own])
        return lemmas
