"""Learning the rules that divide tokens, and the score that chooses among them."""

from collections import Counter
from difflib import SequenceMatcher
from math import log

import numpy as np

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization import affixes as classes
from udpipe_swap.tokenization.affixes import Affixes, Candidates, Rule
from udpipe_swap.tokenization.word_list import EMPTY, WordList, word_keys
from udpipe_swap.training.words.sources import WordSources

# A token in lower case, its parts, and whether they are a multiword token's. A whole one has one.
Reading = tuple[str, tuple[str, ...], bool]
_Affix = tuple[str, tuple[str, ...], bool]

NO_AFFIXES = Affixes([], [], np.zeros(1, np.float16), EMPTY)
# A rule is kept if it divides so many kinds of token, and this share of those that it fits.
_LEAST_TYPES, _LEAST_SHARE = 2, 0.01
_RARE = 3
_WORDS_FOR_ALL_RARE = 1_500_000
_TELLING_AFFIXES = 8
_STEPS, _RATE, _DECAY, _MOST_WEIGHTS = 120, 0.25, 1.0, 30_011


def _affixes_of(reading: Reading) -> tuple[_Affix, _Affix]:
    """What stands before the host and after it. The host is the part most like the token."""
    token, parts, is_multiword = reading
    if "".join(parts) == token:
        place = max(range(len(parts)), key=lambda place: len(parts[place]))
        first, kept, size = len("".join(parts[:place])), 0, len(parts[place])
    else:
        shared = [SequenceMatcher(None, token, part).find_longest_match() for part in parts]
        place = max(range(len(parts)), key=lambda place: shared[place].size)
        first, kept, size = shared[place]
    host = parts[place]
    start = token[:first], (*parts[:place], host[:kept]), is_multiword
    return start, (token[first + size :], (host[kept + size :], *parts[place + 1 :]), is_multiword)


def _rules(found: list[tuple[_Affix, int]], tokens: set[str], at_start: bool) -> list[Rule]:
    """`found` has an affix for each kind of divided token, and how often that was seen."""
    counts = Counter(affix for affix, _ in found if affix[0] and len(affix[1]) > 1)
    # An affix of only frequent tokens, as in a closed set of contractions, makes no new ones.
    rare = Counter(affix for affix, count in found if count <= _RARE)
    sizes = {len(affix) for affix, _, _ in counts}
    fits = Counter(
        t[:size] if at_start else t[-size:] for t in tokens for size in sizes if size < len(t)
    )
    return [
        Rule(affix, list(parts), is_multiword, round(log(count / max(fits[affix], count)) / 2, 2))
        for (affix, parts, is_multiword), count in counts.most_common()
        if count >= max(_LEAST_TYPES, _LEAST_SHARE * fits[affix])
        and 2 * rare[affix, parts, is_multiword] >= count
    ]


def _word_list(affixes: Affixes, readings: Counter[Reading], sources: WordSources) -> WordList:
    """The tokens that the rules fit, and more words the more often a new token is divided."""
    seen = Counter[str]()
    for token, parts, _ in readings:
        seen[token] |= classes.SEEN_DIVIDED if len(parts) > 1 else classes.SEEN_WHOLE
        for part in parts:
            seen[part] |= classes.SEEN_AS_WORD
    ranks = sources.ranks
    starts = list(affixes.by_start)[:_TELLING_AFFIXES]
    endings = list(affixes.by_ending)[: _TELLING_AFFIXES - len(starts)]

    def freedom(word: str) -> int:
        count = sum([start + word in ranks for start in starts])
        count += sum([word + ending in ranks for ending in endings])
        return (3 * count + _TELLING_AFFIXES // 2) // max(len(starts + endings), _TELLING_AFFIXES)

    def frequency(word: str) -> int:
        return min(max(round(14 - log(ranks[word])), 1), 7) if word in ranks else 0

    rare = sum(count == 1 and len(parts) > 1 for (_, parts, _), count in readings.items())
    room = min(_WORDS_FOR_ALL_RARE * rare // readings.total(), sources.most_words)
    candidates = affixes.candidates(list(seen))
    fitted = [candidates.hosts[first] for first in candidates.firsts]
    words = list(dict.fromkeys([*fitted, *list(dict.fromkeys([*seen, *ranks]))[:room]]))
    values = [
        seen[word]
        | freedom(word) << classes.FREEDOM_SHIFT
        | frequency(word) << classes.FREQUENCY_SHIFT
        for word in words
    ]
    return WordList.of(word_keys(words), np.array(values))


def as_if_new(
    affixes: Affixes, readings: Counter[Reading]
) -> tuple[list[Reading], Candidates, Array]:
    """The readings, their candidates, and what the word list would lack without one of each."""
    listed, as_word, as_token = list(readings), Counter[str](), Counter[tuple[str, bool]]()
    for (token, parts, _), count in readings.items():
        as_token[token, len(parts) > 1] += count
        as_word.update(dict.fromkeys(parts, count))
    candidates = affixes.candidates([token for token, _, _ in listed])
    forgotten = []
    for place, host in zip(candidates.tokens.tolist(), candidates.hosts, strict=True):
        token, parts, _ = listed[place]
        own = classes.SEEN_DIVIDED if len(parts) > 1 else classes.SEEN_WHOLE
        forgotten.append(
            own * (host == token and as_token[token, len(parts) > 1] == 1)
            | classes.SEEN_AS_WORD * (host in parts and as_word[host] == 1)
        )
    return listed, candidates, np.array(forgotten, np.uint8)


def _fit(affixes: Affixes, readings: Counter[Reading]) -> Array:
    """The weights of a log-linear model, by AdaGrad on all the examples at once."""
    listed, candidates, forgotten = as_if_new(affixes, readings)
    columns = (c.tolist() for c in (candidates.tokens, candidates.starts, candidates.endings))
    is_right = np.array(
        [
            tuple(affixes.division(listed[place][0], start, ending).parts) == listed[place][1]
            for place, start, ending in zip(*columns, strict=True)
        ]
    )
    firsts = candidates.firsts
    owners = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(is_right)))
    right = np.add.reduceat(is_right.astype(float), firsts)[owners]
    counts = np.array([readings[reading] for reading in listed])[candidates.tokens]
    importance, wanted = np.sqrt(counts) * (right > 0), is_right / right.clip(1)
    affixes.weights = weights = np.zeros(min(4 * len(is_right) + 1, _MOST_WEIGHTS))
    rows, squares = affixes.features(candidates, forgotten), np.full(len(weights), 1.0)
    for _ in range(_STEPS):
        scores = affixes.scores(candidates, rows)
        chances = np.exp(scores - np.maximum.reduceat(scores, firsts)[owners])
        errors = (chances / np.add.reduceat(chances, firsts)[owners] - wanted) * importance
        totals = np.bincount(rows.ravel(), np.tile(errors, len(rows)), len(weights))
        slope = totals + _DECAY * weights
        squares += slope**2
        weights -= _RATE * slope / np.sqrt(squares)
    # Few distinct values compress well.
    return (np.round(weights * 16) / 16).astype(np.float16)


def learn_affixes(readings: Counter[Reading], sources: WordSources) -> Affixes:
    found = [(_affixes_of(r), count) for r, count in readings.items() if len(r[1]) > 1]
    tokens = {token for token, _, _ in readings}
    starts, endings = (
        _rules([(own[side], count) for own, count in found], tokens, side == 0) for side in (0, 1)
    )
    affixes = Affixes(starts, endings, NO_AFFIXES.weights, EMPTY)
    if affixes:
        affixes.words = _word_list(affixes, readings, sources)
        affixes.weights = _fit(affixes, readings)
    return affixes
