"""The table of formats."""

from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from udpipe_swap.corpus.formats.conllu import read_conllu
from udpipe_swap.corpus.formats.csv import read_csv
from udpipe_swap.corpus.formats.json import write_json
from udpipe_swap.corpus.formats.jsonl import read_jsonl
from udpipe_swap.corpus.formats.markup_writers import VrtWriter, XmlWriter
from udpipe_swap.corpus.formats.records import Reading, Record, RecordWriter
from udpipe_swap.corpus.formats.tokenized import (
    read_horizontal,
    read_vertical,
    write_horizontal,
    write_vertical,
)
from udpipe_swap.corpus.formats.vrt import read_vrt
from udpipe_swap.corpus.formats.word_table import CsvWriter, ParquetWriter, TsvWriter
from udpipe_swap.corpus.formats.xml import read_xml
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import original_text

# Raw text needs a tokenizer. The others are read from blocks, a source's name and `verbatim`.
RAW_FORMATS = ("text", "lines")
READERS: dict[str, Callable[[Iterable[str], str, bool], Iterator[Sentence]]] = {
    "horizontal": read_horizontal,
    "vertical": read_vertical,
    "conllu": lambda blocks, source, verbatim: read_conllu(blocks, source),
}
RECORD_READERS: dict[str, Callable[[Iterable[str], str, Reading], Iterator[Record]]] = {
    "csv": read_csv,
    "tsv": read_csv,
    "jsonl": read_jsonl,
    "xml": read_xml,
    "vrt": read_vrt,
}
INPUT_FORMATS = (*RAW_FORMATS, *READERS, *RECORD_READERS)

WRITERS: dict[str, Callable[[Sentence], str]] = {
    "conllu": Sentence.to_conllu,
    "json": write_json,
    "horizontal": write_horizontal,
    "vertical": write_vertical,
    "text": original_text,
}
# Each takes its file, and whether several inputs go into it.
RECORD_WRITERS: dict[str, Callable[[BinaryIO, bool], RecordWriter]] = {
    "xml": XmlWriter,
    "vrt": VrtWriter,
    "csv": CsvWriter,
    "tsv": TsvWriter,
    "parquet": ParquetWriter,
}
OUTPUT_FORMATS = (*WRITERS, *RECORD_WRITERS)
SUFFIXES = {name: f".{name}" for name in OUTPUT_FORMATS}
SUFFIXES |= {"json": ".jsonl", "horizontal": ".txt", "vertical": ".txt", "text": ".txt"}
