"""The table of results, and the tables and figures in the docs that are written from it."""

import re
from pathlib import Path
from statistics import mean
from typing import Any

from resources.packing.scoring import Scores
from resources.packing.site import Site
from udpipe_swap.corpus.tables import as_tsv, read_table
from udpipe_swap.packs.index import INDEX, read_index
from udpipe_swap.packs.names import XLMR_SUFFIX, language_name, preferred_first
from udpipe_swap.packs.pack import Pack, language_of
from udpipe_swap.system.files import write_atomically

_METRICS = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS", "default_LAS")
_CHECKS = ("lower_case_LAS", "crossing_precision", "crossing_recall", "invalid")
_GOLD = ("gold_words", "whole", "learnt_from")
_COLUMNS = ("pack", "treebank", *_METRICS, *_CHECKS, *_GOLD)
Cells = dict[str, Any]


def result_row(pack: str, treebank: str, scores: Scores) -> Cells:
    """Its scores are those of --fast, or of --encoder xlmr."""
    default = {"default_LAS": scores["tags"]["LAS"]} if "tags" in scores else {}
    return {"pack": pack, "treebank": treebank, **[*scores.values()][-1], **default}


def _read(site: Site, name: str) -> list[Cells]:
    path = site.resources / "results" / f"{name}.tsv"
    return [row for _, row in read_table(path, ["treebank"])] if path.exists() else []


def recorded_gold(site: Site, pack: str) -> dict[str, Cells]:
    """By treebank, what the published pack learnt from. Today's gold may be more."""
    rows = (row for row in _read(site, "languages") if row["pack"] == pack)
    return {row["treebank"]: {name: row[name] for name in _GOLD} for row in rows}


def record(site: Site, pack: str, rows: list[Cells]) -> None:
    rows = rows + [row for row in _read(site, "languages") if row["pack"] != pack]
    rows.sort(key=lambda row: (row["pack"], row["treebank"]))
    write_atomically(site.resources / "results" / "languages.tsv", as_tsv(rows, _COLUMNS))


def _small_packs(site: Site) -> list[Cells]:
    """Each with its result, its XLM-R rival's, its peers' published ones, its size and licence."""
    results = {(row["pack"], row["treebank"]): row for row in _read(site, "languages")}
    peers, packs = {row["treebank"]: row for row in _read(site, "published")}, []
    index = read_index((site.models / INDEX).read_bytes(), INDEX)
    many = preferred_first(row.pack for row in site.rows.values() if not row.treebanks)
    for name in site.rows:
        if (site.bundled / name).exists():
            manifest = Pack.open(site.bundled / name).manifest
            code, licence, size = manifest["treebank"], manifest["licence"], "bundled"
            card = f"../udpipe_swap/bundled/{name}/README.md"
        elif name in index and name not in many:
            code, licence, size = (
                index[name].treebank,
                index[name].licence,
                f"{index[name].size / 1e6:.1f}",
            )
            card = f"../resources/models/{name}.md"
        else:
            continue
        rivals = (results.get((rival, code)) for rival in (name + XLMR_SUFFIX, *many))
        own = {
            "card": card,
            "size": size,
            "licence": licence,
            "xlmr": next(filter(None, rivals), {}),
        }
        packs.append(results[name, code] | own | {"peers": peers.get(code, {})})
    return packs


def _table(packs: list[Cells]) -> str:
    lines = [
        "| Pack | Language | Gold | Default | `--fast` | `--encoder xlmr` "
        "| UDPipe 1 | Stanza | MB | Licence |",
        "|---" * 10 + "|",
    ]
    for own in packs:
        cells = (
            f"[`{own['pack']}`]({own['card']})",
            language_name(language_of(own["treebank"])),
            f"{int(own['gold_words']) / 1000:.0f}{'*' * (own['whole'] != 'yes')}",
            *(own.get("default_LAS", ""), own["LAS"], own["xlmr"].get("LAS", "")),
            *(own["peers"].get(peer, "") for peer in ("UDPipe 1", "Stanza")),
            *(own["size"], own["licence"]),
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _beside(results: list[tuple[Cells, Cells]], metric: str, peer: str) -> tuple[int, str]:
    """Over how many the peer has a published score, and how far from it ours are on average."""
    gaps = [
        float(own[metric]) - float(peers[peer]) for own, peers in results if own and peers.get(peer)
    ]
    gap = mean(gaps or [0])
    return len(gaps), f"{abs(gap):.1f} {'above' if gap >= 0 else 'below'}"


def _headline(packs: list[Cells]) -> str:
    small = [(own, own["peers"]) for own in packs]
    stanza, udpipe = _beside(small, "LAS", "Stanza"), _beside(small, "LAS", "UDPipe 1")
    return (
        f"From raw text, with `--fast`, the {len(packs)} small packs have a mean LAS of "
        f"{mean(float(own['LAS']) for own in packs):.1f}.\nThey are {stanza[1]} Stanza over all "
        f"{stanza[0]} that it has published, and {udpipe[1]} UDPipe 1 over its {udpipe[0]}."
    )


def _means(packs: list[Cells]) -> str:
    small, large = (
        [(pick(own), own["peers"]) for own in packs] for pick in (dict, lambda own: own["xlmr"])
    )
    rows = [
        ("`--fast`", "LAS", "UDPipe 1", small),
        ("`--fast`", "LAS", "Stanza", small),
        ("`--fast`", "Lemmas", "Stanza Lemmas", small),
        ("`--encoder xlmr`", "LAS", "Stanza", large),
        ("`--encoder xlmr`", "LAS", "Trankit", large),
    ]
    lines = ["| Variant | Metric | Peer | Treebanks | Mean |", "|---" * 5 + "|"]
    for variant, metric, peer, results in rows:
        count, gap = _beside(results, metric, peer)
        lines.append(f"| {variant} | {metric} | {peer.removesuffix(' Lemmas')} | {count} | {gap} |")
    return "\n".join(lines)


def _shortfalls(packs: list[Cells]) -> str:
    def is_near_udpipe(own: Cells) -> bool:
        return float(own["LAS"]) < float(own["peers"].get("UDPipe 1") or "-inf") + 3

    def beats_xlmr(own: Cells) -> bool:
        metrics = ("Words", "UPOS", "Lemmas", "LAS")
        return any(round(float(own[m]) - float(own["xlmr"].get(m, 100)), 2) > 0.5 for m in metrics)

    tests = {
        "Less than 3 LAS above UDPipe 1": is_near_udpipe,
        "Over 1% of sentences fail UD's validator": lambda own: float(own["invalid"]) > 10,
        "`--encoder xlmr` is over 0.5 behind on words, UPOS, lemmas or LAS": beats_xlmr,
    }
    lines = ["| Shortfall | Packs |", "|---|---|"]
    for name, test in tests.items():
        short = " ".join(own["pack"] for own in filter(test, packs))
        lines.append(f"| {name} | {short or 'none'} |")
    sizes = [float(own["size"]) for own in packs if own["size"] != "bundled"]
    return "\n".join([*lines, "", f"A small pack's download averages {mean(sizes or [0]):.1f} MB."])


def docs(site: Site) -> dict[Path, str]:
    """The pages that have such passages, each between `<!-- NAME -->` and `<!-- end -->`."""
    packs = _small_packs(site)
    writers = {"table": _table, "headline": _headline, "means": _means, "shortfalls": _shortfalls}
    marked = re.compile(r"(<!-- (?!end)(\w+) -->\n).*?(?=<!-- end -->)", re.DOTALL)
    pages = (site.repository / "README.md", site.repository / "docs" / "packs.md")
    return {
        page: marked.sub(
            lambda found: f"{found[1]}{writers[found[2]](packs)}\n", page.read_text("utf-8")
        )
        for page in pages
    }


def write_docs(site: Site) -> None:
    for page, text in docs(site).items():
        write_atomically(page, text)
