"""`udpipe-swap search`."""

import logging
import sys
from typing import Any

from udpipe_swap.cli.arguments import also_takes
from udpipe_swap.corpus.decoding import check_encoding, suffix_of
from udpipe_swap.errors import UsageError, require_choice
from udpipe_swap.pipeline.any_language import open_analyser
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.plan import STDIO
from udpipe_swap.pipeline.search_reports import (
    DELIMITERS,
    Concordance,
    Frequencies,
    Page,
    Report,
    Sentences,
)
from udpipe_swap.pipeline.searching import NoModels, SearchRun
from udpipe_swap.pipeline.workers import Cores
from udpipe_swap.syntax.search import Request

_FORMATS = (*DELIMITERS, "conllu", "html")
_BY_SUFFIX = {"": "tsv", ".txt": "tsv", ".htm": "html", ".conll": "conllu"}


@also_takes(Options)
def search(
    request: str,
    *files: str,
    count: str | None = None,
    output: str = STDIO,
    output_format: str | None = None,
    encoding: str | None = None,
    workers: int | None = None,
    quiet: bool = False,
    **options: Any,
) -> None:
    """Find the matches of a request in Grew's syntax.

    CoNLL-U is searched as it is. Anything else is parsed first, with --lang and parse's options.
    For example: udpipe-swap search 'pattern { V [upos=VERB]; V -[obj]-> O }' corpus.conllu

    Args:
        request: What to find, such as 'pattern { N [upos=NOUN] } without { N -[det]-> D }'.
        files: Files, which may be .gz or .xz, and folders. With none, or -, standard input.
        count: Keys between commas, such as V.lemma,O.lemma: write how often each combination
            matches, and for two keys also logDice and log-likelihood.
        output: The file to write, in place of standard output.
        output_format: tsv or csv (a concordance, or the counts), conllu (the matching sentences)
            or html (their trees). By default what --output's suffix names, or else tsv.
        encoding: The inputs' encoding, if not UTF-8, or UTF-16 with a byte order mark.
        workers: Processes. The output is the same for any number.
        quiet: Show no progress bar and no warnings.
    """
    if quiet:
        logging.getLogger("udpipe_swap").setLevel(logging.ERROR)
    suffix = suffix_of(output)
    output_format = output_format or _BY_SUFFIX.get(suffix, suffix[1:])
    require_choice("output format", output_format, _FORMATS)
    if encoding is not None:
        check_encoding(encoding)
    report = _report(Request(request), count, output_format, output == STDIO)
    options.setdefault("enhanced", report.request.is_enhanced)
    chosen = Options(**options)
    has_models = chosen.lang or chosen.model or chosen.is_mixed
    analyser = open_analyser(chosen) if has_models else NoModels(chosen)
    writes_on_screen = output == STDIO and sys.stdout.isatty() and not count
    show_progress = sys.stderr.isatty() and not (quiet or writes_on_screen)
    run = SearchRun(report, list(files or [STDIO]), output, output_format, encoding, show_progress)
    run.run(analyser, Cores.choose(analyser, workers))


def _report(request: Request, count: str | None, name: str, is_stream: bool) -> Report[Any]:
    if count and name in DELIMITERS:
        return Frequencies(request, DELIMITERS[name], [key.strip() for key in count.split(",")])
    if count:
        raise UsageError(f"--count writes a table, not {name}: name a .tsv or .csv file")
    if name in DELIMITERS:
        return Concordance(request, DELIMITERS[name], is_stream)
    return Page(request) if name == "html" else Sentences(request)
