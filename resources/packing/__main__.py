"""Builds the released packs: `python -m resources.packing DATA WORK`.

Run it again after a stop, and it goes on from where it was.
"""

import argparse
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from resources.packing import gold, scoring, texts
from resources.packing.finishing import finish
from resources.packing.release import release
from resources.packing.released import unpack_released, unpack_teacher
from resources.packing.table import TEACHERS, Work, read_rows
from udpipe_swap.system.children import Children
from udpipe_swap.system.cluster import connect
from udpipe_swap.system.process import usable_cores

STEPS = ("gold", "text", "label", "tokenizer", "parser", "finish", "score", "publish")
Run = Callable[[Iterable[Callable[[], Any]]], list[Any]]


def read_arguments() -> argparse.Namespace:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="with ud-2.16, ud-more, text and unlabelled")
    options.add_argument("work", type=Path, help="where the steps keep their results")
    options.add_argument("--packs", nargs="+", help="languages, multi or multi-nc; by default all")
    options.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    options.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    options.add_argument("--workers", type=int, default=usable_cores())
    options.add_argument("--scheduler", help="a Dask scheduler whose workers see the same folders")
    options.add_argument("--set", nargs="+", default=[], help="settings, such as parser.minutes=5")
    options.add_argument("--published", type=Path, help="a table of the peers' published scores")
    options.add_argument("--exclude", type=Path, help="sentences to keep out of the text")
    return options.parse_args()


@contextmanager
def running(scheduler: str | None, workers: int) -> Iterator[Run]:
    """A failed task fails the step, once the others are done."""
    children = Children()
    with connect(scheduler) if scheduler else children.pool(workers) as executor:

        def run(tasks: Iterable[Callable[[], Any]]) -> list[Any]:
            futures = [executor.submit(task) for task in tasks]
            for error in filter(None, [future.exception() for future in futures]):
                print(f"{error!r}{error.__cause__ or ''}", flush=True)
            return [future.result() for future in futures]

        yield run


def train(arguments: argparse.Namespace, names: list[str], run: Run) -> None:
    from resources.packing.teaching import Lesson, tune_teacher

    work, settings = Work(arguments.work.absolute()), tomllib.loads("\n".join(arguments.set))
    lessons = [Lesson(work, name, arguments.device, settings) for name in names]
    if "label" in arguments.steps:
        rows = [row for name, row in read_rows().items() if name in names]
        run(partial(tune_teacher, work, row, arguments.device) for row in rows)
        run(partial(lesson.train, "silver") for lesson in lessons if not lesson.is_teacher)
    run(
        partial(lesson.train, part)
        for step in ("parser", "tokenizer")
        for lesson in lessons
        for part in lesson.parts
        if step in arguments.steps and part.endswith(step)
    )
    if {"parser", "tokenizer"} <= set(arguments.steps) or "finish" in arguments.steps:
        for lesson in lessons:
            lesson.assemble()


def main() -> None:
    arguments, rows = read_arguments(), read_rows()
    data, work, steps = arguments.data.absolute(), Work(arguments.work.absolute()), arguments.steps
    names = arguments.packs or [*TEACHERS.values(), *rows]
    students = [name for name in names if name in rows]
    with running(arguments.scheduler, arguments.workers) as run:
        if "gold" in steps and not (work.folder / "gold.json").exists():
            folders = gold.treebank_folders(data)
            found = run(partial(gold.split_treebank, work, *each) for each in folders)
            gold.list_treebanks(work, data, list(chain(*found)))
        unpack_released(work)
        for teacher in {*TEACHERS.values()} - {*names}:
            unpack_teacher(work, teacher)
        if "text" in steps:
            excluded = (
                arguments.exclude.read_text("utf-8").splitlines() if arguments.exclude else []
            )
            run(partial(texts.gather_text, work, data, rows[name], excluded) for name in students)
        for group in (*([name] for name in names if name not in rows), students):
            train(arguments, group, run)
        if "finish" in steps:
            run(partial(finish, work, name) for name in names)
        if "score" in steps:
            published = scoring.published_las(arguments.published) if arguments.published else {}
            pairs = [(name, c) for name in names for c in scoring.scored_on(work, name, published)]
            run(partial(scoring.score, work, *pair) for pair in pairs)
            scoring.write_table(work, published)
    for name in names if "publish" in steps else ():
        release(work, name)


if __name__ == "__main__":
    main()
