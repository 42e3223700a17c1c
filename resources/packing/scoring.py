"""A pack's scores from raw text: on dev, to choose by, and on test, for the record."""

import io
import json
import re
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from resources.packing.gold import gold_step, read_gold
from resources.packing.site import Site
from resources.packing.steps import Step
from udpipe_swap import Document, Pipeline
from udpipe_swap.corpus.sentence import Sentence, column_of
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.evaluation.alignment import Side, stretches
from udpipe_swap.evaluation.scorer import Score, score_sentences
from udpipe_swap.model.orthography import lower
from udpipe_swap.packs.pack import Pack, language_of
from udpipe_swap.syntax.validator_lists import validator_code
from udpipe_swap.training.data import thinned
from udpipe_swap.trees.projectivity import nonprojective_words

# By variant and metric. The variant that the tables show comes last.
Scores = dict[str, dict[str, float]]
_SCORES = "scores.json"
_VALIDATED_SENTENCES = 1000
# A pack for many languages is chosen on about so many words of each.
_DEV_WORDS_AMONG_MANY = 800
# While it lives, the next treebank's pipeline shares its transformer, and need not load one.
_latest: list[Pipeline] = []


def scoring_step(site: Site, pack: Step, code: str, split: str) -> Step:
    gold, kind = gold_step(site, code), pack.folder.parent.name
    folder = site.work / "scores" / kind / pack.folder.name / f"{code}-{split}"
    make = partial(_score, site, pack.folder, gold.folder, code, split)
    name = f"scoring {kind} {pack.folder.name} on {code} {split}"
    return Step(name, folder, [], make, [pack, gold], lambda _: 0.3)


def read_scores(step: Step) -> Scores:
    return dict(json.loads((step.folder / _SCORES).read_bytes()))


def _score(site: Site, model: Path, gold_folder: Path, code: str, split: str, folder: Path) -> None:
    pack, gold, scores = Pack.open(model), read_gold(gold_folder, code, split), {}
    if pack.is_multilingual and split == "dev":
        gold = thinned(gold, _DEV_WORDS_AMONG_MANY)
    variants: dict[str, Any] = {"tags": {}} if pack.has("stanza-tagger") else {}
    variants["fast" if pack.has("char-parser") else "xlmr"] = {"fast": pack.has("char-parser")}
    language = (
        (code if code in pack.manifest.get("treebanks", ()) else language_of(code))
        if pack.is_multilingual
        else None
    )
    for variant, options in variants.items():
        nlp = Pipeline(
            language,
            model=model,
            verbatim=True,
            device=site.device,
            threads=site.threads,
            **options,
        )
        _latest[:] = [nlp]
        parsed = nlp(raw_text(gold), input_format="text")
        found = {metric: own.f1 for metric, own in score_sentences(gold, parsed).items()}
        if split == "test":
            crossing = crossing_arcs(gold, parsed.sentences)
            found |= {"crossing_precision": crossing.precision, "crossing_recall": crossing.recall}
            found["invalid"] = invalid_share(parsed, language_of(code))
        if split == "test" and variant == "fast":
            found["lower_case_LAS"] = _in_lower_case(nlp, gold, pack.language)
        scores[variant] = {metric: round(value, 2) for metric, value in found.items()}
    (folder / _SCORES).write_text(json.dumps(scores))


def _in_lower_case(nlp: Pipeline, gold: list[Sentence], language: str) -> float:
    small = deepcopy(gold)
    for sentence in small:
        sentence.forms = [lower(form, language) for form in sentence.forms]
        for token in sentence.multiwords:
            token.form = lower(token.form, language)
    return score_sentences(small, nlp(raw_text(small), input_format="text"))["LAS"].f1


def crossing_arcs(gold: list[Sentence], parsed: list[Sentence]) -> Score:
    """Non-projective arcs, each right if it has the right head. Punctuation's are left out."""

    def crossing(side: Side) -> set[int]:
        relations, runs = (
            column_of(side.sentences, "deprels"),
            zip(side.sentences, side.ranges(), strict=True),
        )
        words = (
            run[word - 1] for sentence, run in runs for word in nonprojective_words(sentence.heads)
        )
        return {word for word in words if relations[word] != "punct"}

    right = wanted = found = 0
    for stretch in stretches(gold, parsed, ("gold", "system")):
        in_gold, in_system, aligned = (
            crossing(stretch.gold),
            crossing(stretch.system),
            stretch.gold_words,
        )
        right += sum(
            aligned[word] in in_gold
            and stretch.gold.parents[aligned[word]] == aligned[stretch.system.parents[word]]
            for word in in_system
        )
        wanted, found = wanted + len(in_gold), found + len(in_system)
    return Score.of(right, wanted, found)


def invalid_share(document: Document, language: str) -> float:
    """The sentences, of a thousand, in which UD's validator finds an error at level 5."""
    from udtools.validator import Validator

    sample, report = Document(document[:_VALIDATED_SENTENCES]), io.StringIO()
    validator = Validator(lang=validator_code(language), level=5, output=report)
    validator.incfg["max_err"] = 0
    validator.validate_file_handle(io.StringIO(sample.to_conllu(), newline=""))
    faulty = set(re.findall(r"Sent (\S+?)\]: \[L\d (?!WARNING)", report.getvalue()))
    return 1000 * len(faulty) / len(sample)
