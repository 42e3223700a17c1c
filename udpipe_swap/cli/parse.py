"""`udpipe-swap parse`."""

import logging
import sys
from typing import Any

from udpipe_swap.cli.arguments import also_takes
from udpipe_swap.pipeline.any_language import open_analyser
from udpipe_swap.pipeline.files import FileRun
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.plan import STDIO
from udpipe_swap.pipeline.workers import Cores


@also_takes(Options)
def parse(
    *files: str,
    output: str = STDIO,
    output_format: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    encoding: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
    **options: Any,
) -> None:
    """Tokenize, tag and parse text, and write CoNLL-U.

    For example: python -m udpipe_swap.pipeline --lang sv raw.txt

    Args:
        files: Files, which may be .gz or .xz, and folders. With none, or -, standard input.
        output: The file to write, in place of standard output, or a folder for a file an input.
            {} in it stands for each input's name without its extension.
        output_format: conllu, json (or jsonl), horizontal, vertical, text, xml, tei or vrt; or a
            table of words, as csv, tsv, xlsx or parquet. By default what --output's suffix names,
            or else conllu.
        resume: Skip each input whose output was made from the same content, pack and options.
        overwrite: In an output folder, also replace files that were changed or put there by hand.
        encoding: The inputs' encoding, if not UTF-8, or UTF-16 with a byte order mark.
        workers: Processes. The output is the same for any number.
        scheduler: A Dask scheduler's address, whose workers parse the files into --output.
        quiet: Show no progress bar and no warnings.
    """
    if quiet:
        logging.getLogger("udpipe_swap").setLevel(logging.ERROR)
    writes_on_screen = output == STDIO and sys.stdout.isatty()
    show_progress = sys.stderr.isatty() and not (quiet or writes_on_screen)
    analyser = open_analyser(Options(**options))
    inputs = list(files or [STDIO])
    batch = FileRun(inputs, output, output_format, encoding, show_progress, resume, overwrite)
    cores = Cores.choose(analyser, workers)
    if scheduler:
        from udpipe_swap.pipeline.cluster_run import run_on_cluster

        run_on_cluster(batch, analyser, scheduler, analyser.options.threads or 1)
    else:
        batch.run(analyser, cores)
