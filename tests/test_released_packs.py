"""The packs in resources/models, as a user first meets them. The analyses are model-labelled."""

import re
import zipfile

import pytest

from resources.packing.cards import OTHER_PACKS
from tests.support import REPOSITORY, assert_valid
from udpipe_swap import Pipeline
from udpipe_swap.corpus.tables import read_table
from udpipe_swap.packs.index import own_index

MODELS = REPOSITORY / "resources" / "models"
# The text, and its words with a star on the root.
SAMPLES = {
    "Afrikaans": ("Die kind lees 'n boek.", "Die|kind|*lees|'n|boek|."),
    "French": ("L’enfant parle du livre.", "L’|enfant|*parle|de|le|livre|."),
    "Greek": ("Το παιδί διαβάζει ένα βιβλίο.", "Το|παιδί|*διαβάζει|ένα|βιβλίο|."),
    "Hungarian": ("A gyerek olvas egy könyvet.", "A|gyerek|*olvas|egy|könyvet|."),
    "Latin": ("Puella librum legit.", "Puella|librum|*legit|."),
    "Portuguese": ("A menina mora na casa do avô.", "A|menina|*mora|em|a|casa|de|o|avô|."),
    "Turkish": ("Çocuk bir kitap okudu.", "Çocuk|bir|kitap|*okudu|."),
    "Vietnamese": ("Ông nói: “Tôi không biết!”", "Ông|*nói|:|“|Tôi|không|biết|!|”"),
}


@pytest.mark.parametrize("options", [{}, {"encoder": "char"}, {"fast": True}], ids=str)
@pytest.mark.parametrize("language", SAMPLES)
def test_a_language_is_fetched_by_name_and_parses(language, options):
    text, expected = SAMPLES[language]
    document = Pipeline(language, source=str(MODELS), **options)(text)
    assert_valid(document.to_conllu())
    (sentence,) = document.sentences
    assert "|".join("*" * (word.head == 0) + word.form for word in sentence.words) == expected


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("hu", "„Nem tudom” – mondta.", "„|Nem|tudom|”|–|mondta|."),
        ("la", "“Nescio,” inquit (ut aiunt).", "“|Nescio|,|”|inquit|(|ut|aiunt|)|."),
        ("fr", "« Qui est là ? » dit Paul.", "«|Qui|est|là|?|»|dit|Paul|."),
    ],
)
def test_marks_that_the_treebank_lacks_are_tokens(language, text, expected, fast):
    (sentence,) = Pipeline(language, source=str(MODELS), fast=fast)(text).sentences
    assert "|".join(sentence.forms) == expected


@pytest.mark.parametrize("fast", [False, True])
def test_a_typographic_apostrophe_finds_the_lemma(fast):
    (sentence,) = Pipeline("fr", source=str(MODELS), fast=fast)("C’est l’enfant.").sentences
    assert sentence.lemmas == ["ce", "être", "le", "enfant", "."]


@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("de", "Hast du die Strasse gesehen?", "haben du der Strasse sehen ?"),
        ("es", "Cuéntamelo mañana.", "contar yo él mañana ."),
        ("fi", "Ostatko renkaat pöydältäni?", "ostaa rengas pöytä ?"),
        ("it", "Diglielo domani.", "dire gli lo domani ."),
        pytest.param(
            *("fi", "Nouse autoomme.", "nousta auto ."),
            marks=pytest.mark.xfail(reason="a possessive after an illative is often left half on"),
        ),
        ("it", "Dammelo domani.", "dare me lo domani ."),
        ("es", "Dile que no.", "decir él que no ."),
        ("es", "Ayer le di un libro.", "ayer él dar uno libro ."),
        ("cs", "Dnes nemám hlad.", "dnes mít hlad ."),
        ("cs", "Nenávidím zimu.", "nenávidět zima ."),
        ("ru", "Закрой дверь.", "закрыть дверь ."),
        ("nl", "Bel haar op.", "op_bellen haar op ."),
    ],
)
def test_everyday_words_that_news_lacks_get_their_lemmas(language, text, lemmas):
    (sentence,) = Pipeline(language, source=str(MODELS), fast=True)(text).sentences
    assert " ".join(sentence.lemmas).replace("ß", "ss") == lemmas


@pytest.mark.parametrize("confidence", [False, True])
@pytest.mark.parametrize(
    ("language", "text", "upos", "feature"),
    [
        ("es", "Llámame esta tarde.", "VERB", "Mood=Imp"),
        ("es", "Mirándolo bien, no.", "VERB", "VerbForm=Ger"),
        ("it", "Aspettami fuori.", "VERB", "Mood=Imp"),
        ("it", "Dalla finestra si vede il mare.", "ADP", "_"),
    ],
)
def test_a_host_is_in_a_form_that_takes_enclitics(language, text, upos, feature, confidence):
    pipeline = Pipeline(language, source=str(MODELS), fast=True, confidence=confidence)
    _, sentence = pipeline(f"No.\n\n{text}").sentences
    assert sentence.multiwords[0].first == 1
    assert sentence.upos[0] == upos
    assert feature in sentence.feats[0].split("|")


def test_three_dots_are_not_two_and_one():
    first, *_ = Pipeline("hi", source=str(MODELS), fast=True)("वह गया... फिर आया।").sentences
    assert first.forms[:3] == ["वह", "गया", "..."]


def test_a_range_of_one_word_has_no_host():
    rows = "".join(f"{number}\tVen" + "\t_" * 8 + "\n" for number in ("1-1", "1"))
    pipeline = Pipeline("es", source=str(MODELS), fast=True)
    (document,) = pipeline.pipe([rows + "\n"], input_format="conllu")
    assert document.sentences[0].forms == ["Ven"]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", ["Stimmt.", "Warte kurz!", "Danke."]),
        ("it", ["Nevica.", "Portami il cappotto!", "Certo.", "Arrivo."]),
        ("fi", ["Sataa.", "Odota hetki!", "Selvä."]),
        ("ar", ["لا أدري، ربما غدا.", "لا أفهم، لكنني أحاول."]),
    ],
)
def test_very_short_sentences_end(language, sentences):
    document = Pipeline(language, source=str(MODELS), fast=True)(" ".join(sentences))
    assert [sentence.text for sentence in document.sentences] == sentences


@pytest.mark.parametrize(
    "name", [name for name, entry in own_index().items() if not (entry.needs or entry.treebanks)]
)
def test_every_small_pack_opens_with_its_card_and_licence(name):
    assert_valid(Pipeline(name, source=str(MODELS), fast=True)("OK 1, 2.").to_conllu())
    with zipfile.ZipFile(MODELS / f"{name}.zip") as archive:
        cards = archive.read("README.md"), (MODELS / f"{name}.md").read_bytes()
        # The zip file keeps the scores of the day that it was published, and knows no later pack.
        cards = [card.partition(OTHER_PACKS.encode())[0] for card in cards]
        assert len({re.sub(rb"(?m)^\| (fast|tags) .*", b"", card) for card in cards}) == 1
        assert own_index()[name].licence in archive.read("LICENSE").decode()


@pytest.mark.parametrize("second", [name for name in own_index() if re.fullmatch(r"\w+_\w+", name)])
def test_a_languages_card_points_to_its_second_pack_and_back(second):
    first = second.partition("_")[0]
    for name, other in (first, second), (second, first):
        assert f"({other}.md)" in (MODELS / f"{name}.md").read_text("utf-8")


def test_the_table_of_results_has_the_score_that_each_pack_claims():
    table = read_table(REPOSITORY / "resources/results/languages.tsv", ["pack"])
    scores = {(row["pack"], row["treebank"]): float(row["LAS"]) for _, row in table}
    small = [entry for entry in own_index().values() if (entry.name, entry.treebank) in scores]
    assert len(small) >= 48
    for entry in small:
        card = (MODELS / f"{entry.name}.md").read_text("utf-8")
        claimed = re.search(r"(?m)^\| (?:fast|xlmr) .* ([\d.]+) +\|$", card)[1]
        assert float(claimed) == scores[entry.name, entry.treebank]
