"""A tuned XLM-R pack as its difference from the multilingual one, which is a twentieth of its size.

The small pack lends its lemmatizer, its parser as a second opinion, and mostly its tokenizers.
A multilingual pack that was trained for longer has its parser whole, and borrows other parts.
A download puts the whole pack together.
"""

import shutil
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from udpipe_swap.errors import PackError
from udpipe_swap.kernels.arrays import Array, Tensors
from udpipe_swap.packs import assembly
from udpipe_swap.packs.licences import sources_of
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.files import load_files, loading, save_files
from udpipe_swap.packs.parts.parser import SECOND_OPINION, load_parser
from udpipe_swap.packs.parts.weights import Bits
from udpipe_swap.packs.rounded_change import Curvature, RoundedChange, rounded

Curvatures = dict[str, Curvature]
PART, _PARSER = "xlmr-difference", "xlmr-parser"
_FROM_BASE = ("xlmr-tokenizer",)
_FROM_LENDER = ("native-tokenizer", "stanza-tokenizer", "lemmatizer", "enhancement")
_SMALLEST_MATRIX = 4096
# A first try is at this cost, and the size goes about as this power of the cost.
_FIRST_COST, _SIZE_POWER = 5e-7, -0.45
_NETWORKS = {"parser": "", "transformer": "transformer."}


def _changes(tuned: Tensors, base: Tensors, curvatures: Curvatures, cost: float) -> Tensors:
    changes: Tensors = {}
    for name, new in tuned.items():
        old, table = base.get(name), name.rpartition(".")[0] + ".keys"
        if table in base and np.array_equal(base[table], tuned[table]):
            continue
        if old is not None and old.size >= _SMALLEST_MATRIX and name in curvatures:
            change = rounded(new - _grown(old, len(new)), curvatures[name], cost)
            changes |= {f"{name}:{part}": array for part, array in change._asdict().items()}
        else:
            changes[name] = new
    return changes


def _grown(matrix: Array, rows: int) -> Array:
    """Tuning adds a row for each new label or treebank."""
    return np.pad(matrix.astype(np.float32), ((0, rows - len(matrix)), (0, 0)))


def _changed(base: Tensors, changes: Tensors) -> Tensors:
    tensors = base | {name: new for name, new in changes.items() if ":" not in name}
    for name in {name.partition(":")[0] for name in changes if ":" in name}:
        change = RoundedChange(*(changes[f"{name}:{part}"] for part in RoundedChange._fields))
        tensors[name] = _grown(base[name], len(change.row_halvings)) + change.matrix()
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
    for name, prefix in _NETWORKS.items():
        description, tensors = load_files(source.files(part), name)
        both = ({prefix + n: t for n, t in own.items()} for own in (tensors, starts[name]))
        changed = {n.removeprefix(prefix): t for n, t in change(*both).items()}
        save_files(folder, name, description, changed, Bits())


def _write_changes(
    tuned: Pack, base: Pack, folder: Path, curvatures: Curvatures, size: int
) -> None:
    cost = _FIRST_COST
    for _ in range(2):
        _rewrite(tuned, _PARSER, base, folder, partial(_changes, curvatures=curvatures, cost=cost))
        found = sum(len(zlib.compress(own.read_bytes())) for own in folder.glob("*.safetensors"))
        cost *= (size / found) ** (1 / _SIZE_POWER)


def _about(pack: Pack) -> dict[str, Any]:
    return {key: value for key, value in pack.manifest.items() if key not in ("parts", "needs")}


def difference(
    tuned: Pack,
    base: Pack,
    names: tuple[str, str],
    folder: Path,
    curvatures: Curvatures,
    size: int,
    tokenizes: bool = False,
) -> Pack:
    """`base` is as the tuning began from it. `names` are its own, and the lender's.

    The weights' changes take about `size` bytes in a zip file. If it `tokenizes`, it keeps its own
    XLM-R tokenizer, which is then its default.
    """
    needs = _needs(base, names[0]) | {"lender": names[1], "variety": base.variety}
    about = _about(tuned) | {"needs": needs}
    with TemporaryDirectory() as scratch:
        _write_changes(tuned, base, Path(scratch), curvatures, size)
        parts = {PART: (Path(scratch), tuned.manifest["parts"][_PARSER])}
        parts |= _lent(tuned, _FROM_BASE if tokenizes else ())
        about["tokenizer"] = "xlmr" if tokenizes else "native"
        return assembly.assemble(folder, about, parts)


def borrowing(pack: Pack, base: Pack, name: str, borrowed: list[str], folder: Path) -> Pack:
    """A pack without the parts that it is to borrow from `base`, which has that `name`."""
    own = [part for part in pack.manifest["parts"] if part not in borrowed]
    return assembly.assemble(folder, _about(pack) | {"needs": _needs(base, name)}, _lent(pack, own))


def _needs(base: Pack, name: str) -> dict[str, Any]:
    return {"base": name, "files": base.manifest["parts"][_PARSER]["files"]}


def _lent(pack: Pack, names: Iterable[str]) -> dict[str, tuple[Path, Any]]:
    return {n: (pack.folder / n, pack.manifest["parts"][n]) for n in names if pack.has(n)}


def restored(pack: Pack, find: Callable[[str], Pack], folder: Path) -> Pack:
    """The whole pack, with those that it needs, which `find` gives by name."""
    with loading(pack, PART if pack.has(PART) else _PARSER):
        needs = pack.manifest["needs"]
        base = find(needs["base"])
        if base.manifest["parts"][_PARSER]["files"] != needs["files"]:
            raise PackError(
                f"the pack was tuned from another {needs['base']} than {base.folder}: "
                "fetch both from one source"
            )
        if pack.has(PART):
            whole = _tuned(pack, base.for_language(needs["variety"]), find(needs["lender"]), folder)
        else:
            parts = _lent(base, base.manifest["parts"]) | _lent(pack, pack.manifest["parts"])
            whole = assembly.assemble(folder, _about(pack), parts)
    for card in pack.folder.glob("README.md"):
        shutil.copy(card, whole.folder)
    return whole


def _tuned(pack: Pack, base: Pack, lender: Pack, folder: Path) -> Pack:
    with TemporaryDirectory() as scratch:
        _rewrite(pack, PART, base, Path(scratch), lambda own, start: _changed(start, own))
        shutil.copytree(lender.folder / "char-parser", Path(scratch, SECOND_OPINION))
        parts = {_PARSER: (Path(scratch), pack.manifest["parts"][PART])}
        parts |= _lent(base, _FROM_BASE) | _lent(lender, _FROM_LENDER) | _lent(pack, _FROM_BASE)
        own = sources_of(pack.manifest)
        sources = own + [source for source in sources_of(lender.manifest) if source not in own]
        return assembly.assemble(folder, _about(pack) | {"sources": sources}, parts)
