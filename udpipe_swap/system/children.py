"""Calling a function in a process of its own, which never outlives its parent.

The call and its result travel through pipes, so nothing that is unpickled comes from a file.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from udpipe_swap.errors import UdpipeSwapError
from udpipe_swap.system.process import spare_the_collector, tune_process

Result = TypeVar("Result")


class Children:
    """Threads may call at once. `stop` ends all the calls, and refuses new ones."""

    def __init__(self, log_level: int = logging.INFO) -> None:
        self.log_level = log_level
        self.processes: list[subprocess.Popen[bytes]] = []
        self.lock, self.is_stopped = threading.Lock(), False

    def call(
        self,
        name: str,
        function: Callable[[], Result],
        threads: int = 1,
        log: IO[bytes] | None = None,
    ) -> Result:
        """`name` says what it does, for errors. Its messages go to `log`, or to standard error."""
        environment = os.environ | {
            # Stanza orders some of its vocabularies by iterating over sets.
            "PYTHONHASHSEED": "0",
            "OMP_NUM_THREADS": str(threads),
            "PYTHONPATH": os.pathsep.join(
                filter(None, [*sys.path, str(Path(__file__).parents[2])])
            ),
        }
        with self.lock:
            if self.is_stopped:
                raise UdpipeSwapError(f"{name} was stopped")
            command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
            child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, env=environment)
            self.processes.append(child)
        assert child.stdin is not None and child.stdout is not None
        answer = b""
        with suppress(BrokenPipeError), child.stdin, child.stdout:
            pickle.dump((function, name, self.log_level), child.stdin)
            child.stdin.flush()
            answer = child.stdout.read()
        child.wait()
        if not answer:
            raise UdpipeSwapError(f"{name} was killed, perhaps for lack of memory")
        result: Result = pickle.loads(answer)
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        with self.lock:
            self.is_stopped = True
            for process in self.processes:
                process.kill()


def _exit_with_parent() -> None:
    """The pipe closes however the parent ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _serve() -> None:
    # Ctrl-C reaches the whole process group; the parent deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    warnings.simplefilter("ignore")
    tune_process()
    spare_the_collector()
    function, name, log_level = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    log = logging.getLogger("udpipe_swap")
    log.addHandler(logging.StreamHandler())
    log.setLevel(log_level)
    result: Any
    try:
        result = function()
    except (UdpipeSwapError, OSError) as error:
        result = error
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        result = UdpipeSwapError(f"{name} failed with {error!r}")
    with answers:
        pickle.dump(result, answers)


if __name__ == "__main__":
    _serve()
