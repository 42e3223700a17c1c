"""A pack's text for its teacher to label: a file for each genre, without what is held out."""

import json
import lzma
import random
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import regex

from resources.packing.gold import gold_step, read_gold
from resources.packing.site import Row, Site
from resources.packing.steps import Step, checksums
from resources.packing.treebanks import TreebankFolder, read_treebanks
from udpipe_swap.corpus.decoding import read_blocks
from udpipe_swap.corpus.tables import read_table
from udpipe_swap.model.orthography import plain
from udpipe_swap.packs.licences import Credit, is_non_commercial

CREDITS = "credits.json"
# A line that shares so many words in a row with a held-out sentence is left out.
_SHARED_WORDS = 7
_WORD, _SENTENCE_END = regex.compile(r"[\p{L}\p{M}\p{N}]+"), regex.compile("(?<=[.?!。？！।])")
_EUROPARL = {"genre": "parliament", "licence": "PD", "credit": "Philipp Koehn"}


def text_step(site: Site, row: Row) -> Step:
    manifest = read_table(
        site.data / "text" / "manifest.tsv", ["file", "genre", "licence", "credit"]
    )
    listed = {site.data / "text" / entry["file"]: entry for _, entry in manifest}
    named = [site.data / name for name in row.text]
    files = {path: entry for path, entry in listed.items() if path.parent in named}
    files |= {path: _EUROPARL for path in named if path.name.endswith("europarl.txt")}
    related = [own for own in read_treebanks(site).values() if own.language == row.language]
    gold = {own.code: gold_step(site, own.code) for own in related}
    others = [own for own in related if own.code not in row.treebanks and _may_lend(own, row)]
    read = [*files, Path(__file__), *([site.exclude] if site.exclude else [])]
    inputs = [checksums(read), [*files.values()], [o.code for o in others], site.settings["genres"]]
    make = partial(_gather, site, row.language, files, others, gold)
    folder = site.work / "text" / row.student
    return Step(f"text of {row.student}", folder, inputs, make, [*gold.values()], lambda _: 0.5)


def _may_lend(treebank: TreebankFolder, row: Row) -> bool:
    is_allowed = not row.is_commercial and is_non_commercial(treebank.licence)
    return treebank.learnt and treebank.modern and (treebank.is_commercial or is_allowed)


def marks_of(text: str, language: str) -> Iterator[str]:
    """The letters of each sentence in a line, and of each run of words."""
    text = plain(text.lower(), language)
    for sentence in (text, *_SENTENCE_END.split(text)):
        if letters := "".join(_WORD.findall(sentence)):
            yield letters
    words = _WORD.findall(text)
    for start in range(len(words) - _SHARED_WORDS + 1):
        yield "".join(words[start : start + _SHARED_WORDS])


def _lines(path: Path) -> list[str]:
    text = "".join(read_blocks(path))
    if not path.name.endswith("europarl.txt"):
        return text.splitlines()
    # NLTK's sample is tokenized, and does not tell opening quotation marks from closing ones.
    text = regex.sub(r"(?<=\w) ?' (?=\w)", "'", regex.sub(r" (?=[,.;:?!)])|(?<=\() ", "", text))
    return [line for line in text.splitlines() if '"' not in line]


def _gather(
    site: Site,
    language: str,
    files: dict[Path, dict[str, str]],
    others: list[TreebankFolder],
    gold: dict[str, Step],
    folder: Path,
) -> None:
    genres: dict[str, list[str]] = defaultdict(list)
    credits: list[Credit] = []
    for path, entry in files.items():
        kinds = site.settings["genres"].items()
        genre = next(name for name, pattern in kinds if regex.search(pattern, entry["genre"]))
        genres[genre] += _lines(path)
        terms = {key: entry[key] for key in ("licence", "credit")}
        credits.append({"kind": "text", "name": path.name.partition(".")[0]} | terms)
    for own in others:
        genres["treebanks"] += [s.text for s in read_gold(gold[own.code].folder, own.code, "train")]
        credits.append(
            {"kind": "text", "name": own.name, "licence": own.licence, "credit": own.credit}
        )
    held_out = _lines(site.exclude) if site.exclude else []
    for code, step in gold.items():
        held_out += [
            s.text for split in ("dev", "test") for s in read_gold(step.folder, code, split)
        ]
    forbidden = {mark for text in held_out for mark in marks_of(text, language)}
    for genre, lines in genres.items():
        kept = [line for line in lines if forbidden.isdisjoint(marks_of(line, language))]
        # So that its start, which is all that may be labelled, has some of each source.
        random.Random(0).shuffle(kept)
        text = "".join(f"{line}\n" for line in kept)
        (folder / f"{genre}.txt.xz").write_bytes(lzma.compress(text.encode(), preset=1))
    (folder / CREDITS).write_text(json.dumps(credits))
