"""`udpipe-swap search`, called in this process."""

import csv
import gzip
import io
import math
import random

import pytest

from tests.support import read, succeed
from tests.trees import tree
from udpipe_swap import Document, InputError, UdpipeSwapError, UsageError
from udpipe_swap.cli.search import search
from udpipe_swap.corpus.formats import conllu, conllu_stretches
from udpipe_swap.pipeline import searching

OBJECTS = "pattern { V [upos=VERB]; V -[obj]-> O }"


def clause(verb, noun, *comments):
    sentence = tree(
        f"We/PRON/2/nsubj {verb}/VERB/0/root the/DET/4/det {noun}/NOUN/2/obj ./PUNCT/2/punct"
    )
    sentence.misc[3], sentence.comments = "SpaceAfter=No", [f"# {c}" for c in comments]
    return sentence.to_conllu()


CORPUS = (
    clause("read", "book", "newdoc id = a", "meta::year = 1999", "sent_id = a1")
    + tree("Hi/INTJ/0/root").to_conllu()
    + clause("read", "book", "sent_id = a2")
    + clause("read", "sign", "newdoc id = b", "sent_id = b1", "speaker = Al")
    + clause("=1+1", "<b>", "sent_id = b2")
)


@pytest.fixture
def searched(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.conllu").write_text(CORPUS)

    def output(request, *files, **options):
        search(request, *files or ["in.conllu"], workers=1, **options)
        written = options.get("output")
        return (
            (tmp_path / written).read_bytes() if written else capsysbinary.readouterr().out
        ).decode("utf-8-sig")

    return output


def rows(table, delimiter="\t"):
    return list(csv.DictReader(io.StringIO(table), delimiter=delimiter))


def test_a_concordance_has_ids_fields_and_no_formula(searched):
    first, second, third, last = rows(searched(OBJECTS, output="out.csv"), ",")
    assert first == {
        **{"sent_id": "a1", "left": "We", "match": "read the book", "right": "."},
        **{"V": "read", "O": "book", "V.id": "2", "O.id": "4"},
        **{"doc_id": "a", "year": "1999", "speaker": ""},
    }
    assert [(row["doc_id"], row["year"], row["speaker"]) for row in (second, third, last)] == [
        ("a", "1999", ""),
        ("b", "", "Al"),
        ("b", "", ""),
    ]
    assert (last["V"], last["match"]) == ("'=1+1", "'=1+1 the <b>")
    assert searched("pattern { X [upos=SYM] }").startswith("sent_id\tleft\tmatch\tright\tX\tX.id")


def test_a_multiword_token_is_shown_whole(searched, tmp_path):
    text = tree("near/ADV/0/root de/ADP/4/case le/DET/4/det lac/NOUN/1/obl").to_conllu()
    (tmp_path / "in.conllu").write_text(text.replace("2\tde", "2-3\tdu" + "\t_" * 8 + "\n2\tde"))
    found = rows(searched("pattern { X [upos=ADP|DET] }"))
    assert [(r["left"], r["match"], r["right"], r["X"]) for r in found] == [
        ("near", "du", "lac", "de"),
        ("near", "du", "lac", "le"),
    ]


def test_counts_and_association_scores(searched):
    first, *rest = rows(searched(OBJECTS, count="V.lemma, O.lemma"))
    g2 = 2 * (2 * math.log(2 / 1.5) + math.log(1 / 1.5) + math.log(1 / 0.5))
    assert first == {
        **{"V.lemma": "read", "O.lemma": "book", "count": "2"},
        **{"logDice": f"{14 + math.log2(4 / 5):.3f}", "log_likelihood": f"{g2:.3f}"},
    }
    assert [row["V.lemma"] for row in rest] == ["'=1+1", "read"]
    assert searched(OBJECTS, count="meta.year") == "meta.year\tcount\n1999\t2\n_\t2\n"
    assert searched("pattern { e: N -> D; D [upos=DET] }", count="e.label").endswith("det\t4\n")


def test_sentences_come_once_and_a_page_lights_them(searched):
    text = searched("pattern { V -> X; V [lemma=read] }", output="out.conllu")
    assert read(text) == [read(CORPUS)[number] for number in (0, 2, 3)]
    page = searched(OBJECTS + " % <script>", output="out.html")
    assert page.count('class="word lit"') == 8 and "<b>" not in page and "<script" not in page


def test_conllu_plus_keeps_its_header(searched, tmp_path):
    text = "# global.columns = ID FORM NE\n1\ta\tX\n\n1\tb\tY\n\n1\tb\tZ\n\n"
    (tmp_path / "in.conllu").write_text(text)
    found = read(searched("pattern { X [form=b] }", output_format="conllu"))
    assert [sentence[0].fields for sentence in found] == [{"NE": "Y"}, {"NE": "Z"}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": "X.lemma"}, "the key 'X.lemma' is not NAME.FEATURE, with one of V, O"),
        ({"count": "V"}, "is not NAME.FEATURE"),
        ({"count": "V.pos"}, "write upos"),
        ({"count": "V.lemma", "output": "a.html"}, "--count writes a table"),
        ({"output": "a.xlsx"}, "unknown output format 'xlsx'"),
        ({"output": "in.conllu"}, "would overwrite an input"),
    ],
)
def test_a_wrong_call(searched, options, message):
    with pytest.raises(UsageError, match=message):
        searched(OBJECTS, **options)


def test_a_folder_with_other_files_and_a_bad_one(searched, tmp_path):
    folder = tmp_path / "treebank"
    folder.mkdir()
    (folder / "README.md").write_text("We read the book.")
    with pytest.raises(UsageError, match=r"not searched without --lang: treebank.README\.md"):
        searched(OBJECTS, "treebank", output="out.tsv")
    with pytest.raises(UsageError, match="is not CoNLL-U: give --lang"):
        searched(OBJECTS, "treebank/README.md")
    (folder / "a.conllu").write_text(clause("see", "it"))
    (folder / "b.conllu.gz").write_bytes(gzip.compress(CORPUS.replace("\n", "\r\n").encode()))
    found = rows(searched(OBJECTS, "treebank"))
    assert [row["source_file"] for row in found] == ["a.conllu"] + ["b.conllu.gz"] * 4
    assert (found[0]["sent_id"], found[1]["other_fields"]) == ("line 1", "doc_id=a|year=1999")
    (folder / "a.conllu").rename(folder / "a.txt").write_text(
        clause("see", "it").replace("\t2\t", "\t9\t")
    )
    with pytest.raises(UdpipeSwapError, match="1 of 3 inputs failed"):
        searched(OBJECTS, "treebank", output="out.tsv")
    assert len(rows((tmp_path / "out.tsv").read_text())) == 4


def test_a_table_is_parsed_first_and_enhanced_if_need_be(searched, tmp_path):
    (tmp_path / "t.csv").write_text("id,text,stars\nr1,Hi.,1\nr2,She came and left.,5\n")
    options = {"lang": "en", "fast": True, "text_column": "text", "id_column": "id"}
    found = rows(searched("pattern { V -[E:nsubj]-> S }", "t.csv", **options))
    assert [(r["doc_id"], r["sent_id"], r["stars"], r["V"]) for r in found] == [
        ("r2", "r2-2", "5", verb) for verb in ("came", "left")
    ]


def test_where_the_input_is_cut_changes_nothing(searched, tmp_path, monkeypatch):
    (tmp_path / "in.conllu").write_text(CORPUS * 3)
    whole = searched(OBJECTS, output="out.tsv")
    monkeypatch.setattr(conllu_stretches, "_CHARACTERS", 1)
    monkeypatch.setattr("udpipe_swap.corpus.decoding.BLOCK_BYTES", 300)
    assert searched(OBJECTS, output="out.tsv") == whole
    monkeypatch.setattr(searching, "_MOST_HELD_MATCHES", 0)
    assert searched(OBJECTS, output="out.tsv") == whole
    (tmp_path / "in.conllu").write_text(CORPUS * 3 + "2\tx" + "\t_" * 8)
    with pytest.raises(InputError, match=f"in.conllu:{CORPUS.count(chr(10)) * 3 + 1}: ID '2'"):
        searched(OBJECTS)


def test_workers_give_the_same(tmp_path):
    (tmp_path / "in.conllu").write_text(CORPUS * 3000)
    table = succeed("search", OBJECTS, tmp_path / "in.conllu", "--workers", 2).stdout
    assert [row["sent_id"] for row in rows(table)] == ["a1", "a2", "b1", "b2"] * 3000


def test_a_document_is_searched():
    (match,) = Document.from_conllu(CORPUS).search("global { speaker = Al } " + OBJECTS)
    assert (match["O"].form, match.sentence.sent_id, list(match)) == ("sign", "b1", ["V", "O"])


def test_the_compiled_reader_reads_as_the_careful_one(monkeypatch):
    chance, plain = random.Random(1), CORPUS.replace("3\tthe", "3-4\tx" + "\t_" * 8 + "\n3\tthe")
    slips = ["", " ", "\t", "\n", "#", "0", "7", "-", ".", "_", "\xa0", "\ufeff", "é", "\x1a"]
    texts = [plain]
    for place in chance.choices(range(len(plain)), k=3000):
        texts.append(plain[:place] + chance.choice(slips) + plain[place + chance.randint(0, 1) :])

    def outcome(text):
        try:
            return [(sentence, sentence.line) for sentence in read(text)]
        except InputError as error:
            return str(error)

    assert conllu.plain_sentence(plain[: plain.index("\n\n") + 2], 1) == read(plain)[0]
    quick = list(map(outcome, texts))
    monkeypatch.setattr(conllu, "plain_sentence", lambda text, first_line: None)
    assert list(map(outcome, texts)) == quick
