"""Scoring a published pack with today's code, whose rules may be newer than the pack."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from resources.packing import tables
from resources.packing.cards import point_to_each_other, titled_scores
from resources.packing.job import PackJob
from resources.packing.scoring import scoring_step
from resources.packing.site import Site
from resources.packing.steps import Step
from resources.packing.training import published_entries, published_step
from udpipe_swap.errors import PackError
from udpipe_swap.packs import assembly, publishing
from udpipe_swap.packs.index import INDEX, headline_las, index_text
from udpipe_swap.packs.pack import MANIFEST, Pack
from udpipe_swap.system.files import write_atomically


def rescore(site: Site, name: str) -> str:
    """What came of it, in a line. The zip file stays as it is, since history would keep both."""
    site.work.mkdir(parents=True, exist_ok=True)
    # A step is not made again when the product's code changes, so no earlier result may be used.
    with TemporaryDirectory(dir=site.work) as scratch:
        fresh = replace(site, work=Path(scratch))
        if (published := published_step(fresh, name)) is None:
            raise PackError(f"{name} has to be published first")
        job = PackJob(fresh, name)
        tests = {code: scoring_step(fresh, published, code, "test") for code in job.tests}
        for step in tests.values():
            step.run()
        with FileLock(site.work / "publishing.lock"):
            job.record(tests, tables.recorded_gold(site, name))
            if job.row.treebanks:
                _rewrite_card(site, name, tests)
                point_to_each_other(site, job.row.language)
            tables.write_docs(site)
        return f"LAS {job.headline(tests):.2f} on test"


def _rewrite_card(site: Site, name: str, tests: dict[str, Step]) -> None:
    scores = {"scores": titled_scores(tests)}
    if (folder := site.bundled / name).exists():
        pack = Pack(folder, Pack.open(folder).manifest | scores)
        assembly.write_manifest(pack)
        publishing.write_card_and_licence(pack, name)
        return
    entries = published_entries(site)
    with zipfile.ZipFile(site.models / entries[name].file) as archive:
        pack = Pack(site.models, json.loads(archive.read(MANIFEST)) | scores)
    write_atomically(site.models / f"{name}.md", publishing.model_card(pack, name))
    entries[name] = replace(entries[name], las=headline_las(pack.manifest))
    write_atomically(site.models / INDEX, index_text(entries))
