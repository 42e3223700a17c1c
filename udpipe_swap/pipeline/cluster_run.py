"""Parsing many files on a Dask cluster whose workers share this machine's files."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from udpipe_swap.errors import UdpipeSwapError, UsageError
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.files import FileRun
from udpipe_swap.pipeline.plan import STDIO, FileJob
from udpipe_swap.pipeline.workers import Cores
from udpipe_swap.system.children import Children
from udpipe_swap.system.cluster import connect

# Loading the models takes a moment, so small files travel together.
_TASK_BYTES, _TASKS_A_THREAD = 20_000_000, 3


def _failures(batch: FileRun, jobs: list[FileJob], analyser: Analyser, threads: int) -> list[str]:
    return list(map(str, batch.failures(jobs, analyser, Cores(1, threads))))


def _task(batch: FileRun, jobs: list[FileJob], analyser: Analyser, threads: int) -> list[str]:
    return Children().call("parsing", partial(_failures, batch, jobs, analyser, threads), threads)


def run_on_cluster(batch: FileRun, analyser: Analyser, scheduler: str, threads: int) -> None:
    """A task that is lost with its worker is done again; outputs are atomic, so that is safe."""
    if batch.output == STDIO or STDIO in batch.inputs:
        raise UsageError("--scheduler needs input files and --output, such as --output FOLDER")
    batch = replace(
        batch,
        inputs=[str(Path(name).absolute()) for name in batch.inputs],
        output=os.path.join(Path.cwd(), batch.output),  # noqa: PTH118 (it keeps a last slash)
        show_progress=False,
    )
    jobs = batch.plan(analyser)
    size = sum(job.status.st_size for job in jobs if job.status)
    with connect(scheduler) as client:
        from distributed import KilledWorker

        wanted = max(_TASKS_A_THREAD * sum(client.nthreads().values()), size // _TASK_BYTES + 1)
        count = min(wanted, len({job.output for job in jobs}))
        tasks = [
            client.submit(_task, batch, jobs[n::count], analyser, threads, pure=False)
            for n in range(count)
        ]
        failures = []
        for task in tasks:
            try:
                failures += task.result()
            except KilledWorker:
                failures.append(
                    "each worker that took one of the tasks died: some outputs are missing"
                )
    if failures:
        raise UdpipeSwapError("\n".join(failures))
