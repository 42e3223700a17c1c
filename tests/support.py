"""What many tests need."""

import io
import itertools
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from udpipe_swap import Pipeline
from udpipe_swap.corpus.formats.conllu import read_conllu
from udpipe_swap.pipeline.files import FileRun
from udpipe_swap.pipeline.workers import Cores
from udpipe_swap.trees.validity import tree_faults

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"
FORMAT_1_PACK = REPOSITORY / "tests" / "fixtures" / "pack-format-1"
FORMAT_2_PACK = FORMAT_1_PACK.with_name("pack-format-2")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the data in ../shared")

VARIANTS = {
    "tags": {},
    "char": {"encoder": "char"},
    "fast": {"fast": True},
    "native-tags": {"tokenizer": "native"},
}
COMMAND = [sys.executable, "-m", "udpipe_swap"]


def run(*arguments, stdin=b"", **options):
    """The command line, in a process of its own."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, **options)
    return subprocess.CompletedProcess(
        command, done.returncode, done.stdout.decode(), done.stderr.decode()
    )


def succeed(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done


@cache
def pipeline(variant="fast", model=None, **options):
    """A shared Pipeline, on the Swedish pack unless a `model` is given."""
    choice = VARIANTS.get(variant, {"encoder": variant})
    return Pipeline(None if model else "sv", model=model, **choice, **options)


def parse_files(*inputs, output, lang="sv", output_format=None, run=None, **options):
    """What `parse --fast` does, in this process. `run` has further fields of `FileRun`."""
    batch = FileRun(list(map(str, inputs)), str(output), output_format, **run or {})
    batch.run(_analyser(lang, **options), Cores())


@cache
def _analyser(lang, **options):
    return Pipeline(lang, fast=True, **options)._analyser


def convert(folder, content, name, output_format="conllu", **options):
    """The output for one file."""
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    parse_files(folder / name, output=folder / "out", output_format=output_format, **options)
    return (folder / "out").read_bytes().decode(errors="replace")


def texts(conllu):
    assert_valid(conllu)
    return [sentence.text for sentence in read(conllu)]


def read(text):
    return list(read_conllu([text], "test"))


def conllu(*rows):
    """A sentence from rows of FORM, HEAD and DEPREL, and UPOS if it matters."""
    lines = []
    for number, row in enumerate(rows, 1):
        form, head, relation, upos = [*row.split(" "), "_"][:4]
        lines.append(f"{number}\t{form}\t_\t{upos}\t_\t_\t{head}\t{relation}\t_\t_\n")
    return "".join(lines) + "\n"


@cache
def _validator():
    from udtools.validator import Validator

    report = io.StringIO()
    return Validator(lang="ud", level=2, output=report), report


def assert_valid(text):
    validator, report = _validator()
    start = report.tell()
    state = validator.validate_file_handle(io.StringIO(text, newline=""))
    assert state.passed(), report.getvalue()[start:]


def assert_tree(sentence):
    assert tree_faults(sentence.heads) == []
    assert [name == "root" for name in sentence.deprels] == [head == 0 for head in sentence.heads]


@cache
def all_trees(size):
    candidates = itertools.product(range(size + 1), repeat=size)
    return [list(heads) for heads in candidates if heads.count(0) == 1 and not tree_faults(heads)]
