"""A pack that needs others: as it is published, and as users then have it."""

from functools import partial
from pathlib import Path

from resources.packing.gold import gold_step, read_gold
from resources.packing.site import Row, Site
from resources.packing.steps import Step, checksums
from resources.packing.training import (
    needed_pack,
    order_of,
    published_pack,
    published_step,
    training_step,
)
from udpipe_swap.packs import difference, rounded_change
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer, load_xlmr_tokenizer
from udpipe_swap.training.parser.curvature import curvatures
from udpipe_swap.training.stages import STAGES
from udpipe_swap.training.stages.tokenizer import score_tokenizer

# A sentence's end counts for so much of a word.
_SENTENCE_WEIGHT = 0.1


def difference_steps(site: Site, row: Row) -> tuple[Step, Step]:
    """The pack to publish, and the whole one to score."""
    small = _tuned_step(site, row) if row.treebanks else _long_step(site, row)

    def restore(folder: Path) -> None:
        difference.restored(Pack.open(small.folder), partial(published_pack, site), folder)

    folder = site.work / "restored" / row.pack
    return small, Step(f"restoring {row.pack}", folder, [], restore, [small, *small.needs])


def passes_of(site: Site, row: Row) -> dict[str, Step]:
    """Of a pack that was trained for longer: its base, and what each further pass made of that."""
    if row.treebanks or not row.base:
        return {}
    passes, name = dict[str, Step](), row.start
    while name != row.base:
        passes = {name: training_step(site, site.row(name))} | passes
        name = site.row(name).start
    return {name: needed_pack(site, name)} | passes


def _long_step(site: Site, row: Row) -> Step:
    """Its `start` is the last of its passes."""
    trained, borrowed = (
        training_step(site, site.row(row.start)),
        site.settings["borrowed"][row.pack],
    )

    def make(folder: Path) -> None:
        base = published_pack(site, row.base)
        difference.borrowing(Pack.open(trained.folder), base, row.base, borrowed, folder)

    needs = [trained, *filter(None, [published_step(site, row.base)])]
    folder = site.work / "difference" / row.pack
    return Step(f"difference of {row.pack}", folder, borrowed, make, needs)


def _tuned_step(site: Site, row: Row) -> Step:
    trained, gold = training_step(site, row), gold_step(site, row.treebanks[0])
    code = [Path(difference.__file__), Path(rounded_change.__file__), Path(__file__)]
    rules = [checksums(code), site.tuning(row.student)]
    needs = [
        trained,
        gold,
        *filter(None, (published_step(site, n) for n in (row.start, row.student))),
    ]
    make = partial(_make, site, row, trained.folder, gold.folder)
    folder = site.work / "difference" / row.pack
    return Step(f"difference of {row.pack}", folder, rules, make, needs)


def _make(site: Site, row: Row, trained: Path, gold: Path, folder: Path) -> None:
    tuned, code, lender = Pack.open(trained), row.treebanks[0], published_pack(site, row.student)
    dev = read_gold(gold, code, "dev")
    if any(map(STAGES["lemmatizer"].has_data, dev)):
        lender.require("lemmatizer")
    base = published_pack(site, row.start)
    base = base.for_language(code if code in base.manifest["treebanks"] else row.language)
    tokenizers = (
        load_native_tokenizer(lender),
        load_xlmr_tokenizer(tuned, load_annotator(tuned, "xlmr", site.device)),
    )
    scores = (score_tokenizer(own, row.language, dev) for own in tokenizers)
    native, xlmr = (own["Words"] + _SENTENCE_WEIGHT * own["Sentences"] for own in scores)
    names, found = (row.start, row.student), curvatures(order_of(site, row, trained).job())
    tuning = site.tuning(row.student)
    size, tokenizes = tuning["difference_bytes"], xlmr > native + tuning["worth_a_pass"]
    difference.difference(tuned, base, names, folder, found, size, tokenizes)
