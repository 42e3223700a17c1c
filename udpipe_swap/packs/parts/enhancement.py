"""Each treebank's conventions for the enhanced graph, in a pack."""

import json
from collections.abc import Mapping
from pathlib import Path

from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import loading
from udpipe_swap.syntax.enhanced.conventions import Conventions, Rule, Rules

PART, _FILE = "enhancement", "conventions.json"


def save_conventions(folder: Path, treebanks: Mapping[str, Rules | None]) -> None:
    """A treebank with no graph has None, and is left out."""
    learnt = {name: rules for name, rules in treebanks.items() if rules is not None}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _FILE).write_bytes(json.dumps(learnt, ensure_ascii=False, sort_keys=True).encode())


def load_conventions(pack: Pack) -> Conventions:
    """Those of the pack's treebank, or else the default for its language."""
    with loading(pack, PART):
        learnt = json.loads(pack.files(PART)[_FILE].read_bytes()) if pack.has(PART) else {}
        rules = learnt.get(pack.treebank) and {
            question: [Rule(when=dict(rule["when"]), answer=str(rule["answer"])) for rule in own]
            for question, own in learnt[pack.treebank].items()
        }
    return Conventions(pack.language, rules)
