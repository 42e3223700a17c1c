"""Which of UD's guidelines a parser is held to: the validator's, less those its treebank breaks."""

import json
from collections import Counter
from functools import cache
from importlib.resources import files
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

# What a larger share of the sentences do is the treebank's own way, and no slip.
_SLIPS = 0.015
VALIDATOR_CODES = {"nb": "no", "nn": "no"}


@cache
def _validator_data(name: str, key: str) -> dict[str, Any]:
    return dict(json.loads((files("udtools") / "data" / f"{name}.json").read_bytes())[key])


def _of_validator(language: str) -> Guidelines:
    code, features = VALIDATOR_CODES.get(language, language), dict[str, list[str]]()
    for name, entry in _validator_data("feats", "features").get(code, {}).items():
        permitted = [*entry["uvalues"], *entry["lvalues"]] * bool(entry["permitted"])
        for upos, values in entry["byupos"].items():
            own = (value for value, count in values.items() if count and value in permitted)
            features.setdefault(upos, []).extend(f"{name}={value}" for value in own)
    listed = _validator_data("deprels", "deprels").get(code, {})
    relations = [name for name, entry in listed.items() if entry["permitted"]]
    auxiliaries = _validator_data("data", "auxiliaries").get(code, {})
    copulas = [
        lemma
        for lemma, entry in auxiliaries.items()
        if any(use["function"].startswith("cop.") for use in entry["functions"])
    ]
    return Guidelines(features, relations or RELATIONS[:-1], list(auxiliaries), copulas)


def _common(items: list[Any], sentences: list[Sentence]) -> list[Any]:
    return [item for item, count in Counter(items).items() if count > _SLIPS * len(sentences)]


def learn_guidelines(language: str, sentences: list[Sentence]) -> Guidelines | None:
    """None for a treebank that does not follow UD."""
    upos, feats, relations = (column_of(sentences, name) for name in ("upos", "feats", "deprels"))
    if not set(upos) <= set(UPOS[:-1]) or _common(
        [r for r in relations if universal(r) == BLANK], sentences
    ):
        return None
    rules, lemmas = _of_validator(language), column_of(sentences, "lemmas")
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
    codes = map(tag_code, upos, feats), map(rules.relation_code, relations)
    tag_codes, relation_codes = (np.fromiter(each, np.int32) for each in codes)
    heads, known = np.array(column_of(sentences, "heads"), np.int32), np.zeros(len(upos), np.uint8)
    offsets, both = offsets_of(map(len, sentences)), (tag_codes, relation_codes)
    faults = rules.analysis(sentences, offsets, heads, both, lemmas, known).faults().tolist()
    broken = [
        (universal(relation), rule.name.lower())
        for relation, own in zip(relations, faults, strict=True)
        for rule in (Rule if own else ())
        if own & rule
    ]
    waived: dict[str, list[str]] = {}
    for relation, name in sorted(_common(broken, sentences)):
        waived.setdefault(relation, []).append(name)
    return Guidelines(rules.features, rules.relations, rules.auxiliaries, rules.copulas, waived)
