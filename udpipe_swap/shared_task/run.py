"""A whole run: every treebank's jobs on Dask, and the results as they come."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from udpipe_swap.corpus.treebanks import listed_treebanks
from udpipe_swap.errors import UsageError, require_extra
from udpipe_swap.packs.download import offered_packs
from udpipe_swap.packs.names import LONG_SUFFIX, match_among_many
from udpipe_swap.packs.pack import language_of
from udpipe_swap.shared_task import jobs
from udpipe_swap.shared_task.release import TreebankFiles, find_sources, plan_for
from udpipe_swap.shared_task.report import write_report
from udpipe_swap.system.cluster import connect
from udpipe_swap.system.process import usable_cores
from udpipe_swap.training.order import Order

log = logging.getLogger(__name__)

_ENCODERS_SCORED = {"tags": ["tags", "char"], "char": ["char"], "xlmr": ["xlmr"]}


@dataclass
class Outcome:
    report: str
    failures: dict[str, str]


def _reason_to_skip(source: TreebankFiles) -> str:
    if (
        source.is_blanked
        or TreebankFiles(source.about, {"train": source.files.get("test", [])}).is_blanked
    ):
        return "its words are blanked for licence reasons"
    return "" if "test" in source.files else "it has no test file"


def _stand_ins() -> dict[str, list[str]]:
    """The treebanks of `multi` and `multi-long`, as far as the source offers them."""
    return {
        name: entry.treebanks.split()
        for name, entry in offered_packs(None).items()
        if name.removesuffix(LONG_SUFFIX) == "multi"
    }


def run_release(
    release: Path,
    output: Path,
    order: Order,
    codes: list[str],
    workers: int | None,
    scheduler: str | None,
) -> Outcome:
    """`order` gives the options of `train`. With no `codes`, every treebank is run."""
    encoders = _ENCODERS_SCORED[order.recipe().encoder]
    require_extra("cluster", "distributed", "matplotlib")
    listed, folder = listed_treebanks(), jobs.RunFolder(output.absolute())
    sources = find_sources(release, listed)
    if unknown := [code for code in codes if code not in sources and code not in listed]:
        raise UsageError(f"no treebank {unknown[0]!r}: choose from {', '.join(sources)}")
    absent = [code for code in codes or listed if code not in sources]
    present = [code for code in dict.fromkeys(codes or sources) if code in sources]
    skipped = {code: reason for code in present if (reason := _reason_to_skip(sources[code]))}
    present = [code for code in present if code not in skipped]
    failures = {code: "it is absent" for code in absent if codes}
    stand_ins = _stand_ins() if encoders == ["xlmr"] else {}

    cores = usable_cores()
    workers = workers or max(min(cores // (order.threads or 1), len(present)), 1)
    order = replace(order, threads=order.threads or (1 if scheduler else max(cores // workers, 1)))
    with connect(scheduler, workers) as client:
        from distributed import KilledWorker, as_completed

        trainings: dict[str, Any] = {}
        scorings = {}
        for code in present:
            pretrained = match_among_many(language_of(code), stand_ins)
            source, plan = sources[code], plan_for(code, sources, pretrained)
            if plan.name not in trainings and not plan.is_pretrained:
                # The largest first, so that the workers finish together.
                size = sum(path.stat().st_size for path in plan.files)
                trainings[plan.name] = client.submit(
                    jobs.train_pack, plan, order, folder, pure=False, priority=size
                )
            base = {"treebank": code, "group": source.about.group or "other", "note": plan.note}
            future = client.submit(
                jobs.score_treebank,
                trainings.get(plan.name, ""),
                base,
                source.files["test"][0],
                plan.name if plan.is_pretrained else folder.pack(plan.name),
                encoders,
                order,
                folder,
                pure=False,
                priority=2**40,
            )
            scorings[future] = base
        log.info("running %d treebanks; their logs are in %s", len(present), folder.root / "logs")
        for future in as_completed(scorings):
            base = scorings[future]
            try:
                failure = future.result()
            except KilledWorker:
                failure = "each worker that took it died"
                jobs.record_failure(base, encoders, failure, folder)
            if failure:
                failures[base["treebank"]] = failure
            log.info("%s: %s", base["treebank"], f"failed: {failure}" if failure else "scored")
            write_report(folder, absent, skipped)
    return Outcome(write_report(folder, absent, skipped), failures)
