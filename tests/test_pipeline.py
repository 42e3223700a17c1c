"""The Python interface, and what it does with given annotation."""

import io
import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import udpipe_swap
from tests.support import (
    FORMAT_1_PACK,
    REPOSITORY,
    SHARED,
    VARIANTS,
    all_trees,
    assert_tree,
    assert_valid,
    conllu,
    needs_shared,
    pipeline,
    read,
)  # fmt: skip
from udpipe_swap import Document, InputError, PackError, Pipeline, UsageError
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.model import spelling

SAMPLE = (REPOSITORY / "resources" / "sample-sv.txt").read_text("utf-8")
EVERY_VARIANT = pytest.mark.parametrize("variant", VARIANTS)
BOTH = pytest.mark.parametrize("variant", ["fast", "tags"])


def rows(sentences):
    return [
        [(w.form, w.lemma, w.upos, w.feats, w.head, w.deprel) for w in s.words] for s in sentences
    ]


@EVERY_VARIANT
def test_a_swedish_sentence(variant):
    (sentence,) = pipeline(variant)("Hon läser en bok.")
    assert [(w.id, w.lemma, w.upos, w.head, w.deprel) for w in sentence.words] == [
        (1, "hon", "PRON", 2, "nsubj"), (2, "läsa", "VERB", 0, "root"), (3, "en", "DET", 4, "det"),
        (4, "bok", "NOUN", 2, "obj"), (5, ".", "PUNCT", 2, "punct"),
    ]  # fmt: skip
    assert sentence.words[3].xpos and sentence.words[3].feats and sentence.words[3].deps is None


@EVERY_VARIANT
def test_the_sample_is_valid_and_each_paragraph_is_analysed_as_if_alone(variant):
    document = pipeline(variant)(SAMPLE)
    assert_valid(document.to_conllu())
    alone = [sentence for part in SAMPLE.split("\n\n") for sentence in pipeline(variant)(part)]
    assert rows(alone) == rows(document)


def test_public_names():
    assert all(getattr(udpipe_swap, name).__name__ == name for name in udpipe_swap.__all__)


def test_stream_takes_paths_and_open_files(tmp_path):
    path = tmp_path / "text"
    path.write_bytes(SAMPLE.encode("utf-16"))
    expected = pipeline()(SAMPLE).sentences
    for source in (path, io.StringIO(SAMPLE), io.BytesIO(SAMPLE.encode()), SAMPLE.splitlines(True)):
        assert list(pipeline().stream(source)) == expected
    with pytest.raises(InputError, match="absent: cannot be read"):
        list(pipeline().stream(tmp_path / "absent"))


@BOTH
def test_threads_can_share_a_pipeline(variant):
    texts = SAMPLE.split("\n\n") * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pipeline(variant), texts)) == list(map(pipeline(variant), texts))


def test_full_caches_change_nothing(monkeypatch):
    monkeypatch.setattr(spelling, "CACHED_TYPES", 30)
    forgetful = Pipeline("sv", fast=True)
    assert all(forgetful(part) == pipeline()(part) for part in SAMPLE.split("\n\n") * 2)


def test_wrong_calls():
    for options in ({}, {"lang": "sv", "model": "x"}, {"lang": "sv", "encoder": "bert"},
                    {"lang": "sv", "fast": True, "encoder": "tags"}):  # fmt: skip
        with pytest.raises(UsageError):
            Pipeline(**options)
    with pytest.raises(PackError, match="no xlmr-parser: use --encoder tags or --encoder char"):
        Pipeline(model=FORMAT_1_PACK, encoder="xlmr")


def test_conllu_is_recognised_or_refused_but_never_tokenized():
    text = "\ufeff# a comment\r\n" + conllu("Hon _ _", "sover _ _").replace("\n", "\r\n")
    assert [s.forms for s in pipeline()(text)] == [["Hon", "sover"]]
    for input_format in ("lines", "horizontal", "vertical"):
        with pytest.raises(InputError, match="this is CoNLL-U"):
            pipeline()(text, input_format=input_format)


@BOTH
def test_conllu_keeps_all_but_the_analysis_and_warns_once_of_deps(variant, caplog):
    text = (
        "# newdoc id = d\n# sent_id = a\n#  odd  \n# text = Honsover\n1-2\tHonsover"
        + "\t_" * 7
        + "\tX=1\n"
        "1\tHon\t_\t_\t_\t_\t0\troot\t0:root\tGloss=she\n2\tsover\t_\t_\t_\t_\t1\tdep\t1:dep\t_\n"
        "2.1\tja\t_\t_\t_\t_\t_\t_\t1:dep\t_\n\n"
    )
    for before, after in zip(read(text * 2), pipeline(variant)(text * 2), strict=True):
        assert after.heads == [2, 0]
        for name in ("comments", "forms", "deps", "misc", "multiwords", "empty_nodes"):
            assert getattr(after, name) == getattr(before, name)
    assert [record.message[:23] for record in caplog.records] == ["<text>:5: heads changed"]


@BOTH
def test_given_tokens_stay_unless_asked_to_expand(variant):
    text = "We don't like dogs !\nThe old\xa0boat"
    kept = pipeline(variant, FORMAT_1_PACK, input_format="horizontal")(text)
    assert [s.forms for s in kept] == [["We", "don't", "like", "dogs", "!"], ["The", "old boat"]]
    expanded = pipeline(variant, FORMAT_1_PACK, input_format="horizontal", expand_mwt=True)(text)
    assert [[t.form for t in s.tokens] for s in expanded] == [s.forms for s in kept]
    assert expanded.sentences[0].forms[1:3] == ["do", "n't"]
    assert_valid(kept.to_conllu())
    assert_valid(expanded.to_conllu())


@BOTH
@given(tree=st.sampled_from(all_trees(5)), seed=st.integers(0, 10**6))
def test_keep_completes_one_tree_around_any_part_of_one(variant, tree, seed):
    draw = random.Random(seed)
    (sentence,) = read(conllu(*(f"{form} _ _" for form in ["Hon", "läser", "en", "bok", "."])))
    for word, head in zip(sentence.words, tree, strict=True):
        word.head = draw.choice([head, None])
        word.deprel = draw.choice(
            [None, draw.choice(["nsubj", "obj", "my:own"]) if head else "root"]
        )
        word.upos, word.lemma = draw.choice([None, "INTJ"]), draw.choice([None, "given"])
    (found,) = pipeline(variant, keep=True)(sentence.to_conllu())
    assert_tree(found)
    for before, after in zip(sentence.words, found.words, strict=True):
        assert all(
            value in (None, getattr(after, name)) for name, value in before.to_dict().items()
        )
        assert None not in (after.lemma, after.upos, after.deprel)
    for role in ("nsubj", "obj"):
        heads = Counter(w.head for w in found.words if w.deprel == role)
        given_heads = Counter(
            a.head for a, b in zip(found.words, sentence.words, strict=True) if b.deprel == role
        )
        assert all(count <= max(given_heads[head], 1) for head, count in heads.items())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a _ _", "b 3 _", "c 2 _"], ":2: .*cycle"),
        (["a 0 _", "b _ root"], ":2: .*two roots"),
        (["a _ _", "b 2 _"], ":2: .*cycle"),
        (["a 0 obj"], ":1: .*HEAD 0 with DEPREL obj"),
        (["a _ obj", "b 1 _"], ":1: .*root"),
    ],
)
def test_keep_refuses_what_no_tree_can_hold(words, message):
    with pytest.raises(InputError, match=message):
        pipeline(keep=True)(conllu(*words))


def test_a_given_tag_shapes_the_other_columns():
    (sentence,) = pipeline(keep=True)(conllu("Hon _ _", "läser _ _ NOUN"))
    assert sentence.words[1].xpos.startswith("NN")


@BOTH
def test_no_head_gets_two_subjects_or_objects(variant):
    for sentence in pipeline(variant)(
        "Jag du han hon vi ser honom henne dem boken bilen huset.\n\n" + SAMPLE
    ):
        roles = [
            (w.head, w.deprel.split(":")[0].lstrip("nc"))
            for w in sentence.words
            if "outer" not in w.deprel
        ]
        assert all(
            count == 1 for (_, role), count in Counter(roles).items() if role in ("subj", "obj")
        )


@BOTH
def test_confidence_is_written_once_and_changes_nothing_else(variant):
    nlp = pipeline(variant, confidence=True)
    document = nlp("Hon läser en bok. Bok av en som att hon till och.")
    assert rows(document) == rows(pipeline(variant)(document.text))
    clear, muddled = document
    assert 0 < muddled.confidence < clear.confidence <= 1
    assert clear.confidence == pytest.approx(
        np.mean([w.confidence for w in clear.words]), abs=0.011
    )
    assert nlp(document.to_conllu()).to_conllu() == document.to_conllu()
    assert_valid(document.to_conllu())


def test_json_has_the_words_by_their_names():
    document = pipeline("fast", FORMAT_1_PACK)("We don't like dogs!")
    (line,) = document.to_json().splitlines()
    data = json.loads(line)
    assert data["words"] == [word.to_dict() for word in document.sentences[0].words]
    assert (data["sent_id"], data["multiword_tokens"][0]["form"]) == ("1", "don't")


def test_a_sentence_of_5000_given_tokens():
    for variant in ("fast", "tags"):
        (sentence,) = pipeline(variant, confidence=True)(
            "hon läser en bok och " * 1000, input_format="horizontal"
        )
        assert_tree(sentence)


@needs_shared
def test_half_the_gold_heads_improve_the_others():
    gold = read_conllu_file(SHARED / "data/ud-2.16/UD_Swedish-LinES/sv_lines-ud-dev.conllu")[:300]
    draw, partial = random.Random(0), [sentence.unannotated() for sentence in gold]
    for sentence, whole in zip(partial, gold, strict=True):
        sentence.heads = [draw.choice([head, -1]) for head in whole.heads]

    def arcs(sentences):
        return np.array([(str(w.head), w.deprel or "") for s in sentences for w in s.words])

    text, is_free = Document(partial).to_conllu(), arcs(partial)[:, 0] == "None"
    plain, kept = (arcs(pipeline(keep=keep)(text)) == arcs(gold) for keep in (False, True))
    assert kept[~is_free, 0].all()
    assert kept[is_free].all(axis=1).mean() > plain[is_free].all(axis=1).mean()
