"""Filling DEPS from the basic trees."""

from udpipe_swap.packs.pack import Pack
from udpipe_swap.pipeline.steps import Analysis, Step


def enhancing(pack: Pack, keep: bool) -> Step:
    """A run that does not enhance imports none of this."""
    from udpipe_swap.packs.parts.enhancement import load_conventions
    from udpipe_swap.syntax.enhanced.enhancing import enhance

    conventions = load_conventions(pack)

    def step(batch: list[Analysis]) -> None:
        for analysis in batch:
            selection, deps = analysis.selection, []
            # A table's sentences are made one at a time, and so never leave the cache.
            for sentence in analysis.sentences if selection is None else selection:
                enhance(sentence, conventions, keep)
                deps += sentence.deps
            if selection is not None:
                selection.set_column("deps", deps)

    return step
