"""The treebanks in the data folder: their files, their terms, and what the recipe says of each."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from resources.packing.site import Row, Site
from udpipe_swap.corpus.tables import read_table
from udpipe_swap.packs.licences import allows_commercial_use
from udpipe_swap.packs.pack import language_of
from udpipe_swap.training.data import split_files, treebank_of
from udpipe_swap.training.provenance import UD_HOME, UNKNOWN, source_of

SPLITS = ("train", "dev", "test")
UD_1 = "UD 1.3"


@dataclass(frozen=True)
class TreebankFolder:
    """recipes/packing.toml explains the fields from `learnt` on."""

    code: str
    name: str
    files: dict[str, list[Path]]
    licence: str
    credit: str
    # Whether it has all the gold that the peers had.
    is_whole: bool
    # Where its train file is from, if not from the same release.
    origin: str = ""
    learnt: bool = True
    older: bool = False
    features: bool = True
    doubted_lemmas: bool = False
    infinitive: str = ""
    modals: str = ""
    former_copulas: list[str] = field(default_factory=list)
    continuation: list[str] = field(default_factory=list)
    modern: bool = True
    splits: list[str] = field(default_factory=lambda: list(SPLITS))
    learns_dev: bool = False
    same_text: str = ""
    spaced: bool = False
    unmended: list[str] = field(default_factory=list)
    unanalysed: dict[str, str] = field(default_factory=dict)
    pronoun_suffixes: list[list[str]] = field(default_factory=list)
    second_person: list[str] = field(default_factory=list)
    note: str = ""

    @property
    def language(self) -> str:
        return language_of(self.code)

    @property
    def is_commercial(self) -> bool:
        """The GPL allows such use too, but would bind every pack that learnt from this one."""
        return allows_commercial_use(self.licence) and "GNU GPL" not in self.licence


def _in_folder(folder: Path, note: str) -> TreebankFolder:
    files, source = {split: split_files(folder, split) for split in SPLITS}, source_of(folder)
    code, credit = treebank_of(next(folder.glob("*.conllu*"))), source["credit"]
    if credit == UNKNOWN:
        credit = f"The contributors named at {UD_HOME}{folder.name}"
    release = re.search(r"train from r(2\.\d+)", note)
    former = re.search(r"licence at \S+ was ([^;]+)", note)
    if former and release:
        files["train"], release = [], None
    licence = former[1] if former and "train from" not in note else source["licence"]
    treebank = TreebankFolder(
        code, folder.name, files, licence, credit, bool(files["train"]) and not note
    )
    return replace(treebank, origin=f"UD {release[1]}") if release else treebank


@cache
def _found(data: Path) -> dict[str, TreebankFolder]:
    """A file in ud-train takes the place of the release's own, and one of UD 1 fills a gap."""

    def listed(name: str, *columns: str) -> list[dict[str, str]]:
        path = data / name / "manifest.tsv"
        return [row for _, row in read_table(path, ["folder", *columns])] if path.exists() else []

    found = [_in_folder(folder, "") for folder in sorted((data / "ud-2.16").glob("UD_*"))]
    found += [
        _in_folder(data / "ud-more" / r["folder"], r["note"]) for r in listed("ud-more", "note")
    ]
    treebanks = {treebank.code: treebank for treebank in found}
    for row in listed("ud-train", "licence", "version"):
        other = _in_folder(data / "ud-train" / row["folder"], "")
        licence = re.split("[,(]", row["licence"])[0].strip()
        own = treebanks.get(other.code, replace(other, licence=licence))
        files = {split: other.files[split] or own.files[split] for split in SPLITS}
        treebanks[own.code] = replace(own, files=files, is_whole=False, origin=row["version"])
    for code, own in treebanks.items():
        folder = data / "ud-1.3" / own.name
        if folder.exists() and not own.files["train"]:
            files = own.files | {"train": split_files(folder, "train")}
            treebanks[code] = replace(own, files=files, origin=UD_1)
    return treebanks


def read_treebanks(site: Site) -> dict[str, TreebankFolder]:
    settings = site.settings["treebanks"]
    return {code: replace(own, **settings.get(code, {})) for code, own in _found(site.data).items()}


def treebanks_of(site: Site, row: Row) -> list[TreebankFolder]:
    """Among many languages, each one's first is the one that the pack follows."""
    known = read_treebanks(site)
    if row.treebanks:
        return [known[code] for code in row.treebanks]
    chosen = [
        own for own in known.values() if own.learnt and own.is_commercial == row.is_commercial
    ]
    if not row.is_commercial:
        chosen = [own for own in chosen if "GNU GPL" not in own.licence]
    followed = [own.treebanks[0] for own in site.rows.values() if own.treebanks]
    order = {code: place for place, code in enumerate(followed + site.settings["followed"])}
    return sorted(
        chosen,
        key=lambda own: (order.get(own.code, len(order)), not own.files["test"], -_size(own)),
    )


def _size(treebank: TreebankFolder) -> int:
    return sum(path.stat().st_size for paths in treebank.files.values() for path in paths)
