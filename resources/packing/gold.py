"""Splitting each treebank into what is learnt from, chosen on and scored on."""

import json
import lzma
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from resources.packing.table import Row, Work
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.corpus.tables import read_table
from udpipe_swap.packs.licences import allows_commercial_use, is_non_commercial
from udpipe_swap.packs.pack import language_of
from udpipe_swap.system.files import write_atomically
from udpipe_swap.training.data import hold_out, split_files, treebank_of
from udpipe_swap.training.provenance import source_of
from udpipe_swap.trees.validity import tree_faults

# The same text as ja_gsd; and LinES, which shows how Swedish does away from its training data.
_NEVER_LEARNT = ("ja_gsdluw", "sv_lines")
# Their dev files are large beside their train files.
_ALSO_FROM_DEV = ("hu_szeged", "vi_vtb")
# The same sentences in simplified characters, so that one model reads both.
_MERGED = {"zh_gsdsimp": "zh_gsd"}
_OLD_SWEDISH = "sv_talbanken2015"


@dataclass
class Treebank:
    """`split` says what is learnt from. A `whole` one has all the gold that the peers had."""

    code: str
    source: dict[str, str]
    split: str
    whole: bool
    words: int

    @property
    def language(self) -> str:
        return language_of(self.code)

    @property
    def is_commercial(self) -> bool:
        """The GPL allows such use too, but cannot be joined with the others' ShareAlike."""
        licence = self.source["licence"]
        return allows_commercial_use(licence) and "GNU GPL" not in licence


def _write(work: Work, code: str, split: str, sentences: list[Sentence]) -> None:
    """Only what training and scoring read."""
    for sentence in sentences:
        sentence.comments = ["# newpar"] * (sentence.starts("newpar") or sentence.starts("newdoc"))
        sentence.deps, sentence.empty_nodes = [BLANK] * len(sentence), []
        sentence.misc = [NO_SPACE if NO_SPACE in misc else BLANK for misc in sentence.misc]
        for token in sentence.multiwords:
            token.misc = NO_SPACE if NO_SPACE in token.misc else BLANK
    if sentences:
        work.gold(code).mkdir(parents=True, exist_ok=True)
        text = "".join(sentence.to_conllu() for sentence in sentences)
        work.gold(code, split).write_bytes(lzma.compress(text.encode(), preset=2))


def _read(folder: Path, split: str) -> list[Sentence]:
    return [sentence for path in split_files(folder, split) for sentence in read_conllu_file(path)]


def split_treebank(work: Work, folder: Path, note: str) -> list[Treebank]:
    """Old training data that follows older conventions becomes a treebank of its own."""
    code, source = treebank_of(next(folder.glob("*.conllu*"))), source_of(folder)
    train, dev, test = (_read(folder, split) for split in ("train", "dev", "test"))
    whole, parts = bool(train) and not note, {}
    if former := re.search("licence at \\S+ was ([^;]+)", note):
        train, source = (
            ([], source) if "train from" in note else ([], source | {"licence": former[1]})
        )
    if re.search(r"train from r2\.[0-4]\b", note) and train:
        parts[f"{code}old"], train = (*hold_out(train), [], "an older train file"), []
    if train and (whole or not dev) and code not in _ALSO_FROM_DEV:
        parts[code] = (*((train, dev) if dev else hold_out(train)), test, "train")
    elif dev:
        learnt, dev = hold_out(dev)
        parts[code] = (train + learnt, dev, test, "train and " * bool(train) + "9/10 of dev")
    else:
        cut = len(test) if code == "sv_pud" else len(test) * 3 // 4
        split = "3/4 of test" if cut < len(test) else "test"
        parts[code] = (*hold_out(test[:cut]), test[cut:], split)
    treebanks = []
    for name, (train, dev, test, split) in parts.items():
        train, dev = ([s for s in part if not tree_faults(s.heads)] for part in (train, dev))
        for each, sentences in {"train": train, "dev": dev, "test": test}.items():
            _write(work, name, each, sentences)
        treebanks.append(
            Treebank(name, source, split, whole and name == code, sum(map(len, train)))
        )
    return treebanks


def treebank_folders(data: Path) -> list[tuple[Path, str]]:
    """Each with the note on what it lacks."""
    more = read_table(data / "ud-more" / "manifest.tsv", ["folder", "note"])
    return [(folder, "") for folder in sorted((data / "ud-2.16").iterdir())] + [
        (data / "ud-more" / row["folder"], row["note"]) for _, row in more
    ]


def list_treebanks(work: Work, data: Path, found: list[Treebank]) -> None:
    from resources.packing.talbanken2015 import convert

    treebanks, old = {treebank.code: treebank for treebank in found}, work.folder / "old.conllu"
    if "sv_talbanken" in treebanks:
        convert(str(data / "unlabelled" / "sv_talbanken-train-ud1.conllu"), str(old))
        train, dev = hold_out(read_conllu_file(old))
        _write(work, _OLD_SWEDISH, "train", train)
        _write(work, _OLD_SWEDISH, "dev", dev)
        source, words = treebanks["sv_talbanken"].source, sum(map(len, train))
        treebanks[_OLD_SWEDISH] = Treebank(
            _OLD_SWEDISH, source, "its 2015 annotation", False, words
        )
    for other, code in _MERGED.items():
        for split in ("train", "dev") * (other in treebanks):
            both = [s for name in (code, other) for s in read_conllu_file(work.gold(name, split))]
            _write(work, code, split, both)
    write_atomically(work.folder / "gold.json", json.dumps(list(map(asdict, treebanks.values()))))


def read_treebanks(work: Work) -> dict[str, Treebank]:
    listed = json.loads((work.folder / "gold.json").read_bytes())
    return {entry["code"]: Treebank(**entry) for entry in listed}


def learnable(work: Work) -> list[Treebank]:
    return [t for t in read_treebanks(work).values() if t.code not in (*_NEVER_LEARNT, *_MERGED)]


def treebanks_of_teacher(work: Work, name: str, rows: dict[str, Row]) -> list[Treebank]:
    """Each language's first is the one that the pack follows."""
    chosen = [treebank for treebank in learnable(work) if treebank.is_commercial]
    if name == "multi-nc":
        covered = {treebank.language for treebank in chosen}
        wanted = {code for row in rows.values() if row.teacher == name for code in row.treebanks}
        chosen = [
            treebank
            for treebank in learnable(work)
            if treebank.code in wanted
            or (
                is_non_commercial(treebank.source["licence"])
                and (treebank.whole or treebank.language not in covered)
            )
        ]
    followed = {row.treebanks[0] for row in rows.values()} | {"tr_boun", "la_circse", "no_nynorsk"}
    return sorted(
        chosen,
        key=lambda t: (t.code not in followed, t.is_commercial, t.code.endswith("old"), -t.words),
    )
