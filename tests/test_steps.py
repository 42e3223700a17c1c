"""The analyser's steps, each alone and with no model."""

import pytest

from tests.support import conllu, read
from udpipe_swap import InputError, Sentence
from udpipe_swap.corpus.formats.records import GivenToken, Record
from udpipe_swap.corpus.lexicon import Lexicon
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pieces import Piece
from udpipe_swap.pipeline.steps import Analysis, annotating, given, segmenting
from udpipe_swap.pipeline.steps.framing import frame
from udpipe_swap.pipeline.steps.lexicon import with_lexicon
from udpipe_swap.tokenization.segmentation import Passage


def batch_of(sentences, **piece):
    return [Analysis(Piece(sentences, "conllu", "in", **piece), sentences)]


def attach_to_first(sentences, keep):
    for sentence in sentences:
        sentence.heads = [0] + [1] * (len(sentence) - 1)
        sentence.upos = [tag if keep and tag != "_" else "NOUN" for tag in sentence.upos]


def test_framing_opens_a_document_and_gives_each_sentence_its_fields():
    sentences = [Sentence.of(["Ja"]), Sentence.of(["Nu"], ["SpaceAfter=No"])]
    record = Record("", id="r", fields={"text": "a"}, own_fields={"u_who": "Bo"})
    frame("sv", batch_of(sentences, newdoc="# newdoc id = r", record=record, is_followed=True))
    assert sentences[0].comments == ["# newdoc id = r", "# meta::text = a", "# u_who = Bo"]
    assert (sentences[1].fields, sentences[1].lang) == ({"text": "a", "u_who": "Bo"}, "sv")
    assert sentences[1].misc == ["SpacesAfter="]


def test_spared_columns_stay_as_they_came():
    (sentence,) = read(conllu("a 2 dep X", "b 0 root X"))
    annotating.annotate_all(attach_to_first, False, ["heads"], batch_of([sentence]))
    assert (sentence.heads, sentence.upos) == ([2, 0], ["NOUN", "NOUN"])


def test_what_no_tree_can_keep_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"in:2: .*two roots"):
        given.check_what_is_kept(batch_of(read(conllu("a 0 root", "b 0 root"))))


@pytest.mark.parametrize(("head", "warns"), [(0, False), (2, True)])
def test_deps_are_stale_only_if_a_head_moves(head, warns):
    (sentence,) = read(conllu(f"a {head} dep", "b _ _"))
    sentence.deps[0], batch = "0:root", batch_of([sentence])
    given.warn_of_stale_deps(lambda own: attach_to_first(own[0].sentences, False), batch)
    assert bool(batch[0].piece.warnings) == warns


def test_given_tokens_overrule_tokens_and_sentence_ends():
    first, second = Sentence.of(["ab", "c"], ["_", "_"]), Sentence.of(["d"])
    first.spans, second.spans = [(10, 12), (13, 14)], [(15, 16)]
    record = Record("ab c d", tokens=[GivenToken(0, 1), GivenToken(3, 6)])
    piece = Piece(Passage("ab c d", offset=10), "text", "in", record=record)
    batch = [Analysis(piece, [first, second])]
    segmenting.keep_given_tokens(Options(), batch)
    (found,) = batch[0].sentences
    assert (found.forms, found.text) == (["a", "b", "c d"], "ab c d")
    assert found.word_spans() == [(10, 11), (11, 12), (13, 16)]


def test_a_lexicon_gives_the_entry_nearest_to_the_models_tag(tmp_path):
    (tmp_path / "mine").write_text("saw\tsee\tVERB\nsaw\tsaw\tNOUN\n")
    sentence = Sentence.of(["Saw", "it"])
    with_lexicon(attach_to_first, Lexicon(tmp_path / "mine"), "en")([sentence], False)
    assert (sentence.lemmas, sentence.heads) == (["saw", "_"], [0, 1])
