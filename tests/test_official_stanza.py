"""`--stanza official`, through a loopback mirror of Stanza's layout that holds the toy's models."""

import hashlib
import json
from types import SimpleNamespace

import pytest

from tests.mirror import STALL
from tests.support import (
    FORMAT_1_PACK,
    REPOSITORY,
    SHARED,
    needs_shared,
    pipeline,
    read,
    run,
    succeed,
)
from udpipe_swap import PackError
from udpipe_swap.corpus.tables import read_table
from udpipe_swap.corpus.treebanks import listed_treebanks
from udpipe_swap.packs.parts.stanza import STANZA_PARTS
from udpipe_swap.system import transfers

TEXT = "We don't like dogs!"
PARSE = ("parse", "--model", FORMAT_1_PACK, "--stanza", "official")


@pytest.fixture
def stanford(mirror, monkeypatch, tmp_path):
    english = {"packages": {"default": dict.fromkeys([*STANZA_PARTS, "depparse"], "other")}}
    english["packages"]["toy"] = dict.fromkeys([*STANZA_PARTS, "depparse"], "toy")
    for processor, part in STANZA_PARTS.items():
        model = mirror.files[f"en/{processor}/toy.pt"] = (
            FORMAT_1_PACK / part / "model.pt"
        ).read_bytes()
        english[processor] = {"toy": {"md5": hashlib.md5(model).hexdigest()}}
    mirror.files["resources_1.15.0.json"] = json.dumps({"en": english}).encode()
    monkeypatch.setenv("STANZA_RESOURCES_URL", mirror.address)
    monkeypatch.setenv("STANZA_MODEL_URL", mirror.address + "/{lang}/{filename}")
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path))
    return mirror


def test_it_fetches_only_what_is_needed_and_missing(stanford):
    expected = pipeline("tags", FORMAT_1_PACK)(TEXT).to_conllu()
    succeed(*PARSE, "--encoder", "char", stdin=TEXT.encode())
    assert stanford.asked == ["resources_1.15.0.json", "en/tokenize/toy.pt", "en/mwt/toy.pt"]
    for _ in range(2):
        assert succeed(*PARSE, stdin=TEXT.encode()).stdout == expected
        assert stanford.asked[4:] == ["en/pos/toy.pt", "en/lemma/toy.pt"]


def test_an_error_page_is_not_kept_as_a_model(stanford, tmp_path):
    stanford.faults["en/pos/toy.pt"] = [b"<html>Not found</html>"]
    done = run(*PARSE, stdin=TEXT.encode())
    assert (done.returncode, done.stdout) == (1, "") and "use --stanza pack" in done.stderr
    assert "Traceback" not in done.stderr and not (tmp_path / "en/pos/toy.pt").exists()


def test_a_stalled_index_and_a_model_cut_off_at_the_hub_are_plain_errors(
    mirror, tmp_path, monkeypatch
):
    from huggingface_hub import constants, file_download
    from stanza.resources import common

    from udpipe_swap.backends.stanza.official import official_models

    for module, settings in {
        common: {
            "DEFAULT_RESOURCES_URL": mirror.address,
            "DEFAULT_MODEL_URL": "default",
            "DEFAULT_MODEL_DIR": str(tmp_path),
        },
        constants: {
            "ENDPOINT": mirror.address,
            "HUGGINGFACE_CO_URL_TEMPLATE": mirror.address
            + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
        },
        transfers: {"SECONDS": 0.5, "_RETRIES": 0},
        file_download: {"time": SimpleNamespace(sleep=lambda seconds: None)},
    }.items():
        for name, value in settings.items():
            monkeypatch.setattr(module, name, value)
    english = {"packages": {"default": {"pos": "toy"}}, "pos": {"toy": {"md5": "0"}}}
    index = {"url": "https://huggingface.co/us/{lang}/resolve/main/{filename}", "en": english}
    model, listing = "us/en/resolve/main/pos/toy.pt", "resources_1.15.0.json"
    mirror.files = {listing: json.dumps(index).encode(), model: b"a whole model"}
    mirror.faults = {listing: [STALL], model: [b"a wh"] * 20}
    for cause in ("silent", "hf://us/en/pos/toy.pt"):
        with pytest.raises(PackError, match=f"^[^\n]*{cause}[^\n]*use --stanza pack$"):
            official_models("en", "default", ["pos"])
    assert model in mirror.asked and not list(tmp_path.glob("en/pos/*"))


def test_the_parser_reads_no_xpos():
    (tagged,) = pipeline("tags", FORMAT_1_PACK)(TEXT)
    tagged.heads, tagged.deprels = [-1] * 6, ["_"] * 6
    nlp = pipeline("tags", FORMAT_1_PACK, keep=True, confidence=True)
    before = nlp(tagged.to_conllu()).sentences[0]
    tagged.xpos = ["other"] * 6
    after = nlp(tagged.to_conllu()).sentences[0]
    assert (after.heads, after.deprels, after.misc) == (before.heads, before.deprels, before.misc)


@needs_shared
def test_every_package_in_the_table_is_in_stanzas_index():
    index = json.loads((SHARED / "reference/stanza-resources_1.15.0.json").read_bytes())
    named = [treebank for treebank in listed_treebanks().values() if treebank.stanza_package]
    assert len(named) > 60
    assert all(t.stanza_package in index[t.stanza_language]["packages"] for t in named)


@needs_shared
@pytest.mark.slow
def test_every_small_pack_takes_the_models_that_stanzas_index_names(stanford):
    index = json.loads((SHARED / "reference/stanza-resources_1.15.0.json").read_bytes())
    for language, models in index.items():
        for kind in STANZA_PARTS.keys() & models if language != "url" else ():
            model = stanford.files[f"en/{kind}/toy.pt"]
            models[kind] = {name: {"md5": hashlib.md5(model).hexdigest()} for name in models[kind]}
            stanford.files |= {f"{language}/{kind}/{name}.pt": model for name in models[kind]}
    stanford.files["resources_1.15.0.json"] = json.dumps(index).encode()
    rows = read_table(REPOSITORY / "resources/languages.tsv", ["pack", "treebanks"])
    refused = []
    for name in (row["pack"] for _, row in rows if row["treebanks"]):
        source = REPOSITORY / "resources/models"
        done = run(
            "parse", "--lang", name, "--source", source, "--stanza", "official", stdin=TEXT.encode()
        )
        if "Stanza has no official" in done.stderr:
            refused.append(name)
        else:
            assert [sentence.text for sentence in read(done.stdout)] == [TEXT], done.stderr
    assert refused == ["tl", "uz"] and not any("pos" in index.get(code, ()) for code in refused)


def test_a_users_own_model_is_never_lost(stanford, tmp_path):
    own = tmp_path / "en/pos/toy.pt"
    own.parent.mkdir(parents=True)
    own.write_bytes(b"my own tagger")
    stanford.faults["en/pos/toy.pt"] = [404]
    assert run(*PARSE, stdin=TEXT.encode()).returncode == 1
    assert own.read_bytes() == b"my own tagger"
    assert "is kept as" in succeed(*PARSE, stdin=TEXT.encode()).stderr
    assert b"my own tagger" in [path.read_bytes() for path in own.parent.iterdir()]


def test_a_stale_index_is_refreshed_and_the_identity_lemmatizer_gives_forms(stanford, tmp_path):
    index = json.loads(stanford.files["resources_1.15.0.json"])
    index["en"]["packages"]["toy"]["lemma"] = "identity"
    stanford.files["resources_1.15.0.json"] = json.dumps(index).encode()
    index["en"]["pos"]["toy"]["md5"] = "of an older model"
    (tmp_path / "resources.json").write_text(json.dumps(index))
    (sentence,) = read(succeed(*PARSE, stdin=TEXT.encode()).stdout)
    assert sentence.lemmas == sentence.forms


def test_a_language_with_no_tagger_names_the_remedy(stanford):
    index = json.loads(stanford.files["resources_1.15.0.json"])
    del index["en"]["packages"]["toy"]["pos"]
    stanford.files["resources_1.15.0.json"] = json.dumps(index).encode()
    assert "no official tagger for 'en': use --encoder char" in run(*PARSE, stdin=b"Hi").stderr
