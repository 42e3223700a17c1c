"""What a parser can output: tags and relations."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence, sorted_feats
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.trees.lifting import LIFT_MARK

ROOT = "root"
# A parser for many languages has this treebank too, which it follows where it knows no other.
ANY_TREEBANK = "any"
# A tagger that predicts features one by one may have XPOS among them, under this name.
XPOS = "xpos="
# UPOS, XPOS and FEATS are chosen as one, so they never contradict each other.
Tag = tuple[str, str, str]
_PUNCTUATION = ("PUNCT", BLANK, BLANK)


_sorted_feats = lru_cache(1 << 16)(sorted_feats)


def check_labels(labels: Iterable[str]) -> None:
    """Joining fails for whatever is not text."""
    if "\t" in (joined := "".join(labels)) or "\n" in joined:
        raise ValueError("a label holds a tab or a line break")


def tags_of(sentence: Sentence) -> list[Tag]:
    return list(zip(sentence.upos, sentence.xpos, map(_sorted_feats, sentence.feats), strict=True))


def features_of(upos: str, feats: str) -> list[str]:
    """The UPOS and each feature's value, which mean the same in every treebank."""
    return [part for part in (upos, *feats.split("|")) if part != BLANK]


class Inventory(NamedTuple):
    """One treebank's share of a vocabulary for many languages. Tags go by number."""

    tags: list[int]
    relations: list[str]
    capitalised: list[str]


@dataclass
class Vocabulary:
    """The lists only ever grow at the end, so that training can go on from older weights."""

    treebanks: list[str] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)
    # The forms that always have a capital, as their lemmas do.
    capitalised: list[str] = field(default_factory=list)
    # By treebank, in a vocabulary for many languages.
    inventories: dict[str, Inventory] = field(default_factory=dict)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Vocabulary":
        own = cls(**data)
        own.tags = [(upos, xpos, feats) for upos, xpos, feats in own.tags]
        own.inventories = {name: Inventory(*lists) for name, lists in own.inventories.items()}
        relations = (name.replace(LIFT_MARK, "", 1) for name in own.relations)
        check_labels([*relations, *map("".join, own.tags), *own.capitalised])
        return own

    def narrowed(self, inventory: Inventory) -> "Vocabulary":
        tags = [self.tags[number] for number in inventory.tags]
        # Some treebanks leave out the punctuation that people's texts have.
        if _PUNCTUATION in self.tags and all(tag[0] != _PUNCTUATION[0] for tag in tags):
            tags.append(_PUNCTUATION)
        return replace(self, tags=tags, capitalised=inventory.capitalised, inventories={})

    def tag_features(self) -> Array:
        """(tags, features): 1 where the tag has the feature."""
        columns = {feature: column for column, feature in enumerate(self.features)}
        table = np.zeros((len(self.tags), max(len(columns), 1)), np.float32)
        for row, (upos, xpos, feats) in enumerate(self.tags):
            own = (*features_of(upos, feats), XPOS + xpos)
            table[row, [columns[feature] for feature in own if feature in columns]] = 1
        return table
