"""`udpipe-swap evaluate`."""

import json as json_module
from pathlib import Path


def evaluate(
    gold: str, system: str, *, edition: str = "2018", no_punct: bool = False, json: bool = False
) -> None:
    """Score a parse with the official CoNLL shared-task scorer.

    Where both files have DEPS, it also gives ELAS and EULAS, which score the enhanced graph.

    Args:
        gold: The CoNLL-U file with the right answers.
        system: The CoNLL-U file to score. It must have the same text; parse with --verbatim.
        edition: 2018 (the default) or 2017.
        no_punct: Leave out the gold PUNCT words, and the system words aligned to them.
        json: Print each metric's precision, recall and f1 as JSON, from 0 to 100.
    """
    from udpipe_swap.evaluation.scorer import score_files

    scores = score_files(Path(gold), Path(system), edition, punctuation=not no_punct)
    if json:
        print(json_module.dumps({name: vars(score) for name, score in scores.items()}, indent=1))
        return
    print(f"{'Metric':10} {'Precision':>10} {'Recall':>10} {'F1':>10}")
    for name, score in scores.items():
        print(f"{name:10} {score.precision:10.2f} {score.recall:10.2f} {score.f1:10.2f}")
