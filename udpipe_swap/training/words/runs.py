"""Lists of the words that span several atoms, as most do in a script without spaces."""

from math import log

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.numbering import slices
from udpipe_swap.tokenization.scan import SINGLE, Scan
from udpipe_swap.tokenization.word_list import (
    EMPTY,
    MATCH_CLASSES,
    WordList,
    run_keys,
    word_keys,
)

_RELIABILITY = (0.3, 0.7)


def _keys_of(runs: list[Array], starts: Array, sizes: Array) -> tuple[Array, Array]:
    """The keys of those of these runs that a list can hold, and which those are."""
    keys = np.zeros(len(starts), np.uint32)
    for size, own in enumerate(runs, 2):
        keys[sizes == size] = own[starts[sizes == size]]
    return keys[keys > 0], keys > 0


class OwnWords:
    """A treebank's words. A class says how often one was seen, and how often its atoms were it."""

    def __init__(self, atoms: Array, is_joined: Array) -> None:
        runs, ends = run_keys(atoms), np.flatnonzero(~is_joined) + 1
        sizes = np.diff(ends, prepend=0)
        keys, fits = _keys_of(runs, ends - sizes, sizes)
        self.keys, self.words = np.unique(keys, return_inverse=True)
        self.word_starts = (ends - sizes)[fits]
        starts = [np.flatnonzero(np.isin(own, self.keys)) for own in runs]
        self.run_starts = np.concatenate(starts)
        self.runs = self.keys.searchsorted(
            np.concatenate([r[s] for r, s in zip(runs, starts, strict=True)])
        )

    def among(self, is_counted: Array) -> WordList:
        """The list that these atoms alone would give."""
        counts = np.bincount(self.words, is_counted[self.word_starts], len(self.keys))
        runs = np.bincount(self.runs, is_counted[self.run_starts], len(self.keys))
        classes = 1 + (counts > 1) + 2 * np.searchsorted(_RELIABILITY, counts / runs.clip(1))
        return WordList.of(self.keys[counts > 0], classes[counts > 0])


def common_words(words: list[str], most: int) -> WordList:
    """Those in a script without spaces. `words` has the commonest first, and a class is a rank."""
    scan = Scan(" ".join(word for word in words if " " not in word))
    if not scan.text:
        return EMPTY
    starts, ends = scan.atoms()
    firsts = np.flatnonzero(np.append(True, scan.is_space[ends[:-1]]))
    is_unspaced = np.logical_and.reduceat(scan.kinds[starts] == SINGLE, firsts)
    sizes = np.diff(firsts, append=len(starts)) * is_unspaced
    keys = _keys_of(run_keys(word_keys(slices(scan.text, starts, ends))), firsts, sizes)[0][:most]
    ranks = np.log((len(keys) + 1) / np.arange(1, len(keys) + 1)) / log(2.5)
    return WordList.of(keys, (1 + ranks).clip(max=MATCH_CLASSES - 1).astype(int))
