"""Putting a scored pack in the repository, with its card."""

import json
import shutil

from resources.packing.gold import read_treebanks
from resources.packing.table import RESOURCES, Work, read_rows
from udpipe_swap.packs import assembly, publishing
from udpipe_swap.packs.catalogue import BUNDLED
from udpipe_swap.packs.pack import Pack
from udpipe_swap.system.files import write_atomically

MODELS = RESOURCES / "models"
_LITTLE_GOLD = 40_000


def _notes(work: Work, name: str) -> str:
    row, known = read_rows().get(name), read_treebanks(work)
    if row is None:
        return (
            "It learnt from a sample of each treebank above, over a frozen XLM-R. Where a treebank "
            "had no train file at hand, it learnt from most of its dev file; or from three "
            "quarters of its test file, and is then scored on the last quarter. Each language's "
            "scores and split are in resources/results/languages.tsv."
        )
    used = [known[code] for code in row.treebanks]
    gold = "; ".join(f"{t.words:,} words of `{t.code}` ({t.split})" for t in used)
    notes = [f"Its gold is {gold}. The other text is model-labelled, by the teacher named above."]
    if row.keeps_front_end:
        notes.append("Its tokenizers and Stanza's tagger are those of its pack of format 1.")
    if sum(treebank.words for treebank in used) < _LITTLE_GOLD:
        notes.append("That is little gold, so the teacher and the text carry much of it.")
    if "test" in used[0].split:
        notes.append("It is scored on the last quarter of the test file, which it did not see.")
    return " ".join(notes)


def release(work: Work, name: str) -> None:
    pack = Pack.open(work.finished(name))
    paths = [] if pack.is_multilingual else (work.folder / "scores" / name).glob("*.json")
    scores = {
        f"test, from raw text ({path.stem})": json.loads(path.read_bytes())
        for path in sorted(paths, key=lambda path: path.stem != pack.treebank)
    }
    command = f"python -m resources.packing DATA WORK --packs {name}"
    pack.manifest.update(scores=scores, notes=_notes(work, name), command=command)
    assembly.write_manifest(pack)
    publishing.write_card_and_licence(pack, name)
    if (BUNDLED / name).exists():
        aside = BUNDLED / f".{name}"
        shutil.rmtree(aside, ignore_errors=True)
        copy = Pack.open(shutil.copytree(pack.folder, aside / "new"))
        assembly.swap_in(copy, BUNDLED / name, aside / "former")
        aside.rmdir()
    else:
        publishing.publish(pack, name, MODELS)
        write_atomically(MODELS / f"{name}.md", publishing.model_card(pack, name))
