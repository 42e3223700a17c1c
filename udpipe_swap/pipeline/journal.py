"""The record that an output folder keeps of the files that were written into it, and from what."""

import hashlib
import io
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple

from udpipe_swap import installation
from udpipe_swap.packs.pack import sha256_of
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.options import Options

JOURNAL = ".udpipe-swap.jsonl"
# These change no output, or are part of the pack's own identity.
_IDLE_OPTIONS = ("source", "threads", "model")


class Written(NamedTuple):
    """One version of an output. `output` is its name in the folder, and `input` in the corpus."""

    output: str
    digest: str
    input: str
    input_digest: str
    settings: str
    # Whether the input gave its own sentence ids, which no other file of the run may have.
    has_ids: bool


class Digesting(io.RawIOBase):
    """A file that keeps the digest of what is written to it, so that it need not be read again."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.hash = file, hashlib.sha256()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.hash.update(data)
        return self.file.write(data)


def file_digest(name: str | os.PathLike[str]) -> str:
    """Empty for a file that cannot be read."""
    with suppress(OSError):
        return sha256_of(Path(name))
    return ""


def settings_of(analyser: Analyser, **others: object) -> dict[str, object]:
    """All that shapes an output besides its input, and a digest of that as `settings`."""
    from importlib import metadata

    options = analyser.options
    made = {option.name: getattr(options, option.name) for option in fields(Options)}
    made |= {name: file_digest(path) for name, path in options.lists.items()} | others
    made = {name: value for name, value in made.items() if name not in _IDLE_OPTIONS}
    made["pack"] = analyser.pack_manifest and file_digest(analyser.pack_manifest)
    with suppress(metadata.PackageNotFoundError):
        made["version"] = metadata.version(installation.name())
    digest = hashlib.sha256(json.dumps(made, sort_keys=True).encode()).hexdigest()[:16]
    return {"settings": digest} | made


class Journal:
    """JSON Lines that are only ever added to, so that runs may share a folder, or be killed.

    A version is noted before it takes its place. Whichever of the two is there is then known.
    """

    def __init__(self, folder: str, settings: dict[str, object]) -> None:
        self.folder, self.path = folder, Path(folder, JOURNAL)
        self.settings, self.made_with = str(settings["settings"]), settings
        self.file: IO[bytes] | None = None

    def _read(self) -> Iterator[Written]:
        with suppress(FileNotFoundError, NotADirectoryError), self.path.open("rb") as lines:
            for line in lines:
                # Another line holds a run's settings, or was cut off by a kill.
                with suppress(ValueError, TypeError):
                    yield Written(**json.loads(line))

    @cached_property
    def versions(self) -> dict[str, list[Written]]:
        """Those of each output, the latest last."""
        versions: dict[str, list[Written]] = {}
        for written in self._read():
            earlier = [v for v in versions.get(written.output, ()) if v.digest != written.digest]
            versions[written.output] = [*earlier, written]
        return versions

    def name_of(self, output: str) -> str:
        return output.removeprefix(self.folder).replace(os.sep, "/")

    def version_of(self, output: str) -> Written | None:
        """The one that is there now, unless that was changed or put there by hand."""
        digest = file_digest(output)
        return next(
            (v for v in self.versions.get(self.name_of(output), ()) if v.digest == digest), None
        )

    def note(self, written: Written) -> None:
        if self.file is None:
            self.file = self.path.open("ab", buffering=0)
            self.file.write(f"\n{json.dumps(self.made_with)}\n".encode())
        self.file.write(f"{json.dumps(written._asdict())}\n".encode())

    def close(self) -> None:
        if self.file:
            self.file.close()
