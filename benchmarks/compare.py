"""Speed and accuracy beside UDPipe 1, spaCy and Stanza: one core, raw text in, CoNLL-U out."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from measure import PARSE, in_turns, measure, rates, running_text, write_table
from plot import plot

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.evaluation.scorer import score_files
from udpipe_swap.model.annotator import Request
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.training.data import split_files

HERE = Path(__file__).parent
PEERS = {
    "UDPipe 1": ("udpipe1", "for a fraction of its default passes"),
    "spaCy": ("spacy_efficiency", "by its default recipe"),
    "Stanza": ("stanza_default", "for timing only"),
}
SPACY_BATCHES = (16, 64, 256, 1000)
VARIANTS = {
    "--fast": (["--fast"], ["native-tokenizer", "char-parser"]),
    "char": (["--encoder", "char"], ["stanza-tokenizer", "native-tokenizer", "char-parser"]),
    "default": ([], ["stanza-tokenizer", "native-tokenizer", "stanza-tagger", "char-parser"]),
    "xlmr": (["--encoder", "xlmr", "--tokenizer", "native"], ["native-tokenizer", "xlmr-parser"]),
}


@dataclass
class System:
    name: str
    command: list[object]
    models: list[Path]
    training: str


def best_batch(command: list[object], work: Path) -> int:
    commands = [[*command, size, work / "long.txt"] for size in SPACY_BATCHES]
    trials = in_turns(commands, work / "output", 2)
    return min(zip(SPACY_BATCHES, trials, strict=True), key=lambda pair: pair[1].seconds)[0]


def peers(names: list[str], work: Path, train: Path, dev: Path) -> list[System]:
    systems = []
    for name in names:
        module, training = PEERS[name]
        script, folder = HERE / "peers" / f"{module}.py", work / module
        if not folder.exists():
            partial = work / "partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            subprocess.run([sys.executable, script, "train", train, dev, partial], check=True)
            partial.rename(folder)
        command: list[object] = [sys.executable, script, "parse", folder]
        if name == "spaCy":
            command.append(batch := best_batch(command, work))
            print(f"spaCy is quickest with batches of {batch}", file=sys.stderr)
            steps = os.environ.get("SPACY_STEPS")
            training = f"for {steps} steps only" if steps else training
        systems.append(System(name, command, [folder], training))
    return systems


def ours(pack: Pack, variants: list[str], prefix: str = "") -> list[System]:
    return [
        System(
            prefix + name,
            [*PARSE, "--model", pack.folder, "--threads", 1, *VARIANTS[name][0]],
            [pack.folder / part for part in VARIANTS[name][1]],
            "in full",
        )
        for name in variants
    ]


def parser_stages(pack: Pack, work: Path, tagged: Path) -> list[dict[str, object]]:
    """Words a second of the parser alone, on tagged sentences that it has not met."""
    sentences = read_conllu_file(tagged)
    annotator = load_annotator(pack, "tags", "cpu")
    started = time.perf_counter()
    annotator.annotate(sentences, Request(read_tags=True))
    seconds = {"udpipe-swap": time.perf_counter() - started}
    script = HERE / "peers" / "stanza_default.py"
    measure([sys.executable, script, "stage", work / "stanza_default", tagged], work / "output")
    seconds["Stanza's depparse"] = float((work / "output").read_text())
    words = sum(map(len, sentences))
    return [{"parser": name, "words/s": round(words / taken)} for name, taken in seconds.items()]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebank", type=Path, help="a UD folder with train, dev and test")
    options.add_argument("text", type=Path, help="text in its language, a sentence a line")
    options.add_argument("--words", type=int, default=100_000, help="how much of the text to use")
    options.add_argument("--slow-words", type=int, default=10_000, help="for Stanza and xlmr")
    options.add_argument("--work", type=Path, default=HERE / "work", help="keeps trained models")
    options.add_argument("--results", type=Path, default=HERE.parent / "resources" / "results")
    options.add_argument("--distilled", type=Path, help="a distilled pack to run with --fast")
    options.add_argument("--xlmr", type=Path, help="a pack to run with --encoder xlmr")
    options.add_argument("--pack", type=Path, help="ours; by default trained on the treebank")
    options.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    options.add_argument("--runs", type=int, default=3)
    arguments = options.parse_args()
    work, output = arguments.work, arguments.work / "output"
    work.mkdir(parents=True, exist_ok=True)
    train, dev, test = (
        split_files(arguments.treebank, split)[0] for split in ("train", "dev", "test")
    )
    if not arguments.pack and not (work / "pack").exists():
        command = [sys.executable, "-m", "udpipe_swap", "train", arguments.treebank]
        subprocess.run([*command, "--output", work / "pack"], check=True)
    pack = Pack.open(arguments.pack or work / "pack")
    systems = ours(pack, ["--fast", "char", "default"])
    systems += (
        ours(Pack.open(arguments.distilled), ["--fast"], "distilled ")
        if arguments.distilled
        else []
    )
    systems += ours(Pack.open(arguments.xlmr), ["xlmr"]) if arguments.xlmr else []
    gold, counts = read_conllu_file(test), {}
    texts = {"test": raw_text(gold), "short": gold[0].text}
    for name, size in {"long": arguments.words, "slow": arguments.slow_words}.items():
        texts[name], counts[name] = running_text(arguments.text, size)
    for name, content in texts.items():
        (work / f"{name}.txt").write_text(content, encoding="utf-8")
    systems += peers(arguments.peers, work, train, dev)
    # These two cache next to nothing, so a shorter text does not change their rate.
    lengths = ["slow" if system.name in ("Stanza", "xlmr") else "long" for system in systems]
    commands = [
        [*system.command, work / f"{name}.txt"]
        for system, length in zip(systems, lengths, strict=True)
        for name in ("short", length)
    ]
    times = in_turns(commands, output, arguments.runs)
    rows: list[dict[str, object]] = []
    for system, length, start_up, whole in zip(
        systems, lengths, times[::2], times[1::2], strict=True
    ):
        words = counts[length]
        (best, usual), las = rates(words, start_up, whole), ""
        if system.name != "Stanza":
            measure([*system.command, work / "test.txt"], output)
            las = f"{score_files(test, output)['LAS'].f1:.2f}"
        size = sum(
            path.stat().st_size
            for model in system.models
            for path in model.rglob("*")
            if path.is_file()
        )
        rows.append(
            {
                "system": system.name,
                "words": words,
                "words/s": round(best),
                "median words/s": round(usual),
                "words/s with start-up": round(words / whole.seconds),
                "LAS": las,
                "one sentence, s": f"{start_up.seconds:.2f}",
                "peak MB": round(whole.megabytes),
                "model MB": f"{size / 1e6:.1f}",
                "trained": system.training,
            }
        )
        print(rows[-1], file=sys.stderr)
    write_table(arguments.results / "speed.tsv", rows)
    if "Stanza" in arguments.peers:
        write_table(arguments.results / "parser-stage.tsv", parser_stages(pack, work, dev))
    plot(arguments.results / "speed.tsv", arguments.results / "speed.svg")


if __name__ == "__main__":
    main()
