"""Folders and tables, from the command line."""

import json

from tests.support import read, run, succeed, texts

FAST = ("parse", "--lang", "sv", "--fast")


def test_a_folder_is_mirrored_past_a_bad_file_and_resumed(tmp_path):
    corpus, out = tmp_path / "corpus", tmp_path / "out"
    (corpus / "b").mkdir(parents=True)
    for name, content in {
        "a.txt": b"Hon sover.",
        "b/a.txt": b"Vi ler.",
        "bad.txt": b"\xe5",
    }.items():
        (corpus / name).write_bytes(content)
    done = run(*FAST, corpus, "--output", out)
    assert done.returncode == 1 and "bad.txt:1" in done.stderr
    assert texts((out / "a.conllu").read_text() + (out / "b/a.conllu").read_text())[1] == "Vi ler."
    (corpus / "bad.txt").write_text("Nu.")
    (out / "a.conllu").write_text("kept")
    succeed(*FAST, corpus, "--output", out, "--resume")
    assert (out / "a.conllu").read_text() == "kept" and (out / "bad.conllu").exists()


def test_a_table_without_its_options_is_text_with_a_warning(tmp_path):
    (tmp_path / "a.csv").write_text("id,text,stars\nr1,Hon läser.,5\n", "utf-8")
    assert "--text-column" in succeed(*FAST, tmp_path / "a.csv").stderr
    assert "only id, text, stars" in run(*FAST, tmp_path / "a.csv", "--text-column", "body").stderr


def test_each_document_gets_the_pack_of_its_language(tmp_path):
    lines = ["Hon läser en bok om vintern i Sverige.", "She is reading a book about the winter."]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in lines))
    done = succeed(
        "parse", "--lang", "auto", "--fast", "--text-column", "text", tmp_path / "a.jsonl"
    )
    found = [(sentence.comment("lang"), sentence.lemmas[0]) for sentence in read(done.stdout)]
    assert found == [("sv", "hon"), ("en", "she")]
    done = run("parse", "--lang", "auto", "--fast", stdin="ខ្ញុំចូលចិត្តអានសៀវភៅណាស់".encode())
    assert (
        done.returncode == 0 and "Khmer" in done.stderr and "unsupported_lang = km" in done.stdout
    )
