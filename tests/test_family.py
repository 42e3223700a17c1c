"""Every kind of parser trains, is saved, parses and can be traced."""

import json
import random
import re

import pytest

from tests import toy
from tests.mending import mended_sentence
from tests.support import (
    FORMAT_1_PACK,
    REPOSITORY,
    VARIANTS,
    all_trees,
    assert_tree,
    conllu,
    pipeline,
    read,
    run,
    succeed,
)
from udpipe_swap import UsageError
from udpipe_swap.model.annotator import Request
from udpipe_swap.model.method import Method
from udpipe_swap.model.stored import StoredParser
from udpipe_swap.pipeline import tracing
from udpipe_swap.pipeline.analyser import PackAnalyser
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.training.data import load_data
from udpipe_swap.training.job import Job
from udpipe_swap.training.settings import build_recipe, read_config
from udpipe_swap.training.stages.parser import ParserTraining
from udpipe_swap.transitions.steps import heads_after

PAPERS = sorted((REPOSITORY / "resources/recipes/papers").glob("*.toml"))
CROSSING = conllu("found 0 root", "best 3 amod", "example 1 obj", "ever 2 advmod")


def trained(toy_folder, tmp_path, *settings):
    recipe = build_recipe(*settings)
    parser = ParserTraining.of(Job(load_data([toy_folder], None), recipe, tmp_path)).run(
        tmp_path / "c"
    )
    description = json.loads(json.dumps(parser.to_json()))
    return StoredParser.from_json(description, parser.tensors).annotator()


def right_trees(annotator, request):
    """The share of the projective trees that are right, and of the others."""
    gold, found = (read(toy.treebank(40, seed=7)) for _ in range(2))
    annotator.annotate(found, request)
    hits = [[], []]
    for wanted, sentence in zip(gold, found, strict=True):
        assert_tree(sentence)
        is_right = (wanted.heads, wanted.deprels) == (sentence.heads, sentence.deprels)
        hits["nmod" in wanted.deprels].append(is_right)
    return [sum(kind) / len(kind) for kind in hits]


@pytest.mark.parametrize(
    ("system", "oracle", "nonprojective", "beam", "crosses"),
    [
        ("arc-hybrid-swap", "static", "", 1, True),
        ("arc-hybrid-swap", "", "", 3, True),
        ("arc-hybrid", "dynamic", "keep", 1, False),
        ("arc-hybrid", "static", "pseudo-projective", 1, True),
        ("arc-standard", "", "projectivize", 1, False),
        ("arc-standard-swap", "eager", "", 1, True),
        ("arc-standard-swap", "lazy", "", 2, True),
        ("arc-eager", "static-s", "discard", 1, False),
        ("arc-eager", "static-r", "pseudo-projective", 1, True),
        ("arc-eager", "dynamic", "keep", 4, False),
        ("arc-swift", "", "pseudo-projective", 1, True),
        ("biaffine", "", "", 1, True),
        ("graph-mlp", "", "", 1, False),
    ],
)
def test_each_learns_what_it_can(
    system, oracle, nonprojective, beam, crosses, toy_folder, tmp_path
):
    method = vars(Method(system, oracle, nonprojective, beam)) | {"parser": {"epochs": 6}}
    annotator = trained(toy_folder, tmp_path, read_config(toy_folder / "recipe.toml"), method)
    assert right_trees(annotator, Request()) == [1, crosses]
    if system.startswith("arc-") and beam == 1:
        assert right_trees(annotator, Request(beam=4)) == [1, crosses]


@pytest.mark.parametrize("path", PAPERS, ids=lambda path: path.stem)
def test_each_papers_network_learns(path, toy_folder, tmp_path):
    annotator = trained(
        toy_folder,
        tmp_path,
        read_config(path),
        {"parser": {"epochs": 10 if "qi" in path.name else 4}},
    )
    reads_tags = read_config(path)["noise"]["tagged_share"] > 0
    assert right_trees(annotator, Request(reads_tags))[0] > 0.9


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Method("arc-swift", "dynamic"), "choose from static$"),
        (Method("arc-eager", "static-dynamic"), "dynamic, static-s, static-r"),
        (Method("biaffine", "static"), "has no oracle"),
        (Method("biaffine", beam=2), "graph-based"),
        (Method("arc-standard", nonprojective="keep"), "discard, projectivize, pseudo-projective"),
        (Method("covington"), "arc-hybrid-swap, .*graph-mlp"),
        (Method(beam=0), "from 1 to 256"),
    ],
)
def test_what_does_not_exist_is_refused_with_what_does(method, message):
    with pytest.raises(UsageError, match=message):
        method.completed()


def test_trace_by_the_oracle():
    lines = succeed("trace", stdin=CROSSING.encode()).stdout.splitlines()
    assert " ".join(lines[5].split()) == "4 [found best example] [ever ROOT] SWAP"
    assert lines[7].endswith("RIGHT-ARC  best → ever")
    done = succeed("trace", "--system", "arc-eager", stdin=CROSSING.encode())
    assert "non-projective" in done.stderr and "REDUCE" in done.stdout
    assert run("trace", "--system", "biaffine").returncode == 2


@pytest.mark.parametrize("beam", [1, 4])
def test_trace_by_a_model_builds_the_tree_that_parse_gives(beam):
    (parsed,) = pipeline("char", FORMAT_1_PACK, beam=beam)("The dog arrived of the cats.")
    options = ("--model", FORMAT_1_PACK, "--encoder", "char", "--beam", beam, "--json")
    steps = json.loads(succeed("trace", *options, stdin=parsed.to_conllu().encode()).stdout)[
        "steps"
    ]
    arcs = {step["dependent"]: step["head"] for step in steps if step["dependent"]}
    assert arcs == dict(enumerate(parsed.heads, 1)) and "SWAP" in [step["move"] for step in steps]


def test_trace_shows_mending_as_a_step_of_its_own():
    sentence = mended_sentence()
    table = succeed("trace", "--lang", "sv", "--fast", stdin=sentence.to_conllu().encode()).stdout
    assert re.search(r"MEND +\S+ → \S+ \(its head was \S+\)$", table.strip())
    arcs = {word: head for head, word in re.findall(r"(\S+) → (\S+)", table)}
    names = ["ROOT", *sentence.forms]
    assert arcs == {word.form: names[word.head] for word in sentence.words}


@pytest.mark.parametrize("variant", ["fast", "tags"])
def test_the_steps_end_in_the_tree_that_keeps_the_given_heads(variant):
    analyser = PackAnalyser(PackModels(Options("sv", keep=True, **VARIANTS[variant])))
    trees = random.Random(0)
    for heads in trees.sample(all_trees(5), 25):
        rows = [
            f"{form} {trees.choice([head, '_'])} _"
            for form, head in zip(["Hon", "läser", "inte", "min", "bok"], heads, strict=True)
        ]
        (parsed,) = pipeline(variant, keep=True)(conllu(*rows))
        _, steps = tracing.by_model(analyser, read(conllu(*rows))[0], "test")
        assert heads_after(steps) == dict(enumerate(parsed.heads, 1))
