"""Builds the light package: setuptools, run on a copy of the project with fewer dependencies."""

import json
import runpy
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import tomli_w
from packaging.requirements import Requirement
from setuptools import build_meta

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent
FILES = ("setup.py", "README.md", "treebanks.tsv", "resources/models/index.json")


def light_pyproject() -> dict[str, Any]:
    full, own = (tomllib.loads((f / "pyproject.toml").read_text("utf-8")) for f in (PROJECT, HERE))
    project, light = full["project"], own["tool"]["lite"]
    needs = {Requirement(line).name: line for line in project["dependencies"]}
    extras = {name: project["optional-dependencies"][name] for name in light["extras"]}
    extras |= {name: [needs.pop(library)] for name, library in light["optional"].items()}
    project |= {
        "name": light["name"],
        "description": light["description"],
        "dependencies": [line for name, line in needs.items() if name not in light["left-out"]],
        "optional-dependencies": extras,
    }
    return full | {"tool": {"setuptools": full["tool"]["setuptools"]}}


def _drop_stanza_models(pack: Path) -> None:
    manifest = json.loads((pack / "manifest.json").read_bytes())
    for part in [name for name in manifest["parts"] if name.startswith("stanza-")]:
        del manifest["parts"][part]
        shutil.rmtree(pack / part)
    (pack / "manifest.json").write_text(json.dumps(manifest, indent=1))


@contextmanager
def _in_copy() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        built = shutil.ignore_patterns("__pycache__", "*.so", "*.pyd", "origin.json")
        shutil.copytree(PROJECT / "udpipe_swap", "udpipe_swap", ignore=built)
        for pack in Path("udpipe_swap/bundled").iterdir():
            _drop_stanza_models(pack)
        pyproject = light_pyproject()
        licences = [name for name in pyproject["project"]["license-files"] if "/" not in name]
        for name in (*FILES, *licences):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(PROJECT / name, name)
        Path("MANIFEST.in").write_text((PROJECT / "MANIFEST.in").read_text() + "include *.json\n")
        Path("origin.json").write_text(json.dumps(runpy.run_path("setup.py")["origin"](PROJECT)))
        Path("pyproject.toml").write_text(tomli_w.dumps(pyproject), "utf-8")
        yield


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None
) -> str:
    target = str(Path(wheel_directory).resolve())
    with _in_copy():
        return build_meta.build_wheel(target, config_settings)


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    target = str(Path(sdist_directory).resolve())
    with _in_copy():
        return build_meta.build_sdist(target, config_settings)
