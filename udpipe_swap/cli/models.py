"""`udpipe-swap models`."""

import json as json_module
import logging
from collections import Counter

from udpipe_swap.errors import PackError

log = logging.getLogger(__name__)


def models(*, source: str | None = None, json: bool = False) -> None:
    """List the pretrained packs that are installed, and those that can be downloaded.

    LAS is from raw text, on the test set that the pack's model card names. The packs whose names
    begin with multi have a row for each of their languages, which --encoder xlmr parses. A second
    pack for a language is named after its treebank, and --lang takes that name.

    Args:
        source: List what this source offers. By default, this release's own list is read, offline.
        json: Print the list as JSON.
    """
    from udpipe_swap.corpus.tables import as_markdown
    from udpipe_swap.packs import catalogue, publishing
    from udpipe_swap.packs.download import offered_packs
    from udpipe_swap.packs.index import headline_las
    from udpipe_swap.packs.licences import terms_of
    from udpipe_swap.packs.names import XLMR_SUFFIX, language_name
    from udpipe_swap.packs.pack import Pack, language_of

    rows: dict[tuple[str, str], dict[str, object]] = {}

    def add(
        name: str, status: str, treebanks: list[str], size: int, las: float | None, terms: str
    ) -> None:
        """A row for each of the pack's languages."""
        for treebank in treebanks:
            code = language_of(treebank)
            row = {"name": name, "lang": code, "language": language_name(code), "status": status}
            sizes = {"treebank": treebank, "MB": round(size / 1e6, 2), "LAS": las}
            rows.setdefault((name, code), row | sizes | {"licence": terms_of(terms)})

    for name, folder in catalogue.installed_packs().items():
        try:
            pack = Pack.open(folder)
            size = sum(path.stat().st_size for path in publishing.files_of(pack))
        except PackError as error:
            log.warning("%s", error)
            continue
        status = "bundled" if folder.parent == catalogue.BUNDLED else "installed"
        manifest = pack.manifest
        treebanks, licence = (
            manifest.get("treebanks") or [pack.treebank],
            manifest.get("licence", ""),
        )
        add(name, status, treebanks, size, headline_las(manifest), str(licence))
    for entry in offered_packs(source).values():
        treebanks = entry.treebanks.split() or [entry.treebank]
        add(entry.name, "to download", treebanks, entry.size, entry.las, entry.licence)
    # The small packs have one row each.
    rows_of = Counter(name for name, _ in rows)
    small = [key for key in rows if rows_of[key[0]] == 1 and not key[0].endswith(XLMR_SUFFIX)]
    for key, row in rows.items():
        others = [name for name, code in small if code == key[1] and name != key[0]]
        row["see also"] = ", ".join(others * (key in small))
    table = list(rows.values())
    if json:
        print(json_module.dumps(table, indent=1))
    else:
        print(as_markdown([row | {"LAS": row["LAS"] or ""} for row in table]).rstrip("\n"))
