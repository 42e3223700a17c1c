"""What an input says of its documents, sentences and words reaches every output."""

import csv
import io
import json

import pandas
import pytest

from tests.support import assert_valid, conllu, convert, parse_files, pipeline, read
from udpipe_swap.corpus.formats.registry import (
    BINARY_READERS,
    OUTPUT_FORMATS,
    READERS,
    RECORD_READERS,
)

TABLE = pandas.DataFrame({"id": ["DOCID"], "text": ["Hon ler"], "year": ["DOCFIELD"]})
WORKBOOK = io.BytesIO()
TABLE.to_excel(WORKBOOK, index=False)
# Every value in capitals must come out.
INPUTS = {
    "csv": TABLE.to_csv(index=False),
    "tsv": TABLE.to_csv(index=False, sep="\t"),
    "jsonl": TABLE.to_json(orient="records", lines=True),
    "parquet": TABLE.to_parquet(),
    "xlsx": WORKBOOK.getvalue(),
    "conllu": "# global.columns = ID FORM NE\n# newdoc id = DOCID\n# meta::year = DOCFIELD\n"
    "# sent_id = SENTID\n# speaker = SENTFIELD\n1\tHon\tWORDFIELD\n2\tler\t_\n",
    "vrt": '<speech id="DOCID" year="DOCFIELD">\n<p who="PARTFIELD">\n'
    '<s id="SENTID" n="SENTFIELD">\nHon\tWORDFIELD\nler\n</s>\n</p>\n</speech>\n',
    "xml": '<all><review id="DOCID" year="DOCFIELD"><p who="PARTFIELD">'
    '<s id="SENTID" n="SENTFIELD"><w ne="WORDFIELD">Hon</w> ler</s></p></review></all>',
    "tei": '<TEI xml:id="DOCID"><text n="DOCFIELD"><u who="PARTFIELD"><s xml:id="SENTID" '
    'n="SENTFIELD"><w ana="WORDFIELD">Hon</w> ler</s></u></text></TEI>',
    "horizontal": "Hon ler\n",
    "vertical": "Hon\nler\n",
}
VALUES = ("DOCID", "DOCFIELD", "PARTFIELD", "SENTID", "SENTFIELD", "WORDFIELD")


def test_every_reader_is_tried():
    assert {*READERS, *RECORD_READERS, *BINARY_READERS} <= set(INPUTS)


@pytest.mark.parametrize("reader", INPUTS)
def test_every_reader_against_every_writer(tmp_path, reader):
    content, options = INPUTS[reader], {"input_format": reader}
    is_table = reader in ("csv", "tsv", "jsonl", *BINARY_READERS)
    options |= {"text_column": "text", "id_column": "id"} if is_table else {}
    values = VALUES[:2] if is_table else [value for value in VALUES if value in content]
    for writer in OUTPUT_FORMATS:
        written = convert(tmp_path, content, "a", writer, **options)
        if writer == "parquet":
            written = pandas.read_parquet(tmp_path / "out").to_csv()
        elif writer == "xlsx":
            written = pandas.read_excel(tmp_path / "out").to_csv()
        elif writer == "conllu" != reader:
            assert_valid(written)
        has_only_words = writer in ("text", "horizontal", "vertical")
        wanted = ["Hon", "ler", *(() if has_only_words else values)]
        assert [value for value in wanted if value not in written] == [], writer


def fields(text, **options):
    return [sentence.fields for sentence in pipeline(**options)(text)]


def test_a_documents_fields_reach_all_its_parts(tmp_path):
    xml = '<c><doc id="a" year="1"><title>Ett</title><text>Två</text></doc><doc>Tre</doc></c>'
    rows = csv.DictReader(io.StringIO(convert(tmp_path, xml, "a.xml", "csv")))
    assert [(row["doc_id"], row["year"]) for row in rows] == [("a", "1"), ("a", "1"), ("doc2", "")]


def test_the_elements_around_a_sentence_are_its_fields():
    xml = '<TEI><div n="1"><div n="2"><u who="#A">Ja</u></div><u>Nej</u></div></TEI>'
    assert fields(xml) == [{"div_n": "1", "div2_n": "2", "u_who": "#A"}, {"div_n": "1"}]


def test_a_sentences_comment_is_its_own_and_a_documents_is_shared():
    word = conllu("Ja _ _")
    text = (
        f"# newdoc\n# year = 1\n# newpar\n# who = A\n{word}{word}# newdoc\n# who = B\n{word}{word}"
    )
    assert fields(text) == [{"year": "1", "who": "A"}, {"year": "1"}, {"who": "B"}, {}]


def test_a_tables_fields_come_through_conllu(tmp_path):
    parsed = convert(tmp_path, "text,lang,n\nJa. Vi går.,x,5\n", "a.csv", text_column="text")
    lines = convert(tmp_path, parsed, "b.conllu", "json").splitlines()
    assert [json.loads(line)["fields"] for line in lines] == [{"lang": "x", "n": "5"}] * 2


def test_conllu_plus_keeps_its_own_columns(tmp_path):
    cupt = "# global.columns = ID FORM PARSEME:MWE\n1\tHon\t*\n2\tler\t1:VID\n\n"
    last = convert(tmp_path, cupt, "a.cupt").splitlines()[-2]
    assert last.split("\t")[7:] == ["root", "_", "_", "1:VID"]


def test_given_sentence_ids_stay_unless_they_are_repeated(tmp_path, caplog):
    for name, ids in {"a": "12", "b": "13"}.items():
        (tmp_path / name).write_text("".join(f"# sent_id = {n}\n{conllu('Ja _ _')}" for n in ids))
    (tmp_path / "c.vrt").write_text('<s id="1">\nJa\n</s>\n' * 2)
    parse_files(tmp_path / "a", tmp_path / "b", tmp_path / "c.vrt", output=tmp_path / "out")
    found = read((tmp_path / "out").read_text())
    assert [sentence.sent_id for sentence in found] == ["1", "2", "1~2", "3", "1~3", "1~4"]
    assert "b:2: a sentence has the id of an earlier one" in caplog.text
