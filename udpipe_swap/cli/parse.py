"""`udpipe-swap parse`."""

import logging
import sys

from udpipe_swap.system.process import spare_the_collector


def parse(
    *files: str,
    lang: str | None = None,
    model: str | None = None,
    output: str = "-",
    encoder: str | None = None,
    tokenizer: str | None = None,
    fast: bool = False,
    stanza: str = "pack",
    beam: int | None = None,
    source: str | None = None,
    input_format: str | None = None,
    output_format: str = "conllu",
    split_at_newlines: bool = False,
    expand_mwt: bool = False,
    keep: bool = False,
    confidence: bool = False,
    ranges: bool = False,
    verbatim: bool = False,
    encoding: str | None = None,
    threads: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = "cpu",
    quiet: bool = False,
) -> None:
    """Tokenize, tag and parse text, and write CoNLL-U.

    For example: python -m udpipe_swap.pipeline --lang sv raw.txt

    Args:
        files: The inputs, which may be .gz or .xz. With none, or -, it reads standard input.
        lang: A pretrained pack's language, such as sv or Swedish. It is fetched on first use.
        model: The folder of a pack of your own, in place of --lang.
        output: The file to write, in place of standard output. {} in it stands for each input's
            name without its folder and extension.
        encoder: tags (the default), where Stanza tags and the parser reads its tags; or char or
            xlmr, where tags and lemmas come from the parser's own encoder.
        tokenizer: stanza (the default), native, or xlmr (with --encoder xlmr, if the pack has it).
        fast: The same as --tokenizer native --encoder char.
        stanza: pack (the default) uses the pack's own Stanza models; official uses Stanford's,
            which Stanza downloads.
        beam: Keep this many parses going at once. By default as many as the pack trained with.
        source: Where to fetch a --lang that is not installed, as for download.
        input_format: text, lines (a sentence a line), horizontal, vertical or conllu. By default
            CoNLL-U is recognised, and anything else is text.
        output_format: conllu (the default), json, horizontal, vertical or text.
        split_at_newlines: In text, a line break always ends a sentence.
        expand_mwt: Divide given tokens (horizontal, vertical) into their words.
        keep: Keep every lemma, tag, head and relation that the input gives, and fill in the rest.
        confidence: Write each word's and each sentence's chance of being parsed right.
        ranges: Write each token's place in the input, as TokenRange.
        verbatim: Keep every character but white space exactly as given, as the scorer needs.
        encoding: The inputs' encoding, if not UTF-8, or UTF-16 with a byte order mark.
        threads: Threads for each worker. With neither this nor --workers, all cores are used.
        workers: Processes. The output is the same for any number.
        scheduler: A Dask scheduler's address, whose workers parse the files into --output.
        device: cpu (the default) or cuda, for Stanza and XLM-R.
        quiet: Show no progress bar and no warnings.
    """
    spare_the_collector()
    from udpipe_swap.pipeline.api import choose_options
    from udpipe_swap.pipeline.files import STDIO, Batch
    from udpipe_swap.pipeline.workers import Cores

    if quiet:
        logging.getLogger("udpipe_swap").setLevel(logging.ERROR)
    writes_on_screen = output == STDIO and sys.stdout.isatty()
    show_progress = sys.stderr.isatty() and not (quiet or writes_on_screen)
    options = choose_options(
        lang,
        model,
        encoder=encoder,
        tokenizer=tokenizer,
        fast=fast,
        device=device,
        stanza=stanza,
        beam=beam,
        source=source,
        split_at_newlines=split_at_newlines,
        expand_mwt=expand_mwt,
        keep=keep,
        confidence=confidence,
        ranges=ranges,
        verbatim=verbatim,
    )
    batch = Batch(
        list(files or [STDIO]), output, input_format, output_format, encoding, show_progress
    )
    cores = Cores.choose(options, workers, threads)
    if scheduler:
        from udpipe_swap.pipeline.cluster_run import run_on_cluster

        run_on_cluster(batch, options, scheduler, threads or 1)
    else:
        batch.run(options, cores)
