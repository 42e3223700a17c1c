"""Learning how a treebank's tokens divide."""

from collections import Counter

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.kernels.numbering import Numbering, fingerprints, picked
from udpipe_swap.model.language_facts import fact
from udpipe_swap.model.orthography import all_respelt
from udpipe_swap.tokenization.divisions import LISTED, Divisions, lookup_key, verdicts_of
from udpipe_swap.tokenization.enclitics import Enclitics, Grammar
from udpipe_swap.training.words.affixes import NO_AFFIXES, Reading, as_if_new, learn_affixes
from udpipe_swap.training.words.enclitics import NO_ENCLITICS, learn_enclitics
from udpipe_swap.training.words.sources import WordSources

# Where the lexicon says which hosts are verbs, an affix on any other must be far surer.
_FLOOR, _FLOOR_BESIDE_VERBS = -2.0, 2.5
NO_DIVISIONS = Divisions({}, NO_AFFIXES, NO_ENCLITICS, _FLOOR)
# An ending is seldom a word if under this share of the tokens that have it are divided there.
_SELDOM = 0.1
# What is divided so often is no slip.
_HABIT = 8


def without_slips(readings: Counter[Reading], sources: WordSources) -> Counter[Reading]:
    """A writer's "doctors" for "doctor's" must not teach that the plural is two words."""
    divided = [r for r in readings if len(r[1]) > 1 and "".join(r[1]) == r[0]]
    counts = Counter(parts[-1] for _, parts, _ in divided)
    sizes = set(map(len, counts))
    fits = Counter(token[-size:] for token, _, _ in readings for size in sizes if size < len(token))
    # The grammar's clitics are real, however many other words end as they do.
    clitics = Enclitics(Grammar(patterns=fact("enclitics", sources.language))).sequences
    mended = readings.copy()
    for reading in divided:
        token, parts, _ = reading
        host, whole = parts[0], (token, (token,), False)
        if readings[reading] >= _HABIT or token not in sources.lexicon.lemmas:
            continue
        is_inflected = len(host) > 2 and sources.lemma(token) == sources.lemma(host)
        is_seldom = counts[parts[-1]] < _SELDOM * fits[parts[-1]]
        is_slip = is_inflected and is_seldom and parts[-1] not in clitics
        if is_slip or readings[whole] > readings[reading]:
            mended[whole] += mended.pop(reading)
    return mended


def learn_divisions(
    readings: Counter[Reading], sources: WordSources, known: Divisions = NO_DIVISIONS
) -> Divisions:
    """The rules of `known` stay. The table gets the tokens that they would divide wrongly."""
    affixes, enclitics, floor = known.affixes, known.enclitics, known.floor
    if not affixes:
        affixes, floor = learn_affixes(readings, sources), _FLOOR
    if known is NO_DIVISIONS and fact("enclitics", sources.language):
        enclitics = learn_enclitics(readings, sources)
        floor = _FLOOR_BESIDE_VERBS if enclitics.stems else floor
    usual = {t: (list(p), m) for (t, p, m), _ in reversed(readings.most_common()) if len(p) > 1}
    found = Divisions(known.tokens, affixes, enclitics, floor)(list(usual))
    wrong = {t: own for (t, own), made in zip(usual.items(), found, strict=True) if made != own}
    return Divisions(known.tokens | wrong, affixes, enclitics, floor)


def verdicts_on(divisions: Divisions, forms: list[str]) -> Array:
    types, firsts = Numbering()(fingerprints(forms))
    return divisions.verdicts(picked(forms, firsts)).astype(int).take(types)


def verdicts_as_if_new(
    divisions: Divisions, readings: Counter[Reading], forms: list[str], is_divided: Array
) -> Array:
    """The verdict on each of these atoms, if `divisions` had been learnt without it."""
    listed, candidates, forgotten = as_if_new(divisions.affixes, readings)
    best, margins = divisions.affixes.best(candidates, forgotten)
    by_affixes = np.zeros(len(listed), int)
    by_affixes[candidates.tokens[best]] = verdicts_of(margins)
    new = {
        (reading[0], len(reading[1]) > 1): verdict
        for reading, verdict in zip(listed, by_affixes.tolist(), strict=True)
        if reading[0] not in divisions.tokens or readings[reading] == 1
    }
    verdicts = verdicts_on(divisions, forms)
    tokens = zip(all_respelt(forms, lookup_key), is_divided.tolist(), strict=True)
    lacking = np.array([new.get(token, -1) for token in tokens])
    return np.where((verdicts > LISTED) | (lacking < 0), verdicts, lacking)
