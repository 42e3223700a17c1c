"""Packs from a git repository and from Hugging Face, both on loopback."""

import json
import subprocess

import pytest

from tests.mirror import STALL, GitServer
from tests.support import run, succeed
from tests.test_download import cache, left_in, source  # noqa: F401
from udpipe_swap import PackError, installation
from udpipe_swap.packs import catalogue, download, sources
from udpipe_swap.system import transfers

# ruff: noqa: F811

REFS = "project/info/refs?service=git-upload-pack"


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


@pytest.fixture
def project(source):
    folder = source.parents[1]
    (folder / "treebanks.tsv").touch()
    for step in (["init", "-q"], ["add", "."], ["commit", "-m", "Add packs"]):
        git(folder, *step)
    return folder


@pytest.fixture
def git_server(project):
    with GitServer(project.parent) as server:
        yield server


def fetch(origin, cache):
    return download.download(
        download.fetch_index(origin)["toy"], origin, cache, catalogue.find_pack
    )


@pytest.mark.parametrize(("is_partial", "connections"), [(False, 1), (True, 3)])
def test_git_fetches_nothing_twice(project, git_server, cache, is_partial, connections):
    for setting in ("allowFilter", "allowAnySHA1InWant"):
        git(project, "config", f"uploadpack.{setting}", str(is_partial))
    origin = sources.Git(f"{git_server.address}/project", git(project, "rev-parse", "HEAD"))
    for folder in ("first", "second"):
        assert fetch(origin, cache / folder).verified()
    assert git_server.connections == connections


def test_a_commit_that_is_not_there_is_asked_for_once(project, git_server, cache):
    for address in (f"{git_server.address}/project", project.as_uri()):
        with pytest.raises(PackError, match=r"lacks the commit[^;]*; give another"):
            fetch(sources.Git(address, "1" * 40), cache)
    assert git_server.connections == 1 and left_in(cache) == []


def test_git_asks_for_no_password(mirror, cache):
    mirror.faults[REFS] = [401] * 9
    with pytest.raises(PackError, match=r"needs a password[^;]*; give another"):
        fetch(sources.Git(f"{mirror.address}/project", "1" * 40), cache)
    assert mirror.asked == [REFS]


def test_git_tries_again_after_a_busy_or_stalled_server(git_server, mirror, cache, monkeypatch):
    mirror.faults[REFS] = [503] * 9
    with pytest.raises(PackError, match=r"503.*try again later"):
        fetch(sources.Git(f"{mirror.address}/project", "1" * 40), cache)
    assert mirror.asked == [REFS] * 3
    monkeypatch.setattr(transfers, "SECONDS", 0.2)
    mirror.faults[REFS], git_server.stalls = [STALL] * 9, True
    for server in (mirror, git_server):
        with pytest.raises(PackError, match=r"silent.*try again later"):
            fetch(sources.Git(f"{server.address}/project", "1" * 40), cache)
    assert left_in(cache) == []


def test_the_default_source_is_where_pip_installed_from(project, tmp_path, cache, monkeypatch):
    commit, installed, built = git(project, "rev-parse", "HEAD"), {}, {}
    monkeypatch.setattr(installation, "_PACKAGE", tmp_path / "site" / "udpipe_swap")
    monkeypatch.setattr(installation, "_direct_url", lambda: installed)
    monkeypatch.setattr(installation, "origin", lambda: built)
    with pytest.raises(PackError, match="--source"):
        sources.find_source(None)
    for folder in (project, project / "lite"):
        installed = {"url": folder.as_uri(), "dir_info": {}}
        assert sources.find_source(None) == sources.Folder(project / "resources/models")
    installed = {"url": project.as_uri(), "vcs_info": {"vcs": "git", "commit_id": commit}}
    assert fetch(sources.find_source(None), cache).verified() and left_in(cache) == ["toy"]
    installed, built = {}, {"url": project.as_uri(), "commit": commit}
    assert sources.find_source(None) == sources.Git(project.as_uri(), commit)


@pytest.fixture
def hub(source, mirror, monkeypatch, tmp_path):
    for name, value in {
        "HF_ENDPOINT": mirror.address,
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_TOKEN": "of-the-test",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "0",
        "HF_HUB_OFFLINE": "0",
    }.items():
        monkeypatch.setenv(name, value)
    mirror.files = {f"us/packs/resolve/v1.2/{name}": body for name, body in mirror.files.items()}
    return mirror


def test_the_hubs_settings_are_obeyed(hub, monkeypatch):
    arguments = ("download", "toy", "--source", "hf://us/packs@v1.2")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (line,) = run(*arguments).stderr.splitlines()
    assert "HF_HUB_OFFLINE" in line and hub.tokens == []
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    succeed(*arguments)
    assert hub.asked[-2:] == sorted(hub.files) and set(hub.tokens) == {None}
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "0")
    assert json.loads(succeed("models", "--json", *arguments[2:]).stdout)
    assert hub.tokens[-1] == "Bearer of-the-test"


@pytest.mark.parametrize(
    ("name", "cause"), [("us/other", "no such repository"), ("us/two--dashes", "--")]
)
def test_a_bad_repository_gets_one_line(hub, name, cause):
    done = run("download", "toy", "--source", f"hf://{name}")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and cause in line.partition("index.json")[2]


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ("hf:us/packs/", sources.Hub("us/packs", None)),
        ("hf://us/packs@refs/pr/1", sources.Hub("us/packs", "refs/pr/1")),
        ("hf://no such/name/", sources.Hub("no such/name", None)),
        ("https://huggingface.co/us/packs/tree/v1", sources.Hub("us/packs", "v1")),
    ],
)
def test_the_ways_to_name_a_repository(given, found):
    assert sources.find_source(given) == found
