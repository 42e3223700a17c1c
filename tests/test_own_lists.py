"""Each entry of a user's list takes effect, or is an error with its line."""

import pytest

from tests.support import assert_valid
from udpipe_swap import InputError, Pipeline
from udpipe_swap.corpus.abbreviation_list import read_abbreviations
from udpipe_swap.corpus.lexicon import Lexicon


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8"):
        (tmp_path / "mine").write_text(content, encoding)
        return tmp_path / "mine"

    return save


@pytest.mark.parametrize(
    "content",
    [
        "lemma,wordform,pos\ngo,went,VERB\n",
        "Word form;Tag;Lemma;Count\nwent;verb;go;7\n",
        "sep=;\nMy verbs\n# a, b\nform;lemma;upos\nwent;go;VERB\n",
        "form\tlemma\nform\tform\nlemma\tform\tupos\ngo\twent\tVERB\n",
    ],
)
def test_a_lexicons_columns_are_found_by_their_names(saved, content):
    assert [entry[:2] for entry in Lexicon(saved(content)).entries["went"]] == [("go", "VERB")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ran,run\nform,lemma\nwent,go\n", "mine:1: .* above the header"),
        ("lemma,spelling\ngo,went\n", "mine:1: the header must name form"),
        ("form,lemma,kind\nwent,go,VERB\n", "mine:2: VERB would have no effect"),
        ("form,lemma,tag\nwent,go,VBD\n", "mine:2: .* column named xpos"),
    ],
)
def test_an_entry_that_would_have_no_effect_is_an_error(saved, content, message):
    with pytest.raises(InputError, match=message):
        Lexicon(saved(content))


def test_a_listed_form_is_one_word_however_it_would_be_cut(saved, caplog):
    rows = "form,lemma,xpos\ncan't,CANNOT,\nNew York,NYC,X1\nO'Brien,OB,\nwell-off,RICH,\n"
    nlp = Pipeline("en", fast=True, ranges=True, lexicon=saved(rows))
    text = " O’Brien can’t leave New  York's parks.\n\nThe well-off don't like New  Jersey."
    document = nlp(text)
    assert_valid(document.to_conllu())
    listed = [w for s in document for w in s if w.lemma.isupper()]
    assert [(text[w.start_char : w.end_char], w.lemma) for w in listed] == [
        *(("O’Brien", "OB"), ("can’t", "CANNOT"), ("New  York", "NYC"), ("well-off", "RICH"))
    ]
    assert document.text == text and listed[2].xpos == "X1" and document[1].multiwords
    assert nlp("New York", input_format="lines")[0].lemmas == ["NYC"] and not caplog.text
    (given,) = next(nlp.pipe([["New", "York"]]))
    assert len(given) == 2 and "'New York' has no effect" in caplog.text


@pytest.mark.parametrize("read", [Lexicon, read_abbreviations])
def test_a_list_in_another_encoding_is_told_what_helps(saved, read):
    with pytest.raises(InputError, match=r"mine:1: .*: save the file as UTF-8$"):
        read(saved("två.\ttvå\n", "cp1252"))


def test_an_abbreviation_may_have_a_comment_or_several_parts(saved):
    content = "approx. # roughly, about\nz. B.\net al.\nop. cit.#cited\ni. e\nvs\n"
    assert read_abbreviations(saved(content)) == (
        "approx",
        "z. B",
        "et al",
        "op. cit",
        "i. e",
        "vs",
    )


@pytest.mark.parametrize(
    "gloss", [" about", " (about)", " = about", " - about", ": about", "\tabout", " approximately."]
)
def test_a_gloss_after_an_abbreviation_is_an_error(saved, gloss):
    with pytest.raises(InputError, match=r"mine:2: .* # before a comment"):
        read_abbreviations(saved(f"etc.\napprox.{gloss}\n"))
