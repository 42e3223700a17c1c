"""Rules that take words off a token's start and end, and the learnt score that chooses among them.

The score weighs the rules, the letters beside them, and what a word list says of the host that
would be left, against what it says of the whole token.
"""

from typing import NamedTuple

import numpy as np

from udpipe_swap.kernels import features
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.tokenizer import Division
from udpipe_swap.tokenization.word_list import WordList, mixed

# The bits of a word's class. The others are two numbers: how freely it takes affixes, how common.
SEEN_WHOLE, SEEN_DIVIDED, SEEN_AS_WORD = 1, 2, 4
FREEDOM_SHIFT, FREQUENCY_SHIFT = 3, 5
_LONG_HOST = 7


class Rule(NamedTuple):
    """The part next to the host is what the host gets back, and is mostly empty."""

    affix: str
    parts: list[str]
    is_multiword: bool
    prior: float


NO_RULE = Rule("", [""], False, 0.0)


class Candidates(NamedTuple):
    """Ways to divide some tokens. Each token's are together, and the first leaves it whole."""

    tokens: Array
    starts: Array
    endings: Array
    hosts: list[str]

    @property
    def firsts(self) -> Array:
        return np.flatnonzero(self.starts + self.endings == 0)


def _by_affix(rules: list[Rule]) -> tuple[dict[str, list[int]], list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, rule in enumerate(rules[1:], 1):
        numbers.setdefault(rule.affix, []).append(number)
    return numbers, sorted(set(map(len, numbers)))


class Affixes:
    """`weights` are those of hashed features."""

    def __init__(
        self, starts: list[Rule], endings: list[Rule], weights: Array, words: WordList
    ) -> None:
        self.starts, self.endings = [NO_RULE, *starts], [NO_RULE, *endings]
        self.weights, self.words = weights, words
        self.by_start, self.start_sizes = _by_affix(self.starts)
        self.by_ending, self.ending_sizes = _by_affix(self.endings)
        self.priors = [np.array([r.prior for r in rules]) for rules in (self.starts, self.endings)]

    def __bool__(self) -> bool:
        return bool(self.by_start or self.by_ending)

    def candidates(self, tokens: list[str]) -> Candidates:
        """Only of the tokens that some rule fits."""
        numbers: list[int] = []
        hosts: list[str] = []
        for place, token in enumerate(tokens):
            starts, endings, length = [(0, 0, "")], [(0, len(token), "")], len(token)
            for size in self.start_sizes:
                for rule in self.by_start.get(token[:size], ()) if size < length else ():
                    starts.append((rule, size, self.starts[rule].parts[-1]))
            for size in self.ending_sizes:
                for rule in self.by_ending.get(token[-size:], ()) if size < length else ():
                    endings.append((rule, length - size, self.endings[rule].parts[0]))
            if len(starts) + len(endings) > 2:
                for start, first, head in starts:
                    for ending, end, tail in endings:
                        if first < end:
                            numbers += place, start, ending
                            hosts.append(head + token[first:end] + tail)
        places, start_rules, ending_rules = np.array(numbers, np.intp).reshape(-1, 3).T
        return Candidates(places, start_rules, ending_rules, hosts)

    def features(self, candidates: Candidates, forgotten: Array | int = 0) -> Array:
        """(features, candidates) rows of `weights`. Hosts' classes lose the bits `forgotten`."""
        keys, pieces, letters = features.spell(candidates.hosts)
        shape, last, first, last_two, first_two, last_three, first_three = pieces.T[:7]
        start, ending, firsts = candidates.starts, candidates.endings, candidates.firsts
        host = self.words(keys) & ~np.asarray(forgotten, np.uint8)
        whole = np.repeat(host[firsts], np.diff(firsts, append=len(host))).astype(np.uint32)
        sides = (start > 0) + 2 * (ending > 0)
        length = np.count_nonzero(letters[:, 1 : _LONG_HOST + 2], axis=1)
        freedom, frequency = host >> FREEDOM_SHIFT & 3, host >> FREQUENCY_SHIFT
        seen = host & SEEN_WHOLE + SEEN_DIVIDED + SEEN_AS_WORD
        of_start = (ending, first, first_two, first_three, last, last_two, freedom, seen, length)
        of_ending = (last, last_two, last_three, first, first_two, frequency, seen, length)
        of_sides = (
            shape,
            host,
            8 * length + frequency,
            8 * (whole >> FREQUENCY_SHIFT) + frequency,
            4 * (whole >> FREEDOM_SHIFT & 3) + freedom,
            8 * (whole & 7) + seen,
        )
        columns = (*of_start, *of_ending, *of_sides)
        rules = [start] * len(of_start) + [ending] * len(of_ending) + [sides] * len(of_sides)
        kinds = np.array(rules) * len(columns) + np.arange(len(columns))[:, None]
        return mixed(kinds, np.array(columns, np.uint32)) % np.uint32(len(self.weights))

    def scores(self, candidates: Candidates, rows: Array) -> Array:
        scores: Array = self.weights.take(rows).sum(axis=0, dtype=float)
        scores += self.priors[0][candidates.starts] + self.priors[1][candidates.endings]
        return scores

    def best(self, candidates: Candidates, forgotten: Array | int = 0) -> tuple[Array, Array]:
        """Each token's best division, and by how much its score is over the whole token's."""
        firsts = candidates.firsts
        if not len(firsts):
            return firsts, np.zeros(0)
        scores = self.scores(candidates, self.features(candidates, forgotten))
        whole, scores[firsts] = scores[firsts], -np.inf
        best = np.lexsort((-scores, candidates.tokens))[firsts]
        return best, scores[best] - whole

    def division(self, form: str, start_rule: int, ending_rule: int) -> Division:
        start, ending = self.starts[start_rule], self.endings[ending_rule]
        middle = form[len(start.affix) : len(form) - len(ending.affix)]
        parts = [*start.parts[:-1], start.parts[-1] + middle + ending.parts[0], *ending.parts[1:]]
        return Division(parts, start.is_multiword or ending.is_multiword)
