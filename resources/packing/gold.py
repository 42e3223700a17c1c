"""Splitting a treebank into what is learnt from, chosen on and scored on."""

import json
import lzma
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from resources.packing import conventions, mending, persons, ud1
from resources.packing.site import Site
from resources.packing.steps import Step, checksums
from resources.packing.treebanks import SPLITS, UD_1, TreebankFolder, read_treebanks
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.training.data import hold_out, thinned
from udpipe_swap.trees.validity import tree_faults

# A train file in older conventions is a treebank of its own, with this after its code.
OLDER = "old"
_SUMMARY = "gold.json"
# So many words of a train file join a dev set that is only a tenth of a dev file.
_MORE_DEV_WORDS = 4000
Splits = dict[str, list[Sentence]]


def gold_step(site: Site, code: str) -> Step:
    known, renamed = read_treebanks(site), site.settings["renamed"]
    both = [known[code]] + ([known[known[code].same_text]] if known[code].same_text else [])
    files = [path for own in both for paths in own.files.values() for path in paths]
    sources = __file__, conventions.__file__, mending.__file__, persons.__file__, ud1.__file__
    rules = checksums([Path(source) for source in sources])
    inputs = [[asdict(own) | {"files": None} for own in both], checksums(files), renamed, rules]
    folder = site.work / "gold" / both[0].name
    return Step(f"gold of {code}", folder, inputs, partial(_prepare, both, renamed))


def gold_file(folder: Path, code: str, split: str) -> Path:
    return folder / f"{code}-ud-{split}.conllu.xz"


def read_gold(folder: Path, code: str, split: str) -> list[Sentence]:
    path = gold_file(folder, code, split)
    return read_conllu_file(path) if path.exists() else []


def summary(folder: Path) -> dict[str, Any]:
    """How many `words` are learnt from, and what they are: `learnt_from`."""
    return dict(json.loads((folder / _SUMMARY).read_bytes()))


def _split(treebank: TreebankFolder) -> tuple[Splits, str]:
    train, dev, test = (
        [
            s
            for path in treebank.files[split] * (split in treebank.splits)
            for s in read_conllu_file(path)
        ]
        for split in SPLITS
    )
    if treebank.origin == UD_1:
        ud1.to_ud2(train)
    if treebank.infinitive:
        conventions.stems_to_infinitives(train + dev + test, treebank.infinitive, treebank.language)
    conventions.raise_copulas(train, treebank.former_copulas)
    conventions.divide_at_spaces(train, treebank.continuation)
    older, train = (train, []) if treebank.older and dev else ([], train)
    names = ["train"] * bool(train) + ["an older train file"] * bool(older)
    if dev and (not treebank.is_whole or treebank.learns_dev):
        learnt, dev = hold_out(dev)
        held = (
            thinned(train, min(_MORE_DEV_WORDS, sum(map(len, train)) / 30))
            if treebank.origin
            else []
        )
        conventions.follow_lemmas(train, learnt)
        if treebank.modals:
            conventions.raise_modals(train, treebank.modals, learnt)
        is_held = set(map(id, held))
        train, dev = [s for s in train if id(s) not in is_held] + learnt, dev + held
        names.append("9/10 of dev")
    elif not dev and train:
        train, dev = hold_out(train)
    elif not dev:
        cut = len(test) * 3 // 4
        (train, dev), test = hold_out(test[:cut]), test[cut:]
        names.append("3/4 of test")
    return {"train": train, "dev": dev, "test": test, OLDER: older}, " and ".join(names)


def _prepare(treebanks: list[TreebankFolder], renamed: dict[str, str], folder: Path) -> None:
    treebank, (splits, learnt_from) = treebanks[0], _split(treebanks[0])
    for other in treebanks[1:]:
        splits |= {n: splits[n] + own for n, own in _split(other)[0].items() if n != "test"}
    for sentence in splits[OLDER] * (not treebank.features):
        sentence.feats = [BLANK] * len(sentence)
    if treebank.doubted_lemmas:
        mending.blank_doubtful_lemmas(splits["train"], treebank.language)
    mending.analyse_like(splits["train"], treebank.unanalysed)
    for sentence in [s for own in splits.values() for s in own] * treebank.spaced:
        sentence.misc[-1] = BLANK
    for name in ("train", "dev", OLDER):
        trees = [sentence for sentence in splits[name] if not tree_faults(sentence.heads)]
        splits[name] = mending.with_allowed_labels(trees, treebank.language, renamed)
        if name != "dev":
            mending.mend(splits[name], treebank.language, treebank.unmended)
    words = sum(len(sentence) for sentence in splits["train"] + splits[OLDER])
    splits["train"] += persons.in_other_persons(splits["train"], treebank.pronoun_suffixes)
    for name in ("train", OLDER):
        splits[name] += persons.in_second_person(splits[name], treebank.second_person)
    for name, sentences in splits.items():
        code, split = (treebank.code + OLDER, "train") if name == OLDER else (treebank.code, name)
        if sentences:
            text = "".join(_bare(sentence).to_conllu() for sentence in sentences)
            gold_file(folder, code, split).write_bytes(lzma.compress(text.encode(), preset=1))
    (folder / _SUMMARY).write_text(json.dumps({"words": words, "learnt_from": learnt_from}))
    terms = f"License: {treebank.licence}\nContributors: {treebank.credit}\n"
    (folder / "README.md").write_text(terms, "utf-8")


def _bare(sentence: Sentence) -> Sentence:
    """With only what training and scoring read."""
    sentence.comments = ["# newpar"] * (sentence.starts("newpar") or sentence.starts("newdoc"))
    sentence.misc = [NO_SPACE if NO_SPACE in misc else BLANK for misc in sentence.misc]
    for token in sentence.multiwords:
        token.misc = NO_SPACE if NO_SPACE in token.misc else BLANK
    return sentence
