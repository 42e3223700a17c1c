import os
import string

import pytest
from hypothesis import HealthCheck, settings

from tests import toy
from tests.mirror import Mirror
from tests.support import succeed
from udpipe_swap.kernels import int8

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
# The tests run in two processes, whose idle threads would spin on each other's cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests that need the toy pack share a process, so that it is trained once."""
    for item in items:
        if "toy_pack" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("trained"))


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """No test sees, or changes, the user's own downloads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("UDPIPE_SWAP_MODEL_SOURCE", raising=False)
        yield


@pytest.fixture
def mirror():
    with Mirror() as server:
        yield server


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory):
    """A treebank laid out as UD does, and a recipe small enough for tests."""
    folder = tmp_path_factory.mktemp("treebanks") / "UD_English-Toy"
    folder.mkdir()
    for seed, (split, size) in enumerate({"train": 150, "dev": 20}.items()):
        (folder / f"en_toy-ud-{split}.conllu").write_text(toy.treebank(size, seed))
    (folder / "README.md").write_text("# Toy\n\nLicense: CC0 1.0\nContributors: Templates\n")
    (folder / "recipe.toml").write_text(toy.RECIPE)
    return folder


@pytest.fixture(scope="session")
def train_toy(toy_folder):
    def train(output, *options, treebank=toy_folder):
        return succeed(
            "train", treebank, "--output", output, "--config", toy_folder / "recipe.toml", *options
        )

    return train


@pytest.fixture(scope="session")
def toy_pack(train_toy, tmp_path_factory):
    """Trained from the command line, through Stanza's own trainers."""
    pack = tmp_path_factory.mktemp("packs") / "toy"
    train_toy(pack)
    return pack


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """An untrained XLM-R of a few thousand weights, which reads letter by letter."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    pieces = [
        *specials,
        "▁",
        *string.ascii_letters,
        *".!'",
        *(f"▁{noun}" for noun in toy.NOUNS),
        "<mask>",
    ]
    transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces]).save_pretrained(
        folder
    )
    config = transformers.XLMRobertaConfig(
        vocab_size=len(pieces), hidden_size=32, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=256, max_position_embeddings=514,
    )  # fmt: skip
    torch.manual_seed(0)
    transformers.XLMRobertaModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def xlmr_pack(train_toy, toy_pack, tiny_encoder, tmp_path_factory):
    """The toy pack with an xlmr parser added."""
    import shutil

    pack = shutil.copytree(toy_pack, tmp_path_factory.mktemp("packs") / "xlmr")
    train_toy(
        pack, "--encoder", "xlmr", "--base-model", tiny_encoder, "--epochs", 3, "--threads", 1
    )
    return pack


@pytest.fixture(params=int8.INSTRUCTION_SETS)
def instructions(request, monkeypatch):
    monkeypatch.setenv("UDPIPE_SWAP_INSTRUCTIONS", request.param)
