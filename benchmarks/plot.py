"""Accuracy against speed, from the table that compare.py writes: `plot.py TABLE PICTURE`."""

import csv
import sys
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

# LAS on sv_lines in CoNLL 2018, for peers that compare.py does not train to convergence.
PUBLISHED = {"Stanza": ("Stanford 2018", 81.56), "UDPipe 1": ("UDPipe 1.2", 74.06)}
OURS, PEERS = "#0b62a4", "#777777"


def plot(table: Path, picture: Path) -> None:
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    with table.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            name, colour = row["system"], OURS if row["trained"] == "in full" else PEERS
            if name in PUBLISHED:
                source, las = PUBLISHED[name]
                name = f"{name}\n(published LAS of\n{source})"
            else:
                las = float(row["LAS"])
                name += f"\n(trained {row['trained']})" * (colour == PEERS)
            point = int(row["words/s"]), las
            axes.scatter(*point, color=colour, s=50, zorder=2)
            is_below = name == "default"
            axes.annotate(
                name,
                point,
                (0, -15 if is_below else 8),
                textcoords="offset points",
                ha="center",
                color=colour,
                fontsize=9,
            )
    axes.set(xscale="log", xlabel="words a second on one core", ylabel="LAS from raw text")
    axes.set_title("udpipe-swap (blue) and its peers, Swedish LinES")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.15)
    axes.grid(alpha=0.3)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "speed"}):
        figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    plot(*map(Path, sys.argv[1:]))
