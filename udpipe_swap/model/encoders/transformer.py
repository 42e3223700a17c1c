"""LSTMs that read a transformer's vector of each word beside its spelling."""

from itertools import pairwise

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.int8 import activations
from udpipe_swap.kernels.numbering import picked
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import ContextModel
from udpipe_swap.model.encoders.lstm import LstmEncoder
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.orthography import as_read


class TransformerEncoder(LstmEncoder):
    def __init__(self, layers: Layers, design: Design, transformer: ContextModel | None) -> None:
        if transformer is None:
            raise ValueError("its encoder needs a transformer")
        super().__init__(layers, design, transformer)
        self.transformer, self.treebank = transformer, design.treebank
        self.weight, self.bias = layers.linear(
            "context", design.shape.context_width, transformer.width
        )

    def context(self, types: Array, offsets: Array) -> list[Array]:
        forms = as_read(picked(self.types.forms, types), self.language)
        sentences = [forms[start:end] for start, end in pairwise(offsets.tolist())]
        vectors = self.transformer.vectors(sentences, self.treebank)
        return [activations(np.tanh(vectors @ self.weight.T + self.bias))]
