"""The rules that overrule any tokenizer, and spelling variants. The examples are model-labelled."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from udpipe_swap.model.orthography import plain, standard
from udpipe_swap.tokenization.languages import Language
from udpipe_swap.tokenization.segmentation import Passage, Segmenter
from udpipe_swap.tokenization.tokenizer import BOTH_ENDS, DIVISIBLE, TOKEN_END, Division


class Cutter:
    """Cuts after every atom, ends a sentence at `stops`, and takes off the letters `prefixed`."""

    def __init__(self, stops="", prefixed=""):
        self.stops, self.prefixed = stops, prefixed

    def label(self, scan):
        labels = np.zeros(len(scan.text), np.uint8)
        labels[scan.atoms()[1] - 1] = TOKEN_END | DIVISIBLE
        labels[scan.marks.find(self.stops)] = BOTH_ENDS
        return labels

    def divide(self, forms):
        return [Division([f[0], f[1:]]) if f[0] in self.prefixed else None for f in forms]


def cut(language, text, stops="", prefixed="", verbatim=False):
    segment = Segmenter(Cutter(stops, prefixed), Language.of(language), verbatim=verbatim)
    return [sentence.forms for sentence in segment(Passage(text))]


@pytest.mark.parametrize(
    ("language", "before", "token", "after"),
    [
        ("ar", "زاد السعر ", "7.25", " مرة"),
        ("ar", "عددهم ", "2,300,000", " شخص"),
        ("ar", "عددهم ", "٢٬٣٠٠٫٥", " شخص"),
        ("hi", "कीमत ", "12,50,000", " है"),
        ("ja", "長さは", "２．５", "メートル"),
        ("zh", "住著", "4，800", "人"),
        ("th", "ที่", "192.168.0.1", "นะ"),
        ("ja", "地図は", "https://example.jp/map?a=1", "にあります。"),
        ("ja", "", "https://example.jp/", "を開く"),
        ("ja", "参照 ", "https://example.jp/wiki/京都", " です"),
        ("zh", "请写信到", "li@example.cn", "或打电话。"),
        ("zh", "请看", "example.com", "的说明"),
        ("th", "ดูที่", "www.example.co.th", "นะครับ"),
        ("ko", "주소는 ", "https://example.kr/a", "입니다"),
        ("ar", "انظر ", "https://example.org/a", "، ثم"),
        ("hi", "लिखें ", "सीता@उदाहरण.भारत", " पर"),
        ("bn", "দেখুন ", "#বাংলা", " আজ"),
    ],
)
def test_numbers_and_addresses_hold_together(language, before, token, after):
    (forms,) = cut(language, before + token + after, stops=".．")
    assert token in forms


class Joiner(Cutter):
    """Cuts only at spaces."""

    def label(self, scan):
        return np.array([after == " " for after in scan.text[1:] + " "], np.uint8) * TOKEN_END


@pytest.mark.parametrize("text", ["«On vas?», diu", "«Vine!» diu", "diu “on vas?”"])
def test_a_mark_before_a_closing_quote_is_a_token(text):
    (sentence,) = Segmenter(Joiner(), Language.of("ca"))(Passage(text))
    assert {"?", "!"} & set(sentence.forms)


def test_a_long_word_does_not_keep_the_stop_that_ends_its_sentence():
    class Ender(Joiner):
        def label(self, scan):
            labels = super().label(scan)
            labels[scan.marks.find(".")] = BOTH_ENDS
            return labels

    sentences = Segmenter(Ender(), Language.of("und"))(Passage("Vivo en Ourense. Vin a Xunt."))
    assert [sentence.forms[2:] for sentence in sentences] == [["Ourense", "."], ["Xunt."]]


def test_a_list_of_numbers_is_left_to_the_model():
    assert cut("en", "rows 1,2,3") == [["rows", "1", ",", "2", ",", "3"]]
    assert cut("zh", "2008，15") == [["2008", "，", "15"]]


@pytest.mark.parametrize("stops", ["", ".”"], ids=["never", "always"])
@pytest.mark.parametrize(
    ("language", "text", "count"),
    [
        ("hi", "मीना बाज़ार गई. दुकान बंद थी.", 2),
        ("hi", "डॉ. आर. के. शर्मा आए.", 1),
        ("ru", "Завод стоит в г. Калуге у реки.", 1),
        ("zh", "你来吗?我等你!", 2),
        ("en", "“Is it late?” Mrs. Hale asked quietly.", 1),
        ("en", "It lacks vitamin D. Everybody knows that.", 2),
        ("en", "Ask the author J. Young about it.", 1),
    ],
)
def test_sentence_ends_that_no_reader_doubts(language, text, count, stops):
    assert len(cut(language, text, stops)) == count


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "“Who rang?” Somebody screamed."),
        ("en", "Go to platform B. Trams stop there."),
        ("ru", "Это было в 1812 г. Москву оставили."),
    ],
)
def test_doubtful_ends_are_the_models(language, text):
    assert (len(cut(language, text)), len(cut(language, text, ".”"))) == (1, 2)


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("ca", "Porta-m’ho d'hora", "Porta me ho d' hora"),
        ("ca", "ESCOLTA'M", "ESCOLTA ME"),
        ("ca", "vol endur-se'ls", "vol endur se los"),
        ("ca", "se'n riu", "se 'n riu"),
        ("ca", "s'hi posa", "s' hi posa"),
        ("ca", "el Ford's", "el Ford ' s"),
        ("tl", "Siya'y narito", "Siya 'y narito"),
        ("hy", "Գալի՞ս ես", "Գալիս ՞ ես"),
        ("hy", "Արի՛", "Արի ՛"),
        ("hy", "Ի՞՜նչ ՞", "Ինչ ՞ ՜ ՞"),
    ],
)
def test_a_mark_gives_a_token_of_several_words_away(language, text, words):
    (sentence,) = Segmenter(Cutter(), Language.of(language))(Passage(text))
    assert (" ".join(sentence.forms), sentence.text) == (words, text)


@pytest.mark.parametrize("mark", "'’᾽᾿ʼ")
def test_an_elided_greek_word_keeps_any_apostrophe(mark):
    assert cut("grc", f"ἄλγε{mark} ἔθηκεν") == [[f"ἄλγε{mark}", "ἔθηκεν"]]
    assert plain(f"δ{mark}", "grc") == plain("δ\u0313", "grc")


def test_a_greek_quotation_ends_in_a_mark_of_its_own():
    assert cut("grc", "‘ἐπ’αὐτόν’ ἔφη") == [["‘", "ἐπ’", "αὐτόν", "’", "ἔφη"]]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("hi", ['वह बोला, "चलो।"', "हम चले।", '"रुको।"']),
        ("hi", ["वह बोला, 'चलो।'", "हम चले।"]),
        ("ar", ['سأل "لماذا؟"', "ثم سكت"]),
        ("zh", ['他说："走吧。"', "我们走了。", '"等等！"', "她喊。"]),
        ("ja", ['"行こう。"と言った。']),
    ],
)
def test_a_straight_quotation_mark_stays_with_the_sentence_that_it_closes(language, sentences):
    text = ("" if language in ("zh", "ja") else " ").join(sentences)
    found = Segmenter(Cutter(), Language.of(language))(Passage(f'"\n\n{text}'))
    assert [sentence.text for sentence in found] == ['"', *sentences]


@pytest.mark.parametrize("marks", ['""', "„“", "»«", "‘’", "()", "[]"])
@pytest.mark.parametrize(("language", "stop"), [("eu", "."), ("he", "?"), ("hy", "։")])
def test_no_sentence_begins_with_the_mark_that_closes_the_one_before(language, stop, marks):
    opening, closing = marks
    assert cut(language, f"{opening}Xyz{stop}{closing} Zyx", stops=stop) == [
        [opening, "Xyz", stop, closing],
        ["Zyx"],
    ]


def test_a_latin_question_mark_ends_a_sentence_in_arabic_script():
    assert cut("fa", "کجا رفت? نمیدانم") == [["کجا", "رفت", "?"], ["نمیدانم"]]


def test_no_sentence_ends_among_three_dots():
    assert cut("hi", "रुको... चलो", stops=".") == [["रुको", "..."], ["चलो"]]


def test_a_fixed_compound_is_left_to_the_model_and_its_verb_is_not():
    assert cut("fr", "Rendez-lui un rendez-vous") == [
        ["Rendez", "-lui", "un", "rendez", "-", "vous"]
    ]


@pytest.mark.parametrize(
    ("text", "is_divided"),
    [
        ("nos chamou ontem", False),
        ("nos trouxe pão", False),
        ("nos deu flores", False),
        ("nos extremamente longos dias", True),
        ("nos sete mares", True),
    ],
)
def test_a_plural_article_needs_a_plural(text, is_divided):
    assert ("nos" not in cut("pt", text, prefixed="n")[0]) == is_divided


@pytest.mark.parametrize(
    ("language", "variant", "usual", "has_one_lemma"),
    [
        ("ru", "ещё", "еще", False),
        ("ru", "доро\u0301га", "дорога", True),
        ("sr", "Љубљана и џеп", "Ljubljana i džep", True),
        ("uz", "to‘gʻri", "to'g'ri", False),
        ("uz", "Чиройли фильм", "Chiroyli film", True),
        ("de", "Fußweg", "Fussweg", False),
        ("ar", "كِتَـــابٌ", "كتاب", True),
        ("ar", "کرسی", "كرسي", True),
        ("fa", "كمي", "کمی", True),
        ("fa", "می\u200cخورم", "میخورم", False),
        ("he", "שָׁלוֹם", "שלום", True),
        ("ja", "ﾊﾟﾝＡ１", "パンA1", True),
        ("zh", "，", ",", False),
        ("hi", "२०२४", "2024", False),
    ],
)
def test_variants_are_read_alike(language, variant, usual, has_one_lemma):
    assert plain(variant, language) == plain(usual, language) == usual
    assert standard(variant, language) == (usual if has_one_lemma else variant)


def test_a_divided_word_keeps_the_users_marks():
    assert cut("he", "וְסֵפֶר.", prefixed="ו") == [["וְ", "סֵפֶר", "."]]
    assert cut("la", "Vivus", prefixed="U") == [["V", "ivus"]]
    assert cut("ar", "1990ـ1995 ـ") == [["1990", "ـ", "1995", "ـ"]]


PIECES = [*" .,?'-ـ1２éßvæ", "وَ", "كتاب", "ｶﾞ", "한", "\u0301", "\u064e", "Dr", "\n\n", "l'été"]


@pytest.mark.parametrize("language", ["ar", "fr", "la", "ru"])
@given(text=st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_spelling_is_cut_as_the_standard_one_is(language, text):
    written = unicodedata.normalize("NFD", text)
    found = cut(language, written, ".", verbatim=True)
    assert "".join(map("".join, found)) == "".join(written.split())
    expected = cut(language, standard(text, language), ".", verbatim=True)
    assert [[standard(form, language) for form in forms] for forms in found] == expected
