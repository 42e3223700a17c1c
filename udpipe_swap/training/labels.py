"""Labels that UD does not have. A pack would learn them and write them, so they are named."""

import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.constraints.guidelines import UPOS, universal

log = logging.getLogger(__name__)

_MOST_NAMED = 30


@cache
def _unknown(upos: str, relation: str) -> list[str]:
    is_relation = relation == BLANK or universal(relation) != BLANK
    return [f"UPOS {upos}"] * (upos not in UPOS) + [f"DEPREL {relation}"] * (not is_relation)


def _unknown_labels(path: Path, sentences: list[Sentence]) -> Iterator[tuple[str, str]]:
    for sentence in sentences:
        for word, labels in enumerate(map(_unknown, sentence.upos, sentence.deprels), 1):
            yield from ((label, f"{path}:{sentence.line_of(word)}") for label in labels)


def name_unknown_labels(files: dict[Path, list[Sentence]]) -> None:
    places: dict[str, str] = {}
    for path, sentences in files.items():
        for label, place in _unknown_labels(path, sentences):
            places.setdefault(label, place)
    if places:
        lines = [f"{place}: {label}" for label, place in places.items()][:_MOST_NAMED]
        lines += [f"and {len(places) - _MOST_NAMED} more"] * (len(places) > _MOST_NAMED)
        cause = "UD does not have these labels, and the pack will write them as it learns them"
        log.warning("%s:\n%s", cause, "\n".join(lines))
