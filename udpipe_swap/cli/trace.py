"""`udpipe-swap trace`."""

import json as json_module
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from udpipe_swap.cli.arguments import also_takes
from udpipe_swap.cli.sentences import chosen, read_sentences
from udpipe_swap.errors import UsageError
from udpipe_swap.pipeline.options import Options


@also_takes(Options, "lang", "model", "encoder", "fast", "beam", "keep")
def trace(
    file: str = "-",
    *,
    system: str | None = None,
    oracle: str | None = None,
    sentences: str | None = None,
    json: bool = False,
    **options: Any,
) -> None:
    """Show the moves that build each tree, with the stack and the buffer before each.

    The oracle rebuilds the file's own trees; with --lang or --model, that model parses its words
    as parse does. A last step MEND changes an arc to obey UD's rules, and KEEP to a given one.

    Args:
        file: The CoNLL-U file. With none, or -, it reads standard input.
        system: The oracle's transition system, as for train. By default arc-hybrid-swap.
        oracle: Which of the system's oracles, as for train.
        sentences: Only these, counted from 1, such as 3 or 1,5-8.
        json: Print each sentence's steps as a line of JSON.
    """
    from udpipe_swap.drawing.steps import steps_as_text
    from udpipe_swap.evaluation.faults import require_trees
    from udpipe_swap.pipeline import tracing
    from udpipe_swap.pipeline.analyser import PackAnalyser
    from udpipe_swap.pipeline.pack_models import PackModels

    has_model = "lang" in options or "model" in options
    if (system or oracle) if has_model else options:
        raise UsageError(
            "--system and --oracle are for the oracle; the other options for --lang or --model"
        )
    if has_model:
        analyser = PackAnalyser(PackModels(Options(**options)))
    else:
        teacher = tracing.oracle_for(system, oracle)
    shown = list(chosen(read_sentences(file), sentences))
    if not has_model:
        require_trees({Path(file): shown})
    for sentence in shown:
        steps = (
            tracing.by_model(analyser, sentence, "<stdin>" if file == "-" else file)[1]
            if has_model
            else tracing.by_oracle(teacher, sentence)
        )
        if json:
            line = {"forms": sentence.forms, "steps": [asdict(step) for step in steps]}
            print(json_module.dumps(line))
        else:
            sys.stdout.buffer.write(steps_as_text(sentence, steps).encode())
