"""Plots of scores."""

from itertools import cycle
from pathlib import Path

from udpipe_swap.errors import require_extra
from udpipe_swap.system.files import atomic_file


def save_dot_plot(path: Path, series: dict[str, dict[str, float]], measure: str) -> None:
    """A row for each category, and in it a mark for each series that has a value there."""
    require_extra("plots", "matplotlib")
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    categories = list(dict.fromkeys(name for values in series.values() for name in values))
    # Names are the user's text, so a dollar sign in one is no formula.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "scores"}):
        figure = Figure(
            figsize=(8, 1.4 + 0.28 * len(categories) + 0.1 * len(series)), layout="constrained"
        )
        axes = figure.subplots()
        marks = [
            axes.scatter(
                list(values.values()),
                [categories.index(name) for name in values],
                marker=marker,
                alpha=0.8,
            )
            for values, marker in zip(series.values(), cycle("osD^vP*X"), strict=False)
        ]
        axes.set_yticks(range(len(categories)), categories)
        axes.set(xlabel=measure, ylim=(len(categories) - 0.5, -0.5))
        axes.grid(alpha=0.3)
        figure.legend(marks, list(series), loc="outside upper center", ncols=2)
        with atomic_file(path) as file:
            figure.savefig(file, format="svg", metadata={"Date": None})
