"""The packs that new ones build on: the published teachers, and format 1 from the history."""

import io
import subprocess
import tarfile
import zipfile

from resources.packing.table import RESOURCES, Work
from udpipe_swap.packs.download import download
from udpipe_swap.packs.index import own_index
from udpipe_swap.packs.sources import Folder

COMMIT = "e75121eb3a53b8e44211e25d8205c60f9e4b4b2b"


def unpack_teacher(work: Work, name: str) -> None:
    if not (home := work.trained(name)).exists():
        download(own_index()[name], Folder(RESOURCES / "models"), home.parent)


def unpack_released(work: Work) -> None:
    home = work.released("")
    if home.exists():
        return
    partial = home.with_suffix(".partial")
    for folder in ("udpipe_swap/bundled", "resources/models"):
        command = ["git", "archive", f"{COMMIT}:{folder}"]
        content = subprocess.check_output(command, cwd=RESOURCES.parent)
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            archive.extractall(partial, filter="data")
    for path in partial.glob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path.with_suffix(""))
        path.unlink()
    partial.rename(home)
