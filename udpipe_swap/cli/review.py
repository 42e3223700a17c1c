"""`udpipe-swap review`."""

from itertools import chain
from pathlib import Path
from typing import Any

from udpipe_swap.cli.arguments import also_takes
from udpipe_swap.cli.sentences import protect_inputs, read_sentences, write_parts
from udpipe_swap.corpus.formats.registry import BY_SUFFIX
from udpipe_swap.corpus.tables import BYTE_ORDER_MARK
from udpipe_swap.errors import UsageError
from udpipe_swap.packs.pack import language_of
from udpipe_swap.pipeline import doubts
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.pipeline.review import as_page, as_table


@also_takes(Options, "lang", "model", "encoder", "source", "device")
def review(file: str = "-", *, output: str = "-", **options: Any) -> None:
    """List what to look at first in a CoNLL-U file.

    A parse made with --confidence is ranked by that. In any other file, a model ranks the heads,
    relations and tags that it disputes, and proposes its own; then come those it is unsure of.

    Args:
        file: The CoNLL-U file. With none, or -, it reads standard input.
        output: A .tsv or .csv file, with a row a word; or an .html page with the trees.
    """
    protect_inputs(output, file)
    suffix = Path(output).suffix.lower()
    if BY_SUFFIX.get(suffix, "tsv") not in ("csv", "tsv"):
        raise UsageError(f"review writes .tsv, .csv or .html, not {suffix}")
    rest = read_sentences(file)
    first = next(rest)
    sentences, has_model = chain([first], rest), "lang" in options or "model" in options
    if first[0].confidence is not None:
        items = doubts.by_confidence(sentences)
    else:
        treebank, is_named, _ = Path(file).name.partition("-ud-")
        language = first.comment("lang") or (is_named and language_of(treebank))
        if not has_model and not language:
            raise UsageError(f"{file} has no confidence of its own: give --lang or --model")
        chosen = options if has_model else options | {"lang": language}
        items = doubts.by_model(sentences, PackModels(Options(**chosen)).annotator)
    is_page = suffix in (".html", ".htm")
    parts = as_page(items) if is_page else as_table(items, "\t,"[suffix == ".csv"])
    write_parts(output, chain([BYTE_ORDER_MARK] * (suffix == ".csv"), parts))
