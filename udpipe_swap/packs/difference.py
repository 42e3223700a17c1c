"""A tuned XLM-R pack as its difference from the multilingual one, which is a twentieth of its size.

A hidden weight's change is kept as its sign, with a size a line, as in BitDelta (Liu et al., 2024).
The lemmatizer, and mostly the tokenizers, are borrowed. A download puts the whole pack together.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from udpipe_swap.errors import PackError
from udpipe_swap.kernels.arrays import Tensors
from udpipe_swap.packs import assembly
from udpipe_swap.packs.licences import sources_of
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import load_files, loading, save_files
from udpipe_swap.packs.parts.parser import load_parser
from udpipe_swap.packs.parts.weights import Bits

PART, _PARSER = "xlmr-difference", "xlmr-parser"
_FROM_BASE = ("xlmr-tokenizer",)
_FROM_LENDER = ("native-tokenizer", "stanza-tokenizer", "lemmatizer", "enhancement")
_SIGNS, _SIZES, _NEW_ROWS, _CHANGE = ":signs", ":sizes", ":rows", ":change"
# From signs alone, an output layer gives labels that the treebank never uses.
_OUTPUT, _OUTPUT_BITS = "_output.weight", Bits(matrices=4)
_SMALLEST_MATRIX = 4096
# A matrix that has moved by less than this share has only been rounded again.
_UNMOVED = 0.01


def _changes(tuned: Tensors, base: Tensors) -> Tensors:
    changes: Tensors = {}
    for name, new in tuned.items():
        old, table = base.get(name), name.rpartition(".")[0] + ".keys"
        if table in base and np.array_equal(base[table], tuned[table]):
            continue
        if old is None or old.ndim != 2 or old.size < _SMALLEST_MATRIX or table in base:
            changes[name] = new
            continue
        change = new[: len(old)].astype(np.float32) - old
        if name.endswith(_OUTPUT):
            changes[name + _CHANGE] = change
        elif np.abs(change).mean() > _UNMOVED * np.abs(old).mean():
            changes[name + _SIGNS] = np.packbits(change > 0)
            sizes = np.abs(change).mean(axis=int(np.argmax(old.shape)), keepdims=True)
            changes[name + _SIZES] = sizes.astype(np.float16)
        if len(new) > len(old):
            changes[name + _NEW_ROWS] = new[len(old) :]
    return changes


def _changed(base: Tensors, changes: Tensors) -> Tensors:
    tensors = base | {name: new for name, new in changes.items() if ":" not in name}
    for name, old in base.items():
        if name + _SIGNS in changes:
            signs = (
                2.0 * np.unpackbits(changes[name + _SIGNS], count=old.size).reshape(old.shape) - 1
            )
            tensors[name] = (old + signs * changes[name + _SIZES]).astype(np.float32)
        if name + _CHANGE in changes:
            tensors[name] = old + changes[name + _CHANGE]
        if name + _NEW_ROWS in changes:
            tensors[name] = np.vstack([tensors[name], changes[name + _NEW_ROWS]])
    return tensors


def _rewrite(
    source: Pack, part: str, base: Pack, folder: Path, change: Callable[[Tensors, Tensors], Tensors]
) -> None:
    """Copy a part, but with `change` of its tensors and those that its tuning began from."""
    shutil.copytree(source.folder / part, folder, dirs_exist_ok=True)
    starts = {
        "parser": load_parser(base, "xlmr")[0].narrowed().tensors,
        "transformer": load_files(base.files(_PARSER), "transformer")[1],
    }
    for name, start in starts.items():
        description, tensors = load_files(source.files(part), name)
        bits = Bits() if part == PART else _OUTPUT_BITS
        save_files(folder, name, description, change(tensors, start), bits)


def _about(pack: Pack) -> dict[str, Any]:
    return {key: value for key, value in pack.manifest.items() if key not in ("parts", "needs")}


def difference(
    tuned: Pack, base: Pack, names: tuple[str, str], folder: Path, tokenizes: bool = False
) -> Pack:
    """`base` is as the tuning began from it. `names` are its own, and the lender's.

    If it `tokenizes`, it keeps its own XLM-R tokenizer, which is then its default.
    """
    needs = {"base": names[0], "lender": names[1], "variety": base.variety}
    about = _about(tuned) | {"needs": needs | {"files": base.manifest["parts"][_PARSER]["files"]}}
    with TemporaryDirectory() as scratch:
        _rewrite(tuned, _PARSER, base, Path(scratch), _changes)
        parts = {PART: (Path(scratch), tuned.manifest["parts"][_PARSER])}
        parts |= _lent(tuned, _FROM_BASE if tokenizes else ())
        about["tokenizer"] = "xlmr" if tokenizes else "native"
        return assembly.assemble(folder, about, parts)


def _lent(pack: Pack, names: tuple[str, ...]) -> dict[str, tuple[Path, Any]]:
    return {n: (pack.folder / n, pack.manifest["parts"][n]) for n in names if pack.has(n)}


def restored(pack: Pack, find: Callable[[str], Pack], folder: Path) -> Pack:
    """The whole pack, with those that it needs, which `find` gives by name."""
    with loading(pack, PART), TemporaryDirectory() as scratch:
        needs = pack.manifest["needs"]
        base, lender = find(needs["base"]).for_language(needs["variety"]), find(needs["lender"])
        if base.manifest["parts"][_PARSER]["files"] != needs["files"]:
            raise PackError(
                f"the pack was tuned from another {needs['base']} than {base.folder}: "
                "fetch both from one source"
            )
        _rewrite(pack, PART, base, Path(scratch), lambda own, start: _changed(start, own))
        parts = {_PARSER: (Path(scratch), pack.manifest["parts"][PART])}
        parts |= _lent(base, _FROM_BASE) | _lent(lender, _FROM_LENDER) | _lent(pack, _FROM_BASE)
        own = sources_of(pack.manifest)
        sources = own + [source for source in sources_of(lender.manifest) if source not in own]
        whole = assembly.assemble(folder, _about(pack) | {"sources": sources}, parts)
    for card in pack.folder.glob("README.md"):
        shutil.copy(card, whole.folder)
    return whole
