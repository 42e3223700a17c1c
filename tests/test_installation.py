"""The full and the light package. The slow tests install them with pip, outside the checkout."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.support import REPOSITORY, assert_valid, pipeline
from udpipe_swap import Pipeline, UdpipeSwapError, installation
from udpipe_swap.cli.train import train

SAMPLE = REPOSITORY / "resources/sample-sv.txt"
URL = f"git+{REPOSITORY.as_uri()}"
HEAVY = ("torch", "stanza", "transformers", "sentencepiece", "peft", "simplemma", "wordfreq")


@pytest.fixture
def light(monkeypatch):
    """As if installed from git, with none of the libraries that it leaves out."""
    for name in HEAVY:
        monkeypatch.setitem(sys.modules, name, None)
    built = {"name": installation.LIGHT, "url": "git@example.org:us/project", "commit": "abc"}
    monkeypatch.setattr(installation, "origin", lambda: built)
    monkeypatch.setattr(installation, "checkout", lambda: None)


@pytest.mark.parametrize("options", [{}, {"encoder": "char"}, {"tokenizer": "native"}])
def test_the_light_package_takes_the_fast_path(light, options):
    text = SAMPLE.read_text("utf-8")
    assert Pipeline("sv", **options)(text).to_conllu() == pipeline("fast")(text).to_conllu()


@pytest.mark.parametrize(
    "call",
    [
        lambda: Pipeline("sv", encoder="tags"),
        lambda: Pipeline("auto", encoder="xlmr"),
        lambda: Pipeline("sv-xlmr"),
        lambda: Pipeline("sv", tokenizer="stanza"),
        lambda: Pipeline("sv", stanza="official"),
        lambda: Pipeline("sv", device="cuda"),
        lambda: train("treebank", output="pack"),
    ],
)
def test_what_needs_the_full_package_gives_the_command(light, call):
    with pytest.raises(UdpipeSwapError, match="needs the full package") as caught:
        call()
    assert str(caught.value).endswith(
        "`pip uninstall -y udpipe-swap-lite && "
        'pip install "git+ssh://git@example.org/us/project@abc"`'
    )


def test_an_extra_is_installed_for_the_package_that_is_there(light, monkeypatch, tmp_path):
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path))
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(UdpipeSwapError, match=r'"udpipe-swap-lite\[hub\] @ .*#subdirectory=lite"'):
        Pipeline("de", source="hf://us/packs")


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def built(address, origin, folder):
    if origin == "git":
        return address
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, address)
    (wheel,) = folder.glob("*.whl")
    assert wheel.stat().st_size <= 30e6
    return wheel


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_full_package_runs_the_main_job(origin, tmp_path):
    """Its dependencies are the tests' own."""
    site, source = tmp_path / "site", built(URL, origin, tmp_path)
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return call(sys.executable, *arguments, cwd=tmp_path, env=environment)

    assert str(site) in python("-c", "import udpipe_swap; print(udpipe_swap.__file__)")
    parsed = python("-m", "udpipe_swap.pipeline", "--lang", "Swedish", SAMPLE)
    assert "\troot\t" in parsed
    assert_valid(parsed)
    assert (site / "udpipe_swap/server/page/page.js").exists()
    python("-m", "udpipe_swap", "download", "sv-xlmr")


def bytes_on_disk(folder):
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_light_package_is_small_and_gives_way_to_the_full_one(origin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("UDPIPE_SWAP_CACHE", str(tmp_path / "cache"))
    home = tmp_path / "venv"
    venv.create(home, with_pip=True)
    pip, command, before = home / "bin/pip", home / "bin/udpipe-swap", bytes_on_disk(home)
    call(pip, "install", built(f"{URL}#subdirectory=lite", origin, tmp_path))
    print(f"from {origin}, it adds {(added := bytes_on_disk(home) - before) / 1e6:.0f} MB")
    assert added <= 150e6 and not set(HEAVY) & set(call(pip, "list").split())
    assert call(command, "--version").startswith("udpipe-swap-lite ")
    german = {"input": "Der Hund schläft im Garten."}
    (tmp_path / "de.conllu").write_text(parsed := call(command, "parse", "--lang", "de", **german))
    assert_valid(parsed)
    assert "# lang = de" in call(command, "parse", "--lang", "auto", "--enhanced", **german)
    for arguments in (
        ("evaluate", "de.conllu", "de.conllu"),
        ("compare", "de.conllu", "de.conllu", "de.conllu"),
        ("review", "de.conllu", "--lang", "de"),
        ("draw", "de.conllu"),
        ("trace", "de.conllu", "--lang", "de"),
        ("search", "pattern { V -[nsubj]-> N }", "de.conllu"),
        ("models",),
    ):
        assert call(command, *arguments)
    refusal = subprocess.run([command, "train", ".", "--output", "pack"], capture_output=True)
    (line,) = refusal.stderr.decode().splitlines()
    if origin == "git":
        uninstall, install = map(shlex.split, re.search("`(.*)`", line)[1].split("&&"))
        call(pip, *uninstall[1:])
        # Torch is not installed again: the tests' own libraries stand in.
        call(pip, *install[1:], "--no-deps")
        libraries = sysconfig.get_path("purelib")
        (next(home.glob("lib/*/site-packages")) / "tests.pth").write_text(libraries)
        assert call(command, "--version").startswith("udpipe-swap ")
        assert call(command, "parse", "--lang", "de", "--fast", **german) == parsed
        assert call(command, "parse", "--lang", "sv", "--encoder", "tags", SAMPLE)
