"""Raw text gives the same, whether or not its sentences ever become objects."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from udpipe_swap import Pipeline
from udpipe_swap.corpus.conllu_writer import conllu_bytes
from udpipe_swap.corpus.sentence_table import Selection
from udpipe_swap.model.annotator import Request
from udpipe_swap.tokenization import abbreviations, marks, sentence_ends
from udpipe_swap.tokenization.segmentation import Passage

PARTS = ["I", "don't", "It's", "go", "Mr", "etc", "Bcd", "London", "STOP", "é", "語", "3", "😊"]
PARTS += [".", ".", ",", "?", "—", '"', ")", " ", " ", " ", " ", " ", "\n\n", "\t"]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=30).map(lambda parts: "So " + "".join(parts))


@pytest.fixture(scope="module")
def analyser():
    return Pipeline(lang="en", fast=True)._analyser


@given(st.lists(TEXTS, min_size=1, max_size=3))
def test_a_table_is_annotated_and_written_as_its_sentences_are(analyser, texts):
    selections = analyser.segmenter("text").selections([Passage(text) for text in texts])
    for selection in selections:
        sentences = selection.sentences()
        analyser.models.annotator.annotate(sentences, Request())
        analyser.models.annotator.annotate_selection(selection, Request())
        assert selection.sentences() == sentences
        for sentence in sentences:
            sentence.comments.insert(-1, "# sent_id = n")
        assert selection.conllu_bytes("# sent_id = n") == conllu_bytes(sentences)


def test_a_long_table_is_annotated_in_batches(analyser):
    text = " ".join(f"We don't {'really ' * (n % 7)}sell {n} apples." for n in range(700))
    (selection,) = analyser.segmenter("text").selections([Passage(text)])
    sentences = selection.sentences()
    analyser.models.annotator.annotate(sentences, Request())
    analyser.models.annotator.annotate_selection(selection, Request())
    assert selection.sentences() == sentences


def test_what_lies_outside_a_table_is_refused(analyser):
    (selection,) = analyser.segmenter("text").selections([Passage("Go home.")])
    with pytest.raises(ValueError, match="outside the table"):
        Selection(selection.table, [1])
    with pytest.raises(ValueError, match="outside the values"):
        selection.set_column("upos", ["X"], np.int32([0, 1, 0]))
    with pytest.raises(ValueError, match="too few"):
        selection.set_column("lemmas", ["go"])


@given(TEXTS)
def test_the_marks_that_rules_pass_over_would_have_changed_nothing(analyser, text):
    quickly = analyser.segmenter("text")(Passage(text))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(abbreviations, "unless_after_word", lambda *given: given[-1])
        for module in (marks, sentence_ends):
            patch.setattr(module, "unless_ended", lambda *given: given[-1])
        assert analyser.segmenter("text")(Passage(text)) == quickly
