"""All that defines a parser's network, but for its weights. Training and parsing build from it."""

from dataclasses import dataclass

from udpipe_swap.model.shape import Shape
from udpipe_swap.model.vocabulary import Vocabulary


@dataclass(frozen=True)
class Design:
    """`encoder`, `tagger`, `system` and `labeller` name rows of the tables of implementations."""

    shape: Shape
    vocabulary: Vocabulary
    system: str
    encoder: str = "char"
    tagger: str = "joint"
    labeller: str = "mlp"
    # Over 1 if the moves' scores were trained to be added up.
    beam: int = 1
    # The number of the treebank whose annotation it follows.
    treebank: int = 0
    # Whose spelling and grammar it heeds, if any's.
    language: str = ""
    # One that learnt from no trees gives only tags and lemmas.
    has_trees: bool = True


def labeller_for(system: str) -> str:
    """Dozat and Manning's parser labels as it attaches."""
    return "biaffine" if system == "biaffine" else "mlp"
