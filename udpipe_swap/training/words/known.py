"""Learning what the tokenizer knows of a treebank's words, and the clues that its network gets.

A clue from the very sentence that is being learnt would be too good, so each atom's are worked out
as if its sentence were new.
"""

import gzip
from dataclasses import replace

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.language_facts import fact
from udpipe_swap.model.orthography import Orthography, all_respelt
from udpipe_swap.tokenization.known_words import KnownWords
from udpipe_swap.tokenization.word_list import EMPTY, word_keys
from udpipe_swap.training.atoms import FOLDS, JOINED, Atoms
from udpipe_swap.training.words.divisions import (
    NO_DIVISIONS,
    learn_divisions,
    verdicts_as_if_new,
    verdicts_on,
    without_slips,
)
from udpipe_swap.training.words.runs import OwnWords, common_words
from udpipe_swap.training.words.sources import WordSources

# With this share of its atoms inside words, a treebank gains by lists of words.
_MANY_JOINED = 0.12


def orthography_of(language: str) -> Orthography:
    """Chinese is read in simplified characters, as its list of words has it."""
    if not fact("traditional characters", language):
        return Orthography.of(language)
    import msgpack  # type: ignore[import-untyped]
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        simplified = msgpack.load(file, strict_map_key=False)
    return Orthography(language, (), ["".join(map(chr, simplified)), "".join(simplified.values())])


def no_words(orthography: Orthography) -> KnownWords:
    return KnownWords(orthography, NO_DIVISIONS, EMPTY, EMPTY)


class Clues:
    """A treebank's `words`, and for each atom its verdict and, if wanted, its keys of matches.

    What a pack had `known` is kept, since its network has learnt to read it.
    """

    def __init__(self, atoms: Atoms, sources: WordSources, known: KnownWords | None = None) -> None:
        self.atoms, self.keys = atoms, word_keys(atoms.plain_forms)
        words, readings = (
            known or no_words(atoms.orthography),
            without_slips(atoms.readings, sources),
        )
        divisions = learn_divisions(readings, sources, words.divisions)
        self.words = replace(words, divisions=divisions)
        if divisions.affixes is words.divisions.affixes:
            self.verdicts = verdicts_on(divisions, atoms.forms)
        else:
            self.verdicts = verdicts_as_if_new(divisions, readings, atoms.forms, atoms.is_divided)
        self.own_words, is_joined = None, atoms.outcomes == JOINED
        if not known and is_joined[atoms.is_first].mean() > _MANY_JOINED:
            self.own_words = OwnWords(self.keys, is_joined)
            self.words.own = self.own_words.among(atoms.is_first)
            common = all_respelt(sources.lexicon.common_words, atoms.orthography.plain)
            self.words.common = common_words(common, sources.most_words)

    def match_keys(self) -> Array:
        atoms, edges = self.atoms, self.atoms.offsets[[0, -1]]
        keys = self.words.match_keys(self.keys, edges)
        if self.own_words:
            for is_new in (atoms.folds == fold for fold in range(FOLDS)):
                words = replace(self.words, own=self.own_words.among(atoms.is_first & ~is_new))
                keys[is_new] = words.match_keys(self.keys, edges)[is_new]
        return keys
