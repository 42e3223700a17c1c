"""Compiles the Cython modules, and puts treebanks.tsv and the index of packs into the package."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

SUPPORT = "udpipe_swap._support"
VECTORISED = ("features", "head_chances", "int8", "int16", "recurrence", "scorer")
DIRECTIVES = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True}


def flags(module: str) -> list[str]:
    if sys.platform == "win32":
        return []
    # With no fused multiply-adds, every instruction set parses alike. Training prefers speed.
    fusing = "fast" if module == "recurrence" else "off"
    # Only the loops over vectors gain by the slowest level of optimisation.
    level = "-O3" if module in VECTORISED else "-O1"
    return [level, "-g0", "-fno-trapping-math", f"-ffp-contract={fusing}"]


class BuildWithTables(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            for table in ("treebanks.tsv", "resources/models/index.json"):
                self.copy_file(table, str(Path(self.build_lib, "udpipe_swap")))


extensions = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[source.parent.as_posix()],
        depends=[header.as_posix() for header in source.parent.glob("*.h")],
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
