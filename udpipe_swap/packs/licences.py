"""The licences of data: which is the strictest, what each allows, and a pack's LICENSE file."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

# A work that a pack learnt from: its kind, name, licence and credit, and perhaps its address.
Credit = dict[str, str]

LICENCE_FILE = "LICENSE"
# The kind of work whose entries a pack lists, under their own terms, beside its models.
LEXICON = "lexicon"
_TEXTS = Path(__file__).with_name("licence_texts")
# From the freest to the strictest.
_FAMILIES = (
    *("PD", "CC0", "BSD", "MIT", "Apache", "CC BY", "C-UDA", "ODbL", "LGPL-LR", "LGPL"),
    *("CC BY-SA", "GPL", "CC BY-ND", "CC BY-NC", "CC BY-NC-SA", "CC BY-NC-ND"),
)
_SPELLINGS = {family.upper().replace("-", " "): family for family in _FAMILIES} | {
    "PUBLIC DOMAIN": "PD",
    "LGPLLR": "LGPL-LR",
}
_NAME = re.compile(
    rf"(?:GNU )?({'|'.join(_SPELLINGS)})(?: LICEN[CS]E)?(?: ?V?(\d)(\.\d)?(?: ([A-Z][A-Z]))?)?"
    r"(?: INTERNATIONAL| UNPORTED| CLAUSE| ONLY| OR LATER|\+)?"
)
_ADDRESSES = {
    "CC0": "https://creativecommons.org/publicdomain/zero/1.0/",
    "ODbL": "https://opendatacommons.org/licenses/odbl/1-0/",
    "C-UDA": "https://spdx.org/licenses/C-UDA-1.0.html",
}


class _Licence(NamedTuple):
    """These sort by strictness."""

    rank: int
    version: str
    country: str

    @property
    def family(self) -> str:
        return _FAMILIES[self.rank]

    def __str__(self) -> str:
        return " ".join(filter(None, (self.family, self.version, self.country)))


def _words(name: str) -> str:
    return " ".join(re.sub("[-_]", " ", name.upper()).split())


def _parsed(name: str) -> _Licence | None:
    if not (match := _NAME.fullmatch(_words(name))):
        return None
    version = match[2] + (match[3] or ".0") if match[2] else ""
    return _Licence(_FAMILIES.index(_SPELLINGS[match[1]]), version, match[4] or "")


def _names(licences: Iterable[str]) -> list[str]:
    """A field may hold several licences between semicolons, and remarks in brackets."""
    names = (name.strip() for text in licences for name in re.sub(r"\(.*?\)", "", text).split(";"))
    return list(dict.fromkeys(filter(None, names)))


def strictest(licences: Iterable[str]) -> str:
    """The licence of what is made from data under all these. Unknown names are kept beside it."""
    names = _names(licences)
    known = {licence: name for name in names if (licence := _parsed(name))}
    unknown = [name for name in names if not _parsed(name)]
    return "; ".join([known[max(known)], *unknown] if known else unknown) or "unknown"


def is_non_commercial(licence: str) -> bool:
    return bool(re.search(r"\b(NC|NON ?COMMERCIAL)\b", _words(licence)))


def allows_commercial_use(licence: str) -> bool:
    """False also for a licence that is not known here."""
    names = _names([licence])
    return bool(names) and all(map(_parsed, names)) and not is_non_commercial(licence)


def terms_of(licence: str) -> str:
    return licence + " (non-commercial use only)" * is_non_commercial(licence)


def _wording(licence: _Licence) -> str:
    """The whole text where the licence demands a copy, and else its official address."""
    if licence.family.startswith("CC BY"):
        path = (licence.family[3:], licence.version, licence.country) if licence.version else ()
        return "https://creativecommons.org/licenses/" + "".join(f"{p.lower()}/" for p in path if p)
    names = [str(licence)] + ["GPL 3.0"] * (str(licence) in ("LGPL 3.0", "GPL"))
    paths = [_TEXTS / f"{name.replace(' ', '-')}.txt" for name in names]
    texts = [path.read_text(encoding="utf-8").rstrip() for path in paths if path.exists()]
    return "\n\n".join(texts) or _ADDRESSES.get(licence.family, "")


def sources_of(manifest: Mapping[str, Any]) -> list[Credit]:
    """What a pack learnt from: each treebank, text, lexicon or model, with its terms."""
    whole = {"kind": "treebank", "name": manifest.get("treebank") or manifest["language"]}
    whole |= {field: manifest.get(field, "unknown") for field in ("licence", "credit")}
    return list(manifest.get("sources") or [whole])


def word_list_terms(sources: Iterable[Credit]) -> str:
    """Some lexicons' licences cannot be joined with the models', so they are stated apart."""
    names = _names(s["licence"] for s in sources if s["kind"] == LEXICON)
    terms = f"Its lists of words and lemmas are separate works, under {'; '.join(names)}."
    return terms * bool(names)


def credit_line(source: Credit) -> str:
    address = f" Its source is at {source['address']}" if "address" in source else ""
    credit = source["credit"].rstrip(".")
    return f"{source['name']} ({source['kind']}), under {source['licence']}: {credit}.{address}"


def licence_text(manifest: Mapping[str, Any]) -> str:
    """A pack's LICENSE file."""
    licence, sources = manifest.get("licence", "unknown"), sources_of(manifest)
    sections = [
        f"This pack of models for udpipe-swap is under {terms_of(licence)}. It comes with no "
        f"warranty. {word_list_terms(sources)}".rstrip(),
        "It was made by training on the works below, whose authors do not endorse it.",
        *map(credit_line, sources),
    ]
    names = _names([licence, *(source["licence"] for source in sources)])
    for known in dict.fromkeys(filter(None, map(_parsed, names))):
        if wording := _wording(known):
            sections.append(f"===== {known} =====\n\n{wording}")
    return "\n\n".join(sections) + "\n"
