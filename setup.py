"""Compiles the Cython modules, and tells the package of the treebanks and where its packs are.

lite/backend.py builds the light package with this too.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

SUPPORT = "udpipe_swap._support"
WITH_TORCH = ("recurrence", "softmax", "transformer")
VECTORISED = (
    "features",
    "head_chances",
    "int8",
    "ngrams",
    "rare_characters",
    "scorer",
    *WITH_TORCH,
)
DIRECTIVES = {"language_level": 3, "cdivision": True}
DIRECTIVES |= dict.fromkeys(("boundscheck", "wraparound", "initializedcheck"), False)


def flags(module: str) -> list[str]:
    if sys.platform == "win32":
        # MSVC fuses no multiply-adds unless it is asked to.
        return ["/std:c11"]
    # With no fused multiply-adds, every instruction set parses alike. With torch, speed is first.
    fusing = "fast" if module in WITH_TORCH else "off"
    # Only the loops over vectors gain by the slowest level of optimisation.
    level = "-O3" if module in VECTORISED else "-O2"
    return [level, "-g0", "-fno-wrapv", "-fno-trapping-math", f"-ffp-contract={fusing}"]


def c_files(source: Path) -> list[Path]:
    return sorted(source.parent.glob("instructions/*.c")) if source.stem == "int8" else []


def git(checkout: Path, *arguments: str) -> str:
    command = ["git", "-C", checkout, *arguments]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        return ""


def origin(checkout: Path) -> dict[str, str]:
    """The setting, or else the checkout's repository and commit. No password is recorded."""
    if source := os.environ.get("UDPIPE_SWAP_MODEL_SOURCE"):
        return {"source": re.sub(r"(?<=://)[^/]*:[^/]*@", "", source)}
    # A copy of the source is told where it was made from.
    if (told := checkout / "origin.json").exists():
        return json.loads(told.read_bytes())
    if not (checkout / ".git").exists():
        packs = checkout / "resources" / "models"
        return {"source": str(packs)} if any(packs.glob("*.zip")) else {}
    url = re.sub(r"(?<=://)(?!git@)[^/]*@", "", git(checkout, "remote", "get-url", "origin"))
    # git takes a bare path, where pip needs a URL.
    url = (checkout / url).as_uri() if (checkout / url).is_dir() else url
    return {"url": url, "commit": git(checkout, "rev-parse", "HEAD")}


class BuildWithTables(build_py):
    def run(self) -> None:
        super().run()
        package = Path("udpipe_swap") if self.editable_mode else Path(self.build_lib, "udpipe_swap")
        record = {"name": self.distribution.get_name(), **origin(Path.cwd())}
        (package / "origin.json").write_text(json.dumps(record))
        for table in () if self.editable_mode else ("treebanks.tsv", "resources/models/index.json"):
            self.copy_file(table, str(package))


def extensions() -> list[Extension]:
    modules = [
        Extension(
            ".".join(source.with_suffix("").parts),
            [path.as_posix() for path in (source, *c_files(source))],
            include_dirs=[source.parent.as_posix()],
            depends=[header.as_posix() for header in source.parent.rglob("*.h")],
            extra_compile_args=flags(source.stem),
        )
        for source in sorted(Path("udpipe_swap").rglob("*.pyx"))
    ]
    # Cython's support code is compiled once, and not into each module.
    modules.append(Extension(SUPPORT, ["build/support/_support.c"], extra_compile_args=flags("")))
    Path("build/support").mkdir(parents=True, exist_ok=True)
    return cythonize(
        modules,
        compiler_directives=DIRECTIVES,
        build_dir="build/cython",
        shared_utility_qualified_name=SUPPORT,
    )


if __name__ == "__main__":
    setup(
        ext_modules=extensions(),
        cmdclass={"build_py": BuildWithTables},
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
