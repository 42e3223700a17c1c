import shutil

import numpy as np
import pytest

from tests import toy
from tests.support import assert_tree, assert_valid, pipeline, read
from udpipe_swap import PackError, Pipeline, UsageError
from udpipe_swap.backends.transformer.encoder import Transformer
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_parser
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.tokenization.native import atom_vectors

TEXT = "\n\n".join(sentence.text for sentence in read(toy.treebank(12, seed=9)))


def test_a_full_pack_has_learnt_and_needs_no_base_model(xlmr_pack, tiny_encoder, tmp_path):
    assert Pack.open(xlmr_pack).manifest["scores"]["dev, from raw text"]["xlmr-xlmr"]["LAS"] > 90
    tiny_encoder.rename(tmp_path / "away")
    try:
        assert_valid(Pipeline(model=xlmr_pack, encoder="xlmr")(TEXT).to_conllu())
    finally:
        (tmp_path / "away").rename(tiny_encoder)


@pytest.mark.parametrize("goes_on", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_adapters_leave_the_base_model_out_and_can_be_trained_on(
    train_toy, xlmr_pack, tiny_encoder, tmp_path, goes_on
):
    pack, options = (
        shutil.copytree(xlmr_pack, tmp_path / "pack"),
        ("--encoder", "xlmr", "--threads", 1, "--stages", "parser"),
    )
    train_toy(pack, *options, "--adapters", "--base-model", tiny_encoder, "--epochs", 3)
    if goes_on:
        train_toy(pack := tmp_path / "more", *options, "--init", tmp_path / "pack", "--epochs", 1)
    assert not (pack / "xlmr-parser" / "encoder").exists()
    # The tokenizer that read the former transformer has gone with it.
    assert not Pack.open(pack).has("xlmr-tokenizer")
    assert Pack.open(pack).manifest["scores"]["dev, from raw text"]["xlmr"]["LAS"] > 90


@pytest.mark.parametrize("encoder", ["tags", "char", "xlmr"])
def test_a_sentence_does_not_depend_on_its_batch(xlmr_pack, encoder):
    nlp = pipeline(encoder, xlmr_pack)
    together = nlp(TEXT + "\n\n" + "the old boat " * 40).sentences[:12]
    for sentence, text in zip(together, TEXT.split("\n\n"), strict=True):
        (alone,) = nlp(text)
        for name in ("forms", "lemmas", "upos", "feats", "heads", "deprels"):
            assert getattr(alone, name) == getattr(sentence, name)


def test_long_sentences_and_words_with_no_subword_are_parsed_whole(xlmr_pack):
    words = ["\u200b", "中", *["remarkable"] * 300]
    (sentence,) = pipeline("xlmr", xlmr_pack, verbatim=True)(
        " ".join(words), input_format="horizontal"
    )
    assert sentence.forms == words
    assert_tree(sentence)


def test_each_word_gets_the_vector_of_its_own_subwords(tiny_encoder):
    transformer = Transformer(str(tiny_encoder), 2, 1, 0, 1).for_parsing("cpu")
    words = ["remarkable"] * 200
    plain = transformer.vectors([words], 0)
    assert sum(map(len, transformer.subwords(words))) > 4 * 512
    for place in (0, 47, 120, 199):
        changed = transformer.vectors([[*words[:place], "zzzzzzzzzz", *words[place + 1 :]]], 0)
        assert np.linalg.norm(changed - plain, axis=1).argmax() == place


def test_only_a_short_sentence_is_read_with_a_sequel_in_its_language(xlmr_pack):
    texts = []

    class Zeros:
        width = 32

        def vectors(self, sentences, treebank):
            texts.extend(" ".join(words) for words in sentences)
            return np.zeros((sum(map(len, sentences)), self.width), np.float32)

    annotator = load_parser(Pack.open(xlmr_pack), "xlmr")[0].annotator(Zeros())
    batch = annotator.encode([Sentence.of(["Go"]), Sentence.of(["on"] * 9)], read_tags=False)
    assert texts == ["Go But we still do not know why .", " ".join(["on"] * 9)]
    assert len(batch.states) == 10


def test_a_folder_with_no_encoder_is_a_clear_error(tmp_path):
    with pytest.raises(PackError, match="cannot load the encoder"):
        Transformer(str(tmp_path), 2, 1, 0, 1)


@pytest.mark.slow
def test_the_real_xlm_r_knows_that_dogs_are_like_cats():
    transformer = Transformer("FacebookAI/xlm-roberta-base", 9, 3, 0, 1).for_parsing("cpu")
    sentences = [["Min", word, "sover", "."] for word in ("hund", "katt", "eftersom")]
    dog, cat, because = transformer.vectors([*sentences, ["ordentligt"] * 700], 0)[1:12:4]
    assert np.linalg.norm(dog - cat) < np.linalg.norm(dog - because)


def test_the_xlmr_tokenizer_is_the_default_for_its_encoder_alone(xlmr_pack):
    chosen = {
        "xlmr": PackModels(Options(model=xlmr_pack, encoder="xlmr")).options,
        "stanza": PackModels(Options(model=xlmr_pack, encoder="char")).options,
    }
    assert all(options.tokenizer == name for name, options in chosen.items())
    assert PackModels(Options(model=xlmr_pack, tokenizer="xlmr")).options.encoder == "xlmr"
    with pytest.raises(UsageError, match="goes with --encoder xlmr"):
        Pipeline(model=xlmr_pack, encoder="char", tokenizer="xlmr")


def test_the_xlmr_tokenizer_reads_every_atom_of_a_long_paragraph(xlmr_pack):
    gold = read(toy.treebank(60, seed=9))
    found = Pipeline(model=xlmr_pack, encoder="xlmr")(" ".join(s.text for s in gold))
    assert [s.forms for s in found] == [s.forms for s in gold]


def test_atoms_get_their_own_vectors_across_windows():
    forms, edges = [str(number) for number in range(9000)], np.array([0, 1, 300, 9000])

    def transformer(windows):
        assert max(map(len, windows)) < 200
        return np.array([[int(form) % 1000] for window in windows for form in window])

    assert np.array_equal(
        atom_vectors(transformer, forms, np.ones(9000, bool), edges)[:, 0], np.arange(9000) % 1000
    )
