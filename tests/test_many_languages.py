"""Packs for many languages, packs with no trees, and going on from either format."""

import lzma
import re
from dataclasses import replace

import pytest

from tests import toy
from tests.support import FORMAT_1_PACK, FORMAT_2_PACK, assert_valid, read, succeed
from udpipe_swap import PackError, Pipeline, UsageError
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.corpus.tables import read_table
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.model.vocabulary import Inventory, Vocabulary
from udpipe_swap.packs import publishing
from udpipe_swap.packs.catalogue import installed_packs
from udpipe_swap.packs.difference import PART, borrowing, difference, restored
from udpipe_swap.packs.names import match_among_many, preferred_first
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import load_files
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.training.order import Order
from udpipe_swap.training.parser.curvature import curvatures
from udpipe_swap.training.parser.vocabulary import give_xpos
from udpipe_swap.training.settings import read_config
from udpipe_swap.training.silver import label
from udpipe_swap.training.trainer import train

pytestmark = pytest.mark.xdist_group("many")
TEXT = "The dog arrived."


def treebank(folder, code, licence, text):
    folder.mkdir()
    (folder / f"{code}-ud-train.conllu.xz").write_bytes(lzma.compress(text.encode()))
    (folder / "README.md").write_text(f"License: {licence}\nContributors: Templates of {code}\n")
    return folder


@pytest.fixture(scope="module")
def multi(train_toy, tiny_encoder, tmp_path_factory):
    """Its Danish is the toy's English with other names for the subjects."""
    home = tmp_path_factory.mktemp("multi")
    english = treebank(home / "en", "en_toy", "CC BY 4.0", toy.treebank(120, 0))
    other = toy.treebank(120, 1).replace("\tnsubj\t", "\tdislocated\t")
    danish = treebank(home / "da", "da_toy", "CC BY-NC-SA 4.0", other)
    options = ("--lang", "mul", "--encoder", "xlmr", "--adapters", "--base-model", tiny_encoder)
    train_toy(home / "multi", danish, *options, "--epochs", 5, "--threads", 1, treebank=english)
    return Pack.open(home / "multi")


def test_each_language_follows_its_own_treebank_under_the_strictest_licence(multi):
    for language, relation in {"en": "nsubj", "Danish": "dislocated"}.items():
        document = Pipeline(language, model=multi.folder)(TEXT)
        assert document[0].deprels[1] == relation
        assert_valid(document.to_conllu())
    assert multi.manifest["licence"] == "CC BY-NC-SA 4.0"
    assert "Templates of en_toy" in (multi.folder / "LICENSE").read_text()
    with pytest.raises(UsageError, match="name one with --lang"):
        Pipeline(model=multi.folder)


def test_it_serves_the_languages_with_no_pack_of_their_own(multi, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path / "cache"))
    publishing.publish(multi, "multi", tmp_path)
    options = {"encoder": "xlmr", "source": str(tmp_path)}
    assert Pipeline("da", **options)(TEXT)[0].deprels[1] == "dislocated" and not caplog.text
    assert Pipeline("sw", **options)(TEXT)[0].heads.count(0) == 1
    assert caplog.text.count("untrained for Swahili") == 1
    with pytest.raises(PackError, match="use --encoder xlmr"):
        Pipeline("da", source=str(tmp_path))
    assert "Danish" in succeed("models", "--source", tmp_path).stdout


def test_one_that_was_trained_for_longer_is_preferred_and_borrows_parts(
    multi, train_toy, tmp_path, monkeypatch
):
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path / "cache"))
    # It has unlearnt what the other calls a Danish subject, which shows whose parser is used.
    english = treebank(tmp_path / "en", "en_toy", "CC BY 4.0", toy.treebank(120, 0))
    danish = treebank(tmp_path / "da", "da_toy", "CC BY 4.0", toy.treebank(120, 1))
    options = ("--lang", "mul", "--init", multi.folder, "--epochs", 3, "--threads", 1)
    train_toy(tmp_path / "long", danish, *options, treebank=english)
    long, source = Pack.open(tmp_path / "long"), tmp_path / "source"
    small = borrowing(long, multi, "multi", ["xlmr-tokenizer"], tmp_path / "small")
    assert not small.has("xlmr-tokenizer")
    publishing.publish(multi, "multi", source)
    succeed("download", "multi", "--source", source)
    assert publishing.publish(small, "multi-long", source).needs == "multi"
    (sentence,) = Pipeline("da", encoder="xlmr", source=str(source))(TEXT)
    assert sentence.deprels[1] == "nsubj"
    assert Pack.open(tmp_path / "cache" / "multi-long").manifest["parts"] == long.manifest["parts"]
    with pytest.raises(PackError, match="tuned from another multi"):
        restored(small, lambda name: long, tmp_path / "whole")


@pytest.mark.slow
@pytest.mark.parametrize("offered", [["multi"], ["multi", "multi-long", "multi-nc"]])
def test_a_shared_task_run_stands_in_with_the_best_commercial_one_on_offer(
    offered, multi, tmp_path, monkeypatch
):
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("UDPIPE_SWAP_MODEL_SOURCE", str(tmp_path / "source"))
    for name in offered:
        publishing.publish(multi, name, tmp_path / "source")
    (tmp_path / "ud").mkdir()
    for code in ("da_x", "sw_x"):
        (tmp_path / "ud" / f"{code}-ud-test.conllu").write_text(toy.treebank(5, 0))
    succeed("run-all", tmp_path / "ud", tmp_path / "run", "--encoder", "xlmr", "--workers", 1)
    best = {"da_x": "multi-long" if "multi-long" in offered else "multi", "sw_x": "multi"}
    table = read_table(tmp_path / "run" / "results.tsv", ["LAS"])
    rows = {row["treebank"]: row for _, row in table}
    for code, pack in best.items():
        assert f"pretrained pack {pack}," in rows[code]["note"] and float(rows[code]["LAS"]) > 0
    assert installed_packs().keys() & offered == {*best.values()}


def test_commercial_packs_come_before_the_others_however_long_those_were_trained():
    names = ["multi-long", "multi", "multi-nc-long", "multi-nc"]
    assert preferred_first(sorted(names)) == names
    assert preferred_first(["multi-nc-long", "multi"]) == ["multi", "multi-nc-long"]


@pytest.mark.parametrize(
    ("language", "pack"),
    [("mt", "multi-long"), ("Finnish", "multi-nc"), ("sw", "multi"), ("got", None)],
)
def test_a_pack_that_learnt_the_language_comes_before_one_whose_xlmr_knows_it(language, pack):
    learnt = {"de": [], "multi": ["mt_mudt"], "multi-long": ["mt_mudt"], "multi-nc": ["fi_ftb"]}
    assert match_among_many(language, learnt) == pack


def tuning(toy_folder):
    """Its tables stay as they were."""
    own = {"parser": {"epochs": 4, "table_learning_rate": 0}, "storage": {"words": 0, "pieces": 0}}
    return [read_config(toy_folder / "recipe.toml"), own]


@pytest.fixture(scope="module")
def tuned(multi, toy_folder, tmp_path_factory):
    settings, output = tuning(toy_folder), tmp_path_factory.mktemp("own") / "own"
    return train(Order([toy_folder], output, settings=settings, init=multi.folder, threads=1))


def test_going_on_from_it_gives_xpos_but_teaches_none_nor_lemmas(tuned):
    (sentence,) = Pipeline(model=tuned.folder)(TEXT)
    assert sentence.xpos == ["DT", "NN", "VBD", "."]
    teacher = load_annotator(tuned, "xlmr", "cpu")
    silver = label(teacher, [sentence.unannotated()], 100)
    (taught,) = silver.sentences
    assert {*taught.xpos, *taught.lemmas, *(xpos for _, xpos, _ in silver.tags)} == {"_"}
    assert sentence.lemmas == ["the", "dog", "arrive", "."]


@pytest.mark.parametrize("start", ["multi", FORMAT_2_PACK], ids=["multi", "format 2"])
def test_going_on_with_a_treebank_that_has_no_lemmas_keeps_the_packs(
    start, multi, train_toy, tmp_path
):
    start = multi.folder if start == "multi" else start
    trees = re.sub(r"(?m)^(\d+\t[^\t]+\t)[^\t]+", r"\1_", toy.treebank(60, 3))
    mine = treebank(tmp_path / "mine", "en_toy", "CC BY 4.0", trees)
    train_toy(tmp_path / "pack", "--init", start, "--epochs", 1, treebank=mine)
    assert Pipeline(model=tmp_path / "pack")(TEXT)[0].lemmas == ["the", "dog", "arrive", "."]


def test_a_tuned_pack_is_published_as_its_difference_and_comes_whole(
    multi, tuned, toy_folder, train_toy, tmp_path, monkeypatch
):
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path / "cache"))
    order = Order([toy_folder], tmp_path / "unused", settings=tuning(toy_folder), init=tuned.folder)
    base, names = multi.for_language("en_toy"), ("multi", "lender")
    small = difference(tuned, base, names, tmp_path / "small", curvatures(order.job()), 40_000)
    # Only the lender knows this XPOS, so it shows that its parser has a say.
    gold = toy.treebank(150, 0).replace("\tNN\t", "\tNOM\t")
    own = treebank(tmp_path / "gold", "xx_toy", "CC0 1.0", gold)
    train_toy(tmp_path / "lender", "--stages", "parser,native-tokenizer", treebank=own)
    source, lender = tmp_path / "source", Pack.open(tmp_path / "lender")
    for name, pack in {"multi": multi, "en-xlmr": small, "lender": lender}.items():
        publishing.publish(pack, name, source)
    sizes = (
        path.stat().st_size
        for pack in (small, tuned)
        for path in pack.folder.glob("*/parser.safetensors")
    )
    assert 3 * next(sizes) < next(sizes)
    assert not load_files(small.files(PART), "parser")[1]["early_features.weight:moves"].size
    text = raw_text(read(toy.treebank(40, 9)))
    found = Pipeline("en", encoder="xlmr", source=str(source))(text)
    whole = restored(small, {"multi": multi, "lender": lender}.get, tmp_path / "restored")
    assert found.to_conllu() == Pipeline(model=whole.folder)(text).to_conllu()
    # The changes are rounded, so a close call may go the other way.
    agreement = score_sentences(Pipeline(model=tuned.folder)(text).sentences, found)
    assert min(agreement["UPOS"].f1, agreement["UFeats"].f1) > 99 and agreement["LAS"].f1 > 97
    assert Pipeline(model=whole.folder)(TEXT)[0].xpos == ["DT", "NOM", "VBD", "."]
    other = Pack(multi.folder, multi.manifest | {"parts": {"xlmr-parser": {"files": {}}}})
    with pytest.raises(PackError, match="tuned from another multi"):
        restored(small, lambda name: other, tmp_path / "whole")


@pytest.mark.parametrize(("usual", "stray"), [("NN", "NNP"), ("_", "NN"), ("NN", "_")])
def test_features_get_their_usual_xpos_and_the_others_can_be_chosen(usual, stray):
    gold = Sentence.of(["a", "b", "c"])
    gold.upos, gold.xpos = ["NOUN"] * 3, [usual, usual, stray]
    vocabulary = Vocabulary(tags=[("NOUN", "_", "_"), ("VERB", "_", "_")])
    give_xpos(vocabulary, [gold])
    assert vocabulary.tags == [("NOUN", usual, "_"), ("VERB", "_", "_"), ("NOUN", stray, "_")]
    assert sorted(vocabulary.features) == sorted([f"xpos={usual}", f"xpos={stray}"])


@pytest.mark.parametrize(("listed", "given"), [([0], [0, 1]), ([0, 2], [0, 2])])
def test_a_treebank_with_no_punctuation_can_tag_that_of_a_text(listed, given):
    tags = [("NOUN", "_", "_"), ("PUNCT", "_", "_"), ("PUNCT", "_", "PunctType=Peri")]
    narrowed = Vocabulary(tags=tags).narrowed(Inventory(listed, [], []))
    assert narrowed.tags == [tags[number] for number in given]


def without_trees(text):
    bare = (replace(s, heads=[-1] * len(s), deprels=["_"] * len(s)) for s in read(text))
    return "".join(sentence.to_conllu() for sentence in bare)


def test_tags_and_lemmas_are_learnt_and_scored_without_trees(train_toy, tmp_path):
    (gold := tmp_path / "tags.conllu").write_text(without_trees(toy.treebank(100, 0)))
    train_toy(
        tmp_path / "pack", "--stages", "parser,native-tokenizer", "--epochs", 4, treebank=gold
    )
    (sentence,) = Pipeline(model=tmp_path / "pack")(TEXT)
    assert (sentence.upos, sentence.heads) == (["DET", "NOUN", "VERB", "PUNCT"], [-1] * 4)
    scores = succeed("evaluate", gold, gold).stdout
    assert "Lemmas" in scores and "LAS" not in scores


@pytest.mark.parametrize("start", [FORMAT_1_PACK, FORMAT_2_PACK], ids=lambda path: path.name)
def test_new_tags_show_on_the_default_path_after_fine_tuning(start, train_toy, tmp_path):
    mine = tmp_path / "mine.conllu"
    mine.write_text(without_trees(toy.treebank(100, 3).replace("\tNOUN\t", "\tPROPN\t")))
    train_toy(tmp_path / "pack", "--init", start, "--epochs", 6, treebank=mine)
    (sentence,) = Pipeline(model=tmp_path / "pack")(TEXT)
    assert (sentence.upos[1], sentence.heads.count(0)) == ("PROPN", 1)
