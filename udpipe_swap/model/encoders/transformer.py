"""LSTMs that read a transformer's vector of each word beside its spelling."""

from itertools import pairwise

import numpy as np

from udpipe_swap.kernels.arrays import Array, offsets_of
from udpipe_swap.kernels.int8 import activations
from udpipe_swap.kernels.numbering import picked
from udpipe_swap.kernels.runs import rows_of_runs
from udpipe_swap.model.design import Design
from udpipe_swap.model.encoders.encoder import ContextModel
from udpipe_swap.model.encoders.lstm import LstmEncoder
from udpipe_swap.model.language_facts import fact
from udpipe_swap.model.layers import Layers
from udpipe_swap.model.orthography import as_read

# From fewer words a transformer often takes a sentence for one of another language. It is told by
# a fixed sentence after it, and not by its neighbours, which would then change its analysis.
_FEW_WORDS = 9


class TransformerEncoder(LstmEncoder):
    def __init__(self, layers: Layers, design: Design, transformer: ContextModel | None) -> None:
        if transformer is None:
            raise ValueError("its encoder needs a transformer")
        super().__init__(layers, design, transformer)
        self.transformer, self.treebank = transformer, design.treebank
        self.sequel = list(fact("sequel", design.language))
        self.weight, self.bias = layers.linear(
            "context", design.shape.context_width, transformer.width
        )

    def context(self, types: Array, offsets: Array) -> list[Array]:
        forms = as_read(picked(self.types.forms, types), self.language)
        sentences = [forms[start:end] for start, end in pairwise(offsets.tolist())]
        texts = [own + self.sequel * (len(own) < _FEW_WORDS) for own in sentences]
        rows = rows_of_runs(offsets_of(map(len, texts))[:-1], np.diff(offsets))
        vectors = self.transformer.vectors(texts, self.treebank)[rows]
        return [activations(np.tanh(vectors @ self.weight.T + self.bias))]
