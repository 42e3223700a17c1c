"""A finished pack's test scores from raw text, and the table of all of them."""

import io
import json
import re
from pathlib import Path
from typing import Any

from udtools.validator import Validator

from resources.packing.gold import read_treebanks
from resources.packing.table import RESOURCES, Work, read_rows
from udpipe_swap import Document, Pipeline
from udpipe_swap.corpus.formats.conllu import read_conllu_file
from udpipe_swap.corpus.spacing import raw_text
from udpipe_swap.corpus.tables import as_tsv, read_table
from udpipe_swap.evaluation.scorer import score_sentences
from udpipe_swap.packs.pack import Pack, language_of
from udpipe_swap.system.files import write_atomically
from udpipe_swap.training.guidelines import VALIDATOR_CODES

TABLE = RESOURCES / "results" / "languages.tsv"
METRICS = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")
PEERS = ("UDPipe 1", "Stanza")
_VALIDATED_SENTENCES = 1000
# Treebanks that the pack did not learn from.
_ELSEWHERE = {"sv": ["sv_lines"]}


def invalid_share(document: Document, language: str) -> float:
    """The sentences, of a thousand, in which UD's validator finds an error at level 5."""
    sample, report = Document(document[:_VALIDATED_SENTENCES]), io.StringIO()
    code = VALIDATOR_CODES.get(language, language)
    validator = Validator(lang=code, level=5, output=report)
    validator.incfg["max_err"] = 0
    validator.validate_file_handle(io.StringIO(sample.to_conllu(), newline=""))
    faulty = set(re.findall(r"Sent (\S+?)\]: \[L\d (?!WARNING)", report.getvalue()))
    return 1000 * len(faulty) / len(sample)


def scored_on(work: Work, name: str, published: dict[str, Any]) -> list[str]:
    """For many languages: each one's leading treebank, the whole ones and the published ones."""
    if name in (rows := read_rows()):
        return rows[name].treebanks[:1] + _ELSEWHERE.get(name, [])
    manifest, known = Pack.open(work.finished(name)).manifest, read_treebanks(work)
    return [
        code
        for code in manifest["treebanks"]
        if work.gold(code, "test").exists()
        and (code in manifest["languages"].values() or (known[code].whole and code in published))
    ]


def score(work: Work, name: str, code: str) -> dict[str, dict[str, float]]:
    """By variant, the default first."""
    path = work.folder / "scores" / name / f"{code}.json"
    if not path.exists():
        pack, gold = Pack.open(work.finished(name)), read_conllu_file(work.gold(code, "test"))
        variants: dict[str, Any] = {"tags": {}} if pack.has("stanza-tagger") else {}
        variants |= {"xlmr": {"lang": code}} if pack.is_multilingual else {"fast": {"fast": True}}
        scores = {}
        for variant, options in variants.items():
            parsed = Pipeline(model=pack.folder, verbatim=True, threads=1, **options)(
                raw_text(gold)
            )
            found = score_sentences(gold, parsed)
            scores[variant] = {metric: round(own.f1, 2) for metric, own in found.items()}
            if not pack.is_multilingual:
                scores[variant]["invalid"] = round(invalid_share(parsed, language_of(code)), 1)
        write_atomically(path, json.dumps(scores))
    return dict(json.loads(path.read_bytes()))


def published_las(path: Path) -> dict[str, dict[str, float]]:
    """From raw text, by treebank and peer. A peer's score on the newest UD counts."""
    rows = [row for _, row in read_table(path, ["treebank", "system", "ud", "input", "LAS"])]
    found: dict[str, dict[str, float]] = {}
    for row in sorted(rows, key=lambda row: list(map(int, re.findall("[0-9]+", row["ud"])))):
        for peer in PEERS:
            if row["system"].startswith(peer) and row["input"] == "raw" and row["LAS"]:
                found.setdefault(row["treebank"], {})[peer] = float(row["LAS"])
    return found


def write_table(work: Work, published: dict[str, dict[str, float]]) -> None:
    """A small pack's row is for --fast. The rows of packs that are not in `work` stay."""
    kept = read_table(TABLE, ["pack"]) if TABLE.exists() else []
    rows: dict[tuple[str, str], Any] = {(row["pack"], row["treebank"]): row for _, row in kept}
    known = read_treebanks(work)
    for path in work.folder.glob("scores/*/*.json"):
        name, code = path.parent.name, path.stem
        *_, scores = json.loads(path.read_bytes()).values()
        is_learnt = code not in _ELSEWHERE.get(name, ())
        rows[name, code] = (
            scores
            | published.get(code, {})
            | {
                "pack": name,
                "treebank": code,
                "gold_words": known[code].words * is_learnt,
                "learnt_from": known[code].split if is_learnt else "nothing",
                "whole": "yes" if known[code].whole and is_learnt else "no",
            }
        )
    columns = (
        "pack",
        "treebank",
        *METRICS,
        "invalid",
        "gold_words",
        *PEERS,
        "whole",
        "learnt_from",
    )
    write_atomically(TABLE, as_tsv([rows[key] for key in sorted(rows)], columns))
