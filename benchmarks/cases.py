"""The share of everyday cases that the packs get right, and what is wrong with the others.

A case is a line of JSON with an `id`, a `lang` and an `input`, and any of these: the number of
`sentences`, some `tokens`, some lemmas (`has_lemmas`), a text that must get the same analysis
(`same_as`), and `lemmas`, `upos`, `feats` and `heads`, each by form.
"""

import argparse
import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from measure import RESULTS, write_table

from udpipe_swap import Document, Pipeline

VARIANTS: dict[str, dict[str, Any]] = {
    "fast": {"fast": True},
    "default": {},
    "xlmr": {"encoder": "xlmr"},
}


def analysis(document: Document) -> list[tuple[object, ...]]:
    return [(w.lemma, w.upos, w.feats, w.head, w.deprel) for s in document for w in s]


def faults(case: dict[str, Any], nlp: Pipeline) -> Iterator[str]:
    document = nlp(case["input"])
    words = [word for sentence in document for word in sentence]
    if case.get("sentences", len(document)) != len(document):
        yield f"{len(document)} sentences"
    forms = {token.form for sentence in document for token in (*sentence.tokens, *sentence)}
    yield from (f"no token {form}" for form in case.get("tokens", ()) if form not in forms)
    lemmas = {word.lemma for word in words}
    yield from (f"no lemma {lemma}" for lemma in case.get("has_lemmas", ()) if lemma not in lemmas)
    if "same_as" in case and analysis(nlp(case["same_as"])) != analysis(document):
        yield f"not as {case['same_as']}"
    values = {
        "lemmas": lambda word: [word.lemma],
        "upos": lambda word: [word.upos],
        "feats": lambda word: (word.feats or "").split("|"),
        "heads": lambda word: [word.parent and word.parent.form],
    }
    for column, values_of in values.items():
        for form, wanted in case.get(column, {}).items():
            found = next((values_of(word) for word in words if word.form == form), [])
            if wanted not in found:
                yield f"{column} of {form}: {found}, not {wanted}"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("cases", type=Path, nargs="+", help="files of JSON Lines")
    options.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    options.add_argument("--packs", type=Path, help="only the packs in this folder, by language")
    options.add_argument("--results", type=Path, default=RESULTS)
    arguments = options.parse_args()
    lines = (line for path in arguments.cases for line in path.read_text("utf-8").splitlines())
    cases = sorted(map(json.loads, filter(str.strip, lines)), key=lambda case: case["lang"])
    if packs := arguments.packs:
        cases = [case for case in cases if (packs / case["lang"]).exists()]

    @lru_cache(1)
    def pipeline(language: str, variant: str) -> Pipeline:
        model = packs and packs / language
        return Pipeline(None if model else language, model=model, **VARIANTS[variant])

    rows: list[dict[str, object]] = []
    for variant in arguments.variants:
        wrong = {
            c["id"]: found for c in cases if (found := [*faults(c, pipeline(c["lang"], variant))])
        }
        for name, found in wrong.items():
            print(variant, name, "; ".join(found))
        right = len(cases) - len(wrong)
        rows.append(
            {
                "variant": variant,
                "cases": len(cases),
                "right": right,
                "%": f"{100 * right / len(cases):.1f}",
            }
        )
    write_table(arguments.results / "cases.tsv", rows)


if __name__ == "__main__":
    main()
