"""`pipe`, the objects that it gives, and their conversions."""

import pickle
import unicodedata
from itertools import count, islice

import pandas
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


def test_a_string_in_pipe_is_text_unless_a_format_is_named():
    odd = ["%PDF-1.4\nstår överst.", "<TEI> är roten.", "<s>\nHon\tler\n</s>", "1\tHon\n2\tler"]
    assert [document.text for document in pipeline().pipe(odd)] == odd
    (document,) = pipeline().pipe(odd[-1:], input_format="conllu")
    assert document[0].forms == ["Hon", "ler"]


@pytest.mark.parametrize("missing", [None, float("nan"), pandas.NA, b"Hej", ("Hej", "7")])
def test_what_is_no_text_is_named_after_the_documents_before_it(missing):
    documents = pipeline().pipe(["Ett.", "Två.", missing, "Fyra."])
    assert [next(documents).text, next(documents).text] == ["Ett.", "Två."]
    with pytest.raises(TypeError, match="<text 3>"):
        next(documents)


@pytest.mark.parametrize("kind", [pandas.DataFrame, dict])
def test_pipe_does_not_parse_the_names_of_columns(kind):
    with pytest.raises(TypeError, match="give it a column"):
        list(pipeline().pipe(kind({"text": ["Hon ler."]})))


@pytest.mark.parametrize("verbatim", [False, True])
def test_offsets_index_the_documents_text_when_it_is_decomposed(verbatim):
    text = unicodedata.normalize("NFD", " Hon läser två böcker. Vi går.\n\nÅh, så är det.\n")
    document = pipeline(verbatim=verbatim)(text)
    assert document.text == document.to_spacy().text == text
    for word in (word for sentence in document for word in sentence):
        assert text[word.start_char : word.end_char] == unicodedata.normalize("NFD", word.form)


def test_offsets_index_the_text_of_marked_up_paragraphs():
    document = pipeline()("<TEI><p>Hon <hi>ler</hi>.</p><p>\n Vi går.</p></TEI>")
    assert document.text == "Hon ler. Vi går. "
    assert all(document.text[w.start_char : w.end_char] == w.form for s in document for w in s)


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


def test_spacy_gets_the_vocabulary_of_the_language():
    doc = pipeline()("Hon och jag läser.").to_spacy()
    assert doc.lang_ == "sv" and [token.is_stop for token in doc[1:4]] == [True, True, False]
    assert "Hon" in [chunk[0].text for chunk in doc.noun_chunks]


def test_the_component_keeps_earlier_entities_and_spans():
    nlp = spacy.blank("sv")
    patterns = [{"label": "LOC", "pattern": "Nya Zeeland", "id": "nz"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("span_ruler").add_patterns(patterns)
    nlp.add_pipe("udpipe_swap", config={"fast": True})
    doc = nlp("Hon bor  t.ex. på Nya Zeeland.")
    for spans in (doc.ents, doc.spans["ruler"]):
        assert [(s.text, s.label_, s.id_) for s in spans] == [("Nya Zeeland", "LOC", "nz")]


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
