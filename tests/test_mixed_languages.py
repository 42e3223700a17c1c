"""--lang auto, --languages and --lang-column. The packs come from resources/models."""

import csv
import io
import json
import logging
import re
import shutil

import pytest

from tests.support import REPOSITORY, assert_valid, pipeline, read, run
from udpipe_swap import Document, Pipeline, UdpipeSwapError, UsageError
from udpipe_swap.packs.catalogue import languages_on_offer
from udpipe_swap.pipeline import language_packs
from udpipe_swap.pipeline.any_language import open_analyser
from udpipe_swap.pipeline.files import FileRun
from udpipe_swap.pipeline.identification import Identifier, _model
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.workers import Cores

ENGLISH, SWEDISH = "The parcel came two days late.", "Paketet kom två dagar för sent."
GERMAN, BENGALI = "Das Paket kam zwei Tage zu spät.", "ধন্যবাদ"
SERBIAN = "Predsednik opštine je u ponedeljak saopštio da će deca uvek imati mesto u vrtiću."


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path / "cache"))


def table(*rows, header=("text",)):
    text = io.StringIO()
    csv.writer(text).writerows([header, *([r] if isinstance(r, str) else r for r in rows)])
    return text.getvalue()


def told(*texts, candidates=None):
    identifier = Identifier(candidates or languages_on_offer(), candidates[0] if candidates else "")
    return ["/".join(filter(None, verdict)) for verdict in identifier(texts)]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        *((text, "en") for text in ("12345", "👍", "ok", "?!", "", "Perfect.", "Horrible service")),
        ("https://example.org/der-die-das @jemand", "en"),
        ("¯\\_(ツ)_/¯ ㊗️", "en"),
        ("DAS PAKET KAM ZU SPÄT", "de"),
        ("Отлично", "ru"),
        ("תודה", "he"),
        ("这个 iPhone 很好", "zh"),
        (SERBIAN, "sr"),
        ("Kerajaan Malaysia akan membina lebuh raya baharu kerana sesak.", "id"),
        ("Kifurushi kilichelewa kufika kwa siku mbili.", "en/sw"),
        (BENGALI, "en/bn"),
        ("ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ", "en/und"),
    ],
)
def test_a_text_alone(text, language):
    assert told(text) == [language]


def test_the_compiled_scores_are_the_librarys_own():
    import py3langid

    texts = [GERMAN, SERBIAN * 3, BENGALI]
    for text, scores in zip(texts, _model().scorer([t.encode() for t in texts]), strict=True):
        ranked, library = dict(py3langid.rank(text)), py3langid.langid.IDENTIFIER
        for code in ("de", "hr", "bn"):
            column = library.nb_classes.index(code)
            assert scores[column] + library.nb_pc[column] == pytest.approx(ranked[code], rel=1e-4)


def test_a_few_words_lean_on_the_rest_of_the_input():
    assert told("Super!", "12345") == ["en", "en"]
    assert told("Super!", "12345", *[GERMAN] * 20, ENGLISH) == ["de"] * 22 + ["en"]
    assert told("ok", *["Посылка пришла на два дня позже."] * 20)[0] == "en"


def test_the_first_candidate_is_the_fallback():
    texts = "12345", "👍", ENGLISH, "Le colis est arrivé avec deux jours de retard.", "ありがとう"
    assert told(*texts, candidates=["sv", "en"]) == ["sv", "sv", "en", "sv/fr", "sv/ja"]


def test_every_row_comes_out_in_order_as_its_own_pack_gives_it(caplog, monkeypatch):
    loads, load = [], language_packs.PackModels
    monkeypatch.setattr(language_packs, "PackModels", lambda *a: loads.append(a) or load(*a))
    monkeypatch.setattr(logging.getLogger("udpipe_swap"), "propagate", True)
    texts = [ENGLISH, SWEDISH, ENGLISH, "12345", BENGALI] * 250
    document = Pipeline("auto", fast=True, text_column="text")(table(*texts))
    assert [sentence.text for sentence in document] == texts and len(loads) == 2
    found = [(s.comment("lang"), s.comment("unsupported_lang")) for s in document]
    assert found == [("en", None), ("sv", None), ("en", None), ("en", None), ("en", "bn")] * 250
    assert (
        document[-4].conllu_rows().split("\n")[:3]
        == pipeline()(SWEDISH)[0].conllu_rows().split("\n")[:3]
    )
    assert re.fullmatch(r"250 texts .* Bengali \(bn\) 250", *caplog.messages)
    assert_valid(Document(document[:5]).to_conllu())


def test_a_column_names_each_rows_language_by_any_name():
    names = ["sv", " Swedish", "sv-SE", "EN", "", "n/a", "swa", "bs"]
    rows = table(*([ENGLISH, name] for name in names), header=("text", "Lang"))
    document = Pipeline(fast=True, text_column="text", lang_column="lang")(rows)
    assert [s.lang for s in document] == ["sv", "sv", "sv", "en", "en", "en", "en", "hr"]
    assert document[6].fields == {"meta_lang": "swa", "lang": "en", "unsupported_lang": "sw"}
    with pytest.raises(UdpipeSwapError, match="column tongue is missing"):
        Pipeline(fast=True, text_column="text", lang_column="tongue")(rows)


@pytest.mark.parametrize("languages", ["sv, English", ["sv", "en"]])
def test_a_document_has_its_language(languages):
    nlp = Pipeline("auto", languages=languages, fast=True)
    texts = [ENGLISH, "42", SWEDISH.split(), ""]
    assert [document.lang for document in nlp.pipe(texts)] == ["en", "sv", "sv", None]
    assert pipeline()("Hej.").lang == "sv"
    assert Document.from_conllu(nlp(ENGLISH).to_conllu()).lang == "en"


def test_each_document_of_conllu_has_its_own_language_or_the_one_that_it_states():
    parts = [pipeline()(text).to_conllu() for text in (ENGLISH, SWEDISH, ENGLISH)]
    parts[2] = parts[2].replace("# text", "# lang = sv\n# text")
    document = Pipeline("auto", fast=True)("".join(parts))
    assert [(s.lang, s.comment("lang")) for s in document] == [("en",) * 2, *[("sv",) * 2] * 2]


@pytest.mark.parametrize("kind", ["conllu", "json", "csv", "tsv", "parquet", "xml", "vrt"])
def test_every_format_with_room_for_it_shows_the_language(kind, tmp_path):
    (tmp_path / "in.csv").write_text(table(SWEDISH, BENGALI), "utf-8")
    analyser = open_analyser(Options(languages="en,sv", fast=True, text_column="text"))
    FileRun([str(tmp_path / "in.csv")], str(path := tmp_path / "out"), kind).run(analyser, Cores())
    if kind in ("csv", "tsv", "parquet"):
        import pandas

        separator = "," if kind == "csv" else "\t"
        frame = (
            pandas.read_parquet(path) if kind == "parquet" else pandas.read_csv(path, sep=separator)
        )
        found = frame.groupby("doc_id")[["lang", "unsupported_lang"]].first().stack().dropna()
    elif kind == "json":
        lines = map(json.loads, path.read_text("utf-8").splitlines())
        found = [code for line in lines for code in line["fields"].values()]
    else:
        found = re.findall(r'lang ?= ?"?(\w+)', path.read_text("utf-8"))
    assert list(found) == ["sv", "en", "bn"]


@pytest.mark.parametrize(
    ("given", "text", "kind", "shown"),
    [
        ("xml", "<text><p>{}</p></text>", "xml", ' lang="en" unsupported_lang="bn">'),
        ("xml", "<text><p><s>{}</s></p></text>", "xml", '<s lang="en" unsupported_lang="bn">'),
        ("xml", "<text><p>{}</p></text>", "vrt", ' lang="en" unsupported_lang="bn">'),
        ("vrt", "<text>\n<s>\n{}\n</s>\n</text>\n", "vrt", '<s lang="en" unsupported_lang="bn">'),
        ("vrt", "<text>\n<s>\n{}\n</s>\n</text>\n", "xml", ' lang="en" unsupported_lang="bn">'),
        (
            "xml",
            "<TEI><text><p>{}</p></text></TEI>",
            "xml",
            '"bn" type="unsupported_lang" subtype="en"',
        ),
    ],
)
def test_the_language_is_put_into_given_markup(given, text, kind, shown, tmp_path):
    (tmp_path / "in").write_text(text.format(BENGALI), "utf-8")
    analyser = open_analyser(Options("auto", fast=True, input_format=given))
    FileRun([str(tmp_path / "in")], str(tmp_path / "out"), kind).run(analyser, Cores())
    assert shown in (tmp_path / "out").read_text("utf-8")


@pytest.mark.parametrize("rows", ['{{"text": "{}"}}\n', "text,lang\n{}\n"])
def test_a_row_may_lack_its_language(rows):
    nlp = Pipeline(fast=True, text_column="text", lang_column="lang")
    assert nlp(rows.format(SWEDISH)).lang == "sv"


def test_a_pack_that_cannot_be_fetched_stops_no_row_unless_it_was_named(tmp_path):
    shutil.copy(REPOSITORY / "resources/models/index.json", tmp_path)
    options = {"fast": True, "source": str(tmp_path)}
    (sentence,) = Pipeline("auto", **options)(GERMAN)
    assert (sentence.lang, sentence.comment("unsupported_lang")) == ("en", "de")
    with pytest.raises(UdpipeSwapError, match=r"de\.zip"):
        Pipeline(languages="en,de", **options)


@pytest.mark.parametrize(
    "options",
    [
        {"lang": "sv", "languages": "en"},
        {"languages": " , "},
        {"lang_column": "lang"},
        {"lang": "auto", "lexicon": "words.tsv"},
    ],
)
def test_options_that_do_not_go_together(options):
    with pytest.raises(UsageError):
        Pipeline(**options)


@pytest.mark.parametrize("size", [2, pytest.param(6000, marks=pytest.mark.slow)])
def test_workers_give_the_same_and_there_is_one_closing_message(size):
    rows = table(*[ENGLISH, SWEDISH, BENGALI] * size).encode()
    options = ("parse", "--lang", "auto", "--languages", "en,sv", "--fast", "--text-column", "text")
    alone, together = (run(*options, "--workers", count, stdin=rows) for count in (1, 2))
    assert alone.stdout == together.stdout and len(read(alone.stdout)) == 3 * size
    (line,) = together.stderr.splitlines()
    assert together.returncode == 0 and f"{size:,} texts" in line
