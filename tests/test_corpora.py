"""Folders, tables and markup in; tables and markup out."""

import csv
import io
import json
from xml.etree import ElementTree

import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import assert_valid, pipeline, read, run, succeed
from udpipe_swap import InputError
from udpipe_swap.corpus.formats.word_table import COLUMNS
from udpipe_swap.pipeline.files import FileRun
from udpipe_swap.pipeline.workers import Cores

FAST = ("parse", "--lang", "sv", "--fast")
REVIEWS = 'id,text,stars\nr1,"Hon läser, och\nhan sover.",5\nr 2,=Boken är bra.,4\n'
TEI = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="brev"><teiHeader><title>Om</title></teiHeader>
<text><body><head>Ett brev</head>
<p>Hon <hi rend="i">lä</hi>ser en <hi xml:id="h">bok. Han</hi> sover<note>Nej.</note>
&amp; drömmer.</p>
<p><s>Vi går. Nu</s> <s>De<lb/>står.</s></p><!-- slut --></body></text></TEI>
"""


@pytest.fixture
def convert(tmp_path):
    def convert(content, name, output_format="conllu", **options):
        (tmp_path / name).write_text(content, "utf-8", newline="")
        batch = FileRun([str(tmp_path / name)], str(tmp_path / "out"), output_format)
        batch.run(pipeline(**options)._analyser, Cores())
        return (tmp_path / "out").read_bytes().decode(errors="replace")

    return convert


def texts(conllu):
    assert_valid(conllu)
    return [sentence.text for sentence in read(conllu)]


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


@pytest.mark.parametrize(
    "saved",
    [
        'Recensioner;;\n;;\nID;Text;stars\nr1;"Hon läser, och\nhan sover.";5\n'
        ";;\nr 2;=Boken är bra.;4\n",
        '\ufeffid\ttext\tstars\r\nr1\t"Hon läser, och\nhan sover."\t5\r\nr 2\t=Boken är bra.\t4',
        '{"id": "r1", "text": "Hon läser, och\\nhan sover.", "stars": 5}\n\n'
        '{"id": "r 2", "text": "=Boken är bra.", "stars": 4}',
    ],
)
def test_a_table_gives_the_same_however_it_was_saved(convert, saved):
    clean = convert(REVIEWS, "a.csv", text_column="text", id_column="id")
    assert convert(saved, "b", text_column="text", id_column="id") == clean
    assert texts(clean)[0] == "Hon läser, och han sover."
    assert read(clean)[0].comments[:2] == ["# newdoc id = r1", "# stars = 5"]


def test_a_table_without_its_options_is_text_with_a_warning(tmp_path):
    (tmp_path / "a.csv").write_text(REVIEWS, "utf-8")
    assert "--text-column" in succeed(*FAST, tmp_path / "a.csv").stderr
    assert "only id, text, stars" in run(*FAST, tmp_path / "a.csv", "--text-column", "body").stderr


def test_tables_of_words_have_offsets_and_fields_and_no_formulas(convert, tmp_path):
    options = {"text_column": "text", "id_column": "id"}
    rows = list(csv.DictReader(io.StringIO(convert(REVIEWS, "a.csv", "csv", **options))))
    assert list(rows[0]) == [*COLUMNS, "stars"]
    assert [rows[1][name] for name in ("doc_id", "token", "start", "end")] == [
        "r1",
        "läser",
        "4",
        "9",
    ]
    assert any(row["token"].startswith("'=") for row in rows)
    convert(REVIEWS, "a.csv", "parquet", **options)
    table = pyarrow.parquet.read_table(tmp_path / "out").to_pylist()
    assert [row["token"] for row in table] == [row["token"].lstrip("'") for row in rows]


def test_markup_is_never_words_and_inline_tags_divide_nothing(convert):
    found = convert(TEI, "a.xml")
    wanted = ["Ett brev", "Hon läser en bok.", "Han sover & drömmer.", "Vi går. Nu", "De står."]
    assert texts(found) == wanted and read(found)[0].comment("newdoc id") == "brev"
    assert texts(convert(TEI, "a.xml", text_elements="head,title")) == ["Ett brev"]


def without_ours(xml):
    root = ElementTree.fromstring(xml)
    return "".join(root.itertext()), {e.tag.rpartition("}")[2] for e in root.iter()} - {"s", "w"}


def test_xml_output_keeps_the_markup_and_every_character(convert):
    found = convert(TEI, "a.xml", "xml")
    assert without_ours(found) == without_ours(TEI) and found.count('xml:id="h"') == 1
    assert '"root"><hi rend="i">lä</hi>ser</w>' in found and "<!-- slut -->" in found


_CONTENT = st.recursive(
    st.sampled_from(
        ["Hon", " ", "sover. ", "Vi ", "\n", "&lt;", "<lb/>", "<!--x-->", "<![CDATA[&]]>"]
    ),
    lambda inner: st.builds(
        lambda name, parts: f"<{name}>{''.join(parts)}</{name}>",
        st.sampled_from(["p", "hi", "hi", "q", "s", "note", "div", "text", "other"]),
        st.lists(inner, max_size=5),
    ),
    max_leaves=20,
)


@settings(max_examples=150)
@given(_CONTENT)
def test_any_xml_comes_out_well_formed_with_its_text(convert, content):
    xml = f"<doc>{content}</doc>"
    assert without_ours(convert(xml, "a.xml", "xml")) == without_ours(xml)
    ElementTree.fromstring(convert(xml, "a.xml", "vrt"))
    if conllu := convert(xml, "a.xml"):
        assert_valid(conllu)


def test_an_entity_is_not_read_from_outside(convert, tmp_path):
    (tmp_path / "other.txt").write_text("hemlig")
    xml = f'<!DOCTYPE p [<!ENTITY a SYSTEM "{tmp_path}/other.txt"><!ENTITY b "Hon">]>'
    xml += "<p>&b; ler &a;</p>"
    assert texts(convert(xml, "a.xml")) == ["Hon ler"]
    with pytest.raises(InputError, match=r"a\.xml:2: not well-formed"):
        convert("<p>Hon\n</q>", "a.xml")


def test_vrt_keeps_its_tags_and_columns_and_reads_what_it_writes(convert):
    lines = convert(
        '<text id="t">\n<s>\nHon\tx\nler\ty\n</s>\n</text>\n', "a.vrt", "vrt"
    ).splitlines()
    assert [line.split("\t")[:3] for line in lines[:3]] == [
        ['<text id="t">'],
        ["<s>"],
        ["Hon", "x", "hon"],
    ]
    assert lines[4:] == ["</s>", "</text>"]
    written = convert("Hon ler. Han & jag sover.", "a.txt", "vrt")
    assert texts(convert(written, "b.vrt")) == ["Hon ler.", "Han & jag sover."]


def test_conllu_plus_keeps_its_own_columns(convert):
    cupt = "# global.columns = ID FORM PARSEME:MWE\n1\tHon\t*\n2\tler\t1:VID\n\n"
    assert convert(cupt, "a.cupt").splitlines()[-2].split("\t")[7:] == ["root", "_", "_", "1:VID"]


def test_each_document_gets_the_pack_of_its_language(tmp_path):
    lines = ["Hon läser en bok om vintern i Sverige.", "She is reading a book about the winter."]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in lines))
    done = succeed(
        "parse", "--lang", "auto", "--fast", "--text-column", "text", tmp_path / "a.jsonl"
    )
    found = [(sentence.comment("lang"), sentence.lemmas[0]) for sentence in read(done.stdout)]
    assert found == [("sv", "hon"), ("en", "she")]
    done = run("parse", "--lang", "auto", "--fast", stdin="ខ្ញុំចូលចិត្តអានសៀវភៅណាស់".encode())
    assert done.returncode == 1 and "looks like Khmer" in done.stderr
