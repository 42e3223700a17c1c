"""A trained pack as it is handed out: with its test scores, its notes, its card and its licence."""

import json
import shutil
from functools import partial
from pathlib import Path

from resources.packing.gold import gold_step, summary
from resources.packing.scoring import Scores, read_scores
from resources.packing.site import Row, Site
from resources.packing.steps import Step, checksums
from resources.packing.training import published_entries
from resources.packing.treebanks import TreebankFolder, treebanks_of
from udpipe_swap.packs import assembly, publishing
from udpipe_swap.packs.licences import terms_of
from udpipe_swap.packs.pack import Pack
from udpipe_swap.system.files import write_atomically

_LITTLE_GOLD = 40_000
OTHER_PACKS = "\n## Other packs for the language\n\n"


def card_step(site: Site, row: Row, trained: Step, tests: dict[str, Step]) -> Step:
    treebanks = treebanks_of(site, row)
    inputs = [
        [own.note for own in treebanks],
        checksums([Path(__file__), Path(publishing.__file__)]),
    ]
    make = partial(_finish, site, row, trained.folder, tests)
    folder = site.work / "finished" / row.pack
    return Step(f"card of {row.pack}", folder, inputs, make, [trained, *tests.values()])


def titled_scores(tests: dict[str, Step]) -> dict[str, Scores]:
    return {f"test, from raw text ({code})": read_scores(step) for code, step in tests.items()}


def point_to_each_other(site: Site, language: str) -> None:
    """On the cards beside the zip files, since a zip file is not written again."""
    entries = published_entries(site)
    rows = (row for row in site.rows.values() if row.treebanks and row.language == language)
    packs = [entries[row.pack] for row in rows if row.pack in entries]
    for entry in packs:
        others = "".join(
            f"- [`{other.name}`]({other.name}.md) follows `{other.treebank}`, "
            f"under {terms_of(other.licence)}.\n"
            for other in packs
            if other != entry
        )
        if others and (card := site.models / f"{entry.name}.md").exists():
            own = card.read_text("utf-8").partition(OTHER_PACKS)[0]
            write_atomically(card, own + OTHER_PACKS + others)


def _finish(site: Site, row: Row, trained: Path, tests: dict[str, Step], folder: Path) -> None:
    pack = Pack.open(shutil.copytree(trained, folder, dirs_exist_ok=True))
    pack.manifest.update(
        scores={} if pack.is_multilingual else titled_scores(tests),
        notes="\n\n".join(_notes(site, row, pack)),
        command=f"python -m resources.packing DATA WORK --packs {row.pack}",
    )
    assembly.write_manifest(pack)
    publishing.write_card_and_licence(pack, row.pack)


def _about_gold(site: Site, treebank: TreebankFolder) -> tuple[int, str]:
    gold = summary(gold_step(site, treebank.code).folder)
    origin = f" Its train file: {treebank.origin}." * bool(treebank.origin)
    line = f"- `{treebank.code}`: {gold['words']:,} words ({gold['learnt_from']}).{origin}"
    return gold["words"], f"{line} {treebank.note}".rstrip()


def _notes(site: Site, row: Row, pack: Pack) -> list[str]:
    words, lines = zip(*(_about_gold(site, own) for own in treebanks_of(site, row)), strict=True)
    notes = [
        "Its gold, mended by rule where UD's validator no longer allows it. A treebank that is "
        "learnt from by way of its test file is scored on the rest of that file.",
        "\n".join(lines),
    ]
    if pack.is_multilingual:
        if row.base:
            notes.append(
                f"It is `{row.base}` with a parser that was trained for longer, and needs it."
            )
        return [*notes, "Each language's scores are in resources/results/languages.tsv."]
    if row.teacher:
        carries = " That carries much of it, since its gold is little." * (
            sum(words) < _LITTLE_GOLD
        )
        notes.append(f"The other text is model-labelled, by `{row.teacher}`.{carries}")
    if row.pack != row.student:
        notes.append(
            f"It is the difference from `{row.start}`. That and `{row.student}` come with it."
        )
    listed = (json.loads(path.read_bytes()) for path in pack.folder.glob("*/guidelines.json"))
    waived = (item for each in listed for own in each.values() for item in own["waived"].items())
    if rules := [f"{rule.replace('_', ' ')} for `{name}`" for name, own in waived for rule in own]:
        notes.append(
            "It breaks these of the validator's rules, as its treebank does, since keeping them "
            f"would cost over half a point of LAS: {', '.join(rules)}."
        )
    return notes
