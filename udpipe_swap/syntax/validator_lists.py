"""What UD's validator allows in each language."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_CODES = {"nb": "no", "nn": "no"}


def validator_code(language: str) -> str:
    return _CODES.get(language, language)


@cache
def validator_list(file: str, key: str, language: str) -> dict[str, Any]:
    """Empty for a language that it does not know. Importing the validator would slow the start."""
    package = find_spec("udtools")
    assert package and package.origin
    lists = json.loads((Path(package.origin).with_name("data") / f"{file}.json").read_bytes())
    return dict(lists[key].get(validator_code(language), {}))


@cache
def enhanced_labels(language: str) -> frozenset[str]:
    listed = validator_list("deprels", "deprels", language)
    relations = [name for name, entry in listed.items() if entry["permitted"]]
    suffixes: dict[str, list[str]] = {"nsubj": ["xsubj"], "csubj": ["xsubj"]}
    for marker, entry in validator_list("edeprels", "edeprels", language).items():
        for relation in entry["extends"]:
            suffixes.setdefault(relation, []).append(marker)
    extended = (
        f"{relation}:{suffix}"
        for relation in relations
        for suffix in suffixes.get(relation.partition(":")[0], ())
    )
    return frozenset([*relations, *extended])
