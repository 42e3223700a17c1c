"""A parser's moves as a table for the terminal."""

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.drawing.diagram import Diagram, printable
from udpipe_swap.drawing.terminal import aligned
from udpipe_swap.transitions.steps import Step

_SHOWN = 8


def steps_as_text(sentence: Sentence, steps: list[Step]) -> str:
    forms = ["ROOT", *map(printable, sentence.forms)]
    rows = [["step", "stack", "buffer", "move", "arc"]]
    for number, step in enumerate(steps, 1):
        stack = ["…"] * (len(step.stack) > _SHOWN) + [forms[n] for n in step.stack[-_SHOWN:]]
        buffer = [forms[n] for n in step.buffer[:_SHOWN]] + ["…"] * (len(step.buffer) > _SHOWN)
        arc = f"{forms[step.head or 0]} → {forms[step.dependent]}" if step.dependent else ""
        rows.append([str(number), f"[{' '.join(stack)}]", f"[{' '.join(buffer)}]", step.move, arc])
    return "\n".join([f"# {Diagram(sentence).title}", *aligned(rows)]) + "\n\n"
