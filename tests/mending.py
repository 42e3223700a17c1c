"""A sentence whose tree the Swedish pack mends after its moves, whichever pack is bundled."""

from functools import cache
from itertools import permutations

from tests.support import pipeline
from udpipe_swap import Sentence
from udpipe_swap.model.annotator import Request
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.pack_models import PackModels
from udpipe_swap.transitions import SYSTEMS
from udpipe_swap.transitions.steps import heads_after, replay


@cache
def mended_sentence():
    annotator = PackModels(Options("sv", fast=True)).annotator
    for forms in map(list, permutations(["Den", "boken", "är", "inte", ",", "men", "..."])):
        moves = annotator.moves(Sentence.of(forms), Request())
        built = heads_after(replay(SYSTEMS[annotator.system](), len(forms), moves))
        (parsed,) = next(pipeline().pipe([forms]))
        if built != dict(enumerate(parsed.heads, 1)):
            return parsed
    raise AssertionError("no order of these words needs mending")
