"""A pack's language, licence and credit, from its treebanks' own files and the packs before it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from udpipe_swap.packs.licences import LEXICON, Credit, sources_of, strictest
from udpipe_swap.packs.pack import MULTILINGUAL, Pack, language_of
from udpipe_swap.training.data import OWN_TREEBANK, TrainingData, treebank_of

UNKNOWN, UNDETERMINED = "unknown", "und"
UD_HOME = "https://github.com/UniversalDependencies/"
_FIELD = re.compile(r"^(License|Contributors):[ \t]*(\S.*?)\s*$", re.MULTILINE)


def source_of(folder: Path) -> Credit:
    """From the machine-readable lines that end every UD README."""
    readmes = (path for path in sorted(folder.glob("README*")) if path.is_file())
    text = next((path.read_text(encoding="utf-8", errors="replace") for path in readmes), "")
    fields = dict(_FIELD.findall(text))
    licence, credit = (fields.get(name, UNKNOWN) for name in ("License", "Contributors"))
    source = {"kind": "treebank", "name": folder.name, "licence": licence, "credit": credit}
    # The GPL and LGPL-LR ask that the source be at hand.
    is_copyleft = "GPL" in licence and folder.name.startswith("UD_")
    return source | ({"address": UD_HOME + folder.name} if is_copyleft else {})


def credited(sources: Iterable[Credit]) -> dict[str, Any]:
    """A manifest's entries for what a pack learnt from. It takes the strictest licence."""
    distinct = list({tuple(source.values()): source for source in sources}.values())
    learnt = [source for source in distinct if source["kind"] != LEXICON]
    credits = (f"{s['name']}: {s['credit']}" for s in learnt if s["credit"] != UNKNOWN)
    return {
        "licence": strictest(source["licence"] for source in learnt),
        "credit": ". ".join(credits) or UNKNOWN,
        "sources": distinct,
    }


def describe(
    data: TrainingData, earlier: list[Pack], others: list[Credit], given: dict[str, str]
) -> dict[str, Any]:
    """`given` are the user's own words. What was learnt from an earlier pack keeps its terms."""
    treebank = treebank_of(data.files[0])
    known = [language_of(treebank)] * (treebank != OWN_TREEBANK)
    language = next(iter(known + [pack.language for pack in earlier]), UNDETERMINED)
    about: dict[str, Any] = {"language": language, "treebank": treebank}
    if data.is_multilingual:
        languages = {language_of(name): name for name in reversed(data.treebanks)}
        about = dict.fromkeys(about, MULTILINGUAL) | {"treebanks": list(data.treebanks)}
        about["languages"] = dict(sorted(languages.items()))
    terms = {key: given[key] for key in ("licence", "credit") if key in given}
    sources = [source_of(path.resolve().parent) | terms for path in data.files]
    sources += [source for pack in earlier for source in sources_of(pack.manifest)]
    return about | credited(sources + others) | given
