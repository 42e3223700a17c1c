"""Learning a parser's vocabulary from its treebanks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.lemma_scripts import UNCHANGED, Script, find_script
from udpipe_swap.model.vocabulary import (
    ANY_TREEBANK,
    ROOT,
    Inventory,
    Tag,
    Vocabulary,
    features_of,
    tags_of,
)

_MOST_SCRIPTS_AMONG_MANY = 400
# What this share of the treebanks have in common serves a language that has none.
_COMMON_SHARE = 0.04
script_for = lru_cache(1 << 20)(find_script)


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
    _extend(vocabulary.scripts, [UNCHANGED])


def _common_scripts(sentences: Iterable[Sentence], most: int) -> set[Script]:
    pairs = {pair for s in sentences for pair in zip(s.forms, s.lemmas, strict=True)}
    scripts = Counter(script_for(*pair) for pair in sorted(pairs) if pair[1] != BLANK)
    return {script for script, count in scripts.most_common(most) if script and count > 1}


def _lemma_counts(sentences: list[Sentence]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    words = Counter(w for s in sentences for w in zip(s.forms, s.lemmas, tags_of(s), strict=True))
    for (form, lemma, (upos, _, feats)), count in words.items():
        if lemma != BLANK:
            counts[f"{form}\t{upos}"][lemma] += count
            counts[f"{form}\t{upos}\t{feats}"][lemma] += count
    return counts


def _lemma_dictionary(counts: dict[str, Counter[str]]) -> dict[str, str]:
    best = {key: max(lemmas, key=lemmas.__getitem__) for key, lemmas in counts.items()}
    return {key: lemma for key, lemma in best.items() if best.get(key.rpartition("\t")[0]) != lemma}


def learn(vocabulary: Vocabulary, treebanks: dict[str, list[Sentence]], scripts: int) -> None:
    """Add what one language's treebanks hold. The first one's lemmas prevail."""
    _add_labels(vocabulary, treebanks)
    sentences = (sentence for treebank in treebanks.values() for sentence in treebank)
    _extend(vocabulary.scripts, _common_scripts(sentences, scripts))
    for treebank in reversed(treebanks.values()):
        vocabulary.lemmas |= _lemma_dictionary(_lemma_counts(treebank))


def give_commonest_xpos(vocabulary: Vocabulary, gold: list[Sentence]) -> None:
    """For a tagger that cannot tell apart the tags that differ only in XPOS."""
    counts = Counter(tag for sentence in gold for tag in tags_of(sentence))
    commonest = {tag[::2]: tag for tag in sorted(counts, key=counts.__getitem__)}
    vocabulary.tags = list(dict.fromkeys(commonest.get(tag[::2], tag) for tag in vocabulary.tags))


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
    scripts = {
        name: _common_scripts(sentences, _MOST_SCRIPTS_AMONG_MANY) | {UNCHANGED}
        for name, sentences in treebanks.items()
    }
    _extend(vocabulary.scripts, set().union(*scripts.values()))
    script_numbers = {script: number for number, script in enumerate(vocabulary.scripts)}
    tag_numbers = {tag: number for number, tag in enumerate(vocabulary.tags)}
    table = vocabulary.tag_features() > 0
    upos = np.array([tag[0] for tag in vocabulary.tags])
    vocabulary.inventories, users = {}, Counter[Any]()
    for name, sentences in treebanks.items():
        seen = [tag_numbers[t] for t in {t for s in sentences for t in tags_of(s)} & {*tag_numbers}]
        # A small treebank lacks many tags that its own features make, and that others show.
        tags = [
            rows[~table[rows][:, ~table[np.intersect1d(rows, seen)].any(axis=0)].any(axis=1)]
            for rows in (np.flatnonzero(upos == each) for each in set(upos[seen]))
        ]
        counts = _lemma_counts(sentences)
        # The network knows a regular word that it met once as well as a dictionary would.
        lemmas = {
            key: lemma
            for key, lemma in _lemma_dictionary(counts).items()
            if counts[key].total() > 1 or script_for(key.split("\t")[0], lemma) not in scripts[name]
        }
        relations = sorted({relation for s in sentences for relation in s.deprels})
        numbers = sorted(script_numbers[script] for script in scripts[name])
        own = sorted(number for rows in tags for number in rows.tolist())
        vocabulary.inventories[name] = Inventory(own or [0], relations, numbers, lemmas)
        users.update([*seen, *(pair for pair in lemmas.items() if not pair[0][0].isalpha())])
    common = [item for item, count in users.items() if count > _COMMON_SHARE * len(treebanks)]
    vocabulary.inventories[ANY_TREEBANK] = Inventory(
        sorted(item for item in common if isinstance(item, int)),
        [],
        [script_numbers[UNCHANGED]],
        dict(sorted(item for item in common if isinstance(item, tuple))),
    )
