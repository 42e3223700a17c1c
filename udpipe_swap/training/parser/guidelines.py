"""Which of UD's guidelines a parser is held to: the validator's, less those its treebank breaks."""

from collections import Counter
from functools import cache
from typing import Any

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence, column_of
from udpipe_swap.kernels.arrays import offsets_of
from udpipe_swap.model.constraints.guidelines import (
    RELATIONS,
    UPOS,
    Guidelines,
    tag_code,
    universal,
)
from udpipe_swap.model.constraints.repair import Rule
from udpipe_swap.model.orthography import as_read
from udpipe_swap.syntax.validator_lists import validator_list

# What a larger share of the sentences do is the treebank's own way, and no slip.
_SLIPS = 0.015
# A rule is waived only if keeping it could cost more than this share of the arcs.
_COST = 0.005


def validators_guidelines(language: str) -> Guidelines:
    features: dict[str, list[str]] = {}
    for name, entry in validator_list("feats", "features", language).items():
        permitted = [*entry["uvalues"], *entry["lvalues"]] * bool(entry["permitted"])
        for upos, values in entry["byupos"].items():
            own = (value for value, count in values.items() if count and value in permitted)
            features.setdefault(upos, []).extend(f"{name}={value}" for value in own)
    listed = validator_list("deprels", "deprels", language)
    relations = [name for name, entry in listed.items() if entry["permitted"]]
    uses = {
        lemma: {use["function"] for use in entry["functions"]}
        for lemma, entry in validator_list("data", "auxiliaries", language).items()
    }
    auxiliaries = [lemma for lemma, own in uses.items() if own - {"cop.PRON"}]
    copulas = [lemma for lemma, own in uses.items() if own & {"cop.AUX", "cop.PRON"}]
    return Guidelines(features, relations or RELATIONS[:-1], auxiliaries, copulas)


def _common(items: list[Any], sentences: list[Sentence]) -> list[Any]:
    return [item for item, count in Counter(items).items() if count > _SLIPS * len(sentences)]


def learn_guidelines(language: str, sentences: list[Sentence]) -> Guidelines | None:
    """None for a treebank that does not follow UD."""
    upos, feats, relations = (column_of(sentences, name) for name in ("upos", "feats", "deprels"))
    if not set(upos) <= set(UPOS[:-1]) or _common(
        [r for r in relations if universal(r) == BLANK], sentences
    ):
        return None
    rules, lemmas = validators_guidelines(language), column_of(sentences, "lemmas")
    pairs = [
        (tag, f"{name}={value}")
        for tag, features in zip(upos, feats, strict=True)
        for name, _, values in (feature.partition("=") for feature in features.split("|"))
        for value in values.split(",") * bool(values)
    ]
    words = list(zip(lemmas, upos, relations, strict=True))
    extras = (
        pairs,
        relations,
        [w for w in words if w[1] == "AUX"],
        [w for w in words if w[2] == "cop"],
    )
    # Where the validator knows nothing of the language, the treebank is all there is to go by.
    pairs, names, auxiliaries, copulas = (
        _common(items, sentences if rules.features else []) for items in extras
    )
    for tag, feature in pairs:
        rules.features[tag] = sorted({*rules.features.get(tag, ()), feature})
    for listed, more in (
        (rules.relations, names),
        (rules.auxiliaries, auxiliaries),
        (rules.copulas, copulas),
    ):
        own = [item if isinstance(item, str) else item[0] for item in more]
        listed[:] = sorted({*listed, *own, *as_read(listed, language)})
    waived: dict[str, list[str]] = {}
    for (relation, rule), count in sorted(broken_rules(rules, sentences).items()):
        if count > _COST * len(upos):
            waived.setdefault(relation, []).append(rule)
    return Guidelines(rules.features, rules.relations, rules.auxiliaries, rules.copulas, waived)


def faults_of(rules: Guidelines, sentences: list[Sentence]) -> list[int]:
    """For each word, the `Rule`s that it breaks."""
    upos, feats, relations = (column_of(sentences, name) for name in ("upos", "feats", "deprels"))
    codes = map(cache(tag_code), upos, feats), map(cache(rules.relation_code), relations)
    tag_codes, relation_codes = (np.fromiter(each, np.int32) for each in codes)
    heads, known = np.array(column_of(sentences, "heads"), np.int32), np.zeros(len(upos), np.uint8)
    offsets, lemmas = offsets_of(map(len, sentences)), column_of(sentences, "lemmas")
    analysis = rules.analysis(sentences, offsets, heads, (tag_codes, relation_codes), lemmas, known)
    return list(analysis.faults().tolist())


def broken_rules(rules: Guidelines, sentences: list[Sentence]) -> Counter[tuple[str, str]]:
    """How many words of each universal relation break each rule."""
    words = zip(column_of(sentences, "deprels"), faults_of(rules, sentences), strict=True)
    return Counter(
        (universal(relation), rule.name.lower())
        for relation, faults in words
        for rule in (Rule if faults else ())
        if faults & rule
    )
