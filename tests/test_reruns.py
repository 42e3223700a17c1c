"""What a run does to the files that are there already."""

import gzip
import os

import pytest

from tests.support import conllu, parse_files, pipeline, read, texts
from udpipe_swap import UdpipeSwapError, UsageError
from udpipe_swap.pipeline import files
from udpipe_swap.pipeline.journal import JOURNAL
from udpipe_swap.pipeline.workers import Cores

RESUME = {"resume": True}


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "in").mkdir()
    (folder / "a.txt").write_text("Hon ler.")
    (folder / "b.txt").write_text("Han sover.")
    return folder


@pytest.fixture
def out(tmp_path):
    parse_files("in", output="out")
    return tmp_path / "out"


def rewritten(out, *inputs, **options):
    before = {path.name: path.stat().st_ino for path in out.glob("*.conllu")}
    parse_files(*inputs or ["in"], output=out, run=RESUME, **options)
    return sorted(p.name for p in out.glob("*.conllu") if p.stat().st_ino != before.get(p.name))


def test_a_corrected_or_foreign_file_is_replaced_only_on_request(corpus, out, caplog):
    (out / "a.conllu").write_text("corrected")
    (out / "c.conllu").write_text("mine")
    for name in ("b.txt", "c.txt"):
        (corpus / name).write_text("Nu.")
    for output in ("out", "out/{}.conllu"):
        with pytest.raises(UdpipeSwapError, match="2 of 3 inputs failed"):
            parse_files("in", output=output)
    assert [(out / f"{name}.conllu").read_text() for name in "ac"] == ["corrected", "mine"]
    assert texts((out / "b.conllu").read_text()) == ["Nu."] and "--overwrite" in caplog.text
    parse_files("in", output="out", run={"overwrite": True})
    assert texts((out / "a.conllu").read_text()) == ["Hon ler."]


def test_a_file_that_is_corrected_during_the_run_stays(out, monkeypatch):
    process = files.process

    def correcting(*arguments, **options):
        (out / "a.conllu").write_text("corrected")
        return process(*arguments, **options)

    monkeypatch.setattr(files, "process", correcting)
    with pytest.raises(UdpipeSwapError, match="1 of 2"):
        parse_files("in", output="out")
    assert (out / "a.conllu").read_text() == "corrected"


def test_a_task_that_is_done_again_replaces_its_own_outputs():
    batch, analyser = files.FileRun(["in"], "out"), pipeline()._analyser
    jobs = batch.plan(analyser)
    assert [list(batch.failures(jobs, analyser, Cores())) for _ in range(2)] == [[], []]


def test_resume_redoes_just_what_differs(corpus, out, tmp_path):
    both = ["a.conllu", "b.conllu"]
    os.utime(corpus / "a.txt")
    assert rewritten(out) == []
    (corpus / "a.txt").write_text("Han ler.")
    os.utime(corpus / "a.txt", (0, 0))
    assert rewritten(out) == ["a.conllu"]
    (out / "b.conllu").write_text("")
    assert rewritten(out) == ["b.conllu"]
    assert rewritten(out, confidence=True) == both and rewritten(out, confidence=True) == []
    assert rewritten(out, lang="en") == both
    (other := tmp_path / "other").mkdir()
    (other / "a.txt").write_text("Nej.")
    assert rewritten(out, other, lang="en") == ["a.conllu"]


def test_resume_sees_a_changed_list(out, tmp_path):
    (tmp_path / "mine").write_text("ler\tLE\n")
    options = {"lexicon": tmp_path / "mine"}
    assert len(rewritten(out, **options)) == 2 and rewritten(out, **options) == []
    (tmp_path / "mine").write_text("ler\tSKRATTA\n")
    assert len(rewritten(out, **options)) == 2


def test_resume_keeps_a_correction_and_says_when_that_mixes_the_corpus(out):
    (out / "a.conllu").write_text("corrected")
    assert rewritten(out) == []
    with pytest.raises(UdpipeSwapError, match="1 of 2"):
        rewritten(out, confidence=True)
    assert (out / "a.conllu").read_text() == "corrected"


def test_outputs_of_other_options_are_pointed_out(corpus, out, caplog):
    (corpus / "b.txt").unlink()
    parse_files("in", output="out", confidence=True)
    assert "b.conllu was made with other options" in caplog.text


def test_a_run_that_was_killed_as_it_noted_a_file_goes_on(out):
    with (out / JOURNAL).open("a") as journal:
        journal.write('{"output": "a.con')
    assert len(rewritten(out, confidence=True)) == 2 and rewritten(out, confidence=True) == []


def test_outputs_among_the_inputs_are_not_parsed(corpus):
    for run in ({}, RESUME, {}):
        parse_files("in", output="in", run=run)
    parse_files(*corpus.glob("[ab]*"), output="in", run=RESUME)
    names = sorted(path.name for path in corpus.iterdir())
    assert names == [JOURNAL, "a.conllu", "a.txt", "b.conllu", "b.txt"]


def test_resumed_files_do_not_take_the_ids_of_finished_ones(corpus, out):
    for name in ("d.conllu", "c.conllu"):
        (corpus / name).write_text(f"# sent_id = 1\n{conllu('Ja _ _')}")
        assert rewritten(out) == [name]
    assert [read((out / f"{n}.conllu").read_text())[0].sent_id for n in "dc"] == ["1", "1~2"]


@pytest.mark.parametrize(
    ("option", "content"), [("lexicon", "ler,le\n"), ("abbreviations", "tex.")]
)
def test_a_users_list_is_never_the_output(tmp_path, option, content):
    (mine := tmp_path / "mine.csv").write_text(content)
    with pytest.raises(UsageError, match="would overwrite an input"):
        parse_files("in/a.txt", output="mine.csv", **{option: mine})
    assert mine.read_text() == content


@pytest.mark.parametrize(
    ("name", "start"),
    [
        *(("o.CSV", b"\xef\xbb\xbfdoc_id,"), ("o.tsv", b"doc_id\t"), ("o.jsonl.gz", b'{"sent_id"')),
        *(("o.xml", b"<?xml"), ("o.vrt", b"<text"), ("o.parquet", b"PAR1"), ("o.xlsx", b"PK")),
        *(("o.txt", b"# newdoc"), ("o.tei", b'<?xml version="1.0" encoding="UTF-8"?>\n<TEI')),
    ],
)
def test_the_suffix_chooses_the_format_unless_the_user_has(tmp_path, name, start):
    unpack = gzip.decompress if name.endswith(".gz") else bytes
    parse_files("in/a.txt", output=name)
    assert unpack((tmp_path / name).read_bytes()).startswith(start)
    parse_files("in/a.txt", output=name, output_format="vertical")
    assert unpack((tmp_path / name).read_bytes()) == b"Hon\nler\n.\n\n"
