"""Learning a parser's vocabulary from its treebanks."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.orthography import always_capitalised
from udpipe_swap.model.vocabulary import (
    ANY_TREEBANK,
    ROOT,
    XPOS,
    Inventory,
    Tag,
    Vocabulary,
    features_of,
    tags_of,
)
from udpipe_swap.packs.pack import language_of

_MOST_CAPITALISED, _MOST_CAPITALISED_AMONG_MANY = 10_000, 300
_MOST_XPOS = 200
# What this share of the treebanks have in common serves a language that has none.
_COMMON_SHARE = 0.04


def _extend(known: list[Any], new: Iterable[Any]) -> None:
    """A list only grows at its end, so that training can go on from older weights."""
    known += sorted(set(new) - set(known))


def _add_tags(vocabulary: Vocabulary, tags: Iterable[Tag]) -> None:
    _extend(vocabulary.tags, tags)
    features = (name for upos, _, feats in vocabulary.tags for name in features_of(upos, feats))
    _extend(vocabulary.features, features)


def _add_labels(vocabulary: Vocabulary, treebanks: dict[str, list[Sentence]]) -> None:
    sentences = [sentence for treebank in treebanks.values() for sentence in treebank]
    vocabulary.treebanks += [name for name in treebanks if name not in vocabulary.treebanks]
    tags = {tag for sentence in sentences for tag in tags_of(sentence)}
    _add_tags(vocabulary, {tag for tag in tags if tag[0] != BLANK} or tags)
    names = {name for sentence in sentences for name in sentence.deprels}
    _extend(vocabulary.relations, (n for n in names if n.split(":")[0] not in (ROOT, BLANK)))
    # Two subjects may not share a head, so there must be some other relation to give.
    _extend(vocabulary.relations, ["dep"])


def _capitalised(sentences: Iterable[Sentence], language: str) -> list[str]:
    """The commonest first."""
    words = Counter(word for s in sentences for word in zip(s.forms, s.lemmas, strict=True))
    return always_capitalised((word for word, _ in words.most_common()), language)


def learn(vocabulary: Vocabulary, treebanks: dict[str, list[Sentence]], language: str) -> None:
    """Add what one language's treebanks hold."""
    _add_labels(vocabulary, treebanks)
    sentences = (sentence for treebank in treebanks.values() for sentence in treebank)
    _extend(vocabulary.capitalised, _capitalised(sentences, language)[:_MOST_CAPITALISED])


def give_xpos(vocabulary: Vocabulary, gold: list[Sentence]) -> None:
    """For a tagger that predicts features one by one. A small set of XPOS becomes one more.

    In a large one, each set of features gets the XPOS that it most often has.
    """
    counts = Counter(tag for sentence in gold for tag in tags_of(sentence))
    commonest: dict[tuple[str, ...], str] = {}
    for (upos, xpos, feats), _ in reversed(counts.most_common()):
        commonest[upos, feats] = commonest[upos,] = xpos
    tags = [
        (upos, commonest.get((upos, feats)) or commonest.get((upos,), xpos), feats)
        for upos, xpos, feats in vocabulary.tags
    ]
    if 1 < len(values := {xpos for _, xpos, _ in counts}) <= _MOST_XPOS:
        tags += sorted(tag for tag in counts if tag[0] != BLANK)
        _extend(vocabulary.features, (XPOS + xpos for xpos in values))
    vocabulary.tags = list(dict.fromkeys(tags))


def learn_from_teacher(vocabulary: Vocabulary, labelled: list[Sentence], least: int) -> None:
    """The universal tags and relations that gold has no form of.

    With `least`, also the sets of features that gold lacks and the teacher gave so many times.
    """
    counts = Counter(tag for sentence in labelled for tag in tags_of(sentence))
    known_upos = {upos for upos, _, _ in vocabulary.tags}
    known = {(upos, feats) for upos, _, feats in vocabulary.tags}
    common = [tag for tag in counts if 0 < least <= counts[tag] and tag[::2] not in known]
    _add_tags(vocabulary, common + [tag for tag in counts if tag[0] not in known_upos])
    universal = {ROOT, *(name.split(":")[0] for name in vocabulary.relations)}
    names = {name for sentence in labelled for name in sentence.deprels}
    _extend(vocabulary.relations, (n for n in names if n.split(":")[0] not in universal))


def learn_inventories(vocabulary: Vocabulary, treebanks: dict[str, list[Sentence]]) -> None:
    """Add what many languages' treebanks hold, and keep an inventory of these alone."""
    _add_labels(vocabulary, {ANY_TREEBANK: [], **treebanks})
    tag_numbers = {tag: number for number, tag in enumerate(vocabulary.tags)}
    table = vocabulary.tag_features() > 0
    upos = np.array([tag[0] for tag in vocabulary.tags])
    vocabulary.inventories, users = {}, Counter[int]()
    for name, sentences in treebanks.items():
        seen = [tag_numbers[t] for t in {t for s in sentences for t in tags_of(s)} & {*tag_numbers}]
        # A small treebank lacks many tags that its own features make, and that others show.
        tags = [
            rows[~table[rows][:, ~table[np.intersect1d(rows, seen)].any(axis=0)].any(axis=1)]
            for rows in (np.flatnonzero(upos == each) for each in set(upos[seen]))
        ]
        capitalised = _capitalised(sentences, language_of(name))[:_MOST_CAPITALISED_AMONG_MANY]
        relations = sorted({relation for s in sentences for relation in s.deprels})
        own = sorted(number for rows in tags for number in rows.tolist())
        vocabulary.inventories[name] = Inventory(own or [0], relations, capitalised)
        users.update(seen)
    common = [tag for tag, count in users.items() if count > _COMMON_SHARE * len(treebanks)]
    vocabulary.inventories[ANY_TREEBANK] = Inventory(sorted(common), [], [])
