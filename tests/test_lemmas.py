"""The lemmatizer, on small languages of its own (model-written)."""

import itertools
import random
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import read
from udpipe_swap.model.lemmas.candidates import Candidates
from udpipe_swap.model.lemmas.guesser import Tables
from udpipe_swap.model.lemmas.stored import StoredLemmatizer
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.training.lemmas.auxiliaries import remember_auxiliaries
from udpipe_swap.training.lemmas.conjugation import unseen_pronouns, unseen_verb_forms
from udpipe_swap.training.lemmas.conventions import Conventions, GoldWord, gold_words
from udpipe_swap.training.lemmas.edits import edits_between
from udpipe_swap.training.lemmas.learning import learn_genders, learn_guesser, remember
from udpipe_swap.training.lemmas.paradigms import lexicon_tables
from udpipe_swap.training.lemmas.particles import particle_mark, without_particles
from udpipe_swap.training.lexicon import ReferenceLexicon
from udpipe_swap.training.silver import Silver

SINGULAR, PLURAL = ("NOUN", "_", "Number=Sing"), ("NOUN", "_", "Number=Plur")
NAME, PARTICIPLE = ("PROPN", "_", "_"), ("VERB", "_", "VerbForm=Part")
STEMS = ["".join(letters) for letters in itertools.product("bdklmt", "aiou", "nlrs", "aou")]
random.Random(0).shuffle(STEMS)
SEEN, UNSEEN = STEMS[:200], STEMS[200:]


def lemmatizer_of(words, lexicon=None, language="xx"):
    words = Counter(GoldWord(*word) for word in words)
    tables = lexicon_tables(lexicon, list(lexicon), language, 9000) if lexicon else Tables()
    lemmatizer = StoredLemmatizer.of(learn_guesser(words, tables, language, 1)).lemmatizer()
    remember(lemmatizer, words)
    return lemmatizer


def lemmas(lemmatizer, forms, tag):
    return lemmatizer(forms, [tag] * len(forms))


@given(st.dictionaries(st.text("abçд語𐌰", max_size=5), st.text("xy\t", max_size=3)), st.text("abç"))
def test_a_table_finds_what_a_dictionary_would(values, other):
    table = Table.of(values)
    assert all(table.get(key) == values.get(key) for key in [*values, other])


@given(st.text("abc", min_size=1, max_size=8), st.text("abc", min_size=1, max_size=8))
def test_edits_make_the_lemma_of_the_form(form, lemma):
    if edits := edits_between(form, lemma):
        (first, start), (last, end) = edits
        assert start + form[first : len(form) - last] + end == lemma


def test_endings_prefixes_and_case_carry_over_to_new_words():
    words = [(f"{stem}t", PLURAL, stem) for stem in SEEN]
    words += [(f"ge{stem}t", PARTICIPLE, f"{stem}n") for stem in SEEN]
    words += [(stem.title(), SINGULAR, stem) for stem in SEEN[:50]]
    words += [(f"{stem}r".title(), NAME, f"{stem}r".title()) for stem in SEEN[50:100]]
    lemmatizer = lemmatizer_of([*words, ("mice", PLURAL, "mouse")])
    assert lemmas(lemmatizer, [f"{stem}t".title() for stem in UNSEEN], PLURAL) == UNSEEN
    assert lemmas(lemmatizer, ["gezaput"], PARTICIPLE) == ["zapun"]
    assert lemmas(lemmatizer, ["McZapur"], NAME) == ["McZapur"]
    assert lemmas(lemmatizer, ["Mice", "@bat", "http://a.at"], PLURAL) == [
        "mouse",
        "@bat",
        "http://a.at",
    ]


@pytest.mark.parametrize("mark", "'’")
def test_the_apostrophe_before_an_ending_is_no_part_of_the_lemma(mark):
    lemmatizer = lemmatizer_of([(f"{stem}s", PLURAL, stem) for stem in SEEN])
    assert lemmas(lemmatizer, [f"foto{mark}s"], PLURAL) == ["foto"]


def test_the_lexicon_says_what_an_ending_cannot():
    """All plurals end in -i, which takes the place of any of three vowels."""
    stems = list({stem[:3]: stem for stem in STEMS}.values())
    lexicon = {form: stem for stem in stems for form in (stem, f"{stem[:3]}i")} | {
        "xyzzy": stems[0]
    }
    words = [(f"{stem[:3]}i", PLURAL, stem) for stem in stems[:70]]
    forms = [f"{stem[:3]}i" for stem in stems[70:]]
    assert lemmas(lemmatizer_of(words, lexicon), forms, PLURAL) == stems[70:]
    assert lemmas(lemmatizer_of(words), forms, PLURAL) != stems[70:]
    tables = lexicon_tables(lexicon, list(lexicon), "xx", 9000)
    assert Candidates(tables).in_lexicon("xyzzy") == stems[0]
    assert tables.exceptions.text.count("\n") == 1


def test_the_treebanks_mark_goes_between_a_new_compounds_parts():
    pairs = list(zip(SEEN, reversed(SEEN), strict=True))
    words = [(f"{a}{b}t", PLURAL, f"{a}#{b}") for a, b in pairs]
    words += [(f"{a}-{b}", SINGULAR, f"{a}#{b}") for a, b in pairs[:40]]
    lemmatizer = lemmatizer_of([*words, *((f"{stem}t", PLURAL, stem) for stem in SEEN)])
    first, second = SEEN[3], SEEN[90]
    assert lemmas(lemmatizer, [f"{first}{second}t", f"{UNSEEN[0]}t"], PLURAL) == [
        f"{first}#{second}",
        UNSEEN[0],
    ]
    assert lemmas(lemmatizer, [f"{first}-{second}"], SINGULAR) == [f"{first}#{second}"]


def test_spelling_variants_find_one_lemma_and_a_new_word_keeps_its_letters():
    words = [(f"{stem}ßen", PLURAL, f"{stem}ße") for stem in SEEN]
    lemmatizer = lemmatizer_of(words, {"straßen": "straße", "straße": "straße"}, "de")
    forms = ["strassen", "straßen", f"{SEEN[0]}ssen", "gießkannen"]
    assert lemmas(lemmatizer, forms, PLURAL) == ["straße", "straße", f"{SEEN[0]}ße", "gießkanne"]


def test_without_a_lexicon_a_known_stem_is_found_under_a_new_chain_of_suffixes():
    draw, suffixes = random.Random(0), ["yez", "gep", "che", "wef", "xeh", "jev"]
    words = [
        (stem + "".join(draw.sample(suffixes, size)), PLURAL, stem)
        for stem in SEEN
        for size in (0, 1, 2, 3)
    ]
    forms = [f"{stem}geppejezzy" for stem in SEEN[:20]]
    assert lemmas(lemmatizer_of(words), forms, PLURAL) == SEEN[:20]


def test_a_word_that_the_text_has_in_another_script_is_listed_in_the_standard_one():
    listed = lexicon_tables({}, ["китоб", "kitob"], "uz", 9000).listed
    assert listed.text == "kitob\t1l\n"


def test_a_latin_lemma_has_the_treebanks_v_though_forms_are_read_with_u():
    words = [(f"u{stem}t", PLURAL, f"v{stem}") for stem in SEEN]
    words += [(f"{stem}t", PLURAL, stem) for stem in SEEN] + [("ouum", SINGULAR, "ovum")]
    gold = Counter(GoldWord(*word) for word in words)
    kept = Conventions(gold, "la").kept_variants
    tables = lexicon_tables({"jovat": "jova"}, ["jovat"], "la", 90, kept)
    lemmatizer = StoredLemmatizer.of(learn_guesser(gold, tables, "la", 1)).lemmatizer()
    assert lemmas(lemmatizer, ["ouumt", "iouat"], PLURAL) == ["ovum", "iova"]


def test_words_with_combining_marks_are_whole():
    stems = ["किताब", "बात", "रात", "आँख", "बहन", "सड़क", "दुकान", "कमीज़", "मेज़", "लहर", "चीज़", "दीवार"]
    lemmatizer = lemmatizer_of([(f"{stem}ें", PLURAL, stem) for stem in stems[1:]], language="hi")
    assert lemmas(lemmatizer, ["किताबें"], PLURAL) == ["किताब"]


@given(
    st.text(min_size=1, max_size=70).filter(
        lambda form: form.isprintable() and form == form.strip()
    )
)
def test_any_form_gets_a_lemma_that_conllu_can_hold(form):
    (lemma,) = lemmas(_SHARED, [form], PLURAL)
    assert lemma and lemma == lemma.strip()


_SHARED = lemmatizer_of(
    [(f"{a}{b}t", PLURAL, f"{a}#{b}") for a, b in itertools.pairwise(SEEN[:60])]
)


def sentence(*words):
    rows = (
        f"{n}\t{form}\t{lemma}\tNOUN\t_\t{feats}\t{n - 1}\tdep\t_\t_\n"
        for n, (form, lemma, feats) in enumerate(words, 1)
    )
    return read("".join(rows) + "\n")


@pytest.mark.parametrize(("other", "is_learnt"), [("a", True), ("A", False)])
def test_a_relative_teaches_only_if_it_lemmatizes_alike(other, is_learnt):
    treebanks = sentence(("as", "a", "_")), sentence(("as", other, "_"), ("bs", "b", "_"))
    assert [word.lemma for word in gold_words(treebanks, "xx")] == ["a", "b"][: 1 + is_learnt]


def test_xpos_tells_two_lemmas_apart_where_there_are_no_features():
    tags = [("VERB", "first", "_"), ("VERB", "second", "_")]
    lemmatizer = lemmatizer_of([("mett", tags[0], "meku"), ("mett", tags[1], "meu")])
    assert lemmatizer(["mett"] * 2, tags) == ["meku", "meu"]


def test_a_teacher_gives_genders_but_no_lemmas():
    words = Counter(GoldWord(f"{stem}t", PLURAL, stem) for stem in SEEN)
    labelled = sentence(
        *[("zaput", "made-up", "Gender=Fem|Number=Plur")] * 4, ("mikot", "miko", "Gender=Masc")
    )
    assert learn_genders(lemmatizer_of(words), words, labelled).text == "zapu\tFem\n"


def test_a_backquote_in_arabic_gold_is_learnt_as_the_dagger_alef():
    gold = read("1\tهذه\tه`ذا\tPRON\t_\t_\t0\troot\t_\t_\n\n")
    assert [word.lemma for word in gold_words([gold], "ar")] == ["هٰذا"]


def test_an_auxiliarys_new_form_gets_the_lemma_of_the_likest_in_gold():
    auxiliary, verb = ("AUX", "_", "_"), ("VERB", "_", "_")
    gold = [("wird", auxiliary, "werden"), ("wird", verb, "werden"), ("ist", auxiliary, "sein")]
    words, lemmatizer = Counter(GoldWord(*word) for word in gold), lemmatizer_of(gold, None, "de")
    forms = ["wirst"] * 5 + ["isst"] * 12
    likeliest = np.array([[0]] * 10 + [[1]] * 7)
    labelled = sentence(*[(form, "_", "_") for form in forms])
    silver = Silver(labelled, {"tags.classes": likeliest}, [[*auxiliary], [*verb]], [])
    remember_auxiliaries(lemmatizer, words, silver)
    assert lemmatizer(["Wirst", "wirst"], [auxiliary, verb]) == ["werden", "werden"]
    assert lemmatizer(["isst"], [auxiliary]) != ["sein"]


def separable(verb, lemma):
    rows = [f"1\t{verb}\t{lemma}\tVERB\t_\t_\t0\troot", "2\top\top\tADP\t_\t_\t1\tcompound:prt"]
    return read("".join(f"{row}\t_\t_\n" for row in rows) + "\n")[0]


@pytest.mark.parametrize(("before", "mark"), [("op_", "_"), ("op", ""), ("", None)])
def test_a_separated_particle_is_not_learnt_as_part_of_its_verb(before, mark):
    gold = [separable(stem, f"{before}{stem}n") for stem in SEEN[:12]]
    assert particle_mark(gold) == mark
    assert [s.lemmas[0] for s in without_particles(gold, mark)] == [f"{s}n" for s in SEEN[:12]]
    assert gold[0].lemmas[0] == f"{before}{SEEN[0]}n"


def test_an_address_or_a_files_name_is_its_own_lemma():
    lemmatizer = lemmatizer_of((f"{stem}si", PLURAL, stem) for stem in SEEN)
    addresses = ["www.bana.si", "bana.si", "info@bana.si", "@banasi", "https://bana.org/tilosi"]
    assert lemmas(lemmatizer, [*addresses, "x-banasi"], PLURAL) == [*addresses, "x-bana"]


def test_an_auxiliary_that_is_tagged_as_a_verb_gets_no_made_up_lemma():
    finite, auxiliary = ("VERB", "_", "_"), ("AUX", "_", "_")
    lemmatizer = lemmatizer_of((f"{stem}m", finite, f"{stem}ti") for stem in SEEN)
    lemmatizer.seen |= {"sem\tAUX": "biti", "dam\tAUX": "biti", "das\tVERB": "dati"}
    assert lemmas(lemmatizer, ["Sem", "dam", "vom"], finite) == ["biti", "dati", "voti"]
    assert lemmas(lemmatizer, ["dam"], auxiliary) == ["biti"]


def test_croatian_takes_no_cyrillic_from_the_lexicon_that_it_shares_with_serbian():
    listed = ReferenceLexicon("hr").lemmas
    assert (listed["hvala"], listed["knjigama"]) == ("hvala", "knjiga")
    assert not re.findall("[а-ш]", "".join([*listed, *listed.values()]))


def test_a_verb_is_also_learnt_in_the_forms_that_the_text_has_and_gold_lacks():
    verb = ("VERB", "_", "_")
    gold = Counter([GoldWord("کرے", verb, "کرنا"), GoldWord("سونا", SINGULAR, "سونا")])
    in_use = ["کرے", "کرو", "گے", "سوتا", "چلو"]
    found = {word.form: word.lemma for word in unseen_verb_forms(gold, in_use, "ur")}
    assert found == {"کرو": "کرنا", "گے": "گانا"}
    assert unseen_verb_forms(gold, in_use, "fa") == []


def test_a_listed_pronoun_is_learnt_only_if_gold_lacks_it():
    gold = Counter([GoldWord("us", ("PRON", "_", "_"), "vosaltres")])
    found = {word.form: word.lemma for word in unseen_pronouns(gold, "ca")}
    assert found["t'"] == "tu" and "us" not in found


def test_a_number_keeps_its_digits_where_gold_had_it_in_another_script():
    number = ("NUM", "_", "_")
    words = [(stem + "t", PLURAL, stem) for stem in SEEN] + [("२५", number, "२५")] * 100
    lemmatizer = lemmatizer_of([*words, ("2", number, "दो")], language="hi")
    assert lemmatizer(["25", "२५", "2"], [number] * 3) == ["25", "२५", "दो"]


def test_a_vowel_sign_is_a_letter_of_the_lemma_and_no_mark():
    stems = [first + second for first, second in itertools.product("कगचजटडतदपबमरलस", repeat=2)]
    words = [(stem + "ियाँ", PLURAL, stem + "ी") for stem in stems[1:]]
    words += [(stem + "ी", SINGULAR, stem + "ी") for stem in stems[100:]]
    lemmatizer = lemmatizer_of(words, language="hi")
    assert lemmatizer.guesser.marks == []
    assert lemmatizer(["ककियाँ"], [PLURAL]) == ["ककी"]
