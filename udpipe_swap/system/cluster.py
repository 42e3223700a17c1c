"""A Dask client, for this machine's processes or a scheduler's workers."""

import logging
import tempfile
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

from udpipe_swap.errors import UdpipeSwapError, require_extra

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
# Dask's watch on itself would take a twentieth of a core from the jobs, and nobody reads it here.
_UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.work-stealing-interval": "1s",
}


@contextmanager
def connect(scheduler: str | None, workers: int = 1) -> Iterator[Any]:
    require_extra("cluster", "distributed")
    import dask
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        target: Any = scheduler
        if scheduler is None:
            stack.enter_context(dask.config.set(_UNWATCHED))
            target = stack.enter_context(
                LocalCluster(
                    n_workers=workers,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    # Even with no dashboard it serves pages, and two runs must not collide.
                    dashboard_address="127.0.0.1:0",
                    scheduler_kwargs={"dashboard": False},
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
        try:
            yield client
        except Exception as error:
            if not isinstance(error, CancelledError) and client.status == "running":
                raise
            raise UdpipeSwapError(
                f"the Dask scheduler {scheduler or 'of this run'} was lost: start it, and run the "
                "same command again to go on"
            ) from None
