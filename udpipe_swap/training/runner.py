"""Running stages, each in a process of its own, several at a time.

A process for each keeps Stanza's global state apart, and makes results the same on any number of
cores. The job travels through a pipe, so nothing that is unpickled comes from a file.
"""

import logging
import os
import pickle
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from udpipe_swap.errors import UdpipeSwapError
from udpipe_swap.process import tune_process

if TYPE_CHECKING:
    from udpipe_swap.training.job import Job

SILVER = "silver"
_FINGERPRINT, _DONE, _ERROR = "fingerprint", "done", "error.txt"


def result_folder(job: "Job", name: str) -> Path:
    return job.work / name / "result"


class Runner:
    def __init__(self, job: "Job", fingerprints: dict[str, str]) -> None:
        self.job, self.fingerprints = job, fingerprints
        self.children: list[subprocess.Popen[bytes]] = []
        self.lock, self.is_stopped = threading.Lock(), False

    def run(self, names: Iterable[str], processes: int, threads: int) -> None:
        with ThreadPoolExecutor(processes) as pool:
            futures = [pool.submit(self._run, name, threads) for name in names]
            try:
                for future in futures:
                    future.result()
            finally:
                with self.lock:
                    self.is_stopped = True
                    for child in self.children:
                        child.kill()
        self.is_stopped = False

    def _run(self, name: str, threads: int) -> None:
        home = self.job.work / name
        mark = home / _FINGERPRINT
        if not mark.exists() or mark.read_text() != self.fingerprints[name]:
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(parents=True)
            mark.write_text(self.fingerprints[name])
        if (home / _DONE).exists():
            logging.getLogger(__name__).info("%s: already trained", name)
            return
        (home / _ERROR).unlink(missing_ok=True)
        # Stanza orders some of its vocabularies by iterating over sets.
        environment = os.environ | {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": str(threads)}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), *sys.path]))
        level = logging.getLogger(__name__).getEffectiveLevel()
        with self.lock:
            if self.is_stopped:
                return
            child = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, env=environment)
            self.children.append(child)
        assert child.stdin is not None
        with child.stdin:
            pickle.dump((self.job, name, threads, level), child.stdin)
            child.stdin.flush()
            child.wait()
        if not (home / _DONE).exists():
            error = home / _ERROR
            cause = error.read_text("utf-8") if error.exists() else f"training {name} was killed"
            raise UdpipeSwapError(f"{cause}; the same command goes on from here")


def _exit_with_parent() -> None:
    """The pipe closes however the parent ends, and no trainer is left running."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _train_stage() -> None:
    import signal
    import traceback
    import warnings

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")
    tune_process()
    job, name, threads, level = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    log = logging.getLogger("udpipe_swap")
    log.addHandler(logging.StreamHandler())
    log.setLevel(level)

    import torch

    from udpipe_swap.training.distillation import label_text
    from udpipe_swap.training.stages import STAGES

    torch.set_num_threads(threads)
    # Tiny gradients would otherwise take the CPU's slow path.
    torch.set_flush_denormal(True)
    home, folder = job.work / name, result_folder(job, name)
    for each in (folder, home / "scratch"):
        each.mkdir(exist_ok=True)
    try:
        (label_text if name == SILVER else STAGES[name].train)(job, folder, home / "scratch")
    except (UdpipeSwapError, OSError) as error:
        (home / _ERROR).write_text(str(error), "utf-8")
    except (Exception, SystemExit) as error:
        (home / "traceback.txt").write_text(traceback.format_exc(), "utf-8")
        cause = f"training {name} failed with {error!r}: see {home / 'traceback.txt'}"
        (home / _ERROR).write_text(cause, "utf-8")
    else:
        (home / _DONE).touch()
        shutil.rmtree(home / "scratch")


if __name__ == "__main__":
    _train_stage()
