"""The CPU time of training the small parser and its lemmatizer, beside an earlier release's."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from measure import RESULTS, write_table

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.model.annotator import Request
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.training.data import split_files


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def trial(code: Path, treebank: Path, options: list[object]) -> dict[str, float]:
    """The time of all the command's processes, and the scores on dev from gold tokens."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "udpipe_swap", "train", treebank, "--output", "pack"]
        command += ["--stages", "parser", "--threads", 1, "--quiet", *options]
        before, environment = cpu_seconds(), os.environ | {"PYTHONPATH": str(code)}
        subprocess.run(list(map(str, command)), cwd=folder, env=environment, check=True)
        seconds, gold = cpu_seconds() - before, read_conllu_file(split_files(treebank, "dev")[0])
        parsed = [sentence.unannotated() for sentence in gold]
        load_annotator(Pack.open(Path(folder, "pack")), "char", "cpu").annotate(parsed, Request())
    scores = score_sentences(gold, parsed)
    return {"CPU seconds": seconds} | {name: scores[name].f1 for name in ("UPOS", "Lemmas", "LAS")}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("release", type=Path, help="a checkout, with its modules built in place")
    options.add_argument("treebank", type=Path, help="a folder with a train and a dev file")
    options.add_argument("--epochs", type=int, help="by default as many as `train` chooses")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments = options.parse_args()
    codes = {"release": arguments.release.absolute(), "this": Path(__file__).parents[1]}
    epochs = ["--epochs", arguments.epochs] if arguments.epochs else []
    trials: dict[str, list[dict[str, float]]] = {name: [] for name in codes}
    for seed in range(1, arguments.seeds + 1):
        for name, code in codes.items():
            trials[name].append(
                trial(code, arguments.treebank.absolute(), [*epochs, "--seed", seed])
            )
    means = {
        name: {key: mean(t[key] for t in own) for key in own[0]} for name, own in trials.items()
    }
    rows: list[dict[str, object]] = [
        {"code": name}
        | {key: f"{value:.2f}" for key, value in own.items()}
        | {"of the release's time": f"{own['CPU seconds'] / means['release']['CPU seconds']:.2f}"}
        for name, own in means.items()
    ]
    write_table(arguments.results / "training-speed.tsv", rows)


if __name__ == "__main__":
    main()
