"""The package as pip installs it, outside the checkout. Its dependencies are the tests' own."""

import os
import subprocess
import sys

import pytest

from tests.support import REPOSITORY, assert_valid

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_runs_the_main_job(origin, tmp_path):
    pip, source = [sys.executable, "-m", "pip", "--quiet"], f"git+{REPOSITORY.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, source], check=True)
        (source,) = tmp_path.glob("*.whl")
        assert source.stat().st_size <= 30e6
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", tmp_path / "site", source], check=True
    )

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert str(tmp_path) in python("-c", "import udpipe_swap; print(udpipe_swap.__file__)").stdout
    done = python(
        "-m", "udpipe_swap.pipeline", "--lang", "Swedish", REPOSITORY / "resources/sample-sv.txt"
    )
    assert done.returncode == 0 and "\troot\t" in done.stdout, done.stderr
    assert_valid(done.stdout)
    assert (tmp_path / "site/udpipe_swap/server/page/page.js").exists()
    done = python("-m", "udpipe_swap", "download", "sv-xlmr")
    assert done.returncode == 0, done.stderr
