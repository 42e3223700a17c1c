"""A Dask client, for this machine's processes or a scheduler's workers."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from udpipe_swap.errors import UdpipeSwapError, require_extra

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10


@contextmanager
def connect(scheduler: str | None, workers: int = 1) -> Iterator[Any]:
    require_extra("cluster", "distributed")
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        target: Any = scheduler
        if scheduler is None:
            target = stack.enter_context(
                LocalCluster(
                    n_workers=workers,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    memory_limit=0,
                    silence_logs=logging.CRITICAL,
                    local_directory=stack.enter_context(tempfile.TemporaryDirectory()),
                )
            )
        try:
            client = stack.enter_context(Client(target, timeout=_CONNECT_SECONDS))
        except (OSError, ValueError) as error:
            raise UdpipeSwapError(f"no Dask scheduler answers at {scheduler}: {error}") from None
        if not client.nthreads():
            log.warning("%s has no workers yet: waiting for `dask worker`", scheduler)
        yield client
