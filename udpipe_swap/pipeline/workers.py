"""Analysing pieces on several cores, with the results in order and few of them in memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass

from udpipe_swap.errors import UdpipeSwapError, UsageError
from udpipe_swap.pipeline.analyser import Analyser, Piece
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.results import Result, process
from udpipe_swap.system.process import spare_the_collector, tune_process, usable_cores

# Past these, a worker's memory and start-up cost more than it gives on most inputs.
_MOST_FAST_WORKERS, _MOST_TORCH_WORKERS = 8, 4
# An input of fewer pieces is done before a worker has loaded its models.
_PIECES_ALONE = 3

_local = threading.local()


@dataclass(frozen=True)
class Cores:
    workers: int = 1
    threads: int = 1

    @classmethod
    def choose(cls, options: Options, workers: int | None, threads: int | None) -> "Cores":
        """With neither given, the machine's cores, in the way that suits the models."""
        for name, count in (("workers", workers), ("threads", threads)):
            if count is not None and count < 1:
                raise UsageError(f"--{name} must be at least 1, not {count}")
        if workers or threads:
            return cls(workers or 1, threads or 1)
        if options.encoder == "xlmr" or options.device == "cuda":
            return cls(1, usable_cores())
        return cls(
            min(usable_cores(), _MOST_TORCH_WORKERS if options.uses_torch else _MOST_FAST_WORKERS)
        )


def set_torch_threads(threads: int) -> None:
    import torch

    torch.set_num_threads(threads)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _start_process(options: Options, threads: int) -> None:
    # Ctrl-C reaches the whole process group; the parent deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    tune_process()
    spare_the_collector()
    if options.uses_torch:
        set_torch_threads(threads)


def _work(options: Options, piece: Piece, output_format: str | None) -> Result:
    if getattr(_local, "analyser", None) is None:
        _local.analyser = Analyser(options)
    return process(_local.analyser, piece, output_format)


class Workers:
    """Starts its processes or threads only when an input proves long enough to need them."""

    def __init__(self, analyser: Analyser, cores: Cores) -> None:
        self.analyser, self.cores = analyser, cores
        # The compiled layers release the interpreter's lock, so without torch threads can work too.
        uses_threads = cores.workers == 1 and not analyser.options.uses_torch
        self.size = cores.threads if uses_threads else cores.workers
        self.pool: Executor | None = None
        self.pieces = 0

    def _start(self) -> Executor:
        if self.cores.workers == 1:
            return ThreadPoolExecutor(self.size)
        context, setup = (
            multiprocessing.get_context("spawn"),
            (self.analyser.options, self.cores.threads),
        )
        return ProcessPoolExecutor(self.size, context, _start_process, setup)

    def results(self, pieces: Iterable[Piece], output_format: str | None) -> Iterator[Result]:
        pending: deque[Future[Result]] = deque()
        try:
            for piece in pieces:
                self.pieces += 1
                if self.size == 1 or self.pieces <= _PIECES_ALONE:
                    yield process(self.analyser, piece, output_format)
                    continue
                self.pool = self.pool or self._start()
                pending.append(self.pool.submit(_work, self.analyser.options, piece, output_format))
                while pending and (len(pending) > 3 * self.size or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool:
            raise UdpipeSwapError(
                "a worker died, perhaps for lack of memory: use fewer --workers"
            ) from None

    def close(self) -> None:
        if self.pool is not None:
            self.pool.shutdown(cancel_futures=True)
            self.pool = None
