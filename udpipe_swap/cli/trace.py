"""`udpipe-swap trace`."""

import json as json_module
import sys
from dataclasses import asdict
from pathlib import Path

from udpipe_swap.cli.sentences import chosen_numbers, read_sentences
from udpipe_swap.errors import UsageError


def trace(
    file: str = "-",
    *,
    system: str | None = None,
    oracle: str | None = None,
    lang: str | None = None,
    model: str | None = None,
    encoder: str | None = None,
    beam: int | None = None,
    sentences: str | None = None,
    json: bool = False,
) -> None:
    """Show the moves that build each tree, with the stack and the buffer before each.

    The oracle rebuilds the file's own trees; with --lang or --model, that model parses its words.

    Args:
        file: The CoNLL-U file. With none, or -, it reads standard input.
        system: The oracle's transition system, as for train. By default arc-hybrid-swap.
        oracle: Which of the system's oracles, as for train.
        lang: The language of a pretrained model.
        model: The folder of a pack of your own, in place of --lang.
        encoder: The model's encoder, as for parse.
        beam: The width of the model's beam, as for parse.
        sentences: Only these, counted from 1, such as 3 or 1,5-8.
        json: Print each sentence's steps as a line of JSON.
    """
    from udpipe_swap.drawing.steps import steps_as_text
    from udpipe_swap.evaluation.faults import require_trees
    from udpipe_swap.pipeline import tracing
    from udpipe_swap.pipeline.analyser import Analyser
    from udpipe_swap.pipeline.api import choose_options

    has_model = lang is not None or model is not None
    if (system or oracle) if has_model else (encoder or beam is not None):
        raise UsageError(
            "--system and --oracle are for the oracle; --encoder and --beam for --lang or --model"
        )
    if has_model:
        analyser = Analyser(choose_options(lang, model, encoder=encoder, beam=beam))
    else:
        teacher = tracing.oracle_for(system, oracle)
    given = read_sentences(file)
    chosen = [given[number - 1] for number in chosen_numbers(sentences, len(given))]
    if not has_model:
        require_trees({Path(file): chosen})
    for sentence in chosen:
        steps = (
            tracing.by_model(analyser, sentence)
            if has_model
            else tracing.by_oracle(teacher, sentence)
        )
        if json:
            line = {"forms": sentence.forms, "steps": [asdict(step) for step in steps]}
            print(json_module.dumps(line))
        else:
            sys.stdout.buffer.write(steps_as_text(sentence, steps).encode())
