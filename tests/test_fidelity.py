"""No text is lost or altered, by either tokenizer."""

import operator
import unicodedata

import numpy as np
import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support import FORMAT_1_PACK, assert_tree, assert_valid, pipeline
from udpipe_swap import Document, InputError
from udpipe_swap.corpus.characters import visible
from udpipe_swap.corpus.sentence import misc_value
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.tokenization import passages
from udpipe_swap.tokenization.guards import guard
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.scan import Scan
from udpipe_swap.tokenization.tokenizer import SENTENCE_END, TOKEN_END

AWKWARD = [
    *" \t\n\r\x00\x0b\x0c\x1c\x85\x93\xa0\xad\u2028\u2029\u200b\u200c\u200d\u202e\ufeff\ufe0f",
    *"|\\#_=.,!?\"'\u0338\u0600\U000e0041\u212bİ",
    *("\r\n", "\n\n", "a\u030a", "👩🏽‍🚀", "🇸🇪", "\u1112\u1161", "中文", "क्षि"),
    *("don't", "Hon läser", "t ex", "4 000", "<UNK>", "<PAD>", "http://a.se/x|y", "a@b.se"),
]
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=25).map("".join)
BOTH = pytest.mark.parametrize("variant", ["fast", "tags"])


def forms(document):
    return [token.form for sentence in document for token in sentence.tokens]


def spans(document):
    ranges = (misc_value(token.misc, "TokenRange") for s in document for token in s.tokens)
    return [tuple(map(int, text.split(":"))) for text in ranges]


@pytest.mark.parametrize("model", [None, FORMAT_1_PACK], ids=["sv", "multiword"])
@pytest.mark.parametrize("variant", ["fast", "tags", "char"])
@settings(max_examples=100)
@given(text=TEXTS)
@example(text="\u200d \xad\n\nx\u200d\u200d y\xad")
@example(text="İक्षि")
def test_any_text_is_valid_and_rebuilt(variant, model, text):
    document = pipeline(variant, model, ranges=True, input_format="text")(text)
    if not visible(text):
        assert document.sentences == []
        return
    assert Document.from_conllu(document.to_conllu()).text == unicodedata.normalize("NFC", text)
    output = document.to_conllu()
    assert_valid(output)
    assert output.splitlines() == output.split("\n")[:-1]
    assert not regex.search(r"[^\P{Cc}\t\n]", output)
    for form, (start, end) in zip(forms(document), spans(document), strict=True):
        assert visible(unicodedata.normalize("NFC", text[start:end])) == form


@BOTH
@given(text=TEXTS)
def test_verbatim_keeps_every_character_that_is_not_white_space(variant, text):
    document = pipeline(variant, verbatim=True, input_format="text")(text)
    assert "".join("".join(forms(document)).split()) == "".join(text.split())
    assert document.text == (text if text.strip() else "")


@BOTH
@given(text=TEXTS)
def test_no_token_splits_a_grapheme(variant, text):
    for sentence in pipeline(variant, input_format="text")(text):
        edges, place = {0, *(match.end() for match in regex.finditer(r"\X", sentence.text))}, 0
        for token in sentence.tokens:
            place = sentence.text.index(token.form, place) + len(token.form)
            assert place in edges or sentence.text[place] == " "


@BOTH
@pytest.mark.parametrize(
    "token",
    [
        "https://example.org/a_(b)?x=1,2#top", "www.example.de", "first.last+tag@mail.example.se",
        "example.com/a/b", "https://example.org/" + "x9" * 3000, "👨‍👩‍👧", "👍🏽", "🇸🇪",
        "hus\xadbåt", "می\u200cخواهم",
    ],
    ids=lambda token: ascii(token[:25]),
)  # fmt: skip
def test_what_must_stay_whole(variant, token):
    assert forms(pipeline(variant)(f"Se ({token}), eller {token}.")).count(token) == 2


@BOTH
def test_an_emoji_is_no_part_of_a_word(variant):
    assert forms(pipeline(variant)("Tack😀 för maten")) == ["Tack", "😀", "för", "maten"]


@BOTH
def test_headings_and_lists_end_sentences_but_wrapped_lines_do_not(variant):
    text = (
        "Ny simhall\nKommunen har efter många år av utredningar bestämt sig för att anlita\n"
        "Anna som arkitekt. Hon vill ha:\n- en bassäng\n- ett hopptorn"
    )
    assert [s.forms[0] for s in pipeline(variant)(text)] == ["Ny", "Kommunen", "Hon", "-", "-"]


@BOTH
def test_numbered_items_dialogue_and_a_signature(variant):
    paragraphs = [
        ["1. Blanda mjöl och socker.", "2. Grädda kakan."],
        ["– Varför då? undrade barnet.", "– Det vet jag inte."],
        ["Med vänliga hälsningar", "Erik"],
    ]
    document = pipeline(variant)("\n\n".join(map("\n".join, paragraphs)))
    assert [s.text for s in document] == [line for lines in paragraphs for line in lines]


@pytest.mark.parametrize("outcome", [TOKEN_END, TOKEN_END | SENTENCE_END])
@pytest.mark.parametrize(
    ("text", "kept", "place"),
    [
        ("Prof. Hill", 0, 3),
        ("Prof. Hill", TOKEN_END, 4),
        ("on Jan. 15", TOKEN_END, 6),
        ("• milk", TOKEN_END, 0),
        ("“Why?” she asked", TOKEN_END, 4),
        ("“No!” he", TOKEN_END, 4),
        ('"Who?", Nora asked', TOKEN_END, 4),
        ("« Qui ? », dit-il", TOKEN_END, 6),
        ("«Πού πας;» ρώτησε", TOKEN_END, 9),
        ("(or so...), but", TOKEN_END, 8),
        ('"لماذا؟"، قال', TOKEN_END, 7),
    ],
)
def test_guards_overrule_a_model_that_cuts_everywhere(text, kept, place, outcome):
    labels = np.full(len(text), outcome, np.uint8)
    guard(Scan(text), labels, "flow", Language.of("en"))
    assert labels[place] == kept


@pytest.mark.parametrize("decision", [TOKEN_END, TOKEN_END | SENTENCE_END])
@pytest.mark.parametrize(
    "text", ["I met Jan.| He", "a Prof.| and", "“Why?”| She asked", "zo.''|,,Ja"]
)
def test_guards_leave_doubtful_ends_to_the_model(text, decision):
    labels = np.full(len(text) - 1, decision, np.uint8)
    guard(Scan(text.replace("|", "")), labels, "flow", Language("und"))
    assert labels[text.index("|") - 1] == decision


@pytest.mark.parametrize(
    ("text", "removed"), [("I met Jan. He", ""), ("a Prof. and", ""), ("“Why?” She asked", "“?")]
)
def test_guards_remove_no_other_end_than_those_just_inside_quotes(text, removed):
    labels = np.full(len(text), TOKEN_END | SENTENCE_END, np.uint8)
    guard(Scan(text), labels, "flow", Language("und"))
    lost = [c for place, c in enumerate(text) if c != " " and not labels[place] & SENTENCE_END]
    assert "".join(lost) == removed


@pytest.mark.parametrize("input_format", ["text", "lines"])
@settings(max_examples=25)
@given(
    parts=st.lists(
        st.sampled_from(
            ["Hon läser en bok. ", "Ja", " ", "\r\n", "\n\n", "\r", "\u200b", " " * 150]
        ),
        min_size=60,
    ),
    size=st.integers(1, 400),
)
def test_how_text_arrives_changes_nothing(input_format, parts, size):
    text, nlp = "".join(parts), pipeline(ranges=True, input_format=input_format)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passages, "PASSAGE_CHARACTERS", 400)
        whole = nlp(text)
        blocks = (text[start : start + size] for start in range(0, len(text), size))
        assert Document(list(nlp.stream(blocks))).to_conllu() == whole.to_conllu()
    assert whole.text == (text if visible(text) else "")
    assert [visible(text[start:end]) for start, end in spans(whole)] == forms(whole)


@BOTH
def test_a_file_with_no_line_break_streams_and_is_cut_only_between_sentences(variant, monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE_CHARACTERS", 2000)
    blocks = iter(["Tåget gick klockan sju. " * 50] * 8)
    stream = pipeline(variant).stream(blocks)
    sentences = [next(stream)]
    assert operator.length_hint(blocks) >= 4
    sentences += stream
    assert [s.text for s in sentences] == ["Tåget gick klockan sju."] * 400
    assert raw_text(sentences).count("\n\n") == 1


@BOTH
def test_limits_are_refused_with_their_line(variant):
    for size in (20_001, 5_000_000):
        with pytest.raises(InputError, match=r"<text>:3: a token is over the limit of 20,000"):
            pipeline(variant)("Hej.\n\n" + "a" * size)
    with pytest.raises(InputError, match=r"<text>:2: the sentence is over the limit of 10,000"):
        pipeline(variant)("Hej\n" + "ja " * 10_001, input_format="horizontal")
    with pytest.raises(InputError, match=r"<text>:2: a lone surrogate"):
        pipeline(variant)("Hej\n\udc80")


def test_a_long_line_stays_one_sentence_or_is_refused():
    (sentence,) = pipeline()("ordentligt " * 8000 + "\n", input_format="lines")
    assert len(sentence) == 8000
    assert_tree(sentence)
    with pytest.raises(InputError, match=r"<text>:2: the sentence is over the limit"):
        pipeline()("Hej\n" + "ordentligt " * 200_000, input_format="lines")


def test_a_vast_gap_is_kept():
    text = "Hej" + " " * 200_000 + "då"
    assert pipeline()(text).text == text
