"""Noun phrases and triples. The trees are model-labelled."""

import random

import pytest

from tests.support import read
from tests.trees import tree
from udpipe_swap import Document


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "The/DET/3/det old/ADJ/3/amod man/NOUN/4/nsubj sat/VERB/0/root in/ADP/7/case "
            "the/DET/7/det park/NOUN/4/obl of/ADP/9/case Oslo/PROPN/7/nmod",
            "The old man|the park|Oslo",
        ),
        (
            "Al/PROPN/3/nmod:poss 's/PART/1/case cat/NOUN/0/root and/CCONJ/5/cc I/PRON/3/conj",
            "Al 's cat|I",
        ),
        ("It/PRON/5/nsubj is/AUX/5/cop also/ADV/5/advmod a/DET/5/det cat/NOUN/0/root", "It|a cat"),
        (
            "un/DET/2/det livre/NOUN/0/root très/ADV/4/advmod facile/ADJ/2/amod à/ADP/6/mark "
            "lire/VERB/4/advcl",
            "un livre très facile",
        ),
        ("Jean/PROPN/0/root -/PUNCT/3/punct Paul/PROPN/1/flat ,/PUNCT/1/punct", "Jean - Paul"),
        ("«/PUNCT/2/punct big/ADJ/4/amod »/PUNCT/2/punct dog/NOUN/0/root", "« big » dog"),
        ("the/DET/2/det rich/ADJ/3/nsubj pay/VERB/0/root", "the rich"),
        ("magnam/ADJ/3/amod habet/VERB/0/root domum/NOUN/2/obj", "domum"),
        ("man/NOUN/0/root who/PRON/3/nsubj left/VERB/1/acl:relcl", "man|who"),
        ("there/PRON/2/expl is/VERB/0/root tea/NOUN/2/nsubj", "tea"),
    ],
)
def test_noun_phrases(words, expected):
    assert "|".join(map(str, tree(words).noun_phrases)) == expected


def test_a_phrase_is_a_slice_of_the_text():
    text = "I'm  near du\nold  man"
    (sentence,) = read(
        "1-2\tI'm\t_\t_\t_\t_\t_\t_\t_\tSpacesAfter=\\s\\s|TokenRange=0:3\n"
        "1\tI\t_\tPRON\t_\t_\t3\tnsubj\t_\t_\n2\t'm\t_\tAUX\t_\t_\t3\tcop\t_\t_\n"
        "3\tnear\t_\tADJ\t_\t_\t0\troot\t_\tTokenRange=5:9\n"
        "4-5\tdu\t_\t_\t_\t_\t_\t_\t_\tSpacesAfter=\\n|TokenRange=10:12\n"
        "4\tde\t_\tADP\t_\t_\t7\tcase\t_\t_\n5\tle\t_\tDET\t_\t_\t7\tdet\t_\t_\n"
        "6\told\t_\tADJ\t_\t_\t7\tamod\t_\tSpacesAfter=\\s\\s|TokenRange=13:16\n"
        "7\tman\t_\tNOUN\t_\t_\t3\tobl\t_\tTokenRange=18:21\n"
    )
    first, second = sentence.noun_phrases
    assert (first.text, second.text, second.root.form) == ("I", "du\nold  man", "man")
    assert [text[own.start_char : own.end_char] for own in (first, second)] == ["I", second.text]
    assert [word.form for word in second.words] == ["le", "old", "man"]
    assert tree("tea/NOUN/0/root").noun_phrases[0].start_char is None


SUE = "Sue/PROPN/2/nsubj"
NOT = "not/PART/4/advmod/Polarity=Neg"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (f"{SUE} gave/VERB/0/root Al/PROPN/2/iobj a/DET/5/det pen/NOUN/2/obj", "Sue gave a pen"),
        (f"{SUE} sleeps/VERB/0/root", "Sue sleeps None"),
        ("Read/VERB/0/root it/PRON/1/obj", "None Read it"),
        (
            "Sue/PROPN/3/nsubj Al/PROPN/1/conj eat/VERB/0/root figs/NOUN/3/obj nuts/NOUN/4/conj",
            "Sue eat figs|Sue eat nuts|Al eat figs|Al eat nuts",
        ),
        (f"{SUE} cut/VERB/0/root ate/VERB/2/conj it/PRON/2/obj", "Sue cut it|Sue ate it"),
        (f"{SUE} cut/VERB/0/root it/PRON/2/obj left/VERB/2/conj", "Sue cut it|Sue left None"),
        (
            f"{SUE} tried/VERB/0/root using/VERB/2/xcomp it/PRON/3/obj",
            "Sue tried None|Sue using it",
        ),
        (f"{SUE} let/VERB/0/root Al/PROPN/2/obj go/VERB/2/xcomp", "Sue let Al|Al go None"),
        (f"{SUE} became/VERB/0/root a/DET/4/det vet/NOUN/2/xcomp", "Sue became a vet"),
        (
            "a/DET/2/det pen/NOUN/0/root that/PRON/5/obj/PronType=Rel Al/PROPN/5/nsubj "
            "lost/VERB/2/acl:relcl",
            "Al lost a pen",
        ),
        ("men/NOUN/0/root who/PRON/3/nsubj/PronType=Rel left/VERB/1/acl", "men left None"),
        ("pen/NOUN/0/root Al/PROPN/3/nsubj lost/VERB/1/acl:relcl", "Al lost pen"),
        ("men/NOUN/0/root using/VERB/1/acl it/PRON/2/obj", "men using it"),
        (
            "It/PRON/3/nsubj:pass was/AUX/3/aux:pass cut/VERB/0/root eaten/VERB/3/conj "
            "by/ADP/6/case Al/PROPN/3/obl:agent",
            "Al cut It|Al eaten It",
        ),
        ("Den/PRON/2/nsubj:pass läses/VERB/0/root/Voice=Pass", "None läses Den"),
        (
            "Al/PROPN/4/nsubj is/AUX/4/cop very/ADV/4/advmod rich/ADJ/0/root and/CCONJ/6/cc "
            "kind/ADJ/4/conj",
            "Al is very rich|Al is kind",
        ),
        ("Al/PROPN/4/nsubj is/AUX/4/cop in/ADP/4/case town/NOUN/0/root", "Al is in town"),
        ("Он/PRON/2/nsubj врач/NOUN/0/root", "Он врач None"),
        (f"Al/PROPN/4/nsubj is/AUX/4/cop {NOT} rich/ADJ/0/root", "not Al is rich"),
        (
            f"Al/PROPN/4/nsubj did/AUX/4/aux {NOT} eat/VERB/0/root rest/VERB/4/conj "
            "left/VERB/4/conj/VerbForm=Fin",
            "not Al eat None|not Al rest None|Al left None",
        ),
        (f"Al/PROPN/4/nsubj {NOT} only/ADV/4/advmod sings/VERB/0/root", "Al sings None"),
        (f"{SUE} nespí/VERB/0/root/Polarity=Neg", "not Sue nespí None"),
        (f"{SUE} slaapt/VERB/0/root niet/ADV/2/advmod", "not Sue slaapt None"),
        (f"{SUE} has/VERB/0/root no/DET/4/det/PronType=Neg car/NOUN/2/obj", "not Sue has no car"),
    ],
)
def test_triples(words, expected):
    found = (
        f"{'not ' * t.negated}{t.subject} {t.verb.form} {t.object}" for t in tree(words).triples
    )
    assert "|".join(found) == expected


def test_any_heads_give_phrases_that_do_not_overlap():
    chance = random.Random(1)
    relations = ["conj", "xcomp", "acl", "nsubj", "obj", "amod", "nmod", "det", "cop", "punct"]
    for _ in range(1500):
        words = (
            f"w/{chance.choice(['VERB', 'NOUN', 'ADJ'])}/{chance.randint(-1, 6)}/"
            f"{chance.choice(relations)}"
            for _ in range(6)
        )
        sentence = tree(" ".join(words))
        sentence.heads[chance.randrange(6)] = 0
        ids = [word.id for phrase in sentence.noun_phrases for word in phrase.words]
        assert ids == sorted(set(ids))
        assert all(triple.subject or triple.object for triple in sentence.triples)


def test_spacys_noun_chunks_are_the_phrases():
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("udpipe_swap", config={"fast": True})
    doc = nlp("The old  man gave the girl a red book in the park.\n\nI'm his friend.")
    expected = ["The old  man", "the girl", "a red book", "the park", "I", "his friend"]
    saved = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert [chunk.text for chunk in saved.noun_chunks] == expected
    assert [chunk.text for chunk in doc[5:10].noun_chunks] == ["the girl", "a red book"]
    text = tree("sitzt/VERB/0/root in/ADP/4/case dem/DET/4/det Park/NOUN/1/obl").to_conllu()
    german = Document.from_conllu(text.replace("2\tin", "2-3\tim" + "\t_" * 8 + "\n2\tin"))
    chunks = [chunk.text for chunk in german.to_spacy().noun_chunks]
    assert chunks == [phrase.text for phrase in german[0].noun_phrases] == ["im Park"]
