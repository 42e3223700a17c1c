"""A run's table, report and plot."""

from pathlib import Path
from statistics import fmean

from udpipe_swap.corpus.tables import as_markdown, as_tsv, read_table
from udpipe_swap.evaluation.plots import save_dot_plot
from udpipe_swap.evaluation.scorer import METRICS
from udpipe_swap.shared_task.jobs import Row, RunFolder
from udpipe_swap.system.files import write_atomically

COLUMNS = ("treebank", "encoder", *METRICS["2018"], "tokenizer", "note")
_SHOWN = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS", "MLAS", "BLEX")
_PLOTTED = ("UDPipe 1.2 (baseline)", "Uppsala", "best on each")


def published_las() -> dict[str, dict[str, float]]:
    """The official CoNLL 2018 results, by treebank and system."""
    rows = read_table(Path(__file__).with_name("conll18-las.tsv"), ["treebank"])
    return {
        row["treebank"]: {k: float(v) for k, v in row.items() if k != "treebank"} for _, row in rows
    }


def _groups(rows: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Each encoder's rows, all together and by group, with a heading for each."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        for group in ("all", row["group"]):
            groups.setdefault((row["encoder"], group), []).append(row)
    return [
        ({"encoder": encoder, "group": group, "treebanks": len(members)}, members)
        for (encoder, group), members in sorted(groups.items())
    ]


def write_report(folder: RunFolder, absent: list[str], skipped: dict[str, str]) -> str:
    rows, published = folder.rows(), published_las()
    write_atomically(folder.root / "results.tsv", as_tsv(rows, COLUMNS))
    parts = ["# Test sets from raw text\n"]
    if rows:
        shown = ("treebank", "encoder", *_SHOWN, "tokenizer", "note")
        macros = [
            heading | {name: fmean(row[name] for row in members) for name in _SHOWN}
            for heading, members in _groups(rows)
        ]
        parts += [as_markdown([{name: row.get(name, "") for name in shown} for row in rows])]
        parts += ["## Macro averages\n\nA failure counts as 0.\n", as_markdown(macros)]
    if shared := [row for row in rows if row["treebank"] in published]:
        systems = list(published[shared[0]["treebank"]])
        beside = [
            heading
            | {"udpipe-swap": fmean(row["LAS"] for row in members)}
            | {name: fmean(published[row["treebank"]][name] for row in members) for name in systems}
            for heading, members in _groups(shared)
        ]
        parts += [
            "## Macro LAS beside CoNLL 2018, over the same treebanks\n\nThe published figures are "
            "for UD 2.2 with whole training sets: on other data they are only a bearing.\n",
            as_markdown(beside),
        ]
    if rows:
        series: dict[str, dict[str, float]] = {}
        for row in rows:
            series.setdefault(f"udpipe-swap, {row['encoder']}", {})[row["treebank"]] = row["LAS"]
        for name in _PLOTTED if shared else ():
            series[name] = {row["treebank"]: published[row["treebank"]][name] for row in shared}
        save_dot_plot(folder.root / "las.svg", series, "LAS from raw text")
        parts.append("![LAS by treebank](las.svg)\n")
    parts += [f"Skipped: {code}, because {reason}.\n" for code, reason in skipped.items()]
    if absent:
        parts.append(f"Listed in treebanks.tsv, but absent: {', '.join(absent)}.\n")
    write_atomically(folder.root / "report.md", "\n".join(parts))
    return "\n".join(parts)
