"""Awkward inputs, for both tokenizers and every encoder."""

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

LINES = (SHARED / "cases/inputs.jsonl").read_text().splitlines() if SHARED.is_dir() else []
CASES = {case["id"]: case for case in map(json.loads, LINES)}


def typed(language, text, input_format=None):
    def mark(test):
        test.case = {"lang": language, "input": text, "input_format": input_format}
        return test

    return mark


def shared(name):
    """For an input of ../shared/cases/inputs.jsonl."""

    def mark(test):
        test.case = CASES.get(name)
        return needs_shared(test)

    return mark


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
    case = request.function.case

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


@typed("en", "we walk along the river " * 140)
def test_text_with_no_punctuation_is_cut_with_a_warning(parse, caplog):
    document = parse()
    assert tokens(document) == parse.input.split()
    assert max(map(len, document)) <= 300
    assert ("is cut there" in caplog.text) == (300 in map(len, document))


@typed("en", "red , " * 300 + "blue .", "horizontal")
def test_a_given_long_sentence_stays_whole(parse):
    assert list(map(len, parse())) == [602]


@typed("sv", "Hon läser en lång bok om havet. Han sover gott i soffan. ")
def test_a_stream_gives_sentences_before_it_ends(parse):
    copies = 25_000 if parse.variant == "fast" else 1500
    blocks = iter([parse.input * 100] * (copies // 100))
    stream = parse.nlp().stream(blocks)
    ids = [next(stream).sent_id]
    assert operator.length_hint(blocks) > 0
    ids += [sentence.sent_id for sentence in stream]
    assert len(set(ids)) == len(ids) == 2 * copies


@typed("en", "\t We\u00a0left \u2003 early.  \n")
def test_odd_spaces_are_no_tokens_and_rebuild_the_text(parse):
    document = parse()
    assert all(form == form.strip() != "" for form in tokens(document))
    assert document.text == parse.input


@typed("en", "\u200b\n\nDone\n\n\u200b \ufeff")
def test_invisible_characters_alone_are_no_sentence(parse):
    assert [sentence.forms for sentence in parse()] == [["Done"]]
    assert parse(parse.input.replace("Done", "")).sentences == []


@typed("en", "Rain fell.\u2028Nobody came.\x85It was late.\x0c")
def test_no_line_separator_reaches_the_output(parse):
    output = parse().to_conllu()
    assert output.splitlines() == output.split("\n")[:-1]
    assert {"Nobody", "It"} <= set(tokens(parse()))


@typed("en", "She\x00 waved\x07 twice.")
def test_control_characters_are_gaps(parse):
    document = parse(ranges=True)
    assert not {c for c in document.to_conllu() if unicodedata.category(c) == "Cc"} - {"\t", "\n"}
    assert ranged(document, parse.input) == tokens(document)
    assert "waved" in tokens(document)


@typed("sv", "\ufeffKatten sover.\n\n\ufeffHunden äter.")
def test_a_byte_order_mark_inside_text_is_a_gap(parse):
    assert [sentence.forms[0] for sentence in parse()] == ["Katten", "Hunden"]
    assert "\ufeff" not in parse().to_conllu()


@shared("c14")
def test_conllu_as_windows_saves_it(parse):
    assert [(s.sent_id, s.forms) for s in parse()] == [("a", ["Hej"]), ("b", ["Tack"])]
    assert not {"\r", "\ufeff"} & set(parse().to_conllu())


@shared("c15")
def test_addresses_stay_whole(parse):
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


@typed("en", "Type " + "ab" * 2000 + " here.")
def test_a_very_long_word_stays_whole(parse):
    assert max(parse.input.split(), key=len) in tokens(parse())


@shared("c18")
def test_swedish_abbreviations_and_endings(parse):
    first, second = parse()
    assert {"EU:s", "t.ex.", "tv-apparater", "fr.o.m.", "3:e"} <= set(first.forms)
    assert second.forms[-2:] == ["i", "."]


@shared("c19")
def test_capitals_inside_a_sentence_do_not_end_it(parse):
    assert len(parse().sentences) == 1


@shared("c20")
def test_multiword_tokens_spell_their_words(parse):
    document = parse()
    multiwords = [token for s in document for token in s.tokens if len(token.words) > 1]
    assert multiwords and all("".join(word.form for word in t.words) == t.form for t in multiwords)
    assert "<" not in document.to_conllu()


@typed("sv", "Vi a\u030aker o\u0308ver sjo\u0308n.")
def test_decomposed_letters_parse_as_composed_ones(parse):
    composed = unicodedata.normalize("NFC", parse.input)
    assert parse().to_conllu() == parse(composed).to_conllu()
    assert ranged(parse(ranges=True), parse.input) == [*parse.input[:-1].split(), "."]


@shared("c23")
def test_a_jumble_of_headings_gets_one_tree(parse):
    assert len(parse().sentences) == 1


@typed("en", "The cat the dog he she gave it them us bread milk.")
def test_no_head_has_two_subjects_or_two_objects(parse):
    for sentence in parse():
        for role in (("obj",), ("nsubj", "csubj")):
            heads = [
                w.head
                for w in sentence.words
                if w.deprel.split(":")[0] in role and "outer" not in w.deprel
            ]
            assert len(heads) == len(set(heads))


@typed("en", "We came\nhome late.\n\nThey had left.")
def test_a_blank_line_ends_a_paragraph(parse):
    assert parse().to_conllu().count("# newpar\n") == 2


@shared("c27")
def test_given_features_are_sorted(parse):
    assert parse(keep=True).sentences[0].feats == [
        "Number=Plur|NumType=Frac",
        "Mood=Ind|VerbForm=Fin",
    ]


@shared("c28")
def test_given_tokens_are_divided_only_on_request(parse):
    assert parse().sentences[0].forms == parse.input.split()
    (sentence,) = parse(expand_mwt=True)
    assert [token.form for token in sentence.tokens] == parse.input.split()
    assert [len(token.words) for token in sentence.tokens] == [1, 2, 1, 2, 1, 1]


@shared("c30")
def test_lines_can_be_sentences(parse):
    assert len(parse(input_format="lines").sentences) == 3
    assert len(parse(split_at_newlines=True).sentences) == 4


@shared("c34")
def test_enhanced_dependencies_come_back(parse):
    (given,), (found,) = read(parse.input), parse()
    assert (found.forms, found.deps, found.empty_nodes) == (
        given.forms,
        given.deps,
        given.empty_nodes,
    )
    assert {score.f1 for score in score_sentences([given], [given]).values()} == {100}


@shared("c35")
def test_keep_leaves_every_given_value(parse):
    (given,), (found,) = read(parse.input), parse(keep=True)
    for before, after in zip(given.words, found.words, strict=True):
        assert all(
            value in (None, getattr(after, name)) for name, value in before.to_dict().items()
        )


@typed("sv", "Hej\n\nHon läser en lång bok om havet.\n\nJa, tack.")
def test_a_paragraph_parses_as_it_would_alone(parse):
    alone = [sentence for paragraph in parse.input.split("\n\n") for sentence in parse(paragraph)]
    assert analysis(parse()) == analysis(alone)


@typed("sv", "Hon sover.")
def test_parsing_never_goes_online(parse, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda *call: attempts.append(call))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *call, **_: attempts.append(call))
    assert len(parse(threads=1).sentences) == 1
    with pytest.raises(PackError, match=r"^[^\n]*udpipe-swap train[^\n]*$"):
        Pipeline("tlh")
    assert attempts == []


@shared("c38")
@pytest.mark.slow
def test_a_tiny_treebank_in_an_odd_place_trains(tmp_path):
    source = tmp_path / "any; 100% place" / "my trees.txt"
    source.parent.mkdir()
    source.write_text(CASES["c38"]["input"], "utf-8")
    succeed("train", source, "--output", source.parent / "pack")
    for options in ({}, {"fast": True}):
        (found,) = Pipeline(model=source.parent / "pack", **options)(CASES["c38"]["input"])
        assert found.heads == [2, 0, 4, 2]
        assert_valid(Pipeline(model=source.parent / "pack", **options)(found.text).to_conllu())


@shared("c39")
def test_texts_that_differ_are_located_in_both_files(tmp_path):
    gold, system = tmp_path / "gold", tmp_path / "system"
    gold.write_text(CASES["c39"]["input"], "utf-8")
    system.write_text(CASES["c39"]["input"].replace("3\t4 000", "3\t4_000"), "utf-8")
    assert json.loads(succeed("evaluate", gold, gold, "--json").stdout)["LAS"]["f1"] == 100
    message = run("evaluate", gold, system).stderr
    assert f"{gold}:5 (sentence g1)" in message and f"{system}:5 (sentence g1)" in message


@shared("c40")
def test_every_broken_tree_is_reported(tmp_path):
    bad = tmp_path / "bad"
    bad.write_text(CASES["c40"]["input"], "utf-8")
    for arguments in (("evaluate", bad, bad), ("train", bad, "--output", tmp_path / "pack")):
        done = run(*arguments)
        assert done.returncode == 1 and "Traceback" not in done.stderr
        assert (
            f"{bad}:4: two roots" in done.stderr
            and f"{bad}:9: the heads form a cycle" in done.stderr
        )
