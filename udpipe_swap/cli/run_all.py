"""`udpipe-swap run-all`, which `run_all.sh` calls."""

import logging
from pathlib import Path
from typing import Any

from udpipe_swap.cli.arguments import also_takes
from udpipe_swap.cli.train import training_order
from udpipe_swap.errors import UdpipeSwapError, UsageError, require_full


@also_takes(training_order)
def run_all(
    ud_dir: str,
    out_dir: str,
    *,
    treebanks: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
    **options: Any,
) -> None:
    """Train on each treebank of a UD release, parse its test set from raw text, and score it.

    If it is stopped, the same command does only what is missing or has new settings.

    Args:
        ud_dir: An unpacked UD release of any version.
        out_dir: The folder for the packs, parses, logs, results.tsv and report.md.
        treebanks: Only these, by code and between commas, such as sv_lines,hu_szeged.
        workers: Treebanks to work on at once. By default one for each core.
        scheduler: A Dask scheduler's address, in place of --workers.
        quiet: Show no progress.
    """
    if workers == 0 or (workers and scheduler):
        raise UsageError("give --workers of at least 1, or --scheduler, but not both")
    require_full("run-all")
    from udpipe_swap.shared_task.run import run_release

    if quiet:
        logging.getLogger("udpipe_swap").setLevel(logging.ERROR)
    codes = treebanks.replace(",", " ").split() if treebanks else []
    outcome = run_release(
        Path(ud_dir), Path(out_dir), training_order(**options), codes, workers, scheduler
    )
    print(outcome.report)
    if outcome.failures:
        raise UdpipeSwapError(f"failed: {', '.join(outcome.failures)}; see {Path(out_dir, 'logs')}")
