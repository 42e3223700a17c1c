"""How tokens divide: as the treebank had them, as verbs with clitics, or by the best affixes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from udpipe_swap.corpus.sentence import BLANK
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.orthography import all_respelt
from udpipe_swap.tokenization.affixes import Affixes
from udpipe_swap.tokenization.enclitics import Enclitics
from udpipe_swap.tokenization.tokenizer import Division
from udpipe_swap.tokenization.word_list import word_keys

# A verdict is 0 where nothing fits, or tells between which of these the affixes' margin lies.
_MARGINS = np.array([-np.inf, -7, -4, -2, -0.7, 0.7, 2, 4, 7])
# Or the token is in the table; or it is a verb with clitics, unless it is a name; or surely so.
LISTED, SURE_UNLESS_NAME, SURE, VERDICTS = range(len(_MARGINS) + 1, len(_MARGINS) + 5)


def lookup_key(text: str) -> str:
    """Lower case and one apostrophe, at the same length."""
    return text.replace("İ", "i").replace("Σ", "σ").lower().replace("’", "'")


def respell(form: str, parts: list[str]) -> list[str]:
    """The parts in the token's own letters where they join up to it, or else in its case."""
    if (joined := "".join(parts)) == form:
        return parts
    if lookup_key(joined) == lookup_key(form):
        rest, pieces = form, []
        for part in parts:
            pieces.append(rest[: len(part)])
            rest = rest[len(part) :]
        return pieces
    if len(form) > 1 and form.isupper():
        return [part.upper() for part in parts]
    return [parts[0][0].upper() + parts[0][1:], *parts[1:]] if form[0].isupper() else parts


def verdicts_of(margins: Array) -> Array:
    return _MARGINS.searchsorted(margins, "right")


@dataclass
class Divisions:
    """`tokens` gives parts, and whether they are a multiword token's.

    Affixes divide no token with a margin under `floor`, whatever the network says.
    """

    tokens: dict[str, Any]
    affixes: Affixes
    enclitics: Enclitics
    floor: float

    @cached_property
    def _edges(self) -> tuple[set[str], set[str]]:
        """What a token must begin or end with for any rule to fit."""
        endings = (*self.affixes.by_ending, *self.enclitics.sequences)
        return {affix[0] for affix in self.affixes.by_start}, {affix[-2:] for affix in endings}

    def verdicts(self, forms: list[str]) -> Array:
        """How likely each is to be divided, by its spelling alone."""
        keys, (heads, tails) = all_respelt(forms, lookup_key), self._edges
        places = [
            place
            for place, key in enumerate(keys)
            if key[-2:] in tails or key[-1] in tails or key[0] in heads or key in self.tokens
        ]
        verdicts, keys = np.zeros(len(forms), np.uint8), [keys[place] for place in places]
        candidates, with_clitics = self.affixes.candidates(keys), self.enclitics(keys)
        best, margins = self.affixes.best(candidates)
        verdicts[np.array(places, int)[candidates.tokens[best]]] = verdicts_of(margins)
        for place, key in zip(places, keys, strict=True):
            if key in with_clitics:
                verdicts[place] = SURE_UNLESS_NAME if forms[place].istitle() else SURE
            elif key in self.tokens:
                verdicts[place] = LISTED
        return verdicts

    def __call__(self, forms: list[str]) -> list[Division | None]:
        keys = all_respelt(forms, lookup_key)
        found = {
            key: Division(analysis.parts, self.enclitics.grammar.is_multiword)
            for key, analysis in self.enclitics(keys).items()
        }
        found |= {key: Division(*self.tokens[key]) for key in keys if key in self.tokens}
        divisions = [found.get(key) for key in keys]
        is_whole = self.enclitics.look_alikes(word_keys(keys)).tolist()
        others = [place for place, known in enumerate(divisions) if not (known or is_whole[place])]
        candidates = self.affixes.candidates([keys[place] for place in others])
        best, margins = self.affixes.best(candidates)
        best = best[margins >= self.floor]
        rules = (column[best].tolist() for column in (candidates.starts, candidates.endings))
        for token, start, ending in zip(candidates.tokens[best].tolist(), *rules, strict=True):
            divisions[others[token]] = self.affixes.division(forms[others[token]], start, ending)
        # Turkish IMST has some words with no form, which nobody wrote.
        return [
            Division(respell(form, division.parts), division.is_multiword)
            if division and (BLANK not in division.parts or BLANK in form)
            else None
            for form, division in zip(forms, divisions, strict=True)
        ]
