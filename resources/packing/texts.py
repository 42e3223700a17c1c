"""Gathering a language's text for its teacher to label, without what is held out."""

import json
import lzma
import re
from collections.abc import Iterator
from pathlib import Path

from resources.packing.gold import learnable, read_treebanks
from resources.packing.table import Row, Work
from udpipe_swap.corpus.decoding import read_blocks
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.tables import read_table
from udpipe_swap.packs.licences import is_non_commercial
from udpipe_swap.system.files import write_atomically

SOURCES = "sources.json"
_SHARED_WORDS, _FROM_A_RELATIVE, _FROM_EUROPARL = 7, 70_000, 150_000
_EUROPARL = {"kind": "text", "name": "Europarl", "licence": "PD", "credit": "Philipp Koehn"}
# Centuries-old language, and transcripts with no capitals or punctuation.
_UNLIKE_TODAY = ("it_old", "ro_nonstandard", "ro_nonstandardold", "en_atis", "la_llct")


def _fingerprints(text: str) -> Iterator[str]:
    """The letters of each sentence in a line, and of each run of words."""
    # Editions of Latin differ in these letters.
    text = text.lower().replace("j", "i").replace("v", "u")
    for sentence in (text, *re.split("(?<=[.?!。？！])", text)):
        if letters := re.sub(r"\W", "", sentence):
            yield letters
    words = re.findall(r"\w+", text)
    for start in range(len(words) - _SHARED_WORDS + 1):
        yield "".join(words[start : start + _SHARED_WORDS])


def _europarl(text: str) -> list[str]:
    """NLTK's sample is tokenized."""
    text = re.sub(r"(?<=\w) ?' (?=\w)", "'", re.sub(r" (?=[,.;:?!)])|(?<=\() ", "", text))
    lines = [line for line in text.splitlines() if '"' not in line]
    return lines[:: len(text.split()) // _FROM_EUROPARL + 1]


def _texts(work: Work, data: Path, row: Row) -> Iterator[tuple[str, list[str], dict[str, str]]]:
    manifest = read_table(data / "text" / "manifest.tsv", ["file", "licence", "credit"])
    for _, entry in manifest:
        path = data / "text" / entry["file"]
        if path.parent.relative_to(data).as_posix() in row.text:
            name, terms = path.name.partition(".")[0], {k: entry[k] for k in ("licence", "credit")}
            yield (
                name,
                "".join(read_blocks(path)).splitlines(),
                {"kind": "text", "name": name} | terms,
            )
    for path in (data / name for name in row.text if name.endswith("europarl.txt")):
        yield "europarl", _europarl("".join(read_blocks(path))), _EUROPARL
    for treebank in learnable(work):
        is_allowed = treebank.is_commercial or (
            row.licence != "commercial" and is_non_commercial(treebank.source["licence"])
        )
        is_other = treebank.code not in (*row.treebanks, *_UNLIKE_TODAY)
        if treebank.language == row.language and is_allowed and is_other:
            sentences = read_conllu_file(work.gold(treebank.code, "train"))
            lines = [s.text for s in sentences[:: treebank.words // _FROM_A_RELATIVE + 1]]
            yield treebank.code, lines, treebank.source | {"kind": "text"}


def gather_text(work: Work, data: Path, row: Row, excluded: list[str]) -> None:
    folder, sources = work.text(row.language), []
    if (folder / SOURCES).exists():
        return
    held_out = excluded + [
        sentence.text
        for treebank in read_treebanks(work).values()
        for path in (work.gold(treebank.code, split) for split in ("dev", "test"))
        if treebank.language == row.language and path.exists()
        for sentence in read_conllu_file(path)
    ]
    forbidden = {mark for text in held_out for mark in _fingerprints(text)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines, source in _texts(work, data, row):
        kept = "".join(f"{line}\n" for line in lines if forbidden.isdisjoint(_fingerprints(line)))
        (folder / f"{name}.txt.xz").write_bytes(lzma.compress(kept.encode(), preset=2))
        sources.append(source)
    write_atomically(folder / SOURCES, json.dumps(sources))
