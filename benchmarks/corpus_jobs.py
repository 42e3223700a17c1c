"""Time and memory of the jobs around parsing: many small inputs, scoring, drawing and serving."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from measure import PARSE, RESULTS, measure, running_text, write_table

COMMAND = [sys.executable, "-m", "udpipe_swap"]
PIPE = (
    "import sys, udpipe_swap; "
    "sum(map(len, udpipe_swap.Pipeline('sv', fast=True).pipe(open(sys.argv[1], encoding='utf-8'))))"
)


def small_request_seconds(text: str) -> float:
    """The longest that a small request waits while a large one runs, on the default path."""

    def post(data: str) -> float:
        started, connection = time.perf_counter(), HTTPConnection("127.0.0.1", port)
        form = {"data": data, "tokenizer": "", "tagger": "", "parser": ""}
        connection.request("POST", "/process", urlencode(form))
        assert connection.getresponse().status == 200
        return time.perf_counter() - started

    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE) as server:
        try:
            port = int(server.stderr.readline().split(b":")[-1])
            with ThreadPoolExecutor(1) as pool:
                large, waits = pool.submit(post, text), [post("Hej.")]
                while not large.done():
                    time.sleep(0.3)
                    waits.append(post("Hej."))
                large.result()
        finally:
            server.terminate()
    return max(waits)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("text", type=Path, help="Swedish, a sentence a line")
    options.add_argument("--texts", type=int, default=10_000)
    options.add_argument("--words", type=int, default=1_000_000)
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments = options.parse_args()
    lines = arguments.text.read_text("utf-8").splitlines()[: arguments.texts]
    text, words = running_text(arguments.text, arguments.words // 2)
    with tempfile.TemporaryDirectory() as name:
        work, fast = Path(name), [*PARSE, "--lang", "sv", "--fast", "--workers", 1]
        (work / "small").mkdir()
        for number, line in enumerate(lines):
            (work / "small" / f"{number}.txt").write_text(line, "utf-8")
        (work / "lines").write_text("\n".join(lines), "utf-8")
        (work / "one").write_text("\n\n".join(lines), "utf-8")
        (work / "large").write_text(text * 2, "utf-8")
        for file, copies in (("table.csv", 1), ("tables.csv", 5)):
            with (work / file).open("w", encoding="utf-8", newline="") as table:
                cells = ((f"r{number}", line, 2024) for number, line in enumerate(lines * copies))
                csv.writer(table).writerows([("id", "text", "year"), *cells])
        by_row = [*fast, "--text-column", "text", "--id-column", "id", "--output", work / "words"]
        as_csv = [*by_row, "--output-format", "csv"]
        parsed, many, large = work / "parsed", f"{len(lines):,} sentences", f"{2 * words:,} words"
        jobs = {
            f"{many} in one file": [*fast, work / "one"],
            f"{many}, a file each": [*fast, work / "small", "--output", work / "out"],
            f"{many}, a row each": [*by_row, work / "table.csv"],
            f"{many}, a row each, to CSV": [*as_csv, work / "table.csv"],
            f"{5 * len(lines):,} sentences, a row each, to CSV": [*as_csv, work / "tables.csv"],
            f"{many} through pipe": [sys.executable, "-c", PIPE, work / "lines"],
            f"{large}, parse": [*fast, work / "large", "--output", parsed],
            f"{large}, evaluate": [*COMMAND, "evaluate", parsed, parsed],
            f"{large}, compare": [*COMMAND, "compare", parsed, parsed, parsed],
            f"{large}, draw as HTML": [*COMMAND, "draw", parsed, "--format", "html"],
        }
        rows: list[dict[str, object]] = []
        for job, command in jobs.items():
            result = measure(command, work / "output")
            rows.append(
                {"job": job, "seconds": f"{result.seconds:.2f}", "peak MB": round(result.megabytes)}
            )
    request = text[: arguments.words]
    job = f"“Hej.” beside a request of {len(request):,} characters"
    rows.append({"job": job, "seconds": f"{small_request_seconds(request):.2f}", "peak MB": ""})
    write_table(arguments.results / "corpus-jobs.tsv", rows)


if __name__ == "__main__":
    main()
