"""The speed and memory of `search`, and what `--enhanced` costs `--fast`, on one core.

    python benchmarks/syntax_speed.py TREEBANK.conllu [--lang en] [--copies 10] [--runs 3]

The treebank is searched as so many copies of itself. `small MB` is the peak on a fifth of them.
Its text is parsed once, as running text. Rates are by CPU time, after start-up.
"""

import argparse
import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from measure import PARSE, RESULTS, Measurement, measure, rates, write_table

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.spacing import raw_text

SEARCH = [sys.executable, "-m", "udpipe_swap", "search", "--workers", 1]
OBJECTS = "pattern { V [upos=VERB]; V -[obj]-> O }"
CASES = {
    "verb and object": [OBJECTS],
    "the same, counted": [OBJECTS, "--count", "V.lemma,O.lemma"],
    "the same, as CoNLL-U": [OBJECTS, "--output-format", "conllu"],
    "subject, verb and object": ["pattern { V -[nsubj]-> S; V -[obj]-> O; S << O }"],
    "features and without": [
        'pattern { N [upos=NOUN, Number=Plur]; A [form=re".*al"]; A < N } without { N -[det]-> D }'
    ],
    "enhanced arcs": ["pattern { V -[E:nsubj]-> S } without { V -[nsubj]-> S }"],
    "every chain of three, counted": ["pattern { A -> B; B -> C }", "--count", "A.upos,C.upos"],
}


def by_cpu_time(commands: list[list[object]], output: Path, runs: int) -> Iterator[Measurement]:
    """As `in_turns`, without the time that a busy machine gives to others."""

    def once(command: list[object]) -> tuple[float, float]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        megabytes = measure(command, output).megabytes
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, megabytes

    for own in zip(*[list(map(once, commands)) for _ in range(runs)], strict=True):
        seconds, megabytes = zip(*own, strict=True)
        yield Measurement(min(seconds), max(megabytes), median(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cases", nargs="+", default=list(CASES), choices=list(CASES))
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    sentences, rows = read_conllu_file(arguments.treebank), []
    words, trees = sum(map(len, sentences)), "".join(s.to_conllu() for s in sentences)
    with tempfile.TemporaryDirectory() as folder:

        def files(*texts: str) -> list[Path]:
            paths = [Path(folder, str(number)) for number in range(len(texts))]
            for path, text in zip(paths, texts, strict=True):
                path.write_text(text, "utf-8")
            return paths

        def add_rows(commands: dict[str, list[object]], inputs: list[Path], words: int) -> None:
            runs = [[*command, path] for command in commands.values() for path in inputs]
            measured = by_cpu_time(runs, Path(folder, "output"), arguments.runs)
            for name in commands:
                start_up, small, whole = (next(measured) for _ in inputs)
                best, usual = rates(words, start_up, whole)
                row = {"case": name, "words/s": round(best), "median": round(usual)}
                rows.append(
                    row | {"small MB": round(small.megabytes), "MB": round(whole.megabytes)}
                )

        copies = arguments.copies
        inputs = files(sentences[0].to_conllu(), trees * max(copies // 5, 1), trees * copies)
        add_rows({name: SEARCH + CASES[name] for name in arguments.cases}, inputs, words * copies)
        inputs = files(*(raw_text(sentences[:size]) for size in (1, len(sentences) // 5, None)))
        fast = [*PARSE, "--lang", arguments.lang, "--fast", "--workers", 1]
        add_rows({"--fast": fast, "--fast --enhanced": [*fast, "--enhanced"]}, inputs, words)
    write_table(arguments.results / "syntax-speed.tsv", rows)


if __name__ == "__main__":
    main()
