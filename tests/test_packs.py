import contextlib
import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from tests.support import FORMAT_1_PACK, FORMAT_2_PACK, VARIANTS, pipeline
from udpipe_swap import PackError, Pipeline
from udpipe_swap.packs import assembly
from udpipe_swap.packs.pack import Pack, sha256_of

# Beside a native tokenizer, Stanza's expander is never read.
FILES = [
    name
    for part, record in Pack.open(FORMAT_1_PACK).manifest["parts"].items()
    if part != "stanza-mwt"
    for name in record["files"]
]


@pytest.fixture
def pack(tmp_path):
    return Pack.open(shutil.copytree(FORMAT_1_PACK, tmp_path / "pack"))


def use_every_part(pack):
    for tokenizer in ("stanza", "native"):
        Pipeline(model=pack.folder, tokenizer=tokenizer)("Hello")


@pytest.mark.parametrize("fixture", [FORMAT_1_PACK, FORMAT_2_PACK], ids=lambda path: path.name)
@pytest.mark.parametrize("variant", VARIANTS)
def test_each_format_opens_and_parses_as_it_did(variant, fixture):
    (sentence,) = pipeline(variant, fixture)("We don't like dogs!")
    assert sentence.lemmas == ["we", "do", "not", "like", "dog", "!"]
    assert sentence.upos == ["PRON", "AUX", "PART", "VERB", "NOUN", "PUNCT"]
    assert sentence.heads == [4, 4, 4, 0, 4, 4]


@pytest.mark.parametrize("name", [*FILES, "manifest.json"])
def test_a_cut_off_or_missing_file_is_named(pack, name):
    path = pack.folder / name
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(PackError, match=f"damaged pack: .*{name}"):
        use_every_part(pack)
    path.unlink()
    with pytest.raises(PackError, match=name):
        use_every_part(pack)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 4}, "newer .* upgrade"),
        ({"parts": []}, "not a pack's manifest"),
        ({"parts": {"char-parser": {"files": {"../outside": ""}}}}, "not a pack's manifest"),
        ({"parts": {}}, "has no char-parser: add it with"),
    ],
)
def test_manifests_that_cannot_serve(pack, change, message):
    (pack.folder / "manifest.json").write_text(json.dumps(pack.manifest | change))
    with pytest.raises(PackError, match=message):
        use_every_part(pack)


def test_loading_runs_no_code_from_the_pack(pack, tmp_path):
    import torch

    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    name = "stanza-tokenizer/model.pt"
    torch.save({"model": Trap()}, pack.folder / name)
    pack.manifest["parts"]["stanza-tokenizer"]["files"][name] = sha256_of(pack.folder / name)
    assembly.write_manifest(pack)
    with pytest.raises(PackError, match="cannot be loaded"):
        use_every_part(pack)
    assert not (tmp_path / "sprung").exists()


def test_a_pack_without_stanzas_tagger_uses_its_own_unless_told(pack):
    del pack.manifest["parts"]["stanza-tagger"]
    assembly.write_manifest(pack)
    assert Pipeline(model=pack.folder)("The dog").sentences[0].upos == ["DET", "NOUN"]
    with pytest.raises(
        PackError,
        match=r"no stanza-tagger: use --stanza official or --encoder char, or .*--stages tagger",
    ):
        Pipeline(model=pack.folder, encoder="tags")


def resealed(pack, name):
    pack.manifest["parts"][name.partition("/")[0]]["files"][name] = sha256_of(pack.folder / name)
    assembly.write_manifest(pack)
    return pack.folder


SPOILINGS = {
    "missing": lambda tensor: None,
    "shorter": lambda tensor: tensor[:-1],
    "another type": lambda tensor: tensor.astype(np.int64),
    "not a number": lambda tensor: tensor * np.nan if tensor.dtype.kind == "f" else None,
}


@pytest.mark.parametrize("spoiling", SPOILINGS)
@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".safetensors")])
@pytest.mark.parametrize("fixture", [FORMAT_1_PACK, FORMAT_2_PACK], ids=lambda path: path.name)
def test_every_spoilt_tensor_is_a_pack_error(fixture, name, spoiling, tmp_path):
    pack, tensors = (
        Pack.open(shutil.copytree(fixture, tmp_path / "pack")),
        load_file(fixture / name),
    )
    accepted = []
    for key, tensor in tensors.items():
        spoilt = tensors | {key: SPOILINGS[spoiling](tensor)}
        save_file({k: v for k, v in spoilt.items() if v is not None}, pack.folder / name)
        with contextlib.suppress(PackError):
            Pipeline(model=resealed(pack, name), fast=True)("The dog")
            accepted.append(key)
    # Parsing does not read those that are only for further training.
    assert all(
        key.startswith(("early_", "tag_output.w", "trait_w", "feature_w", "xpos_w"))
        for key in accepted
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data["vocabulary"]["relations"].pop(),
        lambda data: data["vocabulary"]["tags"].append(["X", "_", "_"]),
        lambda data: data["shape"].update(units=48),
        lambda data: data.update(system="other"),
        lambda data: data.update(beam=10**9),
        lambda data: data.update(treebank=7),
    ],
)
def test_a_description_that_does_not_fit_is_a_pack_error(pack, spoil):
    path = pack.folder / "char-parser/parser.json"
    spoil(data := json.loads(path.read_bytes()))
    path.write_text(json.dumps(data))
    with pytest.raises(PackError, match="damaged pack"):
        Pipeline(model=resealed(pack, "char-parser/parser.json"), fast=True)
