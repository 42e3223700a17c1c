"""The experiments: their treebanks, and the settings of each row."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from udpipe_swap.training.settings import read_config

Settings = dict[str, Any]
PAPERS = Path(__file__).parents[1] / "resources" / "recipes" / "papers"
# Rows that compare methods share one network, with nothing that favours arc-hybrid.
PLAIN = {"lookahead": False, "network": {"layers": 2}, "noise": {"tagged_share": 0}}


@dataclass
class Experiment:
    """Significance is shown against the first row. `treebanks` gives each one's share of words."""

    treebanks: dict[str, float]
    rows: dict[str, Settings]
    punctuation: bool = True
    counts_moves: bool = False
    is_timed: bool = False


def _plain(system: str, oracle: str = "", nonprojective: str = "", beam: int = 1) -> Settings:
    return PLAIN | {
        "system": system,
        "oracle": oracle,
        "nonprojective": nonprojective,
        "beam": beam,
    }


EXPERIMENTS = {
    1: Experiment(
        {"eu": 2, "got_proiel": 1, "la_perseus": 1, "en_ewt": 1},
        {
            "static-dynamic": _plain("arc-hybrid-swap"),
            "static": _plain("arc-hybrid-swap", "static"),
            "pseudo-projective": _plain("arc-hybrid", "dynamic", "pseudo-projective"),
            "projective": _plain("arc-hybrid", "dynamic", "discard"),
        },
    ),
    2: Experiment(
        {"en_ewt": 1},
        {
            "arc-swift": _plain("arc-swift"),
            "arc-standard": _plain("arc-standard"),
            "arc-hybrid": _plain("arc-hybrid", "static"),
            "arc-eager-S": _plain("arc-eager", "static-s"),
            "arc-eager-R": _plain("arc-eager", "static-r"),
        },
        punctuation=False,
        counts_moves=True,
    ),
    3: Experiment(
        {"la_perseus": 1, "got_proiel": 1},
        {
            f"{treatment}, {search}": _plain("arc-eager", "dynamic", treatment, beam)
            for search, beam in (("greedy", 1), ("beam 4", 4))
            for treatment in ("discard", "projectivize", "pseudo-projective", "keep")
        },
    ),
    4: Experiment(
        {"tr_imst": 1, "sv_lines": 1},
        {
            "no SWAP": _plain("arc-standard"),
            "eager SWAP": _plain("arc-standard-swap", "eager"),
            "lazy SWAP": _plain("arc-standard-swap", "lazy"),
        },
        counts_moves=True,
    ),
    5: Experiment(
        {"sv_lines": 1.5},
        {
            "default": {},
            "biaffine": {"system": "biaffine"},
            "K&G transition": read_config(PAPERS / "kiperwasser-goldberg-transition.toml"),
            "K&G graph": read_config(PAPERS / "kiperwasser-goldberg-graph.toml"),
            "Chen and Manning": read_config(PAPERS / "chen-manning.toml"),
        },
        is_timed=True,
    ),
    # The first experiment's best row, given the default's whole network and a longer training.
    6: Experiment(
        {"eu": 3, "got_proiel": 3, "la_perseus": 2, "sv_lines": 3},
        {
            "default": {},
            "pseudo-projective": {"system": "arc-hybrid", "nonprojective": "pseudo-projective"},
        },
        is_timed=True,
    ),
}
