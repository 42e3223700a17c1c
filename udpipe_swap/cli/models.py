"""`udpipe-swap models`."""

import json as json_module
import logging

from udpipe_swap.errors import PackError

log = logging.getLogger(__name__)


def models(*, source: str | None = None, json: bool = False) -> None:
    """List the pretrained packs that are installed, and those that can be downloaded.

    LAS is from raw text, on the test set that the pack's model card names.

    Args:
        source: List what this source offers. By default, this release's own list is read, offline.
        json: Print the list as JSON.
    """
    from udpipe_swap.corpus.tables import as_markdown
    from udpipe_swap.packs import catalogue, publishing
    from udpipe_swap.packs.download import offered_packs
    from udpipe_swap.packs.pack import Pack

    rows: dict[str, dict[str, object]] = {}

    def add(
        name: str, status: str, treebank: str, size: int, las: float | None, terms: str
    ) -> None:
        row = {"name": name, "status": status, "treebank": treebank, "MB": round(size / 1e6, 2)}
        rows.setdefault(name, row | {"LAS": las, "licence": publishing.terms_of(terms)})

    for name, folder in catalogue.installed_packs().items():
        try:
            pack = Pack.open(folder)
            size = sum(path.stat().st_size for path in publishing.files_of(pack))
        except PackError as error:
            log.warning("%s", error)
            continue
        status = "bundled" if folder.parent == catalogue.BUNDLED else "installed"
        treebank, licence = (str(pack.manifest.get(key, "")) for key in ("treebank", "licence"))
        add(name, status, treebank, size, publishing.headline_las(pack), licence)
    for entry in offered_packs(source).values():
        add(entry.name, "to download", entry.treebank, entry.size, entry.las, entry.licence)
    table = list(rows.values())
    print(json_module.dumps(table, indent=1) if json else as_markdown(table).rstrip("\n"))
