"""Running stages: those that use torch each in a process of its own, several at a time.

A process for each keeps Stanza's global state apart, and makes the results the same on any number
of cores.
"""

import logging
import shutil
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path

import torch

from udpipe_swap.system.children import Children
from udpipe_swap.training.distillation import label_text
from udpipe_swap.training.job import Job
from udpipe_swap.training.records import SILVER, Record, is_made_as
from udpipe_swap.training.stages import STAGES

log = logging.getLogger(__name__)

_FINGERPRINT, _DONE = "fingerprint", "done"


def result_folder(job: Job, name: str) -> Path:
    return job.work / name / "result"


def begun_fingerprint(job: Job, name: str) -> str | None:
    mark = job.work / name / _FINGERPRINT
    return mark.read_text() if mark.exists() else None


def train_stage(job: Job, name: str, threads: int) -> None:
    """In a process that does nothing else, since it changes torch's settings."""
    torch.set_num_threads(threads)
    # Tiny gradients would otherwise take the CPU's slow path.
    torch.set_flush_denormal(True)
    if job.device == "cuda":
        torch.set_float32_matmul_precision("high")
    _train(job, name)


def _train(job: Job, name: str) -> None:
    home, folder, started = job.work / name, result_folder(job, name), time.monotonic()
    for each in (folder, home / "scratch"):
        each.mkdir(parents=True, exist_ok=True)
    (label_text if name == SILVER else STAGES[name].train)(job, folder, home / "scratch")
    (home / _DONE).touch()
    shutil.rmtree(home / "scratch")
    log.info("%s: done in %.0f s", name, time.monotonic() - started)


class Runner:
    """What an earlier run left of a stage is used only if its fingerprint is the same."""

    def __init__(self, job: Job, records: dict[str, Record]) -> None:
        self.job, self.records = job, records

    def run(self, names: Iterable[str], processes: int, threads: int) -> None:
        children = Children(log.getEffectiveLevel())
        to_do = [name for name in names if not self._is_done(name)]
        here = [name for name in to_do if name in STAGES and not STAGES[name].uses_torch]

        def train_apart(name: str) -> None:
            children.call(
                f"training the {name}", partial(train_stage, self.job, name, threads), threads
            )

        with ThreadPoolExecutor(processes) as pool:
            try:
                for future in as_completed(
                    [pool.submit(train_apart, n) for n in to_do if n not in here]
                ):
                    future.result()
            finally:
                children.stop()
        for name in here:
            _train(self.job, name)

    def _is_done(self, name: str) -> bool:
        home = self.job.work / name
        if not is_made_as(self.records[name], begun_fingerprint(self.job, name)):
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(parents=True)
            (home / _FINGERPRINT).write_text(self.records[name]["fingerprint"])
        if is_done := (home / _DONE).exists():
            log.info("%s: already trained", name)
        return is_done
