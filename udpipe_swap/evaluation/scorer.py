"""The official scorer, `udtools.udeval`, with the 2017 edition, no punctuation and exact match."""

import io
import sys
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os.path import commonprefix
from pathlib import Path
from typing import Any

from udpipe_swap.corpus.conllu_format import read_conllu_file
from udpipe_swap.corpus.limits import MAX_SENTENCE_WORDS
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.errors import InputError, require_choice
from udpipe_swap.evaluation.alignment import align, count_exact_matches, score_without
from udpipe_swap.evaluation.faults import require_trees

METRICS = {
    "2018": (
        "Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "UAS", "LAS",
        "CLAS", "MLAS", "BLEX",
    ),
    "2017": (
        "Tokens", "Sentences", "Words", "UPOS", "XPOS", "Feats", "AllTags", "Lemmas", "UAS", "LAS",
        "CLAS",
    ),
}  # fmt: skip
_CONTEXT_CHARACTERS = 20


@dataclass(frozen=True)
class Score:
    """From 0 to 100."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, correct: int, gold: int, system: int) -> "Score":
        def percent(part: int, whole: int) -> float:
            return 100 * (part / whole) if whole else 0.0

        return cls(
            percent(correct, system), percent(correct, gold), percent(2 * correct, gold + system)
        )


class _Side:
    """One file, as the scorer holds it, and the sentence of each of its characters."""

    def __init__(self, name: str, sentences: list[Sentence], edition: str) -> None:
        from udtools import udeval

        self.name, self.sentences = name, sentences
        # Enhanced dependencies are not scored, so a fault in them should not stop the rest.
        basic = (replace(s, deps=[BLANK] * len(s), empty_nodes=[]) for s in sentences)
        text = "".join(sentence.conllu_rows() for sentence in basic)
        try:
            self.loaded: Any = udeval.load_conllu(io.StringIO(text), name, {})
        except udeval.UDError as error:
            raise InputError(f"{name}: {error}") from None
        self.token_lines = [
            sentence.line_of(first) - (last > first)
            for sentence in sentences
            for _, _, first, last in sentence.surface()
        ]
        self.surface = [form for sentence in sentences for form, _, _, _ in sentence.surface()]
        if edition == "2017":
            words = [word for s in sentences for word in zip(s.lemmas, s.feats, strict=True)]
            for word, (lemma, feats) in zip(self.loaded.words, words, strict=True):
                # In 2017 all features counted, and a gold lemma _ was no wildcard.
                word.columns[udeval.FEATS], word.columns[udeval.LEMMA] = feats, f"={lemma}"

    def text(self, edition: str) -> str:
        """What has to be the same in both files."""
        is_old = edition == "2017"
        return "".join(self.surface).replace(" ", "") if is_old else "".join(self.loaded.characters)

    def place(self, character: int, text: str) -> str:
        if character >= len(text):
            return f"{self.name}:{self.token_lines[-1] if self.token_lines else 1} has ended"
        token = bisect_right([span.start for span in self.loaded.tokens], character) - 1
        sentence = self.sentences[
            bisect_right([s.start for s in self.loaded.sentences], character) - 1
        ]
        where = f" (sentence {sentence.sent_id})" if sentence.sent_id else ""
        ahead = text[character : character + _CONTEXT_CHARACTERS]
        line, form = self.token_lines[token], self.surface[token]
        return f"{self.name}:{line}{where} has {form!r}, going on {ahead!r}"


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """The script recurses up each tree."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + MAX_SENTENCE_WORDS)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def score_files(
    gold: Path, system: Path, edition: str = "2018", punctuation: bool = True
) -> dict[str, Score]:
    require_choice("edition", edition, list(METRICS))
    files = {path: read_conllu_file(path) for path in (gold, system)}
    if not files[gold]:
        raise InputError(f"{gold}: the file has no sentences")
    require_trees(files)
    return score_sentences(
        files[gold], files[system], edition, punctuation, (str(gold), str(system))
    )


def load_pair(
    gold: list[Sentence], system: list[Sentence], edition: str, names: tuple[str, str]
) -> tuple[Any, Any]:
    """Both files as the scorer holds them, if their texts are the same."""
    with _deep_recursion():
        sides = _Side(names[0], gold, edition), _Side(names[1], system, edition)
    texts = [side.text(edition) for side in sides]
    if texts[0] != texts[1]:
        character = len(commonprefix(texts))
        places = (side.place(character, text) for side, text in zip(sides, texts, strict=True))
        raise InputError(f"the two files' texts differ: {'; '.join(places)}")
    return sides[0].loaded, sides[1].loaded


def score_sentences(
    gold: list[Sentence],
    system: list[Sentence],
    edition: str = "2018",
    punctuation: bool = True,
    names: tuple[str, str] = ("gold", "system"),
) -> dict[str, Score]:
    from udtools import udeval

    files = load_pair(gold, system, edition, names)
    counts = udeval.evaluate(*files)
    partners = align(*files)
    left_out = set()
    if not punctuation:
        left_out = {word for word in files[0].words if word.columns[udeval.UPOS] == "PUNCT"}
        by_span = {name: counts[name] for name in ("Tokens", "Sentences")}
        counts = score_without(left_out, partners, *files) | by_span
    counts["Feats"] = counts["UFeats"]
    scores = {
        name: Score.of(counts[name].correct, counts[name].gold_total, counts[name].system_total)
        for name in METRICS[edition]
    }
    exact = count_exact_matches(left_out, partners, *files)
    return scores | {"ExactMatch": Score.of(exact, len(gold), len(system))}
