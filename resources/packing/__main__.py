"""Builds the released packs. Run it again after a stop, and it goes on from where it was."""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from resources.packing.job import PackJob, build_pack, run_apart
from resources.packing.rescoring import rescore
from resources.packing.site import REPOSITORY, Site
from udpipe_swap.errors import UdpipeSwapError
from udpipe_swap.system.cluster import connect
from udpipe_swap.system.process import usable_cores


def read_arguments(arguments: list[str] | None) -> argparse.Namespace:
    options = argparse.ArgumentParser("python -m resources.packing", description=__doc__)
    options.add_argument("data", type=Path, help="with ud-2.16, ud-more, ud-train and text")
    options.add_argument("work", type=Path, help="where the steps keep their results and logs")
    options.add_argument("--packs", nargs="+", help="rows of languages.tsv; by default all")
    options.add_argument("--dry-run", action="store_true", help="only say what would be done")
    options.add_argument("--no-publish", action="store_true", help="leave the packs in WORK")
    options.add_argument("--rescore", action="store_true", help="only score the published packs")
    options.add_argument("--repository", type=Path, default=REPOSITORY, help="another checkout")
    options.add_argument("--exclude", type=Path, help="more sentences to keep out of the text")
    options.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    options.add_argument("--workers", type=int, default=usable_cores())
    options.add_argument("--scheduler", help="a Dask scheduler whose workers see the same folders")
    return options.parse_args(arguments)


def waves(site: Site, names: list[str]) -> Iterator[list[str]]:
    """The packs for many languages go first, one by one, since the others start from them."""
    many = [name for name in site.rows if name in names and not site.rows[name].treebanks]
    yield from ([name] for name in many)
    # A tuned teacher borrows from its student once that is published.
    tuned = [name for name in names if name != site.row(name).student]
    yield from ([name for name in names if name not in (*many, *tuned)], tuned)


def show_plan(site: Site, names: list[str]) -> None:
    stale, total = set[Path](), 0.0
    for name in (name for wave in waves(site, names) for name in wave):
        for step, minutes in PackJob(site, name).to_do(stale):
            print(f"{step}: about {minutes:.0f} min" if minutes >= 1 else step)
            total += minutes
    print(f"about {total:.0f} minutes of one core in all" if stale else "nothing to do")


def build(site: Site, names: list[str], options: argparse.Namespace) -> list[str]:
    """The packs that failed."""
    failed = []
    task = rescore if options.rescore else partial(build_pack, publishes=not options.no_publish)
    with (
        connect(options.scheduler)
        if options.scheduler
        else ThreadPoolExecutor(options.workers) as pool
    ):
        for wave in filter(None, waves(site, names)):
            own = replace(
                site, threads=1 if options.scheduler else max(options.workers // len(wave), 1)
            )
            jobs = {name: pool.submit(run_apart, task, own, name) for name in wave}
            for name, job in jobs.items():
                try:
                    print(f"{name}: {job.result()}", flush=True)
                except (UdpipeSwapError, OSError) as error:
                    print(f"{name}: {error}; see {site.work / 'logs' / name}.log", file=sys.stderr)
                    failed.append(name)
            if any(not site.row(name).treebanks for name in failed):
                break
    return failed


def main(arguments: list[str] | None = None) -> None:
    options = read_arguments(arguments)
    data, work, repository = (
        p.absolute() for p in (options.data, options.work, options.repository)
    )
    site = Site(
        data, work, repository, options.exclude and options.exclude.absolute(), options.device
    )
    try:
        names = [site.row(name).pack for name in options.packs or site.packs]
        if options.dry_run:
            show_plan(site, names)
        elif failed := build(site, names, options):
            sys.exit(f"failed: {', '.join(failed)}")
    except UdpipeSwapError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
