"""`pipe`, the objects that it gives, and their conversions."""

import pickle
from itertools import count, islice

import pytest
import spacy
from spacy.matcher import DependencyMatcher

from tests.support import FORMAT_1_PACK, pipeline
from udpipe_swap import Document
from udpipe_swap.corpus.formats.word_table import COLUMNS

TEXT = " Hon  läser en bok.\n\nHan sover."


def test_pipe_gives_what_calls_give_in_order_with_context():
    texts = [TEXT, "", "Vi går."] * 5
    found = list(pipeline().pipe(zip(texts, count()), as_tuples=True))
    assert found == [(pipeline()(text), number) for number, text in enumerate(texts)]


def test_pipe_is_lazy_and_takes_tokens():
    first, second = islice(pipeline().pipe(["Hon", "har", str(n)] for n in count()), 2)
    assert (first[0].forms, second[0].forms) == (["Hon", "har", "0"], ["Hon", "har", "1"])


def test_a_word_knows_its_place_in_the_text_and_the_tree():
    document = pipeline()(TEXT)
    assert all(TEXT[w.start_char : w.end_char] == w.text for s in document for w in s)
    book = document[0][3]
    assert (book.parent.text, [word.text for word in book.subtree]) == ("läser", ["en", "bok"])
    assert book.children == [document[0][2]] and book.features["Number"] == "Sing"


def test_all_can_be_pickled_and_read_back():
    nlp = pickle.loads(pickle.dumps(pipeline()))
    document = nlp(TEXT)
    assert pickle.loads(pickle.dumps(document)) == document == pipeline()(TEXT)
    assert pickle.loads(pickle.dumps(document[0][0])).parent == document[0][1]
    assert Document.from_conllu(document.to_conllu()) == document


def test_a_data_frame_has_a_row_a_word():
    frame = pipeline()(TEXT).to_dataframe()
    assert list(frame) == list(COLUMNS) == list(pipeline()("").to_dataframe())
    assert list(frame.paragraph_id) == [1] * 5 + [2] * 3


@pytest.mark.parametrize(
    ("text", "model"), [(TEXT, None), ("We don't\tlike dogs!  ", FORMAT_1_PACK)]
)
def test_spacy_gets_the_same_text_and_trees(text, model):
    document = pipeline(model=model)(text)
    doc = document.to_spacy()
    assert doc.text == text and len(list(doc.sents)) == len(document)
    arcs = [(word.text, (word.parent or word).text) for sentence in document for word in sentence]
    assert [(token.text, token.head.text) for token in doc if not token.is_space] == arcs


def test_spacy_finds_the_component_and_matches_on_its_trees():
    nlp = spacy.blank("sv")
    nlp.add_pipe("udpipe_swap", config={"fast": True})
    matcher = DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    noun = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "noun", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher.add("object", [[verb, noun]])
    ((doc, context),) = nlp.pipe([(TEXT, 7)], as_tuples=True)
    assert [doc[place].lemma_ for place in matcher(doc)[0][1]] == ["läsa", "bok"] and context == 7
    assert "läser" in spacy.displacy.render(doc, jupyter=False)
