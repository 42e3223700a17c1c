"""How `--fast` scales with cores, with the size of the input, and with a sentence's length."""

import argparse
import re
import tempfile
from pathlib import Path

from measure import PARSE, in_turns, measure, rates, running_text, write_table

_CEILING = "2 separate runs at once"


def copies(text: str, count: int) -> str:
    """Each copy has its long words changed, so that new words keep coming as in real text."""
    return "".join(
        re.sub(r"\b(?=[^\W\d]{9})", chr(97 + copy % 26) * (1 + copy // 26), text) if copy else text
        for copy in range(count)
    )


def on_two_cores(pack: Path, text: str, words: int, runs: int) -> list[dict[str, object]]:
    ways = {"1 worker": "--workers=1", "2 workers": "--workers=2", "2 threads": "--threads=2"}
    with tempfile.TemporaryDirectory() as folder:
        long, short, output = (Path(folder, name) for name in ("long", "short", "output"))
        long.write_text(text, "utf-8")
        short.write_text("Hej.", "utf-8")
        parse = [*PARSE, "--model", pack, "--fast", "--quiet"]
        commands = {name: [*parse, flag, long] for name, flag in ways.items()}
        # Two runs that share nothing show the most that the machine's second core can add.
        commands[_CEILING] = ["sh", "-c", '"$@" & "$@" && wait $!', "sh", *commands["1 worker"]]
        start_up, *times = in_turns([[*parse, short], *commands.values()], output, runs, cores=2)
    copies_parsed = [1 + (name == _CEILING) for name in commands]
    speeds = [rates(n * words, start_up, t) for n, t in zip(copies_parsed, times, strict=True)]
    return [
        {
            f"{words:,} words": name,
            "seconds": f"{whole.seconds:.2f}",
            "words/s": round(best),
            "times one worker": f"{best / speeds[0][0]:.2f}",
            "by the medians": f"{usual / speeds[0][1]:.2f}",
            "with start-up": f"{count * times[0].seconds / whole.seconds:.2f}",
            "peak MB": round(whole.megabytes),
        }
        for name, count, whole, (best, usual) in zip(
            commands, copies_parsed, times, speeds, strict=True
        )
    ]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("pack", type=Path)
    options.add_argument("text", type=Path, help="500,000 words or more, a sentence a line")
    options.add_argument(
        "--results", type=Path, default=Path(__file__).parents[1] / "resources/results"
    )
    options.add_argument("--words", type=int, default=500_000, help="to take from the text")
    options.add_argument("--runs", type=int, default=5, help="of the test on two cores")
    arguments = options.parse_args()
    text, words = running_text(arguments.text, arguments.words)
    two_cores = on_two_cores(arguments.pack, copies(text, 2), 2 * words, arguments.runs)
    write_table(arguments.results / "two-cores.tsv", two_cores)
    one_line = " ".join(text.split()) + " "
    long_sentence = " ".join(one_line.split()[:5000])
    given = ["--input-format", "horizontal", "--threads", 1]
    cases = {
        "1 million words": (copies(text, 2), 2 * words, ["--fast", "--workers", 1]),
        "10 million words": (copies(text, 20), 20 * words, ["--fast", "--workers", 1]),
        "3 million words on one line": (copies(one_line, 6), 6 * words, ["--fast", "--workers", 1]),
        "a sentence of 5,000 tokens": (long_sentence, 5000, ["--fast", *given]),
        "a sentence of 5,000 tokens, default path": (long_sentence, 5000, given),
    }
    rows: list[dict[str, object]] = []
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "text")
        for name, (content, count, flags) in cases.items():
            source.write_text(content, encoding="utf-8")
            command = [*PARSE, "--model", arguments.pack, *flags, source]
            result = measure(command, Path(folder, "output"))
            rows.append(
                {
                    "input": name,
                    "seconds": f"{result.seconds:.2f}",
                    "words/s": round(count / result.seconds),
                    "peak MB": round(result.megabytes),
                }
            )
    write_table(arguments.results / "scaling.tsv", rows)


if __name__ == "__main__":
    main()
