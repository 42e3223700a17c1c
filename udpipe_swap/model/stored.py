"""A trained parser as plain data."""

from dataclasses import asdict, dataclass
from typing import Any

from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.annotator import Annotator
from udpipe_swap.model.encoders.lstm import ContextModel
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.shape import Shape
from udpipe_swap.model.vocabulary import Vocabulary


@dataclass
class StoredParser:
    """`treebank` is the number of the one whose annotation it follows."""

    shape: Shape
    system: str
    treebank: int
    vocabulary: Vocabulary
    tensors: Tensors
    beam: int = 1

    def to_json(self) -> dict[str, Any]:
        return {
            "shape": asdict(self.shape),
            "system": self.system,
            "beam": self.beam,
            "treebank": self.treebank,
            "vocabulary": vars(self.vocabulary),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], tensors: Tensors) -> "StoredParser":
        vocabulary = Vocabulary.from_json(data["vocabulary"])
        shape, beam = Shape(**data["shape"]), data.get("beam", 1)
        return cls(shape, data["system"], data["treebank"], vocabulary, tensors, beam)

    def annotator(
        self, transformer: ContextModel | None = None, layers: type[Layers] = Layers
    ) -> Annotator:
        return Annotator(
            layers(self.tensors),
            self.shape,
            self.vocabulary,
            self.system,
            self.treebank,
            transformer,
            self.beam,
        )
