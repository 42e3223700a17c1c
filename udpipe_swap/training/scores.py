"""A pack's scores on gold sentences, from their raw text."""

import logging

from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.errors import MissingPartError
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.packs.pack import Pack
from udpipe_swap.pipeline.api import Pipeline

log = logging.getLogger(__name__)

DEV_SCORES = "dev, from raw text"
# Each way to run a pack, as encoder and tokenizer.
VARIANTS = {
    "tags": ("tags", "stanza"),
    "char": ("char", "stanza"),
    "fast": ("char", "native"),
    "xlmr-xlmr": ("xlmr", "xlmr"),
    "xlmr": ("xlmr", "stanza"),
    "xlmr-native": ("xlmr", "native"),
}
_SHOWN = ("Words", "Sentences", "UPOS", "Lemmas", "UAS", "LAS")


def score_pack(
    pack: Pack, gold: list[Sentence], device: str = "cpu", threads: int = 1, name: str = "dev"
) -> dict[str, dict[str, float]]:
    """F1 by variant and metric, for the variants that the pack has the parts for."""
    results = {}
    for variant, (encoder, tokenizer) in VARIANTS.items():
        # A transformer is slow, so it is not also run with the tokenizers that are not its own.
        if encoder == "xlmr" != tokenizer and pack.has("xlmr-tokenizer"):
            continue
        try:
            pipeline = Pipeline(
                pack.variety or None,
                model=pack.folder,
                encoder=encoder,
                tokenizer=tokenizer,
                verbatim=True,
                device=device,
                threads=threads,
            )
        except MissingPartError:
            continue
        scores = score_sentences(gold, pipeline(raw_text(gold)).sentences)
        results[variant] = {metric: round(score.f1, 2) for metric, score in scores.items()}
        shown = ", ".join(
            f"{metric} {results[variant][metric]:.2f}" for metric in _SHOWN if metric in scores
        )
        log.info("%s, %s from raw text: %s", variant, name, shown)
    return results
