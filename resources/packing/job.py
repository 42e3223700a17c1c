"""One pack's job: from its treebanks to a scored pack, which is published if it is no worse."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import mean

from filelock import FileLock

from resources.packing import tables
from resources.packing.cards import card_step, point_to_each_other
from resources.packing.gold import gold_step, summary
from resources.packing.scoring import read_scores, scoring_step
from resources.packing.site import Row, Site
from resources.packing.steps import Step
from resources.packing.training import published_entries, published_step, training_step
from resources.packing.treebanks import TreebankFolder, read_treebanks, treebanks_of
from resources.packing.tuned import difference_steps, passes_of
from udpipe_swap.packs import assembly, publishing
from udpipe_swap.packs.index import INDEX, index_text
from udpipe_swap.packs.pack import Pack, language_of
from udpipe_swap.system.children import call_logged
from udpipe_swap.system.files import write_atomically

# CoNLL 2018's three rankings, which together judge words, trees, tags and lemmas.
_RANKING = ("LAS", "MLAS", "BLEX")


class PackJob:
    def __init__(self, site: Site, name: str) -> None:
        self.site, self.row = site, site.row(name)
        self.published = published_step(site, name)
        if self.row.base:
            to_publish, self.trained = difference_steps(site, self.row)
            self.published = self.published or published_step(site, self.row.base)
        else:
            self.trained = to_publish = training_step(site, self.row)
        self.learnt = {own.code: own for own in treebanks_of(site, self.row)}
        followed = [*{own.language: own.code for own in reversed(self.learnt.values())}.values()]
        self.tests = {
            code: scoring_step(site, self.trained, code, "test") for code in self._tested(followed)
        }
        self.card = card_step(site, self.row, to_publish, self.tests)
        chosen_on = self.row.treebanks[:1] or _known_to_published(site, self.row, followed)
        rivals = [self.trained, self.published] if self.published else []
        self.devs = [
            [scoring_step(site, pack, code, "dev") for code in chosen_on] for pack in rivals
        ]
        self.passes = {
            name: [scoring_step(site, pack, code, "dev") for code in chosen_on]
            for name, pack in passes_of(site, self.row).items()
        }

    def _tested(self, followed: list[str]) -> list[str]:
        """For many languages: the treebanks that they follow, and those that the small packs do."""
        site, known = self.site, read_treebanks(self.site)
        small = [row.treebanks[0] for row in site.rows.values() if row.treebanks]
        codes = self.row.treebanks[:1] or sorted({*followed, *self.learnt.keys() & small})
        codes = codes + site.settings["elsewhere"].get(self.row.language, [])
        return [code for code in codes if _has_test(known[code])]

    @property
    def _steps(self) -> list[Step]:
        return [self.card, *chain(*self.devs, *self.passes.values())]

    def to_do(self, stale: set[Path]) -> Iterator[tuple[str, float]]:
        for step in self._steps:
            yield from step.to_do(stale)

    def run(self, publishes: bool) -> str:
        """What came of it, in a line."""
        for step in self._steps:
            step.run()
        outcome = f"{self.card.folder}: LAS {self.headline(self.tests):.2f} on test"
        for name, steps in self.passes.items():
            las, mlas = (_mean(steps, (metric,)) for metric in ("LAS", "MLAS"))
            outcome += f"; {name} has LAS {las:.2f} and MLAS {mlas:.2f} on dev"
        if self.published and _card(self.published) == _card(self.card):
            return f"{outcome}; published already"
        if self.devs:
            new, old = (_mean(steps, _RANKING) for steps in self.devs)
            outcome += f"; a mean of {new:.2f} on dev, where the published pack has {old:.2f}"
            publishes &= new >= old
        if publishes:
            with FileLock(self.site.work / "publishing.lock"):
                self._publish()
        return f"{outcome}; {'published' if publishes else 'not published'}"

    def headline(self, tests: dict[str, Step]) -> float:
        return _mean([*tests.values()][: 1 if self.row.treebanks else None], ("LAS",))

    def record(self, tests: dict[str, Step], gold: dict[str, tables.Cells]) -> None:
        """In the table of results. What `gold` does not say of a treebank is as it is today."""
        name = self.row.pack
        rows = [
            tables.result_row(name, code, read_scores(step)) | (gold.get(code) or self._gold(code))
            for code, step in tests.items()
        ]
        tables.record(self.site, name, rows)

    def _gold(self, code: str) -> tables.Cells:
        if (own := self.learnt.get(code)) is None:
            return {"gold_words": 0, "whole": "no", "learnt_from": "nothing"}
        gold, whole = summary(gold_step(self.site, code).folder), "yes" if own.is_whole else "no"
        return {"gold_words": gold["words"], "whole": whole, "learnt_from": gold["learnt_from"]}

    def _publish(self) -> None:
        site, name, pack = self.site, self.row.pack, Pack.open(self.card.folder)
        self.record(self.tests, {})
        if (site.bundled / name).exists():
            aside = site.bundled / f".{name}"
            shutil.rmtree(aside, ignore_errors=True)
            copy = Pack.open(shutil.copytree(pack.folder, aside / "new"))
            assembly.swap_in(copy, site.bundled / name, aside / "former")
            aside.rmdir()
        else:
            write_atomically(site.models / f"{name}.md", publishing.model_card(pack, name))
            publishing.publish(pack, name, site.models)
            point_to_each_other(site, self.row.language)
            _withdraw_differences(site, name)
        tables.write_docs(site)


def _known_to_published(site: Site, row: Row, codes: list[str]) -> list[str]:
    """It cannot be scored on a language that it never learnt."""
    entry = published_entries(site).get(row.base or row.pack)
    known = {language_of(code) for code in entry.treebanks.split()} if entry else set()
    return [code for code in codes if language_of(code) in known]


def _withdraw_differences(site: Site, base: str) -> None:
    """Those from a pack that has just been replaced can no longer be put together."""
    entries = published_entries(site)
    for name in [name for name, entry in entries.items() if entry.needs.split()[:1] == [base]]:
        (site.models / entries.pop(name).file).unlink()
        (site.models / f"{name}.md").unlink()
        tables.record(site, name, [])
    write_atomically(site.models / INDEX, index_text(entries))


def run_apart(task: Callable[[Site, str], str], site: Site, name: str) -> str:
    """In a process of its own, with its own log."""
    log = site.work / "logs" / f"{name}.log"
    return call_logged(f"the job of {name}", partial(task, site, name), log, site.threads)


def build_pack(site: Site, name: str, publishes: bool) -> str:
    return PackJob(site, name).run(publishes)


def _has_test(treebank: TreebankFolder) -> bool:
    return bool(treebank.files["test"]) and "test" in treebank.splits


def _card(step: Step) -> str:
    return (
        (step.folder / publishing.CARD).read_text("utf-8")
        if (step.folder / publishing.CARD).exists()
        else ""
    )


def _mean(steps: list[Step], metrics: tuple[str, ...]) -> float:
    return mean([*read_scores(step).values()][-1][name] for step in steps for name in metrics)
