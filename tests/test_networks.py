"""The whole torch network against the compiled one, for each encoder and head."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from udpipe_swap.corpus.sentence import column_of
from udpipe_swap.kernels.arrays import log_softmax
from udpipe_swap.kernels.int8 import ZERO
from udpipe_swap.model.annotator import Request
from udpipe_swap.model.heads.arcs import ArcRows
from udpipe_swap.training.data import load_data, load_languages
from udpipe_swap.training.job import Job
from udpipe_swap.training.settings import build_recipe, read_config
from udpipe_swap.training.stages.parser import ParserTraining

DESIGNS = {
    "convolution, joint tags, moves": {},
    "character LSTM, biaffine": {
        "system": "biaffine",
        "network": {"character_encoder": "lstm", "filters": 32},
    },
    "no LSTM, graph MLP": {"system": "graph-mlp", "network": {"layers": 0}},
    "transformer": {"encoder": "xlmr"},
    "many languages, factored tags": {},
}


@pytest.mark.parametrize("name", DESIGNS)
def test_it_parses_as_it_trains(name, toy_folder, tiny_encoder, tmp_path):
    data = load_languages([toy_folder]) if "many" in name else load_data([toy_folder], None)
    own = {"parser": {"epochs": 3}, "transformer": {"base_model": str(tiny_encoder)}}
    recipe = build_recipe(read_config(toy_folder / "recipe.toml"), DESIGNS[name], own)
    training = ParserTraining.of(Job(data, recipe, tmp_path))
    stored = training.run(tmp_path / "checkpoint")
    annotator, batch = (
        stored.annotator(training.transformer),
        training.trees.examples.select(np.arange(8)),
    )

    def assert_close(found, exact):
        assert (
            np.abs(np.exp(log_softmax(found)) - np.exp(log_softmax(np.asarray(exact)))).max() < 0.1
        )

    # Training gives some sentences their tags, and parsing gives all or none.
    for is_tagged in (False, True):
        training.network.encoder.noise = replace(recipe.noise, tagged_share=float(is_tagged))
        with torch.no_grad():
            encoded, scores = training.network(batch, np.random.default_rng(0))
        compiled = annotator.encode(batch.sentences, read_tags=is_tagged)
        errors = np.abs((compiled.states.astype(float) - ZERO) / 127 - encoded.states.numpy())
        assert errors.mean() < 0.01
        tags = scores["tags"].numpy()
        if "many" in name:
            tags = tags @ annotator.vocabulary.tag_features().T
        assert_close(annotator.tagger.scores(compiled), tags)
        assert_close(annotator.labeller.scores(compiled, batch.heads), scores["relations"])
        size = len(batch.sentences[0])
        arcs = ArcRows(annotator.arcs, compiled.states[:size])[:]
        assert_close(arcs, scores["arcs"][:size, : size + 1])

    # The decoder has learnt these sentences in torch.
    parsed = [sentence.unannotated() for sentence in batch.sentences]
    annotator.annotate(parsed, Request())
    assert np.mean(column_of(parsed, "heads") == batch.heads) > (0.6 if "no LSTM" in name else 0.9)


def test_what_all_tags_share_is_not_stored(toy_folder, tmp_path):
    """Rounding goes by a row's size, so it would leave nothing of what tells the tags apart."""
    recipe = build_recipe(read_config(toy_folder / "recipe.toml"))
    network = ParserTraining.of(Job(load_data([toy_folder], None), recipe, tmp_path)).network
    before = network.export()["tag_weights"]
    network.heads["tags"].xpos_weights.data += 5
    assert network.export()["tag_weights"] == pytest.approx(before, abs=1e-3)
