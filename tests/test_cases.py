"""Each case of ../shared/cases/inputs.jsonl, for both tokenizers and every encoder."""

import json
import operator
import socket
import unicodedata

import pytest

from tests.support import (
    SHARED,
    assert_tree,
    assert_valid,
    needs_shared,
    pipeline,
    read,
    run,
    succeed,
)
from udpipe_swap import PackError, Pipeline
from udpipe_swap.corpus.sentence import misc_value
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.packs.assembly import assemble
from udpipe_swap.packs.catalogue import BUNDLED
from udpipe_swap.packs.pack import Pack

pytestmark = needs_shared
LINES = (SHARED / "cases/inputs.jsonl").read_text().splitlines() if SHARED.is_dir() else []
CASES = {case["id"]: case for case in map(json.loads, LINES)}


@pytest.fixture(scope="session")
def packs(xlmr_pack, tmp_path_factory):
    """The bundled packs, with the toy's xlmr parser standing in for a real one."""
    folder, packs = tmp_path_factory.mktemp("cases"), {}
    for language in ("en", "sv"):
        parts = {
            name: (pack.folder / name, record)
            for pack in (Pack.open(xlmr_pack), Pack.open(BUNDLED / language))
            for name, record in pack.manifest["parts"].items()
            if name != "xlmr-tokenizer"
        }
        packs[language] = assemble(folder / language, {"language": language}, parts).folder
    return packs


@pytest.fixture(params=["tags", "char", "fast", "native-tags", "xlmr"])
def parse(request, packs):
    """Parses the test's own case, or another text in its place. All output must be valid."""
    case = CASES[request.function.__name__.split("_")[1]]

    def nlp(**options):
        options.setdefault("input_format", case["input_format"])
        return pipeline(request.param, packs[case["lang"]], **options)

    def parse_case(text=case["input"], **options):
        document = nlp(**options)(text)
        if document.sentences:
            assert_valid(document.to_conllu())
        for sentence in document:
            assert_tree(sentence)
        return document

    parse_case.input, parse_case.nlp, parse_case.variant = case["input"], nlp, request.param
    return parse_case


def tokens(document):
    return [token.form for sentence in document for token in sentence.tokens]


def ranged(document, text):
    ranges = (misc_value(t.misc, "TokenRange").split(":") for s in document for t in s.tokens)
    return [text[int(start) : int(end)] for start, end in ranges]


def analysis(sentences):
    return [(s.forms, s.lemmas, s.upos, s.feats, s.heads, s.deprels) for s in sentences]


def test_every_case_has_its_test():
    assert set(CASES) == {name.split("_")[1] for name in globals() if name.startswith("test_c")}


def test_c01(parse, caplog):
    document = parse()
    assert tokens(document) == parse.input.split()
    assert max(map(len, document)) <= 300
    assert ("is cut there" in caplog.text) == (300 in map(len, document))


def test_c03(parse):
    assert list(map(len, parse())) == [602]


def test_c04(parse):
    copies = 25_000 if parse.variant == "fast" else 1500
    blocks = iter([parse.input * 100] * (copies // 100))
    stream = parse.nlp().stream(blocks)
    ids = [next(stream).sent_id]
    assert operator.length_hint(blocks) > 0
    ids += [sentence.sent_id for sentence in stream]
    assert len(set(ids)) == len(ids) == 2 * copies


def test_c05(parse):
    document = parse()
    assert all(form == form.strip() != "" for form in tokens(document))
    assert document.text == parse.input


def test_c07(parse):
    assert [sentence.forms for sentence in parse()] == [["Done"]]
    assert parse(parse.input.replace("Done", "")).sentences == []


def test_c08(parse):
    output = parse().to_conllu()
    assert output.splitlines() == output.split("\n")[:-1]
    assert {"Nobody", "It"} <= set(tokens(parse()))


def test_c10(parse):
    document = parse(ranges=True)
    assert not {c for c in document.to_conllu() if unicodedata.category(c) == "Cc"} - {"\t", "\n"}
    assert ranged(document, parse.input) == tokens(document)
    assert "waved" in tokens(document)


def test_c12(parse):
    assert [sentence.forms[0] for sentence in parse()] == ["Katten", "Hunden"]
    assert "\ufeff" not in parse().to_conllu()


def test_c14(parse):
    assert [(s.sent_id, s.forms) for s in parse()] == [("a", ["Hej"]), ("b", ["Tack"])]
    assert not {"\r", "\ufeff"} & set(parse().to_conllu())


def test_c15(parse):
    first, second = parse()
    assert first.forms[3:] == [
        "example.org",
        "eller",
        "(",
        "https://example.com/a-b?x=1&y=2",
        ")",
        ".",
    ]
    assert second.forms[2:] == ["info@example.org", "."]


def test_c16(parse):
    assert max(parse.input.split(), key=len) in tokens(parse())


def test_c18(parse):
    first, second = parse()
    assert {"EU:s", "t.ex.", "tv-apparater", "fr.o.m.", "3:e"} <= set(first.forms)
    assert second.forms[-2:] == ["i", "."]


def test_c19(parse):
    assert len(parse().sentences) == 1


def test_c20(parse):
    document = parse()
    multiwords = [token for s in document for token in s.tokens if len(token.words) > 1]
    assert multiwords and all("".join(word.form for word in t.words) == t.form for t in multiwords)
    assert "<" not in document.to_conllu()


def test_c22(parse):
    composed = unicodedata.normalize("NFC", parse.input)
    assert parse().to_conllu() == parse(composed).to_conllu()
    assert ranged(parse(ranges=True), parse.input) == [*parse.input[:-1].split(), "."]


def test_c23(parse):
    assert len(parse().sentences) == 1


def test_c24(parse):
    for sentence in parse():
        for role in (("obj",), ("nsubj", "csubj")):
            heads = [
                w.head
                for w in sentence.words
                if w.deprel.split(":")[0] in role and "outer" not in w.deprel
            ]
            assert len(heads) == len(set(heads))


def test_c26(parse):
    assert parse().to_conllu().count("# newpar\n") == 2


def test_c27(parse):
    assert parse(keep=True).sentences[0].feats == [
        "Number=Plur|NumType=Frac",
        "Mood=Ind|VerbForm=Fin",
    ]


def test_c28(parse):
    assert parse().sentences[0].forms == parse.input.split()
    (sentence,) = parse(expand_mwt=True)
    assert [token.form for token in sentence.tokens] == parse.input.split()
    assert [len(token.words) for token in sentence.tokens] == [1, 2, 1, 2, 1, 1]


def test_c30(parse):
    assert len(parse(input_format="lines").sentences) == 3
    assert len(parse(split_at_newlines=True).sentences) == 4


def test_c34(parse):
    (given,), (found,) = read(parse.input), parse()
    assert (found.forms, found.deps, found.empty_nodes) == (
        given.forms,
        given.deps,
        given.empty_nodes,
    )
    assert {score.f1 for score in score_sentences([given], [given]).values()} == {100}


def test_c35(parse):
    (given,), (found,) = read(parse.input), parse(keep=True)
    for before, after in zip(given.words, found.words, strict=True):
        assert all(
            value in (None, getattr(after, name)) for name, value in before.to_dict().items()
        )


def test_c36(parse):
    alone = [sentence for paragraph in parse.input.split("\n\n") for sentence in parse(paragraph)]
    assert analysis(parse()) == analysis(alone)


def test_c37(parse, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda *call: attempts.append(call))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *call, **_: attempts.append(call))
    assert len(parse(threads=1).sentences) == 1
    with pytest.raises(PackError, match=r"^[^\n]*udpipe-swap train[^\n]*$"):
        Pipeline("tlh")
    assert attempts == []


def test_c38(tmp_path):
    source = tmp_path / "any; 100% place" / "my trees.txt"
    source.parent.mkdir()
    source.write_text(CASES["c38"]["input"], "utf-8")
    succeed("train", source, "--output", source.parent / "pack")
    for options in ({}, {"fast": True}):
        (found,) = Pipeline(model=source.parent / "pack", **options)(CASES["c38"]["input"])
        assert found.heads == [2, 0, 4, 2]
        assert_valid(Pipeline(model=source.parent / "pack", **options)(found.text).to_conllu())


def test_c39(tmp_path):
    gold, system = tmp_path / "gold", tmp_path / "system"
    gold.write_text(CASES["c39"]["input"], "utf-8")
    system.write_text(CASES["c39"]["input"].replace("3\t4 000", "3\t4_000"), "utf-8")
    assert json.loads(succeed("evaluate", gold, gold, "--json").stdout)["LAS"]["f1"] == 100
    message = run("evaluate", gold, system).stderr
    assert f"{gold}:5 (sentence g1)" in message and f"{system}:5 (sentence g1)" in message


def test_c40(tmp_path):
    bad = tmp_path / "bad"
    bad.write_text(CASES["c40"]["input"], "utf-8")
    for arguments in (("evaluate", bad, bad), ("train", bad, "--output", tmp_path / "pack")):
        done = run(*arguments)
        assert done.returncode == 1 and "Traceback" not in done.stderr
        assert (
            f"{bad}:4: two roots" in done.stderr
            and f"{bad}:9: the heads form a cycle" in done.stderr
        )
