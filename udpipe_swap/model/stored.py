"""A trained parser as plain data."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.annotator import Annotator
from udpipe_swap.model.constraints.guidelines import Guidelines
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import ContextModel
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.lemmas.lemmatizer import Lemmatizer
from udpipe_swap.model.method import Method
from udpipe_swap.model.pairing import SmallParser
from udpipe_swap.model.shape import Shape
from udpipe_swap.model.vocabulary import Vocabulary

# The tensors under this name have a row for each treebank, to add to a layer's bias.
TREEBANK_BIASES = "treebank_biases."
_NEVER, _RARELY = -1e4, -30


@dataclass
class StoredParser:
    design: Design
    tensors: Tensors
    # By treebank.
    guidelines: dict[str, Guidelines] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        design = self.design
        return vars(design) | {"shape": asdict(design.shape), "vocabulary": vars(design.vocabulary)}

    @classmethod
    def from_json(cls, data: dict[str, Any], tensors: Tensors) -> "StoredParser":
        shape, vocabulary = Shape(**data["shape"]), Vocabulary.from_json(data["vocabulary"])
        design = replace(Design(**data), shape=shape, vocabulary=vocabulary)
        shape.check(design.encoder)
        Method(design.system, beam=design.beam).completed()
        if design.treebank not in range(len(vocabulary.treebanks)):
            raise ValueError(f"it has no treebank number {design.treebank}")
        return cls(design, tensors)

    def following(self, treebank: int) -> "StoredParser":
        """A parser for one of the treebanks, which gives only the labels that this one uses."""
        vocabulary = self.design.vocabulary
        tensors = {n: t for n, t in self.tensors.items() if not n.startswith(TREEBANK_BIASES)}
        for name in self.tensors.keys() - tensors.keys():
            bias = name.removeprefix(TREEBANK_BIASES) + ".bias"
            tensors[bias] = tensors[bias].astype(np.float32) + self.tensors[name][treebank]
        if vocabulary.inventories:
            inventory = vocabulary.inventories[vocabulary.treebanks[treebank]]
            is_foreign = [":" in n and n not in inventory.relations for n in vocabulary.relations]
            bias = "relation_output.bias"
            if bias in tensors:
                tensors[bias] = np.where(is_foreign, np.float32(_NEVER), tensors[bias])
            vocabulary = vocabulary.narrowed(inventory)
        design = replace(self.design, vocabulary=vocabulary, treebank=treebank)
        return replace(self, design=design, tensors=tensors)

    def narrowed(self) -> "StoredParser":
        """A parser for many languages as one for its treebank alone, which can go on training."""
        own = self.following(self.design.treebank)
        biases = {name: tensor for name, tensor in own.tensors.items() if name.endswith(".bias")}
        return replace(own, tensors=own.tensors | {n: b.clip(_RARELY) for n, b in biases.items()})

    def annotator(
        self,
        transformer: ContextModel | None = None,
        lemmatizer: Lemmatizer | None = None,
        layers: type[Layers] = Layers,
        second_opinion: "StoredParser | None" = None,
    ) -> Annotator:
        own, small = self.following(self.design.treebank), None
        design, vocabulary = own.design, own.design.vocabulary
        guidelines = self.guidelines.get(vocabulary.treebanks[design.treebank])
        if second_opinion:
            other = second_opinion.following(second_opinion.design.treebank)
            small = SmallParser(layers(other.tensors), other.design)
            tags = other.design.vocabulary.tags
            design = replace(design, vocabulary=replace(vocabulary, tags=tags))
        return Annotator(layers(own.tensors), design, transformer, guidelines, lemmatizer, small)
