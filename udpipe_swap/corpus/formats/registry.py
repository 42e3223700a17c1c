"""The table of formats."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from typing import IO, Any, BinaryIO

from udpipe_swap.corpus.decoding import suffix_of, without_compression
from udpipe_swap.corpus.formats.conllu import read_conllu, with_metadata
from udpipe_swap.corpus.formats.json import write_json
from udpipe_swap.corpus.formats.records import Reading, Record, RecordWriter
from udpipe_swap.corpus.formats.tokenized import (
    read_horizontal,
    read_vertical,
    write_horizontal,
    write_vertical,
)
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import original_text


def _later(module: str, name: str) -> Callable[..., Any]:
    """A format's reader or writer, imported when it is used, so that the others start no later."""
    return lambda *given, **named: getattr(import_module(f".{module}", __package__), name)(
        *given, **named
    )


# Raw text needs a tokenizer. The others are read from blocks, a source's name and `verbatim`.
RAW_FORMATS = ("text", "lines")
READERS: dict[str, Callable[[Iterable[str], str, bool], Iterator[Sentence]]] = {
    "horizontal": read_horizontal,
    "vertical": read_vertical,
    "conllu": lambda blocks, source, verbatim: with_metadata(read_conllu(blocks, source)),
}
RECORD_READERS: dict[str, Callable[[Iterable[str], str, Reading], Iterator[Record]]] = {
    "csv": _later("csv", "read_csv"),
    "tsv": partial(_later("csv", "read_csv"), is_tsv=True),
    "jsonl": _later("jsonl", "read_jsonl"),
    "xml": _later("xml", "read_xml"),
    "vrt": _later("vrt", "read_vrt"),
}
# These read a file that they can seek in.
BINARY_READERS: dict[str, Callable[[IO[bytes], str, Reading], Iterator[Record]]] = {
    "xlsx": _later("xlsx", "read_xlsx"),
    "parquet": _later("parquet", "read_parquet"),
}
OTHER_INPUT_NAMES = {"tei": "xml", "json": "jsonl"}
INPUT_FORMATS = (*RAW_FORMATS, *READERS, *RECORD_READERS, *BINARY_READERS, *OTHER_INPUT_NAMES)

# These need only a sentence, so any worker can write.
WRITERS: dict[str, Callable[[Sentence], str]] = {
    "conllu": Sentence.to_conllu,
    "json": write_json,
    "horizontal": write_horizontal,
    "vertical": write_vertical,
    "text": original_text,
}
# These have no place for anything but the text.
BARE_FORMATS = ("horizontal", "vertical", "text")
# Each takes its file, and whether several inputs go into it.
RECORD_WRITERS: dict[str, Callable[[BinaryIO, bool], RecordWriter]] = {
    "text": _later("text", "TextWriter"),
    "xml": _later("xml_writer", "XmlWriter"),
    "tei": _later("xml_writer", "TeiWriter"),
    "vrt": _later("vrt_writer", "VrtWriter"),
    "csv": _later("word_table", "CsvWriter"),
    "tsv": _later("word_table", "TsvWriter"),
    "xlsx": _later("xlsx", "XlsxWriter"),
    "parquet": _later("parquet", "ParquetWriter"),
}
OTHER_OUTPUT_NAMES = {"jsonl": "json"}
OUTPUT_FORMATS = tuple(WRITERS | RECORD_WRITERS | OTHER_OUTPUT_NAMES)

# What each output format's files end in, and the format that each suffix stands for.
SUFFIXES = {name: f".{name}" for name in WRITERS | RECORD_WRITERS}
SUFFIXES |= {"json": ".jsonl", "tei": ".xml"}
SUFFIXES |= dict.fromkeys(("horizontal", "vertical", "text"), ".txt")
BY_SUFFIX = {f".{name}": name for name in ("conllu", "json", *RECORD_WRITERS) if name != "text"}
BY_SUFFIX |= {".jsonl": "json", ".ndjson": "json", ".tab": "tsv", ".xhtml": "xml", ".vert": "vrt"}
BY_SUFFIX |= dict.fromkeys((".conll", ".conllup", ".cupt"), "conllu")


def output_format_for(name: str) -> str:
    if without_compression(name).lower().endswith(".tei.xml"):
        return "tei"
    return BY_SUFFIX.get(suffix_of(name), "conllu")
