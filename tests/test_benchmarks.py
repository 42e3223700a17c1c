"""Each script in benchmarks/ runs at toy size. What they measure is not judged here."""

import json
import shutil
import subprocess
import sys

import pytest

from tests import toy
from tests.support import FORMAT_2_PACK, REPOSITORY, SHARED, needs_shared, read
from udpipe_swap.kernels.int8 import INSTRUCTION_SETS

pytestmark = pytest.mark.skipif(not shutil.which("/usr/bin/time"), reason="needs GNU time")
ONCE = ["--runs", 1]
# Each one's arguments, and the table that it writes.
RUNS = {
    "accuracy": (
        ["toy/en_ewt-ud-test.conllu", FORMAT_2_PACK, "--output", "a.tsv", "--checks", "checks.tsv"],
        "checks",
    ),
    "against_release": (
        [REPOSITORY, ".", "--languages", "en", *ONCE, "--cases", "fast-avx2"],
        "against-release",
    ),
    "cases": (["cases.jsonl", "--variants", "fast"], "cases"),
    "clitics": (["it", FORMAT_2_PACK, "toy/en_ewt-ud-test.conllu", "--count", 5], "clitics-it"),
    "compare": (
        ["toy", "text", "--pack", FORMAT_2_PACK, "--work", "work", *ONCE, "--peers"],
        "speed",
    ),
    "corpus_jobs": (["text", "--texts", 5, "--words", 100], "corpus-jobs"),
    "doubts": (["toy/en_ewt-ud-test.conllu"], "doubts"),
    "enhanced": ([REPOSITORY / "tests/fixtures/enhanced", "--treebanks", "en_toy"], "enhanced"),
    "experiments": ([2, ".", "--words", 100, "--work", "work"], "experiment-2"),
    "kernel_speed": (ONCE, "kernels"),
    "languages": (
        [SHARED / "data/ud-2.16", SHARED / "data/ud-more", "--words", 0],
        "identification",
    ),
    "old_packs": ([REPOSITORY, ".", FORMAT_2_PACK], "old-packs"),
    "scaling": ([FORMAT_2_PACK, "text", "--words", 50, *ONCE], "scaling"),
    "server_load": (["text", "--clients", 2, "--seconds", 1], "server"),
    "syntax_speed": (
        ["toy/en_ewt-ud-test.conllu", *ONCE, "--cases", "verb and object"],
        "syntax-speed",
    ),
    "tokenizer": (["ud-2.2", "--work", "work"], "tokenizer"),
    "training_speed": ([REPOSITORY, "toy", "--epochs", 1, "--seeds", 1], "training-speed"),
    "word_scores": ([FORMAT_2_PACK, "toy/en_ewt-ud-test.conllu"], "word-scores"),
}
_LIBRARIES = {"experiment_plans", "measure", "plot"}


def test_every_script_is_listed():
    assert {path.stem for path in REPOSITORY.glob("benchmarks/*.py")} == {*RUNS, *_LIBRARIES}


_MARKS = {
    "kernel_speed": [pytest.mark.skipif("avx2" not in INSTRUCTION_SETS, reason="needs AVX2")],
    "languages": [pytest.mark.slow, needs_shared],
    "old_packs": [pytest.mark.slow],
    "training_speed": [pytest.mark.slow],
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=_MARKS.get(name, ())) for name in RUNS])
def test_it_writes_its_table(name, tmp_path):
    folder = tmp_path / "toy"
    folder.mkdir()
    for split in ("train", "dev", "test"):
        (folder / f"en_ewt-ud-{split}.conllu").write_text(toy.treebank(12, len(split)))
    shutil.copytree(folder, tmp_path / "ud-2.2" / "UD_English-EWT")
    shutil.copy(folder / "en_ewt-ud-test.conllu", tmp_path / "en_toy-ud-test.conllu")
    (tmp_path / "text").write_text("\n".join(s.text for s in read(toy.treebank(60, 1))))
    (tmp_path / "en").mkdir()
    shutil.copy(tmp_path / "text", tmp_path / "en" / "toy.txt")
    case = {"id": "1", "lang": "en", "input": "Dogs bark.", "heads": {"Dogs": "bark"}}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case))
    arguments, table = RUNS[name]
    arguments = arguments + ["--results", "."] * (name != "accuracy")
    command = [sys.executable, REPOSITORY / "benchmarks" / f"{name}.py", *map(str, arguments)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len((tmp_path / f"{table}.tsv").read_text("utf-8").splitlines()) > 1
