"""ELAS on test files: from gold basic trees, and from raw text with the language's pack.

    python benchmarks/enhanced.py DATA [--treebanks en_ewt ...] [--results FOLDER]

DATA is searched for CODE-ud-{train,dev,test}.conllu. The conventions are learnt here, from the
train and dev files that have DEPS. `copy` is the basic tree as it stands, and `default` is what a
pack without conventions does. `errors` are those that the validator finds only after enhancing.
"""

import argparse
import io
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from measure import RESULTS, write_table
from udtools.incident import IncidentType
from udtools.validator import Validator

from udpipe_swap import Pipeline, Sentence
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.packs.pack import language_of
from udpipe_swap.syntax.enhanced.conventions import Conventions
from udpipe_swap.syntax.enhanced.enhancing import enhance
from udpipe_swap.syntax.enhanced.learning import learn_conventions

TREEBANKS = ("en_ewt", "sv_talbanken", "nl_alpino", "it_isdt", "cs_cac", "lv_lvtb")


def split(data: Path, treebank: str, name: str) -> list[Sentence]:
    """From the first such file that has DEPS."""
    for path in sorted(data.rglob(f"{treebank}-ud-{name}.conllu*")):
        if "_" not in (sentences := read_conllu_file(path))[0].deps:
            return sentences
    return []


def enhanced(sentences: list[Sentence], conventions: Conventions | None) -> list[Sentence]:
    copies = [replace(s, deps=["_"] * len(s), empty_nodes=[]) for s in sentences]
    for sentence in copies if conventions else ():
        enhance(sentence, conventions)
    return copies


def copied(sentence: Sentence) -> Sentence:
    arcs = zip(sentence.heads, sentence.deprels, strict=True)
    return replace(sentence, deps=[f"{head}:{label}" for head, label in arcs], empty_nodes=[])


def errors(sentences: list[Sentence], language: str) -> int:
    text = io.StringIO("".join(sentence.to_conllu() for sentence in sentences), newline="")
    state = Validator(lang=language, output=None).validate_file_handle(text)
    return sum(state.error_counter[IncidentType.ERROR].values())


def measured(data: Path, treebank: str, source: str) -> dict[str, float]:
    language, gold = language_of(treebank), split(data, treebank, "test")
    rules = learn_conventions(
        split(data, treebank, "train") + split(data, treebank, "dev"), language
    )
    conventions = Conventions(language, rules)
    parsed = Pipeline(language, fast=True, verbatim=True, source=source)(raw_text(gold)).sentences
    systems = {
        "copy": list(map(copied, gold)),
        "default": enhanced(gold, Conventions(language)),
        "learnt": enhanced(gold, conventions),
        "from raw text": enhanced(parsed, conventions),
    }
    scores = {name: score_sentences(gold, system) for name, system in systems.items()}
    return {name: own["ELAS"].f1 for name, own in scores.items()} | {
        "EULAS learnt": scores["learnt"]["EULAS"].f1,
        "LAS from raw text": scores["from raw text"]["LAS"].f1,
        "errors": errors(systems["learnt"] + systems["from raw text"], language)
        - errors(enhanced(gold + parsed, None), language),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--treebanks", nargs="+", default=TREEBANKS)
    parser.add_argument("--source", default=str(RESULTS.with_name("models")))
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    rows = {name: measured(arguments.data, name, arguments.source) for name in arguments.treebanks}
    names = next(iter(rows.values()))
    rows["mean"] = {name: fmean(row[name] for row in rows.values()) for name in names}
    write_table(
        arguments.results / "enhanced.tsv",
        [{"treebank": t} | {name: round(row[name], 2) for name in row} for t, row in rows.items()],
    )


if __name__ == "__main__":
    main()
