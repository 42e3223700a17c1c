"""What earlier releases stored: their packs' lemmas, their checkpoints and their fingerprints."""

import lzma
from dataclasses import replace

import pytest

from tests import toy
from tests.support import FORMAT_1_PACK, FORMAT_2_PACK, conllu
from udpipe_swap import Pipeline
from udpipe_swap.backends.stanza.frontend import StanzaFrontend
from udpipe_swap.packs.migration import former_fingerprint
from udpipe_swap.packs.parts.parser import load_parser
from udpipe_swap.training.loop import CHECKPOINT
from udpipe_swap.training.order import Order
from udpipe_swap.training.records import records_of
from udpipe_swap.training.settings import read_config
from udpipe_swap.training.trainer import as_begun, train

PART = "char-parser"


def order_of(toy_folder, output, *settings):
    recipe = read_config(toy_folder / "recipe.toml")
    return Order([toy_folder], output, settings=[recipe, *settings], stages=["parser"], threads=1)


@pytest.mark.parametrize(
    ("size", "fingerprint"), [("large", "27d4d65d6912a4b4"), ("small", "652aa3e5bd8d0b31")]
)
def test_the_releases_fingerprints_still_hold(size, fingerprint, toy_folder, tmp_path):
    """Or their run folders would be trained all over again."""
    record = records_of(order_of(toy_folder, tmp_path, {"size": size}).job())[PART]
    assert former_fingerprint(record).startswith(fingerprint)


@pytest.mark.parametrize(("release", "size"), [(1, "large"), (2, "small")])
def test_a_releases_run_folder_is_resumed(release, size, toy_folder, tmp_path, capfd, caplog):
    order = order_of(toy_folder, tmp_path / "pack", {"parser": {"epochs": 4}})
    begun = replace(order, settings=[{"size": size}, *order.settings]).job()
    scratch = begun.work / PART / "scratch"
    scratch.mkdir(parents=True)
    scratch.with_name("fingerprint").write_text(former_fingerprint(records_of(begun)[PART]))
    saved = FORMAT_1_PACK.with_name(f"checkpoint-format-{release}.pt.xz")
    (scratch / CHECKPOINT).write_bytes(lzma.decompress(saved.read_bytes()))
    assert as_begun(order, order.job()).recipe.size == size
    with caplog.at_level("INFO", "udpipe_swap"):
        train(order)
    messages = capfd.readouterr().err
    assert "going on after epoch 3" in messages and "LAS 100.00" in messages


def test_an_old_packs_lemmas_outlive_its_parser_and_take_corrections(toy_folder, tmp_path):
    own = conllu("geese 0 root NOUN").replace("geese\t_", "geese\tgoose") * 30
    (tmp_path / "own.conllu").write_text(own + toy.treebank(10))
    order = order_of(toy_folder, tmp_path / "pack", {"parser": {"epochs": 3}})
    pack = train(replace(order, sources=[tmp_path / "own.conllu"], init=FORMAT_2_PACK))
    assert pack.has("lemmatizer")
    forms, tag = ["geese", "windows", "wombats"], ("NOUN", "NNS", "Number=Plur")
    assert load_parser(pack, "char")[1].lemmatizer()(forms, [tag] * 3) == [
        "goose",
        "window",
        "wombat",
    ]


@pytest.mark.parametrize(
    "fixture", sorted(FORMAT_1_PACK.parent.glob("pack-format-*")), ids=lambda path: path.name
)
def test_a_pack_of_each_format_guesses_the_lemma_of_a_new_word(fixture):
    (sentence,) = Pipeline(model=fixture, fast=True)("The wombats liked the old boats.")
    assert sentence.lemmas == ["the", "wombat", "like", "the", "old", "boat", "."]


@pytest.mark.parametrize(("fixture", "lemma"), [(FORMAT_1_PACK, "!"), (FORMAT_2_PACK, "dog")])
def test_only_format_1_takes_its_lemmas_from_stanza(fixture, lemma, monkeypatch):
    def marked(_, sentences):
        return [["!"] * len(words) for words in sentences]

    monkeypatch.setattr(StanzaFrontend, "_lemmatize", marked)
    assert Pipeline(model=fixture)("We like dogs").sentences[0].lemmas[2] == lemma
