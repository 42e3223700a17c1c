"""A step makes a folder from its settings and other steps' folders, and only when those change."""

import json
import logging
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from udpipe_swap.packs.pack import sha256_of
from udpipe_swap.system.files import write_atomically
from udpipe_swap.training.records import fingerprint

log = logging.getLogger("udpipe_swap.packing")


@dataclass(eq=False)
class Step:
    """`inputs` are its settings and the checksums of the files that it reads, as plain data."""

    name: str
    folder: Path
    inputs: object
    make: Callable[[Path], object]
    needs: list["Step"] = field(default_factory=list)
    # About how long it takes one core, given whether what it needs is at hand.
    minutes: Callable[[bool], float] = lambda is_ready: 0.1
    # Whether `make` goes on from what the folder holds, and does not start afresh.
    resumes: bool = False

    def _beside(self, suffix: str) -> Path:
        return self.folder.with_name(f".{self.folder.name}.{suffix}")

    def _stamp(self) -> dict[str, str]:
        """The fingerprint of what it was made from, and that of what it made."""
        path = self._beside("json")
        return json.loads(path.read_bytes()) if path.exists() and self.folder.exists() else {}

    def _fingerprint(self) -> str:
        return fingerprint([self.inputs, [need._stamp().get("made") for need in self.needs]])

    def _is_current(self) -> bool:
        return self._stamp().get("from") == self._fingerprint()

    def _in_order(self, met: set[Path]) -> Iterator["Step"]:
        if self.folder not in met:
            met.add(self.folder)
            for need in self.needs:
                yield from need._in_order(met)
            yield self

    def to_do(self, stale: set[Path]) -> Iterator[tuple[str, float]]:
        """What `run` would do, and in how many minutes. It adds to the folders that are `stale`."""
        for step in self._in_order(set(stale)):
            is_ready = not any(need.folder in stale for need in step.needs)
            if not is_ready or not step._is_current():
                stale.add(step.folder)
                yield step.name, step.minutes(is_ready)

    def run(self) -> Path:
        for step in self._in_order(set()):
            step._run_alone()
        return self.folder

    def _run_alone(self) -> None:
        """Two jobs may need the same step. The second waits for the first."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._beside("lock")):
            if self._is_current():
                return
            log.info("%s", self.name)
            self._beside("json").unlink(missing_ok=True)
            if not self.resumes:
                shutil.rmtree(self.folder, ignore_errors=True)
                self.folder.mkdir()
            self.make(self.folder)
            made = checksums([path for path in self.folder.rglob("*") if path.is_file()])
            stamp = {"from": self._fingerprint(), "made": fingerprint(made)}
            write_atomically(self._beside("json"), json.dumps(stamp))


def checksums(paths: list[Path]) -> list[tuple[str, str]]:
    return [(path.name, sha256_of(path)) for path in sorted(paths)]
