"""Speed on varied text in several scripts, beside an earlier release: one core, taking turns."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import PARSE, RESULTS, in_turns, rates, varied_text, write_table

HERE = Path(__file__).parents[1]
LANGUAGES = ["sv", "en", "de", "ru", "fi", "ar", "zh", "ja"]
# The instruction set, the options, and the share of the text.
CASES = {
    "fast": ("", ["--fast"], 1),
    "fast-avx2": ("avx2", ["--fast"], 0.5),
    "default": ("", [], 0.2),
    "xlmr": ("", ["--encoder", "xlmr"], 0.06),
}
# spaCy is quickest with small batches.
PEERS = {"UDPipe 1": ["udpipe1"], "spaCy": ["spacy_efficiency", "16"]}
_PEERS_SHARE, _CALLED_SENTENCES = 0.06, 500
_CALLS = """
import sys, time
from udpipe_swap import Pipeline
nlp, lines = Pipeline(model=sys.argv[1], fast=True), open(sys.argv[2], encoding="utf-8").readlines()
nlp(lines.pop())
started = time.perf_counter()
for line in lines:
    nlp(line)
print(len(lines) / (time.perf_counter() - started))
"""
Row = dict[str, object]


@dataclass
class Trial:
    release: Path
    work: Path
    runs: int

    def pack(self, checkout: Path, language: str) -> Path:
        if (bundled := checkout / "udpipe_swap" / "bundled" / language).exists():
            return bundled
        folder = self.work / f"{language}-{'this' if checkout == HERE else 'release'}"
        shutil.unpack_archive(checkout / "resources" / "models" / f"{language}.zip", folder)
        return folder

    def systems(self, language: str, own_packs: bool) -> dict[str, tuple[Path, Path]]:
        """Each one's code and pack."""
        former = self.pack(self.release, language)
        systems = {"release": (self.release, former), "this": (HERE, former)}
        return (
            systems | {"this, own pack": (HERE, self.pack(HERE, language))}
            if own_packs
            else systems
        )

    def python(self, code: Path, instructions: str = "") -> list[object]:
        return [
            "env",
            "-C",
            self.work,
            f"PYTHONPATH={code}",
            f"UDPIPE_SWAP_INSTRUCTIONS={instructions}",
        ]

    def commands(self, language: str, case: str, own_packs: bool) -> dict[str, list[object]]:
        """With XLM-R, each takes the pack that it gives a user who names the language."""
        (instructions, flags, _), commands = CASES[case], {}
        for name, (code, pack) in self.systems(language, own_packs and case != "xlmr").items():
            start, model = self.python(code, instructions), ["--model", pack]
            if case == "xlmr":
                start.append(f"UDPIPE_SWAP_CACHE={self.work / name}")
                model = ["--lang", language, "--source", code / "resources" / "models"]
            if flags or (pack / "stanza-tagger").exists():
                commands[name] = [*start, *PARSE, *flags, *model, "--threads", 1]
        return commands

    def timed(self, commands: dict[str, list[object]], text: str) -> Iterator[Row]:
        """Words are counted as the last of the systems finds them."""
        long, short, output = (self.work / name for name in ("long", "short", "output"))
        long.write_text(text, "utf-8")
        short.write_text(text[:60], "utf-8")
        pairs = [[*command, source] for command in commands.values() for source in (short, long)]
        times = in_turns(pairs, output, self.runs)
        words = sum(row.partition(b"\t")[0].isdigit() for row in output.read_bytes().split(b"\n"))
        speeds = [rates(words, *pair) for pair in zip(times[::2], times[1::2], strict=True)]
        for name, (best, usual), start, whole in zip(
            commands, speeds, times[::2], times[1::2], strict=True
        ):
            yield {
                "system": name,
                "words": words,
                "words/s": round(best),
                "times the release": f"{best / speeds[0][0]:.2f}",
                "by the medians": f"{usual / speeds[0][1]:.2f}",
                "one sentence, s": f"{start.seconds:.2f}",
                "peak MB": round(whole.megabytes),
            }

    def calls(self, language: str, text: str) -> Iterator[Row]:
        """Of a loaded `Pipeline`, on a new stretch of twelve words each time."""
        words, source = text.split(), self.work / "lines"
        lines = [" ".join(words[n : n + 11]) + ".\n" for n in range(0, len(words), 11)]
        source.write_text("".join(lines[:_CALLED_SENTENCES]), "utf-8")
        commands = [
            list(map(str, [*self.python(code), sys.executable, "-c", _CALLS, pack, source]))
            for code, pack in self.systems(language, False).values()
        ]
        found = [[float(subprocess.check_output(c)) for c in commands] for _ in range(self.runs)]
        former, own = map(max, zip(*found, strict=True))
        yield {
            "language": language,
            "release, calls/s": round(former),
            "this": round(own),
            "times": f"{own / former:.2f}",
        }


def peer_commands(folder: Path | None, language: str) -> dict[str, list[object]]:
    scripts, commands = Path(__file__).with_name("peers"), dict[str, list[object]]()
    for name, (module, *options) in PEERS.items():
        if folder and (model := folder / language / module).exists():
            commands[name] = [sys.executable, scripts / f"{module}.py", "parse", model, *options]
    return commands


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("release", type=Path, help="a checkout, with its modules built in place")
    options.add_argument("text", type=Path, help="a folder of text files for each language")
    options.add_argument("--languages", nargs="+", default=LANGUAGES)
    options.add_argument("--bytes", type=int, default=2_000_000, help="of each language's text")
    options.add_argument("--runs", type=int, default=5)
    options.add_argument("--cases", nargs="+", choices=CASES, default=[*CASES][:-1])
    options.add_argument("--own-packs", action="store_true", help="also run this checkout's packs")
    options.add_argument(
        "--peers", type=Path, help="models that peers/ trained, as LANGUAGE/SCRIPT"
    )
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments = options.parse_args()
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(arguments.release.absolute(), Path(folder), arguments.runs)
        for language in arguments.languages:
            texts = arguments.text / language
            for case in arguments.cases:
                commands = trial.commands(language, case, arguments.own_packs)
                text = varied_text(texts, round(arguments.bytes * CASES[case][2]))
                for row in trial.timed(commands, text) if commands else ():
                    rows.append({"options": case, "language": language} | row)
            text = varied_text(texts, round(arguments.bytes * _PEERS_SHARE))
            for peer in peer_commands(arguments.peers, language).items():
                (row,) = trial.timed(dict([peer]), text)
                row |= {"times the release": "", "by the medians": ""}
                rows.append({"options": "", "language": language} | row)
        first = arguments.languages[0]
        calls = list(trial.calls(first, varied_text(arguments.text / first, arguments.bytes)))
    write_table(arguments.results / "against-release.tsv", rows)
    write_table(arguments.results / "calls.tsv", calls)
    for case in arguments.cases:
        own = [row for row in rows if (row["options"], row["system"]) == (case, "this")]
        for column in ("words/s", "times the release") if own else ():
            print(f"{case}, {column}: median {median(float(str(row[column])) for row in own):g}")


if __name__ == "__main__":
    main()
