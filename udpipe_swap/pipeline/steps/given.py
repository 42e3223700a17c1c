"""Sentences that came tokenized, and perhaps annotated: what is kept, and what cannot be."""

from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Sentence, sorted_feats
from udpipe_swap.errors import input_error
from udpipe_swap.model.annotator import given_heads
from udpipe_swap.model.vocabulary import ROOT
from udpipe_swap.pipeline.steps import Analysis, Step
from udpipe_swap.trees.validity import tree_faults

_STALE_DEPS = (
    "heads changed, while DEPS is kept as it was; --keep leaves given heads alone, --enhanced "
    "makes DEPS anew, and --drop-deps leaves DEPS out"
)


def add_text_comments(batch: list[Analysis]) -> None:
    for analysis in batch:
        for sentence in analysis.sentences:
            if sentence.comment("text") is None:
                sentence.comments.append(f"# text = {sentence.text}")


def drop_deps(batch: list[Analysis]) -> None:
    for analysis in batch:
        for sentence in analysis.sentences:
            sentence.deps, sentence.empty_nodes = [BLANK] * len(sentence), []


def check_what_is_kept(batch: list[Analysis]) -> None:
    for analysis in batch:
        for sentence in analysis.sentences:
            sentence.feats = [sorted_feats(feats) for feats in sentence.feats]
            if faults := _impossible(sentence):
                word, cause = faults[0]
                line = sentence.line_of(word)
                raise input_error(analysis.piece.source, line, f"no tree can keep this: {cause}")


def warn_of_stale_deps(parse: Step, batch: list[Analysis]) -> None:
    """Take the step `parse`, and warn where it moves a head that a given DEPS builds on."""
    enhanced = [
        (analysis.piece, sentence, sentence.heads[:])
        for analysis in batch
        if analysis.piece.input_format == "conllu"
        for sentence in analysis.sentences
        if set(sentence.deps) != {BLANK}
    ]
    parse(batch)
    for piece, sentence, heads in enhanced:
        if any(old not in (NO_HEAD, new) for old, new in zip(heads, sentence.heads, strict=True)):
            piece.warnings.setdefault(_STALE_DEPS, sentence.line)


def _impossible(sentence: Sentence) -> list[tuple[int, str]]:
    heads = given_heads(sentence)
    faults = tree_faults(heads, partial=True)
    for word, (head, name) in enumerate(zip(heads, sentence.deprels, strict=True), 1):
        if head >= 0 and name != BLANK and (head == 0) != (name.split(":")[0] == ROOT):
            faults.append(
                (word, f"HEAD {head} with DEPREL {name}, but head 0 and root go together")
            )
    free = (
        head == NO_HEAD and name == BLANK
        for head, name in zip(heads, sentence.deprels, strict=True)
    )
    if not faults and 0 not in heads and not any(free):
        faults.append((1, "every word has a head or a relation that keeps it from being the root"))
    return faults
