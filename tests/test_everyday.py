"""The pretrained packs on what people type. The expected analyses are model-labelled."""

import io
from functools import cache
from unicodedata import normalize

import pytest
from udtools.validator import Validator

from tests.support import REPOSITORY, assert_valid, pipeline
from udpipe_swap import InputError, Pipeline

VARIANTS = pytest.mark.parametrize("fast", [False, True], ids=["default", "fast"])
# A word is written FORM/LEMMA/UPOS/HEAD/DEPREL.
GOLD = """
De/de/PRON/2/nsubj köpte/köpa/VERB/0/root två/två/NUM/5/nummod gamla/gammal/ADJ/5/amod
stolar/stol/NOUN/2/obj på/på/ADP/7/case torget/torg/NOUN/2/obl ././PUNCT/2/punct

Om/om/SCONJ/3/mark det/den/PRON/3/expl regnar/regna/VERB/4/advcl stannar/stanna/VERB/0/root
barnen/barn/NOUN/4/nsubj hemma/hemma/ADV/4/advmod ././PUNCT/4/punct

Brevet/brev/NOUN/6/nsubj som/som/PRON/4/obj du/du/PRON/4/nsubj skrev/skriva/VERB/1/acl
har/ha/AUX/6/aux kommit/komma/VERB/0/root ././PUNCT/6/punct

Hennes/hon/PRON/2/nmod bröder/bror/NOUN/5/nsubj är/vara/AUX/5/cop inte/inte/PART/5/advmod
trötta/trött/ADJ/0/root ././PUNCT/5/punct
"""


@cache
def nlp(language, fast):
    return Pipeline(language, fast=fast, source=str(REPOSITORY / "resources" / "models"))


def words(document):
    return {word.form: word for sentence in document for word in sentence}


@VARIANTS
def test_the_bundled_pack_stays_above_its_floor(fast):
    gold = [[word.split("/") for word in block.split()] for block in GOLD.split("\n\n")]
    documents = nlp("sv", fast).pipe([word[0] for word in sentence] for sentence in gold)
    hits = [
        [word.lemma, word.upos, str(word.head), word.deprel.partition(":")[0]] == wanted[1:]
        for document, sentence in zip(documents, gold, strict=True)
        for word, wanted in zip(document[0], sentence, strict=True)
    ]
    assert sum(hits) >= 0.85 * len(hits)


@VARIANTS
@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("sv", "Männen sprang och gässen flög.", {"sprang": "springa", "flög": "flyga"}),
        ("en", "The thieves had stolen two knives.", {"thieves": "thief", "knives": "knife"}),
        ("en", "They moved to Athens.", {"Athens": "Athens"}),
        ("fr", "Nous écrivons aux journaux.", {"écrivons": "écrire", "journaux": "journal"}),
        ("tr", "Irmaklar dondu.", {"Irmaklar": "ırmak"}),
    ],
)
def test_lemmas_are_the_dictionarys(language, text, lemmas, fast):
    found = words(nlp(language, fast)(text))
    assert {form: found[form].lemma for form in lemmas} == lemmas


@VARIANTS
@pytest.mark.parametrize(
    ("language", "text", "tokens", "sentences"),
    [
        ("en", "See Vol. 2 by Holm et al. for more. It is short.", "Vol. al.", 2),
        ("sv", "Boken skrevs av A. B. Holm. Den är kort.", "A. B.", 2),
        ("en", "Sales fell 3%. We sent notes.txt. Read it.", "% notes.txt", 3),
        ("en", "“Is it far?” Tom asked. We laughed.", "?", 2),
        ("de", "Wir lesen z. B. Romane. Sie kostet wenig.", "Romane", 2),
        ("en", "Read pp. 3-9. Holm wrote them.", "pp.", 2),
        ("pt", "Chegou cedo—cedo demais.", "— demais", 1),
        ("fr", "Bravo @club_lyon pour ce match #foot", "@club_lyon #foot", 1),
        ("en", "It burned in 1902[7] and was rebuilt.", "1902", 1),
        ("nb", "Han sa nei...eller ja.", "nei ... eller", 1),
        ("da", "Bilen-- den røde, ikke den blå.", "Bilen --", 1),
        ("en", "Write to anna...@example.org today.", "anna...@example.org", 1),
    ],
)
def test_tokens_and_sentences(language, text, tokens, sentences, fast):
    document = nlp(language, fast)(text)
    assert set(tokens.split()) <= words(document).keys() and len(document) == sentences


@VARIANTS
@pytest.mark.parametrize(
    ("language", "text", "plain"),
    [
        ("en", "PLEASE CLOSE THE DOOR BEHIND YOU.", "Please close the door behind you."),
        ("la", "Mīlitēs uiam uident.", "Milites viam vident."),
        ("ar", "كَتَبَ الطَّالِـــبُ رِسَالَةً.", "كتب الطالب رسالة."),
        ("he", "הַכֶּלֶב יָשֵׁן בַּבַּיִת.", "הכלב ישן בבית."),
        ("ja", "ﾃﾚﾋﾞを２時間見た。", "テレビを2時間見た。"),
    ],
)
def test_spelling_changes_nothing_but_the_form(language, text, plain, fast):
    (first,), (second,) = map(nlp(language, fast), (text, plain))
    assert (first.lemmas, first.feats, first.heads) == (second.lemmas, second.feats, second.heads)


@VARIANTS
def test_decomposed_text_is_analysed_as_composed_text_is(fast):
    text = "Flickorna läste två böcker på ön. Är de här, t.ex. Åsa?"
    verbatim = Pipeline("sv", fast=fast, verbatim=True)
    decomposed, composed = verbatim(normalize("NFD", text)), verbatim(text)
    assert [(s.forms, s.lemmas, s.feats, s.heads) for s in decomposed] == [
        ([normalize("NFD", form) for form in s.forms], s.lemmas, s.feats, s.heads) for s in composed
    ]


@VARIANTS
def test_an_emoji_is_a_symbol_and_its_own_lemma(fast):
    word = words(nlp("sv", fast)("Vi ses i morgon 🦄"))["🦄"]
    assert (word.upos, word.lemma) == ("SYM", "🦄")


@VARIANTS
def test_even_jumbled_words_pass_the_validator_at_level_5(fast):
    forms = (REPOSITORY / "resources/sample-sv.txt").read_text("utf-8").split()
    text = "\n\n".join(" ".join(forms[start::7][:14]) for start in range(40))
    report, parsed = io.StringIO(), io.StringIO(nlp("sv", fast)(text).to_conllu())
    state = Validator(lang="sv", level=5, output=report).validate_file_handle(parsed)
    assert state.passed(), report.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        "glorpen\tglorp\tNOUN\tGender=Neut\nläser\tLÄS\n",
        "Min lista;;;\r\n\r\nLemma;Form;FEATS;UPOS\r\n"
        "glorp;glorpen;Gender=Neut;noun\r\n;;;\r\nLÄS;läser;;\r\n",
    ],
)
@pytest.mark.parametrize("variant", ["tags", "fast"])
def test_a_lexicon_overrules_the_model(saved, variant, tmp_path):
    (tmp_path / "mine").write_text(saved, "utf-8", newline="")
    (sentence,) = pipeline(variant, lexicon=tmp_path / "mine")("Glorpen läser.")
    assert sentence.lemmas[:2] == ["glorp", "LÄS"] and sentence.upos[:2] == ["NOUN", "VERB"]
    assert sentence.feats[0] == "Gender=Neut" and sentence.heads == [2, 0, 2]


@pytest.mark.parametrize("row", ["ensam", "a\tb\tSUBST", "a\tb\tNOUN\tneutrum", "bok\tböcker"])
def test_a_bad_row_of_a_lexicon_is_named(row, tmp_path):
    (tmp_path / "mine").write_text(f"bok\tbok\n{row}\n", "utf-8")
    with pytest.raises(InputError, match="mine:2: "):
        pipeline(lexicon=tmp_path / "mine")


def test_a_users_abbreviations_keep_their_full_stops(tmp_path):
    (tmp_path / "mine").write_text("hus.\n", "utf-8")
    text = "Hon bor i ett hus. Han sover."
    assert "hus." in words(pipeline(abbreviations=tmp_path / "mine")(text))
    assert "hus." not in words(pipeline()(text))


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("zh", "我们明天去北京看朋\n友，然后回家。你来\r\n吗？好！"),
        ("ja", "私たちは明日、東京へ行き\nます。あなたも\n来ますか？はい！"),
    ],
)
def test_wrapped_lines_of_a_script_without_spaces_gain_none(language, text):
    document, unwrapped = map(nlp(language, True), (text, "".join(text.split())))
    assert [(s.text, s.forms, s.heads) for s in document] == [
        (s.text, s.forms, s.heads) for s in unwrapped
    ]
    assert document.text == text and len(document) == 3
    assert_valid(document.to_conllu())


def test_the_second_part_of_a_divided_word_has_no_lemma():
    rows = ["1\tAny\t_\t_\t_\t_\t_\t_\t_\t_", "2\tbody\t_\t_\t_\t_\t1\tgoeswith\t_\t_"]
    (sentence,) = Pipeline("en", fast=True, keep=True)("\n".join(rows) + "\n\n")
    assert [word.lemma is None for word in sentence] == [False, True]


@pytest.mark.parametrize(
    "text", ["بچه_ها او را مي_بينند.", "نمی_دانم کجا رفته_اند.", "بهترین کتاب_هایش را می_خواند."]
)
def test_a_persian_affix_typed_apart_goes_with_its_word(text):
    def analyses(document):
        return [(w.lemma, w.upos, w.deprel) for w in document[0] if w.deprel != "goeswith"]

    whole, apart = (nlp("fa", True)(text.replace("_", gap)) for gap in "\u200c ")
    assert analyses(apart) == analyses(whole)
    assert apart[0].text == text.replace("_", " ")
    parts = [word for word in apart[0] if word.deprel == "goeswith"]
    assert [(word.head, word.lemma) for word in parts] == [(w.id - 1, None) for w in parts]
    assert len(parts) == 2
    assert all("Typo=Yes" in apart[0].word(word.head).feats for word in parts)
    assert_valid(apart.to_conllu())


@pytest.mark.parametrize("text", ["در ماه می به خانه رفت.", "روز ۱۲ می رسید."])
def test_the_persian_month_of_may_is_no_prefix(text):
    assert "goeswith" not in nlp("fa", True)(text)[0].deprels
