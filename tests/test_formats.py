import bz2
import gzip
import io
import lzma

import conllu as conllu_library
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import toy
from tests.support import SHARED, assert_valid, conllu, needs_shared, read
from udpipe_swap import Document, InputError
from udpipe_swap.corpus import decoding
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.formats.registry import READERS, WRITERS
from udpipe_swap.corpus.spacing import escape_gap, raw_text, unescape

TEXT = "Räksmörgås 🦆\r\nrad två\n"
ODD = (
    "#no space\n# k =  v \n"
    "0.1\te\t_\t_\t_\t_\t_\t_\t1:dep\t_\n"
    "1-2\tdel\t_\t_\t_\tTypo=Yes\t_\t_\t_\tA=b\n"
    "1\tde  x\t_\t_\t_\tB=1|A=2\t0\troot\t_\t_\n"
    "1.1\te\t_\t_\t_\t_\t_\t_\t1:dep\t_\n"
    "2\t_\t_\t_\t_\t_\t_\t_\t_\tbare|=|X\n\n"
)


def decode(data, encoding=None):
    return "".join(decoding.decode(io.BytesIO(data), "in", encoding))


@pytest.mark.parametrize("block", [7, 1 << 16])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress, bz2.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_encodings_just_work(encoding, pack, block, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block)
    assert decode(pack(TEXT.encode(encoding))) == TEXT


def test_big_endian_and_named_encodings():
    assert decode(b"\xfe\xff" + TEXT.encode("utf-16-be")) == TEXT
    assert decode("två".encode("cp1252"), "cp1252") == "två"
    assert decode(b"a stray \0 is text") == "a stray \0 is text"
    assert decode(b"BMW and MZ") == "BMW and MZ"
    assert decode("BMW två".encode("cp1252"), "cp1252") == "BMW två"
    assert decode(TEXT.encode("utf-16-le"), "utf-16-le") == TEXT
    with pytest.raises(InputError, match="PNG"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin-1")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            "a\r\nb\rtvå".encode("cp1252") + b" ord",
            "in:3: byte 0xE5 is not UTF-8: .* with --encoding$",
        ),
        (b"ok\n" * 50_000 + b"\xff", "in:50001: "),
        ("Işık ağır".encode("cp1254"), "in:1: byte 0xFE is not UTF-8: [^0-9]*$"),
        ("some plain text".encode("utf-16-le"), "in:1: .* --encoding"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", r"binary file \(PDF\)"),
        (b"PK\x03\x04\x14\0\0\0", r"binary file \(ZIP\)"),
        (bytes(5000), "binary"),
        (bytes(range(256)) * 4, "binary"),
        (gzip.compress(b"text " * 999)[:-9], "cut-off"),
        (lzma.compress(b"text " * 999)[:-9], "cut-off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_bytes_are_named(data, message):
    with pytest.raises(InputError, match=message):
        decode(data)


@given(st.text("ab\r\n", max_size=12), st.integers(1, 5), st.booleans())
def test_lines_do_not_depend_on_blocks(text, size, keep_ends):
    blocks = decoding.whole_line_ends(
        text[start : start + size] for start in range(0, len(text), size)
    )
    lines = decoding.split_lines(blocks, "in", keep_ends=keep_ends)
    assert [line for _, line in lines] == text.splitlines(keep_ends)


def test_odd_conllu_comes_back_as_typed_which_the_library_cannot_do():
    assert Document(read(ODD)).to_conllu() == ODD
    assert "".join(each.serialize() for each in conllu_library.parse(ODD)) != ODD


@needs_shared
def test_every_treebank_reads_and_writes_back_byte_for_byte():
    files = sorted(SHARED.glob("data/**/*.conllu"))
    assert len(files) > 70
    for path in files:
        assert Document(read_conllu_file(path)).to_conllu().encode() == path.read_bytes(), path


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# c\n1 a b _ _ _ _ 0 root _ _\n", "test:2: .* 10 columns"),
        (conllu("a 0 root", "b x dep"), "test:2: HEAD 'x'"),
        (conllu("a 0 root", "b 7 dep"), "test:2: HEAD 7 is outside"),
        (conllu("a 0 root").strip() + "\n" + conllu("b 0 root"), "test:2: .* blank line missing"),
        (conllu("a 0 root").replace("a", ""), "test:1: FORM is empty"),
        ("1-2\tab" + "\t_" * 8 + "\n" + conllu("a 0 root"), "test:2: the sentence ends before"),
        (conllu("a 0 root") + "# sent_id = 2\n", "test:3: .* cut off"),
        (conllu(*["a _ _"] * 10_001), "test:1: .* limit of 10,000 words"),
    ],
    ids=range(8),
)
def test_broken_conllu_names_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("name", READERS)
@given(
    st.lists(st.sampled_from([*"1-.#_\t\t\t \r\n\n\x00²", "2", "\t_" * 4]), max_size=40).map(
        "".join
    )
)
def test_readers_give_sentences_or_a_clear_error(name, text):
    try:
        sentences = list(READERS[name]([text], "in", False))
    except InputError as error:
        assert str(error).startswith("in:")
    else:
        assert read(Document(sentences).to_conllu()) == sentences


def test_horizontal_and_vertical():
    sentences = list(READERS["horizontal"](["I  New\xa0York\t.\r\n\r\n# 1"], "in", False))
    assert [s.forms for s in sentences] == [["I", "New York", "."], ["#", "1"]]
    assert "".join(map(WRITERS["horizontal"], sentences)) == "I New\xa0York .\n# 1\n"
    vertical = "".join(map(WRITERS["vertical"], sentences))
    again = READERS["vertical"]([vertical.replace("I\n", "I\tPRON\n")], "in", False)
    assert [s.forms for s in again] == [s.forms for s in sentences]


@given(st.text())
def test_escapes_are_undone(text):
    escaped = escape_gap(text)
    assert unescape(escaped) == text and escaped == escaped.strip()
    assert not set(escaped) & set("| \t") and escaped.splitlines() == [escaped] * bool(text)


def test_the_validator_that_judges_these_tests_can_fail():
    with pytest.raises(AssertionError, match="sent_id"):
        assert_valid(conllu("a 0 root X"))


def test_raw_text_shows_paragraphs_but_not_sentences():
    text = conllu("a 0 root") + conllu("b 0 root") + "# newpar id = p2\n" + conllu("c 0 root")
    assert raw_text(read(text)) == "a b\n\nc\n\n"


def test_words_tokens_and_token_lists():
    document = Document([s for s in read(toy.treebank(9)) if s.multiwords][:1])
    (sentence,) = document
    token = sentence.tokens[1]
    assert (token.form, [word.form for word in token.words]) == ("don't", ["do", "n't"])
    word = sentence.words[3]
    assert (word.id, word.head, word.deprel, word.feats) == (4, 0, "root", None)
    word.lemma = "changed"
    assert document.to_tokenlists()[0].filter(id=4)[0]["lemma"] == "changed"
