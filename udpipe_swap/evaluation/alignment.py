"""The official scorer's alignment of words, and the measures that need it.

`gold` and `system` are files as `udeval.load_conllu` returns them.
"""

from bisect import bisect_right
from collections import defaultdict
from types import SimpleNamespace
from typing import Any


class _Witness:
    """Stands in for a word's XPOS, and notes which other word the scorer compares it with."""

    def __init__(self, word: Any, partners: dict[Any, Any]) -> None:
        self.word, self.partners = word, partners

    def __eq__(self, other: object) -> bool:
        assert isinstance(other, _Witness)
        self.partners[self.word] = other.word
        return True


def align(gold: Any, system: Any) -> dict[Any, Any]:
    """Each aligned gold word's system word. The scorer keeps its alignment to itself."""
    from udtools import udeval

    partners: dict[Any, Any] = {}
    words = gold.words + system.words
    tags = [word.columns[udeval.XPOS] for word in words]
    for word in words:
        word.columns[udeval.XPOS] = _Witness(word, partners)
    udeval.evaluate(gold, system)
    for word, tag in zip(words, tags, strict=True):
        word.columns[udeval.XPOS] = tag
    return partners


def score_without(
    left_out: set[Any], partners: dict[Any, Any], gold: Any, system: Any
) -> dict[str, Any]:
    """Counts for the word metrics with some gold words, and their partners, taken out.

    They stay in the files, for they may be heads. They are made wrong in every column, so that
    they never count as correct, and are then taken off the totals.
    """
    from udtools import udeval

    pairs = [(word, partners[word]) for word in left_out if word in partners]
    saved = [(word, word.columns, word.parent, word.is_content_deprel) for word in left_out]
    saved += [(word, word.columns, word.parent, word.is_content_deprel) for _, word in pairs]
    for word, columns, _, _ in saved:
        word.is_content_deprel = False
        if word in left_out:
            word.columns = [*columns[: udeval.LEMMA], *[object()] * 4, *columns[udeval.HEAD :]]
            word.parent = object()
    counts = udeval.evaluate(gold, system)
    for word, *state in saved:
        word.columns, word.parent, word.is_content_deprel = state
    for name in ("Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "UAS", "LAS"):
        counts[name] = SimpleNamespace(
            correct=counts[name].correct - len(pairs) * (name == "Words"),
            gold_total=counts[name].gold_total - len(left_out),
            system_total=counts[name].system_total - len(pairs),
        )
    return dict(counts)


def _by_sentence(file: Any) -> dict[tuple[int, int], list[Any]]:
    starts = [sentence.start for sentence in file.sentences]
    words = defaultdict(list)
    for word in file.words:
        sentence = file.sentences[bisect_right(starts, word.span.start) - 1]
        words[sentence.start, sentence.end].append(word)
    return words


def is_rightly_attached(word: Any, partners: dict[Any, Any]) -> bool:
    """Whether a gold word counts towards LAS."""
    from udtools.udeval import DEPREL

    found = partners.get(word)
    if found is None or found.columns[DEPREL] != word.columns[DEPREL]:
        return False
    return found.parent is (None if word.parent is None else partners.get(word.parent, word))


def count_exact_matches(
    left_out: set[Any], partners: dict[Any, Any], gold: Any, system: Any
) -> int:
    """The sentences with the right extent and words, and every head and relation right."""
    found, matches = _by_sentence(system), 0
    for extent, words in _by_sentence(gold).items():
        excused = sum(word in partners for word in words if word in left_out)
        counted = [word for word in words if word not in left_out]
        if extent in found and len(found[extent]) - excused == len(counted):
            matches += all(is_rightly_attached(word, partners) for word in counted)
    return matches
