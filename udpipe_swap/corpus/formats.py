"""The table of formats."""

from collections.abc import Callable, Iterable, Iterator

from udpipe_swap.corpus.conllu_format import read_conllu
from udpipe_swap.corpus.json_format import write_json
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import original_text
from udpipe_swap.corpus.tokenized_formats import (
    read_horizontal,
    read_vertical,
    write_horizontal,
    write_vertical,
)

# Raw text needs a tokenizer. The others are read from blocks, a source's name and `verbatim`.
RAW_FORMATS = ("text", "lines")
READERS: dict[str, Callable[[Iterable[str], str, bool], Iterator[Sentence]]] = {
    "horizontal": read_horizontal,
    "vertical": read_vertical,
    "conllu": lambda blocks, source, verbatim: read_conllu(blocks, source),
}
INPUT_FORMATS = (*RAW_FORMATS, *READERS)

WRITERS: dict[str, Callable[[Sentence], str]] = {
    "conllu": Sentence.to_conllu,
    "json": write_json,
    "horizontal": write_horizontal,
    "vertical": write_vertical,
    "text": original_text,
}
