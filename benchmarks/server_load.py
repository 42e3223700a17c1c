"""Many clients at once against `serve` on loopback, each answer checked against `parse`'s."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from measure import PARSE, running_text, write_table

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
# A request's text, the command line's output for it, and its number of words.
Case = tuple[str, str, int]


def cases(paragraphs: list[str], flags: list[str]) -> list[Case]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.txt") for number in range(len(paragraphs))]
        for path, paragraph in zip(paths, paragraphs, strict=True):
            path.write_text(paragraph, encoding="utf-8")
        subprocess.run([*PARSE, *flags, *paths, "--output", f"{folder}/{{}}.out"], check=True)
        outputs = [path.with_suffix(".out").read_text(encoding="utf-8") for path in paths]
    return [
        (text, output, len(re.findall(r"^\d+\t", output, re.MULTILINE)))
        for text, output in zip(paragraphs, outputs, strict=True)
    ]


def client(port: int, own: list[Case], end: float) -> list[tuple[float, int, bool]]:
    """Each request's seconds and words, and whether its answer was right."""
    connection, records = HTTPConnection("127.0.0.1", port, timeout=60), []
    while (started := time.perf_counter()) < end:
        text, expected, words = own[len(records) % len(own)]
        form = urlencode({"data": text, "tokenizer": "", "tagger": "", "parser": ""})
        connection.request("POST", "/process", form, FORM)
        response = connection.getresponse()
        body = response.read()
        is_right = response.status == 200 and json.loads(body)["result"] == expected
        records.append((time.perf_counter() - started, words, is_right))
    return records


def megabytes(process: int) -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) // 1024


def load(flags: list[str], paragraphs: list[str], clients: int, seconds: int) -> dict[str, object]:
    checked = cases(paragraphs, flags)
    command = [sys.executable, "-m", "udpipe_swap", "serve", "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        try:
            port, memory = int(server.stderr.readline().split(b":")[-1]), []
            end = time.perf_counter() + seconds
            with ThreadPoolExecutor(clients) as pool:
                runs = [pool.submit(client, port, checked[n::clients], end) for n in range(clients)]
                for _ in range(4):
                    time.sleep(seconds / 4)
                    memory.append(megabytes(server.pid))
        finally:
            server.terminate()
    waits, words, is_right = np.array([record for run in runs for record in run.result()]).T
    return {
        "server": " ".join(flags),
        "requests": len(waits),
        "failed or different": int((is_right == 0).sum()),
        "requests/s": round(len(waits) / seconds),
        "words/s": round(words.sum() / seconds),
        "median ms": round(1000 * np.median(waits)),
        "99th percentile ms": round(1000 * np.percentile(waits, 99)),
        "MB after each quarter": " ".join(map(str, memory)),
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("text", type=Path, help="a sentence a line; each request sends six")
    options.add_argument("--lang", default="sv")
    options.add_argument("--clients", type=int, default=16)
    options.add_argument("--seconds", type=int, default=60)
    options.add_argument(
        "--results", type=Path, default=Path(__file__).parents[1] / "resources/results"
    )
    arguments = options.parse_args()
    paragraphs = running_text(arguments.text, 50_000)[0].strip().split("\n\n")
    rows = [
        load(["--lang", arguments.lang, *flags], paragraphs, arguments.clients, arguments.seconds)
        for flags in ([], ["--fast"])
    ]
    write_table(arguments.results / "server.tsv", rows)


if __name__ == "__main__":
    main()
