"""Repeats one of the papers' experiments, on gold tokens. Trained parsers are kept and reused."""

import argparse
import time
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from statistics import median

import torch
from experiment_plans import EXPERIMENTS, Experiment, Settings
from measure import write_table

from udpipe_swap import Document, Sentence
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.evaluation.comparison import compare_files
from udpipe_swap.evaluation.plots import save_dot_plot
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.model.annotator import Annotator, Request
from udpipe_swap.packs import assembly
from udpipe_swap.packs.pack import MANIFEST, Pack
from udpipe_swap.packs.parts.parser import load_annotator, save_parser
from udpipe_swap.system.process import spare_the_collector, tune_process
from udpipe_swap.training.data import TrainingData
from udpipe_swap.training.job import Job
from udpipe_swap.training.settings import Recipe, build_recipe
from udpipe_swap.training.stages.parser import ParserTraining
from udpipe_swap.transitions import SYSTEMS
from udpipe_swap.transitions.steps import oracle_moves, replay

HERE = Path(__file__).parent
ENGLISH_WORDS = 50_000
TIMED_PASSES = 9
Row = dict[str, object]


def find_files(data: Path, code: str) -> tuple[list[Sentence], Path]:
    """The training trees, and the dev file; for a treebank that has none, its test file."""
    release = data / ("ud-1.3" if code == "eu" else "ud-2.2")
    path = next(release.glob(f"*/{code}-ud-train.conllu")).resolve()
    train, dev = read_conllu_file(path), path.with_name(f"{code}-ud-dev.conllu")
    if code == "en_ewt":
        train = train[:: round(sum(map(len, train)) / ENGLISH_WORDS) or 1]
    return train, dev if dev.exists() else path.with_name(f"{code}-ud-test.conllu")


def trained(folder: Path, train: list[Sentence], recipe: Recipe) -> Annotator:
    if not (folder / "pack" / MANIFEST).exists():
        # Nothing is chosen on the sentences that are scored.
        training = ParserTraining.of(
            Job(TrainingData({"own": train}, train[:50], []), recipe, folder)
        )
        # The papers' parsers are not held to UD's guidelines.
        parser = replace(training.run(folder / "checkpoint"), guidelines={})
        save_parser(folder / "parser", parser, None, recipe.storage.bits)
        assembly.assemble(
            folder / "pack", {"language": "und"}, {"char-parser": (folder / "parser", {})}
        )
    return load_annotator(Pack.open(folder / "pack"), "char", "cpu")


def move_counts(annotator: Annotator, recipe: Recipe, gold: list[Sentence]) -> Row:
    system, words = SYSTEMS[recipe.system](recipe.oracle), sum(map(len, gold))
    steps = [step for s in gold for step in replay(system, len(s), annotator.moves(s, Request()))]
    needed = [m for s in recipe.method.teachable(gold) for m in oracle_moves(system, s.heads)]
    return {
        "moves a word": f"{len(steps) / words:.2f}",
        "legal moves a step": f"{sum(step.choices for step in steps) / len(steps):.2f}",
        "oracle's swaps": needed.count("SWAP"),
        "parser's swaps": sum(step.move == "SWAP" for step in steps),
    }


def run_rows(plan: Experiment, code: str, arguments: argparse.Namespace, home: Path) -> list[Row]:
    train, gold_file = find_files(arguments.data, code)
    gold, rows = read_conllu_file(gold_file), []
    epochs = max(round(arguments.words * plan.treebanks[code] / sum(map(len, train))), 1)
    budget: Settings = {"seed": arguments.seed, "parser": {"epochs": epochs}}
    tagged: list[Sentence] = []
    for name, settings in plan.rows.items():
        recipe = build_recipe({"size": "large"}, settings, budget)
        # A parser that needs tags reads the ones that the first row predicted.
        request, seconds = Request(read_tags=recipe.noise.tagged_share > 0.5), []
        for _ in range(TIMED_PASSES if plan.is_timed else 1):
            # Loaded anew, so that no pass finds the words in a cache.
            annotator = trained(home / f"{name}.model", train, recipe)
            found = (
                [*map(replace, tagged)] if request.read_tags else [s.unannotated() for s in gold]
            )
            started = time.perf_counter()
            annotator.annotate(found, request)
            seconds.append(time.perf_counter() - started)
        rate, tagged = sum(map(len, gold)) / median(seconds), tagged or found
        (home / name).write_text(Document(found).to_conllu(), encoding="utf-8")
        scores = score_sentences(gold, found, punctuation=plan.punctuation)
        row: Row = {"treebank": code, "epochs": epochs, "parser": name}
        row |= {metric: f"{scores[metric].f1:.2f}" for metric in ("UAS", "LAS", "ExactMatch")}
        row |= move_counts(annotator, recipe, gold) if plan.counts_moves else {}
        rows.append(row | ({"words/s": round(rate)} if plan.is_timed else {}))
    return rows


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("number", type=int, choices=EXPERIMENTS)
    options.add_argument("data", type=Path, help="a folder that holds ud-2.2 and ud-1.3")
    options.add_argument("--words", type=int, default=300_000, help="words of training, a row")
    options.add_argument("--seed", type=int, default=1)
    options.add_argument("--work", type=Path, default=HERE / "work", help="keeps trained models")
    options.add_argument("--results", type=Path, default=HERE.parent / "resources" / "results")
    arguments = options.parse_args()
    tune_process()
    spare_the_collector()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    plan, name = EXPERIMENTS[arguments.number], f"experiment-{arguments.number}"
    table: list[Row] = []
    pairs: list[Row] = []
    for code in plan.treebanks:
        home = arguments.work / f"{name}-{arguments.words}-{arguments.seed}" / code
        rows, gold_file = run_rows(plan, code, arguments, home), find_files(arguments.data, code)[1]
        with chdir(home):
            found = compare_files(gold_file, list(map(Path, plan.rows)), plan.punctuation)
        against_first = ["", *(f"{pair['Holm p']:.3f}" for pair in found["pairs"])]
        for row, p_value in zip(rows, against_first, strict=False):
            errors = found["projectivity"][-1][row["parser"]]
            table.append(row | {"non-projective LAS": f"{100 - errors:.1f}", "Holm p": p_value})
        pairs += [
            {"treebank": code}
            | {k: round(v, 4) if isinstance(v, float) else v for k, v in pair.items()}
            for pair in found["pairs"]
        ]
    write_table(arguments.results / f"{name}.tsv", table)
    write_table(arguments.results / f"{name}-pairs.tsv", pairs)
    series = {
        parser: {row["treebank"]: float(row["LAS"]) for row in table if row["parser"] == parser}
        for parser in plan.rows
    }
    measure = "LAS, gold tokens"
    if len(plan.treebanks) == 1:
        series = {p: {row["length"]: row[p] for row in found["length"]} for p in plan.rows}
        measure = "errors by dependency length, in percent"
    save_dot_plot(arguments.results / f"{name}.svg", series, measure)


if __name__ == "__main__":
    main()
