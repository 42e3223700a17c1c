"""Comparing systems on one gold file: significance, and where each one errs."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from udpipe_swap.corpus.conllu_format import read_conllu_file
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.tables import as_markdown, as_tsv
from udpipe_swap.errors import InputError
from udpipe_swap.evaluation.alignment import align, is_rightly_attached
from udpipe_swap.evaluation.faults import require_trees
from udpipe_swap.evaluation.plots import save_dot_plot
from udpipe_swap.evaluation.scorer import load_pair
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.system.files import write_atomically
from udpipe_swap.trees.projectivity import nonprojective_words

Table = list[dict[str, Any]]
_LENGTHS = {0: "root", 1: "1", 2: "2", 3: "3-4", 5: "5-7", 8: "8-14", 15: "15 or more"}
_BREAKDOWNS = ("length", "relation", "projectivity")


@dataclass
class _Marks:
    """Whether each gold word is rightly attached, and each gold sentence's F1 counts."""

    is_right: Array
    correct: Array
    total: Array


def _mark(
    gold: list[Sentence], system: list[Sentence], names: tuple[str, str], counted: Array
) -> _Marks:
    gold_file, system_file = load_pair(gold, system, "2018", names)
    partners, starts = align(gold_file, system_file), [span.start for span in gold_file.sentences]
    is_right = np.array([is_rightly_attached(word, partners) for word in gold_file.words])
    excused = {
        partners.get(word)
        for word, counts in zip(gold_file.words, counted, strict=True)
        if not counts
    }
    found = [
        bisect_right(starts, word.span.start) - 1
        for word in system_file.words
        if word not in excused
    ]
    owners = np.repeat(np.arange(len(gold)), [len(sentence) for sentence in gold])
    total = np.bincount(owners, counted) + np.bincount(found, minlength=len(gold))
    return _Marks(is_right, np.bincount(owners, is_right & counted), total)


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


def _categories(gold: list[Sentence]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {name: [] for name in _BREAKDOWNS}
    for sentence in gold:
        crossing = set(nonprojective_words(sentence.heads))
        for word, (head, relation) in enumerate(
            zip(sentence.heads, sentence.deprels, strict=True), 1
        ):
            length = abs(head - word) if head else 0
            columns["length"].append(_LENGTHS[max(least for least in _LENGTHS if least <= length)])
            columns["relation"].append(relation.split(":")[0])
            columns["projectivity"].append("non-projective" if word in crossing else "projective")
    return columns


def compare_files(
    gold_path: Path,
    system_paths: list[Path],
    punctuation: bool = True,
    samples: int = 10_000,
    seed: int = 1,
) -> dict[str, Table]:
    """The tables `systems` and `pairs`, and one of error rates for each breakdown."""
    files = {path: read_conllu_file(path) for path in (gold_path, *system_paths)}
    require_trees(files)
    gold = files[gold_path]
    if not gold:
        raise InputError(f"{gold_path}: the file has no sentences")
    counted = np.array(
        [punctuation or tag != "PUNCT" for sentence in gold for tag in sentence.upos]
    )
    marks: dict[str, _Marks] = {}
    for number, path in enumerate(system_paths, 1):
        name = (
            str(path) if str(path) not in {*marks, *_BREAKDOWNS, "words"} else f"{path} ({number})"
        )
        marks[name] = _mark(gold, files[path], (str(gold_path), str(path)), counted)
    tables = dict(zip(("systems", "pairs"), _significance(marks, samples, seed), strict=True))
    for breakdown, column in _categories(gold).items():
        values = np.array(column)
        sizes = Counter(values[counted].tolist())
        order = _LENGTHS.values() if breakdown == "length" else dict(sizes.most_common())
        tables[breakdown] = [
            {breakdown: value, "words": sizes[value]}
            | {
                name: 100 * (~each.is_right[counted & (values == value)]).mean()
                for name, each in marks.items()
            }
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
