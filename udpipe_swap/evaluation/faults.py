"""Reporting all the broken trees of some files at once."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.errors import InputError
from udpipe_swap.trees.validity import tree_faults

_FAULTS_SHOWN = 20


def require_trees(files: Mapping[Path, Iterable[Sentence]], labelled: bool = False) -> None:
    lines: list[str] = []
    count = 0
    for path, sentences in files.items():
        for sentence in sentences:
            faults = tree_faults(sentence.heads)
            if labelled and not faults and BLANK in sentence.deprels:
                faults = [(sentence.deprels.index(BLANK) + 1, "the word has no DEPREL")]
            name = f" in sentence {sentence.sent_id}" if faults and sentence.sent_id else ""
            lines += [f"{path}:{sentence.line_of(word)}: {cause}{name}" for word, cause in faults]
            count += len(faults)
            del lines[_FAULTS_SHOWN:]
    if count > _FAULTS_SHOWN:
        lines.append(f"and {count - _FAULTS_SHOWN:,} more")
    if lines:
        raise InputError("\n".join(lines))
