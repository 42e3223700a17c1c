"""Timing whole processes on chosen cores (Linux), and the text to time them on."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median

from udpipe_swap.corpus.decoding import read_blocks

PARSE = [sys.executable, "-m", "udpipe_swap.pipeline"]
LINES_A_PARAGRAPH, UNSPACED = 6, ("ja", "zh")
RESULTS = Path(__file__).parents[1] / "resources" / "results"


@dataclass
class Measurement:
    """Of several runs, `seconds` is the quickest: a shared machine only ever adds time."""

    seconds: float
    megabytes: float
    median_seconds: float


def measure(command: list[object], output: Path, cores: int = 1) -> Measurement:
    """One run's wall time, and the peak memory of its largest process."""
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    # Python keeps its compiled modules, as it does for an installed package.
    environment = os.environ | limits | {"PYTHONDONTWRITEBYTECODE": ""}
    # GNU time is small. A child of this process would count this process's memory as its own.
    memory = output.with_name("peak-kilobytes")
    with output.open("wb") as file:
        started = time.perf_counter()
        subprocess.run(
            list(map(str, ["/usr/bin/time", "-f", "%M", "-o", memory, *command])),
            stdout=file,
            env=environment,
            check=True,
            preexec_fn=lambda: os.sched_setaffinity(0, chosen),
        )
        seconds = time.perf_counter() - started
    return Measurement(seconds, int(memory.read_text()) / 1024, seconds)


def in_turns(
    commands: list[list[object]], output: Path, runs: int, cores: int = 1
) -> list[Measurement]:
    """They take turns, so that a busy spell slows them alike."""
    rounds = [[measure(command, output, cores) for command in commands] for _ in range(runs)]
    return [
        Measurement(
            min(run.seconds for run in own),
            max(run.megabytes for run in own),
            median(run.seconds for run in own),
        )
        for own in zip(*rounds, strict=True)
    ]


def rates(words: int, start_up: Measurement, whole: Measurement) -> tuple[float, float]:
    """Words a second after start-up: in the quickest run, and in the median one."""
    return (
        words / (whole.seconds - start_up.seconds),
        words / (whole.median_seconds - start_up.median_seconds),
    )


def running_text(source: Path, words: int) -> tuple[str, int]:
    """Paragraphs from a file with a sentence a line, none twice, and their number of tokens.

    Punctuation that stands apart is joined to its word, so that the tokenizers have work to do.
    """
    lines, count = [], 0
    for line in dict.fromkeys(source.read_text(encoding="utf-8").splitlines()):
        if count < words and line.strip():
            lines.append(re.sub(r"(?<=\() | (?=[.,;:!?)])", "", line))
            count += len(line.split())
    starts = range(0, len(lines), LINES_A_PARAGRAPH)
    return "".join(" ".join(lines[at : at + LINES_A_PARAGRAPH]) + "\n\n" for at in starts), count


def varied_text(folder: Path, size: int) -> str:
    """About so many bytes of paragraphs from a language's files in turn, with no line twice."""
    space, seen, paragraphs = " " * (folder.name not in UNSPACED), set[str](), []
    files = [iter("".join(read_blocks(p)).splitlines()) for p in sorted(folder.glob("*.txt*"))]
    while size > 0 and files:
        lines = files.pop(0)
        if taken := list(islice(lines, LINES_A_PARAGRAPH)):
            files.append(lines)
            paragraphs.append(space.join(line for line in taken if line not in seen) + "\n\n")
            seen.update(taken)
            size -= len(paragraphs[-1].encode())
    return "".join(paragraphs)


def write_table(path: Path, rows: list[dict[str, object]]) -> None:
    text = "".join(
        "\t".join(map(str, cells)) + "\n" for cells in (rows[0], *(r.values() for r in rows))
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    print(text)
