"""The native tokenizer on eight test sets of CoNLL 2018, each learnt from its own train file."""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from measure import write_table

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer
from udpipe_swap.training.stages.tokenizer import score_tokenizer

HERE = Path(__file__).parent
# The official Words and Sentences F1 of the shared task's baseline, UDPipe 1.2.
BASELINE = {
    "sv_lines": (99.96, 85.25),
    "vi_vtb": (84.26, 92.87),
    "got_proiel": (100.0, 28.03),
    "hu_szeged": (99.81, 95.58),
    "la_perseus": (100.0, 98.35),
    "tr_imst": (97.92, 97.09),
    "fr_sequoia": (99.09, 82.77),
    "en_ewt": (99.03, 75.33),
}
COLUMNS = ("Words", "Sentences", "UDPipe 1.2 Words", "UDPipe 1.2 Sentences")


def scores_on(test: Path, pack: Path) -> list[float]:
    if not pack.exists():
        command = [sys.executable, "-m", "udpipe_swap", "train", test.parent, "--output", pack]
        subprocess.run([*command, "--stages", "native-tokenizer", "--threads", "1"], check=True)
    trained = Pack.open(pack)
    tokenizer = load_native_tokenizer(trained)
    return list(score_tokenizer(tokenizer, trained.language, read_conllu_file(test)).values())


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("release", type=Path, help="UD 2.2, unpacked")
    options.add_argument("--work", type=Path, default=HERE / "work", help="keeps trained models")
    options.add_argument("--results", type=Path, default=HERE.parent / "resources" / "results")
    arguments = options.parse_args()
    table = {}
    for code, published in BASELINE.items():
        for test in arguments.release.glob(f"*/{code}-ud-test.conllu"):
            table[code] = [*scores_on(test, arguments.work / "tokenizers" / code), *published]
    table["mean"] = list(map(fmean, zip(*table.values(), strict=True)))
    rows: list[dict[str, object]] = [
        {"treebank": code}
        | {name: f"{value:.2f}" for name, value in zip(COLUMNS, row, strict=True)}
        for code, row in table.items()
    ]
    write_table(arguments.results / "tokenizer.tsv", rows)


if __name__ == "__main__":
    main()
