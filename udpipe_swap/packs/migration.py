"""What earlier releases stored, in today's shape. Nothing else knows of an older one.

A pack may hold parts of several releases, so each is known by its shape, and not by a version.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.model.design import labeller_for
from udpipe_swap.model.lemmas.stored import StoredLemmatizer
from udpipe_swap.model.orthography import always_capitalised
from udpipe_swap.model.stored import TREEBANK_BIASES
from udpipe_swap.tokenization.divisions import VERDICTS

Json = dict[str, Any]

_RENAMED = {
    "early_traits": "early_features",
    "foresight": "lookahead",
    "habits": "treebank_biases",
    "lemma_traits": "lemma_features",
    "segmenter": "native_tokenizer",
    "trait_vectors": "feature_vectors",
    "trait_weights": "feature_weights",
    "trait_width": "feature_width",
    "traits": "features",
}
# The settings that later releases added, with the values at which they change nothing.
_ADDED_SETTINGS: Json = {
    "augmented_share": 0,
    "crossing_share": 0,
    "epoch_words": 0,
    "frozen": False,
    "hints": 0,
    "patience": 0,
    "stanza.rounded": False,
    "tokenizer_words": 0,
    "treebank_words": 0,
    "storage": {"matrix_bits": 8, "table_bits": 8, "words": 30_000, "pieces": 40_000},
}
# Format 1 was trained with only the large network.
FORMER_DEFAULTS = {"size": "large"}


def _renamed(named: Mapping[str, Any]) -> Json:
    """The keys may be dotted paths."""
    return {
        ".".join(_RENAMED.get(part, part) for part in name.split(".")): value
        for name, value in named.items()
    }


def settings(recorded: Json) -> Json:
    """A part's, as its manifest has them."""
    return _renamed(recorded)


def lemmatizes_by_stanza(manifest: Json) -> bool:
    """Format 1 did so after Stanza's tagger, and its network can be three points the worse."""
    return manifest["format_version"] == 1 and "stanza-lemmatizer" in manifest["parts"]


def parser(
    design: Json, tensors: Tensors, files: dict[str, Path]
) -> tuple[Json, Tensors, StoredLemmatizer | None]:
    """Up to format 2, the parser's network also ranked the edit scripts that made its lemmas."""
    if "scripts" not in design["vocabulary"]:
        return design, tensors, None
    shape, vocabulary, tensors = map(_renamed, (design["shape"], design["vocabulary"], tensors))
    implied: Json = {"labeller": labeller_for(design["system"]), "language": "", "treebank": 0}
    design = implied | {"encoder": "xlmr" if shape["context_width"] else "char"} | design
    del shape["lemma_hidden"]
    scripts, seen = vocabulary.pop("scripts"), vocabulary.pop("lemmas")
    own = {name: tensors.pop(name) for name in [*tensors] if "lemma_" in name}
    own |= {name: tensor for name, tensor in tensors.items() if name.startswith("speller.")}
    inventories = vocabulary.get("inventories", {})
    if inventories:
        *_, numbers, seen = inventories[vocabulary["treebanks"][design["treebank"]]]
        scripts, bias = [scripts[number] for number in numbers], "lemma_hidden.bias"
        own |= {name: own[name][numbers] for name in ("lemma_output.weight", "lemma_output.bias")}
        own[bias] = own[bias] + own.pop(f"{TREEBANK_BIASES}lemma_hidden")[design["treebank"]]
    words = zip([key.partition("\t")[0] for key in seen], seen.values(), strict=True)
    vocabulary["capitalised"] = capitalised = always_capitalised(words, design["language"])
    vocabulary["inventories"] = {name: (*i[:2], capitalised) for name, i in inventories.items()}
    about = {"guesser": "network", "language": design["language"], "seen": seen, "shape": shape}
    about |= {"scripts": scripts, "features": [*vocabulary["features"]]}
    dictionary = files["dictionary.txt"].read_bytes() + b"\n" if "dictionary.txt" in files else b""
    lemmatizer = StoredLemmatizer(about, own, {"genders": dictionary.lstrip(b"\n").decode()})
    design |= {"shape": shape, "vocabulary": vocabulary}
    return design, tensors, lemmatizer if seen else None


def tokenizer(description: Json, tensors: Tensors) -> tuple[Json, Tensors]:
    """Up to format 2, no score chose among the rules that divide a token, and no list was read."""
    if "words" in description:
        return description, tensors

    def entry(tables: Json) -> Json:
        # The longest affix won, an ending before a start, and never both. Starts were mirrored.
        endings = [[a, *rule, len(a) - 100] for a, rule in tables["endings"].items()]
        starts = [
            [a[::-1], [part[::-1] for part in parts[::-1]], is_multiword, len(a) - 100.5]
            for a, (parts, is_multiword) in tables["starts"].items()
        ]
        return {
            "merges_letters": False,
            "simplified": ["", ""],
            "tokens": tables["tokens"],
            "floor": -1000,
            "starts": starts,
            "endings": endings,
            "enclitics": [],
        }

    # Format 1 has one treebank, and its transformer reads atoms as the parser's reads words.
    is_first = "treebanks" not in description
    tables = [description] if is_first else description["divisions"]
    tensors = tensors | {f"words.{n}.weights": np.zeros(1) for n in range(len(tables))}
    tensors["verdicts"] = np.zeros((VERDICTS, tensors["contexts"].shape[1]))
    names = description.get("treebanks", [])
    return {
        "treebanks": names,
        "words": [*map(entry, tables)],
        "reads_all_layers": is_first,
    }, tensors


def checkpoint(saved: Json) -> Json:
    """An earlier one keeps its weights and its epoch, and its optimiser gathers momentum anew."""
    if "course" in saved:
        return saved
    weights = {
        name.removeprefix("network."): values
        for name, values in _renamed(saved["weights"]).items()
        if "lemma_" not in name and name != "remembered"
    }
    return {"weights": weights, "course": {"epoch": saved["epoch"]}, "optimisers": [], "memory": []}


def former_fingerprint(record: Json) -> str:
    """What both earlier releases would have called a part that is made as `record` says."""
    former_names = {new: old for old, new in _RENAMED.items()}

    def as_released(table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        former = {}
        for name, value in table.items():
            if (name, value) not in _ADDED_SETTINGS.items():
                former[former_names.get(name, name)] = as_released(value)
            if name == "tag_hidden":
                former["lemma_hidden"] = {128: 128, 160: 192}.get(value, value)
            if name == "pieces":
                former["scripts"] = 2000
        return former

    own = {
        name: value for name, value in record.items() if name in ("settings", "data", "max_words")
    }
    own |= {"settings": as_released(own["settings"])} if "settings" in own else {}
    return hashlib.sha256(json.dumps(own).encode()).hexdigest()
