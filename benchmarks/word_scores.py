"""Words and Sentences F1 of packs' native tokenizers from raw text, as it stands and as typed."""

import argparse
import zlib
from copy import deepcopy
from pathlib import Path

from measure import RESULTS, write_table

from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.orthography import lower
from udpipe_swap.packs.pack import Pack
from udpipe_swap.packs.parts.tokenizer import load_native_tokenizer
from udpipe_swap.training.stages.tokenizer import score_tokenizer


def in_lower_case(sentence: Sentence, language: str) -> None:
    sentence.forms = [lower(form, language) for form in sentence.forms]
    for token in sentence.multiwords:
        token.form = lower(token.form, language)


def with_a_space_after(sentence: Sentence, language: str) -> None:
    """Thai's treebank has none between its sentences, though Thai text has."""
    sentence.misc[-1] = BLANK


def scores(pack: Pack, test: Path) -> dict[str, object]:
    tokenizer, gold = load_native_tokenizer(pack), read_conllu_file(test)
    row: dict[str, object] = {"test set": test.name.partition(".")[0]}
    for name, change in {
        "": None,
        ", spaced": with_a_space_after,
        ", lower": in_lower_case,
    }.items():
        changed = deepcopy(gold)
        for sentence in changed if change else ():
            change(sentence, pack.language)
        found = score_tokenizer(tokenizer, pack.language, changed)
        row |= {metric + name: f"{f1:.2f}" for metric, f1 in found.items()}
    files = pack.files("native-tokenizer").values()
    return row | {"kB deflated": sum(len(zlib.compress(f.read_bytes())) for f in files) // 1000}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("pairs", type=Path, nargs="+", help="PACK TEST.conllu, and further pairs")
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments = options.parse_args()
    pairs = zip(arguments.pairs[::2], arguments.pairs[1::2], strict=True)
    rows = [scores(Pack.open(pack), test) for pack, test in pairs]
    write_table(arguments.results / "word-scores.tsv", rows)


if __name__ == "__main__":
    main()
