"""Putting a pack together, and in its place, all at once."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from udpipe_swap.packs.licences import LICENCE_FILE, licence_text
from udpipe_swap.packs.pack import FORMAT_VERSION, MANIFEST, Pack, sha256_of
from udpipe_swap.system.files import write_atomically


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def assemble(
    folder: Path, about: dict[str, Any], parts: dict[str, tuple[Path, dict[str, Any]]]
) -> Pack:
    """A new pack in `folder`, from each part's folder and its record of how it was made."""
    shutil.rmtree(folder, ignore_errors=True)
    entries = {}
    for name, (source, record) in sorted(parts.items()):
        shutil.copytree(source, folder / name, copy_function=_link_or_copy)
        paths = sorted(path for path in (folder / name).rglob("*") if path.is_file())
        sums = {path.relative_to(folder).as_posix(): sha256_of(path) for path in paths}
        entries[name] = record | {"files": sums}
    pack = Pack(folder, {"format_version": FORMAT_VERSION, **about, "parts": entries})
    write_manifest(pack)
    write_atomically(folder / LICENCE_FILE, licence_text(pack.manifest))
    return pack


def write_manifest(pack: Pack) -> None:
    text = json.dumps(pack.manifest, indent=1, ensure_ascii=False) + "\n"
    write_atomically(pack.folder / MANIFEST, text)


def install(pack: Pack, target: Path, aside: Path) -> Pack:
    """`swap_in`, with whatever the user put beside the former pack's own files."""
    if target.exists():
        own = {MANIFEST, LICENCE_FILE, *pack.manifest["parts"]}
        if (target / MANIFEST).exists():
            own |= set(Pack.open(target).manifest["parts"])
        for notes in (path for path in target.iterdir() if path.name not in own):
            copy = shutil.copytree if notes.is_dir() else shutil.copy2
            copy(notes, pack.folder / notes.name)
    return swap_in(pack, target, aside)


def swap_in(pack: Pack, target: Path, aside: Path) -> Pack:
    """Move a pack to `target`. A former one waits at `aside` until the new one is in place."""
    if target.exists():
        shutil.rmtree(aside, ignore_errors=True)
        target.rename(aside)
    pack.folder.rename(target)
    shutil.rmtree(aside, ignore_errors=True)
    return Pack(target, pack.manifest)


def recover(target: Path, aside: Path) -> None:
    """Undo a `swap_in` that was killed between its two moves."""
    if aside.exists() and not target.exists():
        aside.rename(target)
