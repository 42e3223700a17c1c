"""Child processes that never outlive their parent, and never import the user's script again."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO, TypeVar

from udpipe_swap.errors import UdpipeSwapError
from udpipe_swap.system.process import spare_the_collector, tune_process

Result = TypeVar("Result")


class Children:
    """Threads may call at once. `stop` ends all the children."""

    def __init__(self, log_level: int = logging.INFO) -> None:
        self.log_level = log_level
        # Each child waits on this pipe, which closes however the parent ends.
        self._lifeline, self._hold = multiprocessing.Pipe(duplex=False)

    def pool(self, size: int, threads: int = 1, log: IO[bytes] | None = None) -> Executor:
        """The children's messages go to the file `log`, or to standard error."""
        import loky

        # A daemon, as Dask's workers are, may have no children lest it orphan them. Ours are safe.
        multiprocessing.current_process().daemon = False
        environment = {
            # Stanza orders some of its vocabularies by iterating over sets.
            "PYTHONHASHSEED": "0",
            "PYTHONSAFEPATH": "1",
            # Or loky would take loaded models for a leak, and start the child again.
            "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
            "OMP_NUM_THREADS": str(threads),
        }
        setup = (self._lifeline, self.log_level, log and log.name)
        pool: Executor = loky.ProcessPoolExecutor(
            size, initializer=_start, initargs=setup, env=environment
        )
        return pool

    def call(
        self,
        name: str,
        function: Callable[[], Result],
        threads: int = 1,
        log: IO[bytes] | None = None,
    ) -> Result:
        """In a process of its own. `name` says what it does, for errors."""
        try:
            with self.pool(1, threads, log) as pool:
                return pool.submit(_explained, name, function).result()
        except BrokenExecutor:
            raise UdpipeSwapError(f"{name} was killed, perhaps for lack of memory") from None

    def stop(self) -> None:
        self._hold.close()


def call_logged(name: str, function: Callable[[], Result], log: Path, threads: int = 1) -> Result:
    """Its messages and its error are added to `log`. A crash harms no other process."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab", buffering=0) as messages:
        try:
            return Children().call(name, function, threads, messages)
        except (UdpipeSwapError, OSError) as error:
            messages.write(f"{error}\n".encode(errors="replace"))
            raise


def _start(lifeline: Connection, log_level: int, log_file: str | None) -> None:
    def exit_with_parent() -> None:
        try:
            lifeline.recv_bytes()
        finally:
            os._exit(1)

    # Ctrl-C reaches the whole process group; the parent deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if log_file:
        os.dup2(os.open(log_file, os.O_WRONLY | os.O_APPEND), sys.stderr.fileno())
    warnings.simplefilter("ignore")
    tune_process()
    spare_the_collector()
    log = logging.getLogger("udpipe_swap")
    log.addHandler(logging.StreamHandler())
    log.setLevel(log_level)


def _explained(name: str, function: Callable[[], Result]) -> Result:
    try:
        return function()
    except (UdpipeSwapError, OSError):
        raise
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        raise UdpipeSwapError(f"{name} failed with {error!r}") from None
