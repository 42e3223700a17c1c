"""How tokens divide, by affixes and as verbs with clitics. The examples are model-labelled."""

from collections import Counter
from functools import cache
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from udpipe_swap.tokenization.divisions import Divisions
from udpipe_swap.tokenization.word_list import MATCH_CLASSES, WordList, matches, run_keys
from udpipe_swap.training.words.affixes import learn_affixes
from udpipe_swap.training.words.divisions import learn_divisions, without_slips
from udpipe_swap.training.words.enclitics import NO_ENCLITICS, learn_enclitics
from udpipe_swap.training.words.sources import WordSources

# A line is a lemma and its other forms.
LEXICONS = {
    "es": """contar contando cuenta cuente cuentan contase
        enviar enviando envía envíe envían
        comer comiendo come coma coman
        cometer cometiendo comete cometa cometan
        sentar sentando sienta siente sentad sentemos
        dar dando da den
        ir yendo id
        velar velando vela velan
        caramelo
        tomar tomando toma tome toman
        tomate""",
    "it": """portare portando porta porti portate portati
        prendere prendendo prendi prendete
        finire finendo finisci finite
        segnare segnando segna segni
        portale
        tarlo""",
    "gl": """mercar mercou merca mercan mercará mercara mercase
        vender vendo vende venden vendemos
        venda vendas""",
    "pl": """kupić kupił kupiła kupili kupiłam
        móc mógł mogła mogli mogło
        stół stołem""",
    "cs": "",
    "is": """tala talar talir tölum tali
        spyrja spyr spurðu""",
}


def sources(language, lemmas=(), common=(), lines=()):
    lexicon = SimpleNamespace(lemmas=dict(lemmas), common_words=list(common))
    return WordSources(language, lexicon, lambda: lines)


def readings(*tokens):
    return Counter((t.replace("+", ""), tuple(t.split("+")), "+" in t) for t in tokens)


@cache
def enclitics(language, *gold):
    paradigms = map(str.split, LEXICONS[language].splitlines())
    lemmas = {form: forms[0] for forms in paradigms for form in forms}
    return learn_enclitics(readings(*gold), sources(language, lemmas, lines=["Vedo un segnale."]))


def divided(divisions, form):
    (division,) = divisions([form])
    return " ".join(division.parts) if division else form


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", {"Cuéntaselo": "Cuenta se lo", "contártelo": "contar te lo", "DÁMELO": "DA ME LO"}),
        ("es", {"envíamela": "envía me la", "enviándonos": "enviando nos", "dime": "di me"}),
        ("es", {"cómetelo": "come te lo", "cométela": "comete la", "cuentame": "cuenta me"}),
        ("es", {"sentaos": "sentad os", "sentémonos": "sentemos nos", "vámonos": "vamos nos"}),
        ("es", {word: word for word in ("caramelo", "tomate", "vela", "contase", "sentados")}),
        ("it", {"Dammelo": "Da' me lo", "portarglieli": "portar glie li", "portaci": "porta ci"}),
        ("it", {"prenditelo": "prendi te lo", "finitelo": "finite lo", "digli": "di' gli"}),
        ("it", {word: word for word in ("portale", "tarlo", "portati", "segnale", "cavallo")}),
        ("gl", {"Mercouno": "Mercou o", "mercala": "mercar a", "mercarase": "mercará se"}),
        ("gl", {"véndocho": "vendo che o", "véndenos": "vende nos", "vendémolo": "vendemos o"}),
        ("gl", {word: word for word in ("mercara", "mercase", "vendas")}),
        ("pl", {"kupiłam": "kupiła m", "mogłem": "mogł em", "kupilibyśmy": "kupili by śmy"}),
        ("pl", {"żebyś": "żeby ś", "stołem": "stołem"}),
        ("cs", {"Kdybys": "Když bys", "abyste": "aby byste", "ryby": "ryby"}),
        ("is", {"Ertu": "Ert þú", "talarðu": "talar þú", "spurðu": "spurðu", "bestu": "bestu"}),
    ],
)
def test_verbs_with_clitics_divide_and_look_alikes_do_not(language, expected):
    no_affixes = learn_affixes(readings("a"), sources(language))
    divisions = Divisions({}, no_affixes, enclitics(language), 0)
    assert {form: divided(divisions, form) for form in expected} == expected


def test_no_token_divides_into_a_word_with_no_form():
    gold = readings("evde+ki") + Counter([("kiloluk", ("_", "kiloluk"), True)])
    divisions = learn_divisions(gold, sources("tr"))
    assert [divided(divisions, form) for form in ("evdeki", "kiloluk")] == ["evde ki", "kiloluk"]


def test_the_treebank_has_the_last_word_on_clitics():
    assert enclitics("es", "contarlo", "comerlo")(["enviarlo"]) == {}
    some = enclitics("es", "contar+lo", "comer+lo", "dame")
    assert set(some(["enviarlo", "dame"])) == {"enviarlo"}


def test_affixes_generalise_where_the_host_is_a_word():
    stems = ["".join(letters) for letters in product("kmnpr", "aiu", "dgt", "eo")]
    known, new = stems[::2], stems[1::2]
    # Half as many words again only begin as the prefix does.
    whole = [f"wa{stem}x" for stem in stems]
    gold = [f"wa+{stem}" for stem in known] + [f"{stem}+hu" for stem in known] + whole[::2]
    affixes = learn_affixes(readings(*gold), sources("und", common=stems + whole))
    divisions = Divisions({}, affixes, NO_ENCLITICS, 0)
    for stem, word in zip(new, whole[1::2], strict=True):
        assert divided(divisions, f"Wa{stem}") == f"Wa {stem}"
        assert divided(divisions, f"{stem}hu") == f"{stem} hu"
        assert divided(divisions, word) == word


def test_a_few_typing_errors_make_no_rule():
    plurals = ["".join(letters) + "s" for letters in product("bcdfg", "aeiou", "lmnprtvwxz")]
    slips = ["nurse+s", "dog+s", "cook+s", "that+s"]
    gold = readings(*slips, *["it+s"] * 9, "its", "cat+'s", "hen+'s", *plurals)
    lexicon = sources("en", {"nurses": "nurse", "dogs": "dog", "cooks": "cook", "its": "its"})
    divisions = learn_divisions(without_slips(gold, lexicon), lexicon)
    expected = {"Nurses": "Nurses", "its": "it s", "thats": "that s", "McCoy’S": "McCoy ’S"}
    assert {form: divided(divisions, form) for form in expected} == expected


def test_a_rare_division_at_one_of_the_grammars_clitics_is_no_typing_error():
    gold = readings("kupiła+m", *(f"{letter}om" for letter in "bcdfgklprstwz"))
    assert without_slips(gold, sources("pl", {"kupiłam": "kupić", "kupiła": "kupić"})) == gold


def test_a_word_list_has_its_words_and_few_others():
    keys = np.random.default_rng(1).integers(2**32, size=40_000, dtype=np.uint32)
    classes = keys[:20_000] % 255 + 1
    words = WordList(WordList.of(keys[:20_000], classes).stored)
    assert words(keys[:20_000]).all() and (words(keys[:20_000]) == classes).mean() > 0.998
    assert words(keys[20_000:]).astype(bool).mean() < 0.002


@given(st.lists(st.integers(1, 3), min_size=1, max_size=12), st.integers(0, 12))
def test_matches_are_the_longest_words_within_a_paragraph(atoms, edge):
    def key(run):
        return run_keys(np.array(run, np.uint32))[-1][0]

    listed = [(1, 2), (2, 3, 1), (1, 2, 3, 1)]
    words = WordList.of(np.array([*map(key, listed)]), np.ones(3))
    room = [
        (edge if place < edge < len(atoms) else len(atoms)) - place for place in range(len(atoms))
    ]
    expected = np.zeros((3, len(atoms)))
    for word, start in product(listed, range(len(atoms))):
        if tuple(atoms[start : start + len(word)]) == word and room[start] >= len(word):
            last, code = start + len(word) - 1, 1 + MATCH_CLASSES * (len(word) - 2)
            expected[0, last] = expected[1, start:last] = expected[2, start] = code
    found = matches(words, run_keys(np.array(atoms, np.uint32)), np.array(room))
    assert found.tolist() == expected.tolist()
