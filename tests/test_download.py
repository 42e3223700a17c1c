import hashlib
import io
import json
import shutil
import subprocess
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.mirror import STALL
from tests.support import COMMAND, FORMAT_1_PACK, REPOSITORY, read, run, succeed
from udpipe_swap import PackError, Pipeline
from udpipe_swap.cli.models import models
from udpipe_swap.packs import catalogue, publishing
from udpipe_swap.packs.index import index_text, own_index, read_index
from udpipe_swap.packs.pack import Pack, sha256_of
from udpipe_swap.system import transfers


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    return tmp_path / "cache"


@pytest.fixture
def source(tmp_path, mirror, cache):
    """A folder that offers the toy pack as `toy`, which the mirror serves too."""
    folder = tmp_path / "project" / "resources" / "models"
    publishing.publish(Pack.open(FORMAT_1_PACK), "toy", folder)
    mirror.files = {path.name: path.read_bytes() for path in folder.iterdir()}
    return folder


def left_in(cache):
    return [path.name for path in cache.iterdir() if path.suffix != ".lock"]


def test_first_use_fetches_and_later_uses_stay_offline(source, mirror, cache, monkeypatch):
    monkeypatch.setenv("UDPIPE_SWAP_MODEL_SOURCE", mirror.address)
    for _ in range(2):
        assert Pipeline("toy", fast=True)("The dog").sentences[0].upos == ["DET", "NOUN"]
    assert (mirror.asked, left_in(cache)) == (["index.json", "toy.zip"], ["toy"])


def test_models_and_download_from_the_command_line(source, cache):
    def statuses():
        rows = json.loads(succeed("models", "--source", source, "--json").stdout)
        return {row["name"]: row["status"] for row in rows}

    assert statuses().items() >= {"sv": "bundled", "toy": "to download"}.items()
    assert succeed("download", "toy", "--source", source).stdout == f"{cache / 'toy'}\n"
    assert statuses()["toy"] == "installed"
    (cache / "toy/char-parser/parser.json").write_text("damaged")
    assert "damaged pack" in run("parse", "--lang", "toy", "--fast").stderr
    succeed("download", "toy", "--source", source)
    assert read(succeed("parse", "--lang", "toy", "--fast", stdin=b"Hi").stdout)
    assert "CC BY-SA" in succeed("models").stdout


def test_two_processes_at_once_fetch_once(source, mirror, cache):
    command = [*COMMAND, "download", "toy", "--quiet", "--source", mirror.address]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert mirror.asked.count("toy.zip") == 1 and Pack.open(cache / "toy").verified()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: whole[:-1] + b"?", "SHA-256"),
        (lambda whole: whole[:1000], "cut off"),
        (lambda whole: b"<html>Sign in</html>", "error page"),
        (lambda whole: 503, "HTTP 503"),
    ],
)
def test_a_bad_transfer_is_tried_again_and_leaves_nothing(source, mirror, cache, spoil, message):
    mirror.faults["toy.zip"] = [spoil(mirror.files["toy.zip"])] * 5
    with pytest.raises(PackError, match=message):
        catalogue.find_pack("toy", source=mirror.address)
    assert left_in(cache) == []
    assert catalogue.find_pack("toy", source=mirror.address).verified()


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("../../out", 1, "outside its folder"),
        ("..\\out", 1, "outside its folder"),
        ("zeros", 10**7, "past its stated size"),
        ("notes", 1, "not a pack"),
    ],
)
def test_an_archive_that_is_no_pack_leaves_nothing(source, mirror, cache, name, size, message):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, bytes(size))
    body, entry = content.getvalue(), read_index(mirror.files["index.json"], "")["toy"]
    entry = replace(entry, sha256=hashlib.sha256(body).hexdigest(), size=len(body))
    mirror.files = {"toy.zip": body, "index.json": index_text({"toy": entry}).encode()}
    with pytest.raises(PackError, match=message):
        catalogue.find_pack("toy", source=mirror.address)
    assert left_in(cache) == []


def test_an_index_cannot_name_a_path_or_be_an_error_page(source, mirror):
    for index in (mirror.files["index.json"].replace(b'"toy"', b'"../toy"'), b"<html>"):
        mirror.files["index.json"] = index
        with pytest.raises(PackError, match="not an index"):
            catalogue.find_pack("toy", source=mirror.address)


@pytest.mark.parametrize(("answer", "tries"), [(404, 1), (401, 1), (429, 3), (500, 3), (STALL, 3)])
def test_only_what_may_pass_is_tried_again(source, mirror, monkeypatch, answer, tries):
    monkeypatch.setattr(transfers, "SECONDS", 0.2 if answer == STALL else 20)
    mirror.faults["index.json"] = [answer] * 9
    with pytest.raises(PackError) as caught:
        catalogue.find_pack("toy", source=mirror.address)
    assert len(mirror.asked) == tries and ("again later" in str(caught.value)) == (tries > 1)


def test_a_second_pack_is_found_by_its_treebank_and_never_for_the_language(source, capsys):
    toy = Pack.open(FORMAT_1_PACK)
    for name, treebank in {"fy_more": "fy_more", "fy": "fy_first"}.items():
        folder = shutil.copytree(toy.folder, source.parent / name)
        manifest = toy.manifest | {"language": "fy", "treebank": treebank}
        (folder / "manifest.json").write_text(json.dumps(manifest))
        publishing.publish(Pack.open(folder), name, source)
    wanted = ["fy_more", "Western Frisian", "fy", "fy_first", "fy-MORE"]
    found = [catalogue.find_pack(name, source=str(source)).folder.name for name in wanted]
    assert found == ["fy_more", "fy", "fy", "fy", "fy_more"]
    models(source=str(source), json=True)
    rows = {row["name"]: row["see also"] for row in json.loads(capsys.readouterr().out)}
    assert (rows["fy"], rows["fy_more"], rows["sv"]) == ("fy_more", "fy", "")


def test_a_mistyped_folder_is_no_repository(cache):
    with pytest.raises(PackError, match=r"no such folder.*hf://resources/modles"):
        catalogue.find_pack("toy", source="resources/modles")


@pytest.mark.parametrize("answer", [404, 503, b"<html>"])
def test_no_error_shows_a_password(source, mirror, answer):
    mirror.faults["index.json"] = [answer] * 3
    with pytest.raises(PackError, match=r"127\.0\.0\.1") as caught:
        catalogue.find_pack("toy", source=mirror.address.replace("//", "//me:s3cr@t@"))
    assert "s3cr" not in str(caught.value)


def test_a_git_lfs_pointer_is_named(source):
    (source / "toy.zip").write_text("version https://git-lfs.github.com/spec/v1\n")
    for choice in ({"lang": "toy", "source": str(source)}, {"model": source / "toy.zip"}):
        with pytest.raises(PackError, match="Git LFS pointer"):
            Pipeline(**choice)


def test_a_lone_zip_file_is_a_model_and_a_source(source, tmp_path):
    lone = str((source / "toy.zip").rename(tmp_path / "toy.zip"))
    for choice in ({"model": lone}, {"lang": "toy", "source": lone}):
        assert Pipeline(**choice, fast=True)("The dog")[0].upos == ["DET", "NOUN"]


def test_download_all_fills_a_folder_that_is_a_source(source, mirror, tmp_path):
    for _ in range(2):
        succeed("download", "--all", "--output", tmp_path / "stick", "--source", mirror.address)
    assert mirror.asked.count("toy.zip") == 1
    assert catalogue.find_pack("toy", source=str(tmp_path / "stick")).verified()


@pytest.mark.parametrize(
    "name", ["sv", "swe", "Swedish", "sv-SE", "sv_talbanken", "sv_SE.UTF-8", "UD_Swedish-Talbanken"]
)
def test_a_language_by_any_of_its_names(name):
    assert catalogue.find_pack(name).folder == catalogue.BUNDLED / "sv"


@pytest.mark.parametrize("name", ["Klingon", "sv_lines", "../bundled/sv"])
def test_no_other_pack_stands_in(name):
    with pytest.raises(PackError, match=r"installed: .*sv.*udpipe-swap train"):
        catalogue.find_pack(name)


def test_what_is_released_matches_its_index_and_has_its_card():
    folder = REPOSITORY / "resources" / "models"
    assert {path.name: sha256_of(path) for path in folder.glob("*.zip")} == {
        entry.file: entry.sha256 for entry in own_index().values()
    }
    for path in catalogue.BUNDLED.iterdir():
        pack = Pack.open(path).verified()
        assert (path / "README.md").read_text("utf-8") == publishing.model_card(pack, path.name)
    assert "non-commercial" in publishing.terms_of("CC BY-NC-SA 4.0")
