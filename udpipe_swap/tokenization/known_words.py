"""What the native tokenizer knows of one treebank's words, beside its network."""

from dataclasses import dataclass

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.orthography import Orthography
from udpipe_swap.tokenization.divisions import Divisions
from udpipe_swap.tokenization.word_list import WordList, matches, run_keys


@dataclass
class KnownWords:
    """`own` are the treebank's words of several atoms, and `common` the language's."""

    orthography: Orthography
    divisions: Divisions
    own: WordList
    common: WordList

    def match_keys(self, atoms: Array, edges: Array) -> Array:
        """For each atom, keys of the listed words around it, and of its pair with the next.

        `atoms` are their word keys, and paragraphs break at `edges`.
        """
        room = np.repeat(edges[1:], np.diff(edges)) - np.arange(len(atoms))
        runs = run_keys(atoms)
        codes = np.vstack([matches(words, runs, room) for words in (self.own, self.common)])
        keys = np.ones((len(atoms), len(codes) + 1), np.uint32)
        keys[:, :-1] = codes.T + 256 * np.arange(1, len(codes) + 1)
        if runs:
            keys[:-1, -1] = np.where(room[:-1] > 1, runs[0] | 1, 1)
        return keys
