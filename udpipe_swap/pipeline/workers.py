"""Analysing pieces on several cores, with the results in order and few of them in memory."""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass
from typing import Any, TypeVar

from udpipe_swap.errors import UdpipeSwapError, UsageError
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.options import ENCODERS
from udpipe_swap.system.process import usable_cores

Task = TypeVar("Task")
Answer = TypeVar("Answer")

# Past these, a worker's memory and start-up cost more than it gives on most inputs.
_MOST_FAST_WORKERS, _MOST_TORCH_WORKERS = 8, 4
# An input of fewer tasks is done before a worker has loaded its models.
_TASKS_ALONE = 2
# Enough that a worker has something to do while this process does a task of its own.
_TASKS_A_WORKER = 3

_local = threading.local()


@dataclass(frozen=True)
class Cores:
    workers: int = 1
    threads: int = 1

    @classmethod
    def choose(cls, analyser: Analyser, workers: int | None) -> "Cores":
        """With no count of workers or threads, the machine's cores, as suits the models."""
        options = analyser.options
        if workers is not None and workers < 1:
            raise UsageError(f"--workers must be at least 1, not {workers}")
        if workers or options.threads:
            return cls(workers or 1, options.threads or 1)
        if ENCODERS[options.encoder or "tags"].is_transformer or options.device == "cuda":
            return cls(1, usable_cores())
        return cls(
            min(usable_cores(), _MOST_TORCH_WORKERS if options.uses_torch else _MOST_FAST_WORKERS)
        )


def set_torch_threads(threads: int) -> None:
    import torch

    torch.set_num_threads(threads)


def _own_analyser(pickled: bytes) -> Analyser:
    if not hasattr(_local, "analyser"):
        _local.analyser = pickle.loads(pickled)
        _local.analyser.load()
    analyser: Analyser = _local.analyser
    return analyser


def _warm_up(pickled: bytes) -> None:
    _own_analyser(pickled)


def _work(pickled: bytes, function: Callable[[Analyser, Task], Answer], task: Task) -> Answer:
    return function(_own_analyser(pickled), task)


class Workers:
    """This process is one of them. The others start only when an input proves long enough."""

    def __init__(self, analyser: Analyser, cores: Cores) -> None:
        self.analyser, self.cores = analyser, cores
        # The compiled layers release the interpreter's lock, so without torch threads can work too.
        uses_threads = cores.workers == 1 and not analyser.options.uses_torch
        self.others = (cores.threads if uses_threads else cores.workers) - 1
        self.pool: Executor | None = None
        self.tasks = 0

    def start(self) -> None:
        """Call it as soon as the input is known to be long."""
        if self.pool or not self.others:
            return
        from udpipe_swap.system.children import Children

        self.children, self.pickled = Children(), pickle.dumps(self.analyser)
        if self.cores.workers == 1:
            from concurrent.futures import ThreadPoolExecutor

            self.pool = ThreadPoolExecutor(self.others)
        else:
            self.pool = self.children.pool(self.others, self.cores.threads)
        self.warm_ups = [self.pool.submit(_warm_up, self.pickled) for _ in range(self.others)]

    def map(
        self, function: Callable[[Analyser, Task], Answer], tasks: Iterable[Task]
    ) -> Iterator[Answer]:
        if not self.others:
            yield from (function(self.analyser, task) for task in tasks)
            return
        pending: deque[Future[Any]] = deque()
        try:
            for task in tasks:
                self.tasks += 1
                if self.tasks > _TASKS_ALONE:
                    self.start()
                room = _TASKS_A_WORKER * sum(f.done() for f in self.warm_ups) if self.pool else 0
                if self.pool and sum(not future.done() for future in pending) < room:
                    pending.append(self.pool.submit(_work, self.pickled, function, task))
                else:
                    pending.append(Future())
                    pending[-1].set_result(function(self.analyser, task))
                while pending and (len(pending) > 3 * room or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor:
            raise UdpipeSwapError(
                "a worker died, perhaps for lack of memory: use fewer --workers"
            ) from None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        if self.pool is not None:
            self.children.stop()
            self.pool.shutdown()
