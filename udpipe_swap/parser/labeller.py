"""A relation for each arc of a finished tree."""

import numpy as np

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.neural.arrays import Array, as_objects
from udpipe_swap.neural.layers import Layers
from udpipe_swap.parser.encoder import Encoded
from udpipe_swap.parser.shape import Shape
from udpipe_swap.parser.vocabulary import ROOT, Vocabulary

_FREE, _SUBJECT, _OBJECT = 0, 1, 2


def _role(relation: str) -> int:
    """The role that a head may give only once, as the UD validator has it."""
    universal, *subtypes = relation.split(":")
    if universal in ("nsubj", "csubj") and "outer" not in subtypes:
        return _SUBJECT
    return _OBJECT if universal == "obj" else _FREE


def head_rows(offsets: Array, heads: Array) -> Array:
    """The row of each word's head; the root gets its sentence's first."""
    rows: Array = np.repeat(offsets[:-1], np.diff(offsets)) + np.maximum(heads - 1, 0)
    return rows


class Labeller:
    def __init__(self, layers: Layers, shape: Shape, vocabulary: Vocabulary) -> None:
        self.hidden = layers.dense("relation_hidden", shape.output_width)
        self.output = layers.dense("relation_output")
        self.names = as_objects([*vocabulary.relations, ROOT])
        self.roles = np.array([_role(name) for name in self.names])

    def scores(self, batch: Encoded, heads: Array) -> Array:
        governors = batch.states.take(head_rows(batch.offsets, heads), axis=0)
        return self.output.scores(self.hidden.tanh(batch.states, governors))

    def choose(self, scores: Array, offsets: Array, heads: Array, given: list[str] | None) -> Array:
        """Numbers in `names`: the best ones that give no head two subjects or two objects."""
        choices: Array = np.where(heads == 0, len(self.names) - 1, scores.argmax(axis=1))
        roles, is_given = self.roles[choices], np.zeros(len(heads), bool)
        if given is not None:
            is_given = as_objects(given) != BLANK
            roles[is_given] = [_role(name) for name in given if name != BLANK]
        governors = np.where(heads == 0, -1, head_rows(offsets, heads))
        places = np.sort((3 * governors + roles)[roles != _FREE])
        for governor in set((places[1:][places[1:] == places[:-1]] // 3).tolist()):
            family = np.flatnonzero((governors == governor) & (roles != _FREE))
            taken = {_FREE, *roles[family[is_given[family]]].tolist()}
            self._share_roles(scores, family[~is_given[family]], taken, choices)
        return choices

    def _share_roles(self, scores: Array, words: Array, taken: set[int], choices: Array) -> None:
        """Those with the most to lose by a free relation choose first."""
        roles = self.roles[:-1]
        stakes = scores[words].max(axis=1) - scores[words][:, roles == _FREE].max(axis=1)
        for word in words[np.argsort(-stakes, kind="stable")]:
            allowed = np.flatnonzero((roles == _FREE) | ~np.isin(roles, list(taken)))
            choices[word] = allowed[scores[word, allowed].argmax()]
            taken.add(roles[choices[word]])
