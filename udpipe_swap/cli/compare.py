"""`udpipe-swap compare`."""

import json as json_module
from pathlib import Path

from udpipe_swap.errors import UsageError


def compare(
    gold: str,
    *systems: str,
    no_punct: bool = False,
    samples: int = 10_000,
    seed: int = 1,
    output: str | None = None,
    json: bool = False,
) -> None:
    """Test whether parses differ in LAS, and show where each errs.

    Args:
        gold: The CoNLL-U file with the right answers.
        systems: Two or more parses of the same text.
        no_punct: Leave out the gold PUNCT words, and the system words aligned to them.
        samples: Bootstrap samples, 10000 by default.
        seed: The bootstrap's seed.
        output: A folder for the tables as TSV, and their plots.
        json: Print the tables as JSON.
    """
    if len(systems) < 2 or samples < 1:
        raise UsageError("give a gold file, at least two parses, and at least one sample")
    from udpipe_swap.evaluation.comparison import as_report, compare_files, save_comparison

    tables = compare_files(
        Path(gold), [Path(name) for name in systems], not no_punct, samples, seed
    )
    if output:
        save_comparison(tables, Path(output))
    print(json_module.dumps(tables, indent=1) if json else as_report(tables))
