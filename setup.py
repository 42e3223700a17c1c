"""Compiles the Cython modules, and tells the package of the treebanks and where its packs are."""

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
VECTORISED = ("features", "head_chances", "int8", "recurrence", "scorer")
DIRECTIVES = {"language_level": 3, "cdivision": True}
DIRECTIVES |= dict.fromkeys(("boundscheck", "wraparound", "initializedcheck"), False)


def flags(module: str) -> list[str]:
    if sys.platform == "win32":
        # MSVC fuses no multiply-adds unless it is asked to.
        return ["/std:c11"]
    # With no fused multiply-adds, every instruction set parses alike. Training prefers speed.
    fusing = "fast" if module == "recurrence" else "off"
    # Only the loops over vectors gain by the slowest level of optimisation.
    level = "-O3" if module in VECTORISED else "-O2"
    return [level, "-g0", "-fno-wrapv", "-fno-trapping-math", f"-ffp-contract={fusing}"]


def c_files(source: Path) -> list[Path]:
    return sorted(source.parent.glob("instructions/*.c")) if source.stem == "int8" else []


def git(*arguments: str) -> str:
    try:
        return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        return ""


def origin() -> dict[str, str]:
    """The setting, or else this checkout's repository and commit. No password is recorded."""
    if source := os.environ.get("UDPIPE_SWAP_MODEL_SOURCE"):
        return {"source": re.sub(r"(?<=://)[^/]*:[^/]*@", "", source)}
    if not Path(".git").exists():
        return {}
    url = re.sub(r"(?<=://)(?!git@)[^/]*@", "", git("remote", "get-url", "origin"))
    return {"url": url or Path.cwd().as_uri(), "commit": git("rev-parse", "HEAD")}


class BuildWithTables(build_py):
    def run(self) -> None:
        super().run()
        package = Path("udpipe_swap") if self.editable_mode else Path(self.build_lib, "udpipe_swap")
        (package / "origin.json").write_text(json.dumps(origin()))
        for table in () if self.editable_mode else ("treebanks.tsv", "resources/models/index.json"):
            self.copy_file(table, str(package))


extensions = [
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
extensions.append(Extension(SUPPORT, ["build/support/_support.c"], extra_compile_args=flags("")))
Path("build/support").mkdir(parents=True, exist_ok=True)
setup(
    ext_modules=cythonize(
        extensions,
        compiler_directives=DIRECTIVES,
        build_dir="build/cython",
        shared_utility_qualified_name=SUPPORT,
    ),
    cmdclass={"build_py": BuildWithTables},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
