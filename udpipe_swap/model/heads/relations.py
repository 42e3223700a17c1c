"""A relation for each arc of a finished tree."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Array, as_objects, runs_of_rows
from udpipe_swap.kernels.int8 import activations
from udpipe_swap.kernels.runs import head_rows
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import Encoded
from udpipe_swap.model.heads.graph import with_one
from udpipe_swap.model.heads.roles import Role, choose_relations
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.shape import DISTANCE_WIDTH
from udpipe_swap.model.vocabulary import ROOT
from udpipe_swap.trees.lifting import LIFT_MARK, lower


@dataclass
class Tree:
    """Heads and relations for a batch, and the scores behind them."""

    heads: Array
    margins: Array
    chances: Array
    relations: Array
    relation_scores: Array


def _role(relation: str) -> int:
    """The role that a head may give only once, as the UD validator has it."""
    universal, *subtypes = relation.split(":")
    if universal in ("nsubj", "csubj") and "outer" not in subtypes:
        return Role.SUBJECT
    return Role.OBJECT if universal == "obj" else Role.FREE


def distance_columns(rows: Array) -> Array:
    """One-hot, for how far to which side each word's head is."""
    half = DISTANCE_WIDTH // 2
    steps = (rows - np.arange(len(rows))).clip(-half, half - 1)
    return np.asarray(np.eye(DISTANCE_WIDTH, dtype=np.float32)[half + steps])


class Labeller(ABC):
    """`labels` may mark a lifted word; `names` are the same without their marks."""

    def __init__(self, layers: Layers, design: Design) -> None:
        self.labels = as_objects([*design.vocabulary.relations, ROOT])
        self.names = as_objects([label.partition(LIFT_MARK)[0] for label in self.labels])
        self.roles = np.array([_role(name) for name in self.names], np.int32)
        self.universal = np.unique([n.split(":")[0] for n in self.names], return_inverse=True)[1]
        self.is_lifted = self.labels != self.names
        self.has_lifts = bool(self.is_lifted.any())

    @abstractmethod
    def scores(self, batch: Encoded, heads: Array) -> Array:
        """(words, relations), for the arc from each word's head."""

    def lower(self, offsets: Array, heads: Array, choices: Array) -> None:
        """Give the words that were labelled as lifted their real heads."""
        if not self.has_lifts or not len(lifted := self.is_lifted.take(choices).nonzero()[0]):
            return
        for sentence in set(runs_of_rows(offsets, lifted).tolist()):
            span = slice(offsets[sentence], offsets[sentence + 1])
            heads[span] = lower(heads[span].tolist(), self.labels[choices[span]].tolist())

    def choose(self, scores: Array, offsets: Array, heads: Array, given: list[str] | None) -> Array:
        """Numbers in `names`: the best ones that give no head two subjects or two objects."""
        roles = None
        if given is not None:
            roles = np.array([Role.OPEN if n == BLANK else _role(n) for n in given], np.int32)
        scores = np.ascontiguousarray(scores, np.float32)
        return choose_relations(scores, self.roles, offsets, heads, roles)


class MlpLabeller(Labeller):
    def __init__(self, layers: Layers, design: Design) -> None:
        super().__init__(layers, design)
        shape, width = design.shape, design.shape.relation_hidden
        self.has_lstm = shape.layers > 0
        self.hidden = layers.dense(
            "relation_hidden", shape.output_width, outputs=width, inputs=shape.arc_input_width
        )
        self.output = layers.dense("relation_output", outputs=len(self.labels) - 1, inputs=width)

    def scores(self, batch: Encoded, heads: Array) -> Array:
        rows = head_rows(batch.offsets, heads)
        governors = batch.states.take(rows, axis=0)
        if not self.has_lstm:
            governors = np.hstack([governors, activations(distance_columns(rows))])
        return self.output.scores(self.hidden.tanh(batch.states, governors))


class BiaffineLabeller(Labeller):
    def __init__(self, layers: Layers, design: Design) -> None:
        super().__init__(layers, design)
        width = design.shape.relation_hidden // 2
        self.ends = [
            layers.dense(f"biaffine_labels.{end}", outputs=width, inputs=design.shape.output_width)
            for end in ("dependents", "heads")
        ]
        relations = len(self.labels) - 1
        self.forms = layers.floats("biaffine_labels.weight", relations, width + 1, width + 1)

    def scores(self, batch: Encoded, heads: Array) -> Array:
        governors = batch.states.take(head_rows(batch.offsets, heads), axis=0)
        inputs = zip(self.ends, (batch.states, governors), strict=True)
        below, above = (with_one(layer.scores(states).clip(0)) for layer, states in inputs)
        return np.asarray(((below @ self.forms) * above).sum(axis=2).T)
