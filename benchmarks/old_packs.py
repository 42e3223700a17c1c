"""Packs of earlier formats, scored from raw text with this code and with a release's."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from itertools import product
from pathlib import Path
from statistics import mean

from measure import PARSE, RESULTS, write_table

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.packs.pack import MANIFEST

METRICS = ("Words", "UPOS", "Lemmas", "LAS")
# By the part that each needs.
VARIANTS: dict[str, tuple[str, list[str]]] = {
    "char-parser": ("fast", ["--fast"]),
    "stanza-tagger": ("default", []),
    "xlmr-parser": ("xlmr", ["--encoder", "xlmr"]),
}


def scores(code: Path, options: list[object], gold: list[Sentence], work: Path) -> list[float]:
    text, parsed = work / "text.txt", work / "parsed.conllu"
    text.write_text(raw_text(gold), "utf-8")
    command = [*PARSE, text, *options, "--verbatim", "--threads", 1]
    environment = os.environ | {"PYTHONPATH": str(code)}
    parsed.write_bytes(subprocess.check_output([*map(str, command)], cwd=work, env=environment))
    found = score_sentences(gold, read_conllu_file(parsed))
    return [found[metric].f1 for metric in METRICS]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("release", type=Path, help="a checkout, with its modules built in place")
    options.add_argument("treebanks", type=Path, help="a folder that holds their test files")
    options.add_argument("packs", type=Path, nargs="+", help="folders or zip files")
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments = options.parse_args()
    codes = {"release": arguments.release.absolute(), "this": Path(__file__).parents[1]}
    rows: list[dict[str, object]] = []
    for source in arguments.packs:
        with tempfile.TemporaryDirectory() as folder:
            pack = source.absolute() if source.is_dir() else Path(folder, "pack")
            if not source.is_dir():
                shutil.unpack_archive(source, pack)
            manifest = json.loads((pack / MANIFEST).read_bytes())
            treebank = manifest["treebank"]
            gold = read_conllu_file(next(arguments.treebanks.rglob(f"{treebank}-ud-test.conllu*")))
            for part in filter(manifest["parts"].__contains__, VARIANTS):
                variant, flags = VARIANTS[part]
                row = {
                    "treebank": treebank,
                    "format": manifest["format_version"],
                    "variant": variant,
                }
                for name, code in codes.items():
                    found = scores(code, ["--model", pack, *flags], gold, Path(folder))
                    row |= {
                        f"{name} {m}": f"{f1:.2f}" for m, f1 in zip(METRICS, found, strict=True)
                    }
                rows.append(row)
    write_table(arguments.results / "old-packs.tsv", rows)
    for version, metric in product(sorted({row["format"] for row in rows}, key=str), METRICS):
        own = [row for row in rows if row["format"] == version]
        gains = [float(str(r[f"this {metric}"])) - float(str(r[f"release {metric}"])) for r in own]
        print(f"format {version}, {metric}: mean {mean(gains):+.2f}, least {min(gains):+.2f}")


if __name__ == "__main__":
    main()
