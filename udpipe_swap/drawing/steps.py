"""A parser's moves as a table for the terminal."""

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.drawing.diagram import Diagram, printable
from udpipe_swap.drawing.terminal import aligned
from udpipe_swap.transitions.steps import Step

_SHOWN = 8


def steps_as_text(sentence: Sentence, steps: list[Step]) -> str:
    forms = ["ROOT", *map(printable, sentence.forms)]
    rows = [["step", "stack", "buffer", "move", "arc"]]
    heads: dict[int, int] = {}
    for number, step in enumerate(steps, 1):
        stack = ["…"] * (len(step.stack) > _SHOWN) + [forms[n] for n in step.stack[-_SHOWN:]]
        buffer = [forms[n] for n in step.buffer[:_SHOWN]] + ["…"] * (len(step.buffer) > _SHOWN)
        arc = ""
        if word := step.dependent:
            former = f" (its head was {forms[heads[word]]})" if word in heads else ""
            heads[word] = step.head or 0
            arc = f"{forms[heads[word]]} → {forms[word]}{former}"
        rows.append([str(number), f"[{' '.join(stack)}]", f"[{' '.join(buffer)}]", step.move, arc])
    return "\n".join([f"# {Diagram(sentence).title}", *aligned(rows)]) + "\n\n"
