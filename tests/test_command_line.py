import gzip
import json
import os
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest

from tests.support import COMMAND, REPOSITORY, assert_valid, pipeline, read, run, succeed
from udpipe_swap import Document
from udpipe_swap.cli.main import COMMANDS

FAST = ("parse", "--lang", "sv", "--fast")
SAMPLE = REPOSITORY / "resources" / "sample-sv.txt"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")


def long_text(copies):
    text = SAMPLE.read_text("utf-8")
    return "".join(text.replace("en ", f"en {number} ") for number in range(copies))


def test_the_main_job_works_with_no_network():
    program = (
        "import os, runpy, sys\n"
        "online = ('socket.connect', 'socket.getaddrinfo')\n"
        "sys.addaudithook(lambda event, _: event in online and os._exit(9))\n"
        "runpy.run_module('udpipe_swap.pipeline', run_name='__main__')"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "--lang", "sv", SAMPLE], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.decode() == pipeline("tags")(SAMPLE.read_text("utf-8")).to_conllu()


def test_fast_imports_neither_torch_nor_stanza():
    done = succeed(*FAST, SAMPLE, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"torch", "stanza", "transformers"}


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    assert command in succeed("--help").stdout
    assert succeed(command, "--help").stdout.startswith(f"Usage: udpipe-swap {command}")


@pytest.mark.parametrize("name", ["2024", "a,b", "[x]", "True", 'it\'s "x" \\', "1e3", "å ö", "-x"])
def test_file_names_are_never_guessed_at_or_swallowed(name, tmp_path):
    (tmp_path / name).write_text("Hej")
    arguments = ("--", name) if name[0] == "-" else (name,)
    assert read(succeed(*FAST, *arguments, cwd=tmp_path).stdout)[0].forms == ["Hej"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ((), 2, "give a command"),
        (("pares",), 2, "unknown command"),
        (("parse",), 2, "--lang"),
        ((*FAST, "--ouput", "x"), 2, "did you mean --output?"),
        ((*FAST, "--output"), 2, "needs a value"),
        ((*FAST, "--workers", "0"), 2, "at least 1"),
        ((*FAST, "--threads", "many"), 2, "whole number"),
        ((*FAST, "--keep=maybe"), 2, "switch"),
        ((*FAST, "--output-format", "pdf"), 2, "choose from"),
        ((*FAST, "--encoding", "base64"), 2, "unknown encoding"),
        (("evaluate", "one"), 2, "system"),
        ((*FAST, SAMPLE, "absent.txt"), 1, "absent.txt: no such file"),
        (("parse", "--lang", "tlh"), 1, "udpipe-swap train"),
        (("parse", "--model", "."), 1, "not a pack"),
    ],
)
def test_failures_are_one_line_before_any_output(arguments, status, message):
    done = run(*arguments, stdin=b"Hej")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert message in done.stderr


def test_several_inputs_make_one_valid_file_in_any_locale(tmp_path):
    (tmp_path / "a b.txt.gz").write_bytes(gzip.compress("Det är slut.".encode()))
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}
    output = succeed(
        *FAST, "a b.txt.gz", "-", stdin="Börja om.".encode(), cwd=tmp_path, env=ascii_only
    ).stdout
    assert_valid(output)
    assert [(s.comment("newdoc id"), s.sent_id) for s in read(output)] == [
        ("a_b.txt.gz", "1"),
        ("<stdin>", "2"),
    ]
    assert Document(read(output)).text == "Det är slut.Börja om."


def test_output_formats():
    text = "Hon  sover.\r\nDet är natt.\n"
    written = {
        name: succeed(*FAST, "--output-format", name, stdin=text.encode()).stdout
        for name in ("text", "horizontal", "vertical", "json")
    }
    assert written["text"] == text
    assert written["horizontal"] == "Hon sover .\nDet är natt .\n"
    assert written["vertical"] == "Hon\nsover\n.\n\nDet\när\nnatt\n.\n\n"
    assert written["json"] == pipeline()(text).to_json()
    assert [json.loads(line)["sent_id"] for line in written["json"].splitlines()] == ["1", "2"]


def test_output_pattern_and_what_it_must_not_overwrite(tmp_path):
    for name in ("a.txt", "b.txt", "b.md"):
        (tmp_path / name).write_text("Hej")
    succeed(*FAST, "a.txt", "b.txt", "--output", "out/{}.conllu.gz", cwd=tmp_path)
    assert (
        gzip.decompress((tmp_path / "out/b.conllu.gz").read_bytes()).decode()
        == pipeline()("Hej").to_conllu()
    )
    (tmp_path / "link").hardlink_to(tmp_path / "a.txt")
    for arguments in (
        ["a.txt", "-o", "{}.txt"],
        ["a.txt", "-o", "link"],
        ["b.txt", "b.md", "-o", "{}.x"],
    ):
        assert run(*FAST, *arguments, cwd=tmp_path).returncode == 2
    assert (tmp_path / "a.txt").read_text() == "Hej"


def test_a_failure_leaves_the_old_output_and_nothing_else(tmp_path):
    (tmp_path / "in").write_bytes(b"Hon sover.\n\n" * 9000 + b"\xff")
    (tmp_path / "out").write_text("old")
    done = run(*FAST, "in", "--output", "out", cwd=tmp_path)
    assert done.returncode == 1 and "in:18001" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]
    assert (tmp_path / "out").read_text() == "old"


def test_output_is_the_same_for_any_workers_and_threads():
    text = (long_text(150) + " ".join(long_text(150).split())).encode()
    alone = succeed(*FAST, "--workers", 1, stdin=text).stdout
    assert len({sentence.sent_id for sentence in read(alone)}) == alone.count("\n\n") > 2000
    for option in (("--workers", 3), ("--threads", 2)):
        assert succeed(*FAST, *option, stdin=text).stdout == alone


@pytest.mark.slow
def test_stanzas_output_is_the_same_for_any_workers(tmp_path):
    names = [tmp_path / f"{number}.txt" for number in range(6)]
    for number, name in enumerate(names):
        name.write_text(long_text(1 + number % 2), "utf-8")
    outputs = [
        succeed("parse", "--lang", "sv", "--workers", count, *names).stdout for count in (1, 2)
    ]
    assert outputs[0] == outputs[1]


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # Tests that were started in the background would hand down an ignored Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = subprocess.Popen([*COMMAND, *FAST, *arguments], preexec_fn=heed, **pipes)
    # If the test is about to hang, it fails instead.
    watchdog = threading.Timer(120, process.kill)
    watchdog.daemon = True
    watchdog.start()
    return process


@posix_only
def test_output_starts_before_the_input_ends_and_ctrl_c_is_clean():
    with start() as process:
        process.stdin.write(b"Hon sover.\n\nDet")
        process.stdin.flush()
        assert process.stdout.readline() == b"# newdoc\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"udpipe-swap: interrupted\n")


@posix_only
def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "in").write_text(long_text(300), "utf-8")
    with start(tmp_path / "in") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, *FAST, SAMPLE], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr == b"udpipe-swap: cannot write standard output: No space left on device\n"


@posix_only
def test_a_progress_bar_shows_on_a_terminal_unless_quiet(tmp_path):
    import pty
    import termios

    for options, is_shown in (((), True), (("--quiet",), False)):
        reader, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 80))
        subprocess.run(
            [*COMMAND, *FAST, SAMPLE, "-o", tmp_path / "out", *options], stderr=terminal, check=True
        )
        os.write(terminal, b"end")
        assert (b"%|" in os.read(reader, 9999)) == is_shown
        os.close(terminal)
        os.close(reader)
