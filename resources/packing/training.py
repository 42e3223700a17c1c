"""A pack's training, by the product's own `train`, and the packs that it needs."""

import json
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from resources.packing.gold import gold_step
from resources.packing.site import Row, Site
from resources.packing.steps import Step, checksums
from resources.packing.texts import CREDITS, text_step
from resources.packing.treebanks import treebanks_of
from udpipe_swap.errors import PackError
from udpipe_swap.packs.download import download
from udpipe_swap.packs.index import INDEX, Entry, read_index
from udpipe_swap.packs.names import XLMR_SUFFIX
from udpipe_swap.packs.pack import MANIFEST, Pack
from udpipe_swap.packs.sources import Folder
from udpipe_swap.training.order import Order
from udpipe_swap.training.settings import Recipe, build_recipe
from udpipe_swap.training.trainer import parts_to_train, train


def published_entries(site: Site) -> dict[str, Entry]:
    index = site.models / INDEX
    return read_index(index.read_bytes(), str(index)) if index.exists() else {}


def published_step(site: Site, name: str) -> Step | None:
    """The pack of that name that the repository has now, if any."""
    folder, bundled = site.work / "published" / name, site.bundled / name
    if (bundled / MANIFEST).exists():
        copy = partial(shutil.copytree, bundled, dirs_exist_ok=True)
        return Step(f"published {name}", folder, checksums([bundled / MANIFEST]), copy)
    if (entry := published_entries(site).get(name)) is None:
        return None

    def unpack(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            find = partial(published_pack, site)
            download(entry, Folder(site.models), Path(scratch), find).folder.replace(folder)

    return Step(f"published {name}", folder, entry.sha256, unpack)


def published_pack(site: Site, name: str) -> Pack:
    if (step := published_step(site, name)) is None:
        raise PackError(f"{name} has to be published first")
    return Pack.open(step.run())


def needed_pack(site: Site, name: str) -> Step:
    """A tuned teacher is trained here. Any other is the published one, which users have too."""
    is_tuned = name.endswith(XLMR_SUFFIX)
    return (None if is_tuned else published_step(site, name)) or training_step(site, site.row(name))


def order_of(site: Site, row: Row, start: Path | None) -> Order:
    """But for its teacher and its text. Only for the same gold is the start's tokenizer kept."""
    treebanks = treebanks_of(site, row)
    has_other_gold = bool(row.start) and treebanks != treebanks_of(site, site.row(row.start))
    return Order(
        [gold_step(site, treebank.code).folder for treebank in treebanks],
        site.work / "trained" / row.pack,
        settings=[site.recipe(name) for name in row.recipes],
        stages=site.settings["teachers"]["stages"] * has_other_gold,
        redoes_stages=False,
        about={"language": row.language},
        threads=site.threads,
        device=site.device,
        init=start,
        labelled=site.work / "labelled",
    )


def training_step(site: Site, row: Row) -> Step:
    gold = [gold_step(site, treebank.code) for treebank in treebanks_of(site, row)]
    start = needed_pack(site, row.start) if row.start else None
    teacher = needed_pack(site, row.teacher) if row.teacher else None
    text = text_step(site, row) if row.text else None
    order = order_of(site, row, start.folder if start else None)
    recipe = build_recipe(*order.settings, student=bool(teacher), init=bool(start))

    def whole_order() -> Order:
        credits = [site.settings["base_model"]] * (recipe.encoder == "xlmr")
        if not text:
            return replace(order, credits=credits)
        credits += json.loads((text.folder / CREDITS).read_bytes())
        files = sorted(text.folder.glob("*.txt.xz"))
        return replace(
            order, teacher=teacher.folder if teacher else None, unlabelled=files, credits=credits
        )

    def minutes(is_ready: bool) -> float:
        """Without the parser, the other parts take little time."""
        if is_ready and not any(part.endswith("parser") for part in parts_to_train(whole_order())):
            return 1
        pace = site.settings["pace"]
        words = sum(
            path.stat().st_size / pace["compressed_bytes" if path.suffix == ".xz" else "bytes"]
            for own in treebanks_of(site, row)
            for path in own.files["train"] or own.files["dev"]
        )
        return _minutes(recipe, words, bool(teacher), pace)

    needs = [*gold, *filter(None, (start, teacher, text))]
    inputs = [order.settings, order.stages, site.settings["base_model"]]
    return Step(
        f"training {row.pack}",
        order.output,
        inputs,
        lambda _: train(whole_order()),
        needs,
        minutes,
        True,
    )


def _minutes(recipe: Recipe, gold: float, is_student: bool, pace: dict[str, float]) -> float:
    labelled = recipe.distillation.max_words * is_student
    epoch = gold + min(
        recipe.distillation.epoch_words or recipe.distillation.ratio * gold, labelled
    )
    learning = recipe.parser.epochs_for(max(round(gold), 1)) * epoch / pace[recipe.encoder]
    return 2 + (labelled / pace["labelling"] + learning) / 60
