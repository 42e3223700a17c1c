"""Learning what the tokenizer knows of a treebank's words, and the clues that its network gets.

A clue from the very sentence that is being learnt would be too good, so each atom's are worked out
as if its sentence were new.
"""

import gzip
from collections import Counter
from dataclasses import replace

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.language_facts import fact
from udpipe_swap.model.orthography import Orthography, all_respelt
from udpipe_swap.tokenization.affixes import Affixes
from udpipe_swap.tokenization.divisions import LISTED, Divisions, lookup_key, verdicts_of
from udpipe_swap.tokenization.known_words import KnownWords
from udpipe_swap.tokenization.word_list import EMPTY, word_keys
from udpipe_swap.training.atoms import FOLDS, JOINED, Atoms
from udpipe_swap.training.words.affixes import Reading, as_if_new, learn_affixes
from udpipe_swap.training.words.enclitics import NO_ENCLITICS, learn_enclitics
from udpipe_swap.training.words.runs import OwnWords, common_words
from udpipe_swap.training.words.sources import WordSources

# With this share of its atoms inside words, a treebank gains by lists of words.
_MANY_JOINED = 0.12
_FLOOR = -2.0


def orthography_of(language: str) -> Orthography:
    """Chinese is read in simplified characters, as its list of words has it."""
    if not fact("traditional characters", language):
        return Orthography.of(language)
    import msgpack  # type: ignore[import-untyped]
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        simplified = msgpack.load(file, strict_map_key=False)
    return Orthography(language, (), ["".join(map(chr, simplified)), "".join(simplified.values())])


def _with_tokens(divisions: Divisions, readings: Counter[Reading]) -> Divisions:
    """Its table also has the tokens that it would not divide as the treebank mostly does."""
    usual = {t: (list(p), m) for (t, p, m), _ in reversed(readings.most_common()) if len(p) > 1}
    found = divisions(list(usual))
    wrong = {t: own for (t, own), made in zip(usual.items(), found, strict=True) if made != own}
    return Divisions(
        divisions.tokens | wrong, divisions.affixes, divisions.enclitics, divisions.floor
    )


def _verdicts(atoms: Atoms, divisions: Divisions, is_own: bool) -> Array:
    """`is_own` if the affixes were learnt from these atoms."""
    types = list(dict.fromkeys(atoms.forms))
    verdicts = dict(zip(types, divisions.verdicts(types).tolist(), strict=True))
    new: dict[tuple[str, bool], int] = {}
    readings, candidates, forgotten = as_if_new(divisions.affixes, atoms.readings)
    best, margins = divisions.affixes.best(candidates, forgotten * is_own)
    by_affixes = dict(
        zip(candidates.tokens[best].tolist(), verdicts_of(margins).tolist(), strict=True)
    )
    for place, reading in enumerate(readings):
        if reading[0] not in divisions.tokens or atoms.readings[reading] == 1:
            new[reading[0], len(reading[1]) > 1] = by_affixes.get(place, 0)
    keys = all_respelt(atoms.forms, lookup_key)
    return np.array(
        [
            verdict if (verdict := verdicts[form]) > LISTED else new.get((key, is_divided), verdict)
            for form, key, is_divided in zip(
                atoms.forms, keys, atoms.is_divided.tolist(), strict=True
            )
        ]
    )


class Clues:
    """A treebank's `words`, and for each atom its verdict and, if wanted, its keys of matches.

    With `known` from a pack, that is kept, but for the tokens that this treebank divides otherwise.
    """

    def __init__(self, atoms: Atoms, sources: WordSources, known: KnownWords | None = None) -> None:
        self.atoms, readings = atoms, atoms.readings
        self.keys, is_joined = word_keys(atoms.plain_forms), atoms.outcomes == JOINED
        self.own_words = None
        if known:
            words = known
        else:
            words = KnownWords(atoms.orthography, no_divisions(), EMPTY, EMPTY)
            if is_joined[atoms.is_first].mean() > _MANY_JOINED:
                self.own_words = OwnWords(self.keys, is_joined)
                words.own = self.own_words.among(atoms.is_first)
                common = all_respelt(sources.lexicon.common_words, atoms.orthography.plain)
                words.common = common_words(common, sources.most_words)
        divisions = words.divisions
        is_own = not (divisions.affixes.by_start or divisions.affixes.by_ending)
        if is_own and atoms.is_divided.any():
            divisions = replace(divisions, floor=_FLOOR)
            divisions.affixes = learn_affixes(readings, sources)
        if not known and fact("enclitics", sources.language):
            divisions.enclitics = learn_enclitics(readings, sources)
        self.words = replace(words, divisions=_with_tokens(divisions, readings))
        self.verdicts = _verdicts(atoms, self.words.divisions, is_own)

    def match_keys(self) -> Array:
        edges = self.atoms.offsets[[0, -1]]
        keys = self.words.match_keys(self.keys, edges)
        for fold in range(FOLDS if self.own_words else 0):
            assert self.own_words
            is_new = self.atoms.folds == fold
            words = replace(self.words, own=self.own_words.among(self.atoms.is_first & ~is_new))
            keys[is_new] = words.match_keys(self.keys, edges)[is_new]
        return keys


def no_divisions() -> Divisions:
    return Divisions({}, Affixes([], [], np.zeros(1, np.float16), EMPTY), NO_ENCLITICS, _FLOOR)
