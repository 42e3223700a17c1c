"""Input that is not what it seems gets its one right reading, or a message."""

import os
import subprocess
import sys

import pytest

from tests.support import COMMAND, assert_valid, pipeline, succeed
from udpipe_swap import InputError
from udpipe_swap.corpus.limits import MAX_GAP_CHARACTERS
from udpipe_swap.corpus.spacing import escape_gap, unescape

CLEAN = "1\tHon\thon\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tläser\tläsa\tVERB\t_\t_\t0\troot\t_\t_\n\n"


@pytest.mark.parametrize(
    "broken",
    [
        CLEAN.replace("\t", " "),
        CLEAN.replace("\t", "    "),
        CLEAN.replace("\t_\n", "\n"),
        CLEAN.replace("_\n", "_\t\n"),
        CLEAN.replace("_", ""),
        "1\tHon\n2\tläser\n",
    ],
)
def test_slightly_broken_conllu_is_read_as_it_was_meant(broken):
    assert pipeline()(broken) == pipeline()(CLEAN)


def test_a_bad_first_line_is_named_unless_the_user_says_text():
    broken = CLEAN.replace("1\tHon\thon", "1\tHon")[:14] + "\n" + CLEAN.split("\n", 1)[1]
    with pytest.raises(InputError, match=r":1: .*--input-format text"):
        pipeline()(broken)
    assert pipeline()(CLEAN, input_format="text").text == CLEAN


def test_rtf_is_named():
    with pytest.raises(InputError, match="RTF"):
        pipeline()(r"{\rtf1\ansi Hon sover.}")


def test_colour_codes_are_no_part_of_words(caplog):
    text = "\033[31mHon läser\033[0m\n\n\033[1;32mHan sover\033[m\033[K"
    document = pipeline()(text)
    assert [sentence.forms for sentence in document] == [["Hon", "läser"], ["Han", "sover"]]
    assert document.text == text and not caplog.text
    assert_valid(document.to_conllu())
    assert pipeline()("Hon lä\033[1mser").text == "Hon lä\033[1mser" and "colour" in caplog.text


@pytest.mark.parametrize("space", " \n")
def test_a_vast_run_of_white_space_is_refused(space):
    with pytest.raises(InputError, match=":1: a run of white space"):
        pipeline()("Hon" + space * 25 * MAX_GAP_CHARACTERS + "sover")


@pytest.mark.parametrize(
    ("gap", "written"),
    [("\u200b ", "\u200b\\s"), (" \xa0\n", "\\s\xa0\\n"), ("\xa0", r"\u00A0"), ("\x1b", r"\u001B")],
)
def test_a_gap_is_written_as_udpipe_reads_it_where_that_is_valid(gap, written):
    assert escape_gap(gap) == written and unescape(written) == gap
    assert_valid(pipeline()(f"Hon{gap}sover").to_conllu())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_name_that_is_not_utf8_gives_valid_ids(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("Hon sover.")
    assert_valid(succeed("parse", "--lang", "sv", "--fast", tmp_path).stdout)


def test_appending_to_the_input_is_refused(tmp_path):
    (path := tmp_path / "b.txt").write_text("Hon sover.")
    with path.open("ab") as output:
        command = [*COMMAND, "parse", "--lang", "sv", "--fast", path]
        done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE)
    assert (done.returncode, path.read_text()) == (2, "Hon sover.")


def test_a_killed_runs_partial_file_is_removed(tmp_path):
    (tmp_path / ".out.conllu.0123abcd.partial").write_text("half")
    succeed("parse", "--lang", "sv", "--fast", "-o", tmp_path / "out.conllu", stdin=b"Hej.")
    assert [path.name for path in tmp_path.iterdir()] == ["out.conllu"]
