"""The kernels under other compilers and CPUs, where Debian's tools for that are installed."""

import shutil
import subprocess

import pytest

from tests.support import REPOSITORY

KERNELS = REPOSITORY / "udpipe_swap" / "kernels"
SOURCES = [REPOSITORY / "tests" / "kernel_sums.c", *sorted(KERNELS.glob("instructions/*.c"))]
IN_FLOATS = [KERNELS / f"{name}.h" for name in ("recurrence", "softmax", "transformer")]
FLAGS = ["-O3", "-fno-trapping-math", "-ffp-contract=off", f"-I{KERNELS}"]


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {programs}")


def sums(*command):
    return dict(line.split() for line in subprocess.check_output(command, text=True).splitlines())


@needs("gcc", "aarch64-linux-gnu-gcc", "qemu-aarch64")
def test_neon_gives_the_same_bits_with_and_without_dot_products(tmp_path):
    for compiler in ("gcc", "aarch64-linux-gnu-gcc"):
        subprocess.run(
            [compiler, *FLAGS, "-static", *SOURCES, "-o", tmp_path / compiler], check=True
        )
    here, program = sums(tmp_path / "gcc")["portable"], tmp_path / "aarch64-linux-gnu-gcc"
    for cpu, names in {"cortex-a53": "portable neon", "max": "portable neon neon-dot"}.items():
        assert sums("qemu-aarch64", "-cpu", cpu, program) == dict.fromkeys(names.split(), here)


@needs("x86_64-w64-mingw32-gcc")
def test_the_kernels_link_for_windows(tmp_path):
    subprocess.run(
        ["x86_64-w64-mingw32-gcc", *FLAGS, *SOURCES, "-o", tmp_path / "a.exe"], check=True
    )
    assert (tmp_path / "a.exe").read_bytes()[:2] == b"MZ"


@needs("clang")
@pytest.mark.parametrize("source", [*SOURCES[1:], *IN_FLOATS], ids=lambda path: path.name)
def test_clang_compiles_them_in_its_msvc_mode(source, tmp_path):
    """Microsoft's own headers cannot be had here, so the few declarations needed stand in."""
    (tmp_path / "string.h").write_text(
        "#include <stddef.h>\n"
        "void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);"
    )
    (tmp_path / "math.h").write_text("float fabsf(float), sqrtf(float), logf(float);")
    command = [
        "clang",
        "--driver-mode=cl",
        "--target=x86_64-pc-windows-msvc",
        "/std:c11",
        "/c",
        "/TC",
    ]
    options = ["/clang:-ffreestanding", f"/I{tmp_path}", f"/Fo{tmp_path}/a.obj", "--", source]
    done = subprocess.run([*command, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
