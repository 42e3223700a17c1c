"""Parsing many files on a Dask cluster whose workers share this machine's files."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from udpipe_swap.errors import UdpipeSwapError, UsageError
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.files import STDIO, Batch
from udpipe_swap.pipeline.workers import Cores
from udpipe_swap.system.children import Children
from udpipe_swap.system.cluster import connect

# Loading the models takes a moment, so small files travel together.
_TASK_BYTES, _TASKS_A_THREAD = 20_000_000, 3


def _run_each(batches: list[Batch], analyser: Analyser, threads: int) -> list[str]:
    failures = []
    for batch in batches:
        try:
            batch.run(analyser, Cores(1, threads))
        except UdpipeSwapError as error:
            failures.append(str(error))
    return failures


def _task(batches: list[Batch], analyser: Analyser, threads: int) -> list[str]:
    return Children().call("parsing", partial(_run_each, batches, analyser, threads), threads)


def run_on_cluster(batch: Batch, analyser: Analyser, scheduler: str, threads: int) -> None:
    """A task that is lost with its worker is done again; outputs are atomic, so that is safe."""
    if batch.output == STDIO or STDIO in batch.inputs:
        raise UsageError(
            "--scheduler needs input files and --output, such as --output 'out/{}.conllu'"
        )
    batches = [
        replace(
            batch,
            inputs=[str(Path(name).absolute()) for name in inputs],
            output=str(Path(output).absolute()),
            show_progress=False,
        )
        for output, inputs in batch.plan().items()
    ]
    size = sum(Path(name).stat().st_size for name in batch.inputs)
    with connect(scheduler) as client:
        from distributed import KilledWorker

        wanted = max(_TASKS_A_THREAD * sum(client.nthreads().values()), size // _TASK_BYTES + 1)
        count = min(wanted, len(batches))
        tasks = [
            client.submit(_task, batches[n::count], analyser, threads, pure=False)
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
