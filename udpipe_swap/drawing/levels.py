"""How high each arc has to go."""

import numpy as np


def stack_spans(spans: list[tuple[int, int]]) -> list[int]:
    """Levels from 1: each span, end excluded, is above all the shorter ones that it overlaps."""
    heights = np.zeros(max((end for _, end in spans), default=0), int)
    levels = [0] * len(spans)
    for number in sorted(range(len(spans)), key=lambda n: spans[n][1] - spans[n][0]):
        span = slice(*spans[number])
        heights[span] = levels[number] = int(heights[span].max(initial=0)) + 1
    return levels
