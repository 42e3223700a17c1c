import shutil
import subprocess
import time

import numpy as np
import pytest

from tests import toy
from tests.support import COMMAND, assert_valid, conllu, read, run, succeed
from udpipe_swap import InputError, Pipeline, Sentence, UsageError
from udpipe_swap.corpus.sentence import Multiword
from udpipe_swap.kernels import features
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_parser
from udpipe_swap.training import loop
from udpipe_swap.training.data import TrainingData, hold_out, load_data
from udpipe_swap.training.distillation import label_text
from udpipe_swap.training.job import Job
from udpipe_swap.training.order import Order
from udpipe_swap.training.parser.vectors import read_vectors
from udpipe_swap.training.settings import build_recipe, read_config
from udpipe_swap.training.stages.parser import ParserTraining
from udpipe_swap.training.trainer import parts_to_train

CROSSING = "The dog arrived of the cats."


def sums(folder):
    return {name: part["files"] for name, part in Pack.open(folder).manifest["parts"].items()}


def dev_scores(folder):
    return Pack.open(folder).manifest["scores"]["dev, from raw text"]


def test_a_trained_pack_describes_itself_and_has_learnt(toy_pack):
    manifest = Pack.open(toy_pack).manifest
    about = [
        manifest[key]
        for key in ("format_version", "language", "treebank", "licence", "credit", "seed")
    ]
    assert about == [3, "en", "en_toy", "CC0 1.0", "UD_English-Toy: Templates", 1]
    assert len(manifest["parts"]) == 5 and manifest["stanza_version"]
    for variant in ("tags", "char", "fast"):
        assert min(dev_scores(toy_pack)[variant][name] for name in ("LAS", "UPOS", "Lemmas")) > 90
    assert [path.name for path in toy_pack.parent.iterdir()] == ["toy"]
    assert not any(str(toy_pack.parent).encode() in p.read_bytes() for p in toy_pack.rglob("*.*"))


def test_it_parses_crossing_arcs_from_the_command_line(toy_pack):
    output = succeed("parse", "--model", toy_pack, stdin=CROSSING.encode()).stdout
    assert read(output)[0].heads == [2, 3, 0, 6, 6, 2, 3]
    assert_valid(output)


@pytest.mark.slow
def test_a_killed_run_goes_on_and_ends_exactly_as_an_unbroken_one(
    toy_pack, toy_folder, train_toy, tmp_path
):
    command = [
        *COMMAND,
        "train",
        toy_folder,
        "-o",
        tmp_path / "pack",
        "--config",
        toy_folder / "recipe.toml",
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not list(tmp_path.glob("pack.training/*/done")) and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert not (tmp_path / "pack").exists()
    assert "already trained" in train_toy(tmp_path / "pack").stderr
    assert sums(tmp_path / "pack") == sums(toy_pack)


@pytest.mark.parametrize("encoder", ["char", "xlmr"])
def test_the_parser_goes_on_from_its_last_step(
    encoder, tiny_encoder, toy_folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    recipe = build_recipe(
        read_config(toy_folder / "recipe.toml"),
        {"encoder": encoder, "transformer": {"base_model": str(tiny_encoder)}},
        {"parser": {"epochs": 2}},
    )
    data, steps = load_data([toy_folder], None), []

    def train(name, watch):
        training = ParserTraining.of(Job(data, recipe, tmp_path))
        loss = training.network.loss
        training.network.loss = lambda *given: watch(given[2]) or loss(*given)
        return training.run(tmp_path / name).tensors

    def crash_late(progress):
        assert progress < 0.6, "crashed"

    with pytest.raises(AssertionError, match="crashed"):
        train("broken", crash_late)
    resumed, unbroken = train("broken", steps.append), train("unbroken", lambda _: None)
    assert 0.6 <= steps[0] < 0.65
    assert all(np.array_equal(resumed[name], unbroken[name]) for name in unbroken)


def test_one_stage_is_retrained_and_all_else_is_kept(toy_pack, train_toy, tmp_path):
    pack = shutil.copytree(toy_pack, tmp_path / "pack")
    (pack / "notes.txt").write_text("mine")
    manifest = (pack / "manifest.json").read_bytes()
    assert train_toy(pack).stderr.count("up to date") == 5
    # A student knows its teacher by these bytes.
    assert (pack / "manifest.json").read_bytes() == manifest
    train_toy(pack, "--stages", "native-tokenizer", "--seed", 2)
    assert [name for name, files in sums(pack).items() if files != sums(toy_pack)[name]] == [
        "native-tokenizer"
    ]
    assert (pack / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("redoes", "kept"), [(True, []), (False, ["char-parser"])])
def test_a_named_stage_that_is_up_to_date_may_be_kept(toy_pack, toy_folder, redoes, kept):
    settings = [read_config(toy_folder / "recipe.toml"), {"native_tokenizer": {"epochs": 1}}]
    stages = ["parser", "native-tokenizer"]
    order = Order([toy_folder], toy_pack, settings=settings, stages=stages, redoes_stages=redoes)
    assert {"char-parser", "native-tokenizer"} - {*parts_to_train(order)} == {*kept}


def test_init_learns_new_labels_and_words_and_keeps_the_old(toy_pack, tmp_path):
    own = conllu("Zorp 2 vocative INTJ", "blig 0 root VERB") * 10 + toy.treebank(20, seed=5)
    (tmp_path / "own.conllu").write_text(own)
    succeed(
        "train",
        tmp_path / "own.conllu",
        "--init",
        toy_pack,
        "-o",
        tmp_path / "pack",
        "--epochs",
        60,
    )
    nlp = Pipeline(model=tmp_path / "pack", fast=True)
    (new,) = nlp("Zorp blig", input_format="horizontal")
    assert (new.deprels, new.upos) == (["vocative", "root"], ["INTJ", "VERB"])
    assert nlp(CROSSING).sentences[0].heads == [2, 3, 0, 6, 6, 2, 3]
    assert sums(tmp_path / "pack")["stanza-tagger"] == sums(toy_pack)["stanza-tagger"]
    assert "CC0" in Pack.open(tmp_path / "pack").manifest["licence"]


def test_a_pack_follows_its_first_treebank_and_takes_word_vectors(train_toy, tmp_path):
    own, relative = tmp_path / "en_own-ud-train.conllu", tmp_path / "en_other-ud-train.conllu"
    own.write_text(toy.treebank(40, seed=3))
    relative.write_text(toy.treebank(150, seed=4).replace("\tobj\t", "\tobl\t"))
    (tmp_path / "words.vec").write_text("3 2\nunheard 1 0\ndog 0 1\nNew York -1 0.5\n")
    train_toy(
        tmp_path / "pack",
        relative,
        "--stages",
        "parser",
        "--vectors",
        tmp_path / "words.vec",
        treebank=own,
    )
    (sentence,) = Pipeline(model=tmp_path / "pack")(
        "The dog liked the old boat .", input_format="horizontal"
    )
    assert sentence.deprels[5] == "obj"
    parser, _ = load_parser(Pack.open(tmp_path / "pack"), "char")
    assert parser.design.vocabulary.treebanks == ["en_own", "en_other"]
    assert features.spell(["unheard"])[0][0] in parser.tensors["speller.words.keys"]


@pytest.mark.slow
def test_a_student_learns_from_its_teacher_what_its_gold_lacks(xlmr_pack, train_toy, tmp_path):
    sentences = read(toy.treebank(200, seed=6))
    (tmp_path / "gold.conllu").write_text(
        "".join(s.to_conllu() for s in sentences if "nmod" not in s.deprels)
    )
    (tmp_path / "text").write_text("\n".join(sentence.text for sentence in sentences))
    options = (
        "--teacher",
        xlmr_pack,
        "--unlabelled",
        tmp_path / "text",
        "--stages",
        "parser,tagger,native-tokenizer",
    )
    train_toy(tmp_path / "pack", *options, treebank=tmp_path / "gold.conllu")
    for encoder in ("char", "tags"):
        (sentence,) = Pipeline(model=tmp_path / "pack", encoder=encoder)(CROSSING)
        assert (sentence.heads, sentence.upos[3], sentence.deprels[5]) == (
            [2, 3, 0, 6, 6, 2, 3],
            "ADP",
            "nmod",
        )
    assert (
        "model-labelled text"
        in Pack.open(tmp_path / "pack").manifest["parts"]["char-parser"]["data"]
    )


def test_a_student_learns_its_teachers_vectors_and_stores_nothing_of_them(
    xlmr_pack, toy_folder, tmp_path
):
    text = tmp_path / "text"
    text.write_text("\n".join(sentence.text for sentence in read(toy.treebank(200, seed=6))))
    own = {"losses": {"hints": 12.0}, "parser": {"epochs": 10}}
    recipe = build_recipe(read_config(toy_folder / "recipe.toml"), own, student=True)
    job = Job(
        load_data([toy_folder], None), recipe, tmp_path, teacher=xlmr_pack, unlabelled=(text,)
    )
    label_text(job, job.silver_folder, tmp_path)
    training = ParserTraining.of(job)
    stored, examples = training.run(tmp_path / "checkpoint"), training.trees.examples
    assert not examples.select(np.arange(training.trees.gold_count)).hints.any()
    batch = examples.select(np.arange(-20, 0) + len(examples.sentences))
    found = training.network(batch, np.random.default_rng(0))[1]["hints"].detach().numpy()
    wanted = batch.hints.astype(float)
    assert np.square(found[:, : wanted.shape[1]] - wanted).mean() < np.square(wanted).mean() / 2
    assert not [name for name in stored.tensors if "hint" in name]


def test_broken_trees_and_wrong_calls_stop_before_training(toy_folder, tmp_path):
    (tmp_path / "bad.conllu").write_text(conllu("a 0 root", "b _ _") + conllu("a 0 root", "b 1 _"))
    done = run("train", tmp_path / "bad.conllu", "-o", tmp_path / "pack")
    assert "bad.conllu:2: the word has no head" in done.stderr and "bad.conllu:5: " in done.stderr
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (1, ["bad.conllu"])
    assert "is not a pack" in run("train", toy_folder, "-o", tmp_path).stderr


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[parser]\nepoch = 3", "unknown setting parser.epoch"),
        ("seed = 'one'", "seed takes a value like 1"),
        ("parser = 3", "parser takes a table"),
        ("[network]\nunits = 100", "multiple of 16"),
        ("[parser", r"recipe.toml: .*"),
    ],
)
def test_a_wrong_recipe_is_named(config, message, tmp_path):
    (tmp_path / "recipe.toml").write_text(config)
    with pytest.raises(UsageError, match=message):
        build_recipe(read_config(tmp_path / "recipe.toml"))


def test_stanzas_tagger_is_spared_a_relative_that_contradicts_it():
    own = read("".join(conllu(f"w{number} 0 root NOUN") for number in range(2000)))
    other = read(conllu("w1 0 root VERB", "new 1 dep X"))
    data = TrainingData({"own": own, "alike": own[:9], "other": other}, own, [])
    assert list(data.alike().treebanks) == ["own", "alike"]


@pytest.mark.parametrize(
    ("apart", "usual"),
    [
        ('He said : " Go ( now ) ! "', 'He said: "Go (now)!"'),
        ("“ Well ... ” , she said .", "“Well...”, she said."),
        ('. stay . "', '. stay."'),
    ],
)
def test_a_treebank_without_spacing_teaches_attached_punctuation_too(apart, usual):
    sentence = Sentence.of(apart.split())
    data = TrainingData({"own": [sentence, sentence]}, [], [])
    assert [s.text for s in data.spaced_sentences()] == [apart, usual]


def test_a_relative_without_stops_teaches_no_tokenizer_of_a_treebank_that_has_them():
    stopped, bare = Sentence.of(["Veni", "."]), Sentence.of(["vidi"])
    for own, other, count in (stopped, bare, 1), (bare, stopped, 2):
        data = TrainingData({"own": [own], "other": [other]}, [], [])
        assert len(data.spaced_sentences()) == count


def test_punctuation_attaches_to_a_multiword_token():
    sentence = Sentence.of(["(", "de", "le", ")"])
    sentence.multiwords = [Multiword(2, 3, "du")]
    data = TrainingData({"own": [sentence, sentence]}, [], [])
    assert [s.text for s in data.spaced_sentences()] == ["( du )", "(du)"]


def test_a_tenth_is_held_out():
    train, dev = hold_out(list(range(2000)))
    assert (len(dev), sorted(train + dev)) == (200, list(range(2000)))


@pytest.mark.parametrize(
    "text", ["a 1 2\nb 1\n", "a 1 2\nb 1 x\n", "a 1 2\nb 1 nan\n", "5 2\na 1 2\n", ""]
)
def test_broken_vectors_are_named(text, tmp_path):
    (tmp_path / "words.vec").write_text(text)
    with pytest.raises(InputError, match=r"words.vec(:2: |: .* cut off)"):
        read_vectors(tmp_path / "words.vec")


def test_labels_that_ud_lacks_are_named_once_with_their_first_lines(tmp_path, caplog):
    sentence = conllu("a 2 dobj Noun", "b 0 root VERB", "c 2 obl:tmod NOUN")
    (tmp_path / "own.conllu").write_text(conllu("fine 0 root ADJ") + sentence * 20)
    load_data([tmp_path / "own.conllu"], None)
    named = caplog.text.partition(":\n")[2].replace(f"{tmp_path}/", "").splitlines()
    assert named == ["own.conllu:3: UPOS Noun", "own.conllu:3: DEPREL dobj"]


def test_a_run_ends_early_once_dev_is_level_and_its_rates_still_fall_to_nothing():
    rising, level = loop.Course(end=20), loop.Course(end=20)
    for course, scores in (rising, [70, 75, 74, 78, 77, 79]), (level, [70, 80, 81, 81, 81, 79]):
        for score in scores:
            course.epoch += 1
            course.note(score, patience=2)
    assert (rising.end, level.end) == (20, 8)
    assert rising.progress() == level.progress() == 0.3
    assert level.progress(2) == pytest.approx(1)
