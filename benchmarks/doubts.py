"""How honest `--confidence` is, and how many planted errors `review` finds, from gold tokens."""

import argparse
from pathlib import Path

import numpy as np
from accuracy import is_right
from measure import RESULTS, write_table

from udpipe_swap import Sentence
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import column_of
from udpipe_swap.model.annotator import Annotator, Request
from udpipe_swap.packs.catalogue import find_pack
from udpipe_swap.packs.parts.parser import load_annotator
from udpipe_swap.pipeline.doubts import by_model

CHANGED_SHARE, READ_SHARE, BINS = 0.02, 0.05, 10


def calibration_error(annotator: Annotator, gold: list[Sentence]) -> float:
    parsed = [sentence.unannotated() for sentence in gold]
    annotator.annotate(parsed, Request(confidence=True))
    chances = np.array([word.confidence for sentence in parsed for word in sentence])
    bins = (chances * BINS).astype(int).clip(max=BINS - 1)
    return np.abs(np.bincount(bins, chances - is_right(gold, parsed))).sum() / len(chances)


def planted_errors_found(annotator: Annotator, gold: list[Sentence]) -> float:
    """It changes `gold`."""
    random, relations = np.random.default_rng(1), sorted(set(column_of(gold, "deprels")) - {"root"})
    words = [(sentence, word) for sentence in gold for word in sentence]
    is_changed = np.zeros(len(words), bool)
    for place in np.flatnonzero(random.random(len(words)) < CHANGED_SHARE):
        sentence, word = words[place]
        heads = [
            other.id for other in sentence if other not in word.subtree and other.id != word.head
        ]
        if heads and random.random() < 0.5:
            word.head = int(random.choice(heads))
        else:
            word.deprel = str(random.choice([name for name in relations if name != word.deprel]))
        is_changed[place] = True
    doubts = np.concatenate([item.doubts for item in by_model(gold, annotator)])
    first = np.argsort(-doubts)[: round(READ_SHARE * len(words))]
    return 100 * is_changed[first].sum() / max(is_changed.sum(), 1)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("gold", type=Path, nargs="+", help="files named as in UD: sv_lines-ud-…")
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments = options.parse_args()
    rows: list[dict[str, object]] = []
    for path in arguments.gold:
        language, gold = path.name.partition("_")[0], read_conllu_file(path)
        annotator = load_annotator(find_pack(language), "char", "cpu")
        row = {"pack": language, "file": path.name.partition(".")[0]}
        row["calibration error"] = f"{calibration_error(annotator, gold):.3f}"
        rows.append(row | {"% of planted errors": f"{planted_errors_found(annotator, gold):.1f}"})
    write_table(arguments.results / "doubts.tsv", rows)


if __name__ == "__main__":
    main()
