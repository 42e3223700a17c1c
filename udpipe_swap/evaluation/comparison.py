"""Comparing systems on one gold file: significance, and where each one errs."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from udpipe_swap.corpus.formats.conllu import stream_conllu_file
from udpipe_swap.corpus.tables import as_markdown, as_tsv
from udpipe_swap.evaluation.alignment import stretches
from udpipe_swap.evaluation.faults import require_trees
from udpipe_swap.evaluation.plots import save_dot_plot
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.system.files import write_atomically
from udpipe_swap.trees.projectivity import nonprojective_words

Table = list[dict[str, Any]]
_LENGTHS = {0: "root", 1: "1", 2: "2", 3: "3-4", 5: "5-7", 8: "8-14", 15: "15 or more"}
_BREAKDOWNS = ("length", "relation", "projectivity")


@dataclass
class _Marks:
    """Whether each scored gold word is rightly attached, and each gold sentence's F1 counts."""

    is_right: Array
    correct: Array
    total: Array


def _mark(gold: Path, system: Path, punctuation: bool) -> _Marks:
    is_right, correct, total = bytearray(), list[int](), list[int]()
    files = map(stream_conllu_file, (gold, system))
    for stretch in stretches(next(files), next(files), (str(gold), str(system))):
        right, left_out = stretch.rightly_attached(), stretch.left_out(punctuation)
        starts = [start for start, _ in stretch.gold.sentence_spans]
        found = Counter(
            bisect_right(starts, start) - 1
            for (start, _), word in zip(stretch.system.word_spans, stretch.gold_words, strict=False)
            if word not in left_out
        )
        for number, words in enumerate(stretch.gold.ranges()):
            marks = [word in right for word in words if word not in left_out]
            is_right.extend(marks)
            correct.append(sum(marks))
            total.append(len(marks) + found[number])
    return _Marks(np.frombuffer(is_right, bool), np.array(correct, float), np.array(total, float))


def holm(p_values: list[float]) -> list[float]:
    """Bonferroni-Holm adjusted p-values, in the same order."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return list(adjusted.clip(max=1).tolist())


def _significance(marks: dict[str, _Marks], samples: int, seed: int) -> tuple[Table, Table]:
    """The paired bootstrap over gold sentences, two-sided."""
    correct = np.array([each.correct for each in marks.values()])
    total = np.array([each.total for each in marks.values()])
    random, size = np.random.default_rng(seed), correct.shape[1]
    counts = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(samples))
    resampled = np.array(
        [200 * (correct @ drawn) / np.maximum(total @ drawn, 1) for drawn in counts]
    )
    las, names = 200 * correct.sum(axis=1) / np.maximum(total.sum(axis=1), 1), list(marks)
    lows, highs = np.percentile(resampled, [2.5, 97.5], axis=0)
    systems = [
        {"system": name, "LAS": las[n], "95% from": lows[n], "to": highs[n]}
        for n, name in enumerate(names)
    ]
    pairs: Table = []
    for first, second in combinations(range(len(names)), 2):
        lead, leads = las[first] - las[second], resampled[:, first] - resampled[:, second]
        p_value = float(1 + (abs(leads - lead) >= abs(lead)).sum()) / (1 + samples)
        pairs.append(
            {"first": names[first], "second": names[second], "difference": lead, "p": p_value}
        )
    for pair, adjusted in zip(pairs, holm([pair["p"] for pair in pairs]), strict=True):
        pair["Holm p"] = adjusted
    return systems, pairs


def _categories(gold: Path, punctuation: bool) -> Iterator[tuple[str, str, str]]:
    """Each scored word's class in each breakdown."""
    for sentence in stream_conllu_file(gold):
        crossing = set(nonprojective_words(sentence.heads))
        words = zip(sentence.heads, sentence.deprels, sentence.upos, strict=True)
        for word, (head, relation, upos) in enumerate(words, 1):
            if punctuation or upos != "PUNCT":
                length = abs(head - word) if head else 0
                yield (
                    _LENGTHS[max(least for least in _LENGTHS if least <= length)],
                    relation.split(":")[0],
                    "non-projective" if word in crossing else "projective",
                )


def compare_files(
    gold_path: Path,
    system_paths: list[Path],
    punctuation: bool = True,
    samples: int = 10_000,
    seed: int = 1,
) -> dict[str, Table]:
    """The tables `systems` and `pairs`, and one of error rates for each breakdown."""
    require_trees({path: stream_conllu_file(path) for path in (gold_path, *system_paths)})
    marks: dict[str, _Marks] = {}
    for number, path in enumerate(system_paths, 1):
        name = (
            str(path) if str(path) not in {*marks, *_BREAKDOWNS, "words"} else f"{path} ({number})"
        )
        marks[name] = _mark(gold_path, path, punctuation)
    tables = dict(zip(("systems", "pairs"), _significance(marks, samples, seed), strict=True))
    kinds: dict[tuple[str, str, str], int] = {}
    words = np.array([kinds.setdefault(k, len(kinds)) for k in _categories(gold_path, punctuation)])
    for column, breakdown in enumerate(_BREAKDOWNS):
        members = {
            value: np.isin(words, [n for kind, n in kinds.items() if kind[column] == value])
            for value in dict.fromkeys(kind[column] for kind in kinds)
        }
        sizes = Counter({value: int(chosen.sum()) for value, chosen in members.items()})
        order = _LENGTHS.values() if breakdown == "length" else dict(sizes.most_common())
        tables[breakdown] = [
            {breakdown: value, "words": sizes[value]}
            | {name: 100 * (~each.is_right[members[value]]).mean() for name, each in marks.items()}
            for value in order
            if sizes[value]
        ]
    return tables


def _printable(table: Table) -> Table:
    return [
        row | {name: f"{row[name]:.4f}" for name in ("p", "Holm p") if "first" in row}
        for row in table
    ]


def as_report(tables: dict[str, Table]) -> str:
    titles = {"systems": "LAS", "pairs": "Paired bootstrap, with the Bonferroni-Holm correction"}
    errors = "Gold words with a wrong head or relation, in percent, by "
    return "\n".join(
        f"## {titles.get(name, errors + name)}\n\n" + as_markdown(_printable(table))
        for name, table in tables.items()
        if table
    )


def save_comparison(tables: dict[str, Table], folder: Path) -> None:
    for name, table in tables.items():
        if table:
            write_atomically(folder / f"{name}.tsv", as_tsv(_printable(table), list(table[0])))
        if table and name in _BREAKDOWNS:
            series = {
                system: {row[name]: row[system] for row in table} for system in list(table[0])[2:]
            }
            save_dot_plot(folder / f"{name}.svg", series, f"errors by {name}, in percent")
