"""How `--fast` scales with cores, with the size of the input, and with a sentence's length."""

import argparse
import re
import tempfile
from pathlib import Path

from measure import PARSE, measure, running_text, write_table


def copies(text: str, count: int) -> str:
    """Each copy has its long words changed, so that new words keep coming as in real text."""
    return "".join(
        re.sub(r"\b(?=[^\W\d]{9})", chr(97 + copy % 26) * (1 + copy // 26), text) if copy else text
        for copy in range(count)
    )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("pack", type=Path)
    options.add_argument("text", type=Path, help="500,000 words or more, a sentence a line")
    options.add_argument(
        "--results", type=Path, default=Path(__file__).parents[1] / "resources/results"
    )
    options.add_argument("--words", type=int, default=500_000, help="to take from the text")
    arguments = options.parse_args()
    text, words = running_text(arguments.text, arguments.words)
    one_line = " ".join(text.split()) + " "
    long_sentence = " ".join(one_line.split()[:5000])
    given = ["--input-format", "horizontal", "--threads", 1]
    cases = {
        "1 million words": (copies(text, 2), 2 * words, ["--fast", "--workers", 1]),
        "10 million words": (copies(text, 20), 20 * words, ["--fast", "--workers", 1]),
        "10 million words, 2 workers": (copies(text, 20), 20 * words, ["--fast", "--workers", 2]),
        "1 million words, 2 threads": (copies(text, 2), 2 * words, ["--fast", "--threads", 2]),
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
            result = measure(command, Path(folder, "output"), cores=2 if 2 in flags else 1)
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
