"""`udpipe-swap parse`."""

import logging
import sys
from typing import Any

from udpipe_swap.cli.arguments import also_takes
from udpipe_swap.pipeline.analyser import Analyser
from udpipe_swap.pipeline.files import STDIO, Batch
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.workers import Cores
from udpipe_swap.system.process import spare_the_collector


@also_takes(Options)
def parse(
    *files: str,
    output: str = STDIO,
    output_format: str = "conllu",
    encoding: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
    **options: Any,
) -> None:
    """Tokenize, tag and parse text, and write CoNLL-U.

    For example: python -m udpipe_swap.pipeline --lang sv raw.txt

    Args:
        files: The inputs, which may be .gz or .xz. With none, or -, it reads standard input.
        output: The file to write, in place of standard output. {} in it stands for each input's
            name without its folder and extension.
        output_format: conllu (the default), json, horizontal, vertical or text.
        encoding: The inputs' encoding, if not UTF-8, or UTF-16 with a byte order mark.
        workers: Processes. The output is the same for any number.
        scheduler: A Dask scheduler's address, whose workers parse the files into --output.
        quiet: Show no progress bar and no warnings.
    """
    spare_the_collector()
    if quiet:
        logging.getLogger("udpipe_swap").setLevel(logging.ERROR)
    writes_on_screen = output == STDIO and sys.stdout.isatty()
    show_progress = sys.stderr.isatty() and not (quiet or writes_on_screen)
    analyser = Analyser(Options(**options))
    batch = Batch(list(files or [STDIO]), output, output_format, encoding, show_progress)
    cores = Cores.choose(analyser, workers)
    if scheduler:
        from udpipe_swap.pipeline.cluster_run import run_on_cluster

        run_on_cluster(batch, analyser, scheduler, analyser.options.threads or 1)
    else:
        batch.run(analyser, cores)
