"""Names that released packs, recipes and checkpoints use, and what they are called now."""

from collections.abc import Mapping
from typing import Any

RENAMED = {
    "early_traits": "early_features",
    "foresight": "lookahead",
    "habits": "treebank_biases",
    "lemma_traits": "lemma_features",
    "segmenter": "native_tokenizer",
    "trait_vectors": "feature_vectors",
    "trait_weights": "feature_weights",
    "trait_width": "feature_width",
    "traits": "features",
}


def with_current_names(named: Mapping[str, Any]) -> dict[str, Any]:
    """The keys may be dotted paths."""
    return {
        ".".join(RENAMED.get(part, part) for part in name.split(".")): value
        for name, value in named.items()
    }
