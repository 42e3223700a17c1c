"""The many names by which people ask for a language or a treebank."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

from udpipe_swap.corpus.tables import read_table
from udpipe_swap.packs.pack import language_of

XLMR_SUFFIX = "-xlmr"
# Of a pack for many languages whose parser was trained for longer.
LONG_SUFFIX = "-long"
# What may follow a language in a locale's name: sv-SE, pt_BR.UTF-8, es-419, zh-Hans.
_LOCALE = re.compile(r"([a-z]{2,3})(?:-latn|-cyrl|-han[st])?(?:-[a-z]{2}|-[0-9]{3})?(?:\..*)?")


@cache
def known_languages() -> dict[str, dict[str, str]]:
    """Each one's row, by its code.

    `commonness` is a rough grade of how much is written in it, from 0 to 5.
    `close_to` are the languages whose packs can stand in for its own.
    """
    rows = read_table(Path(__file__).with_name("languages.tsv"), ["code"])
    return {row["code"]: row for _, row in rows}


def language_name(code: str) -> str:
    return known_languages().get(code, {}).get("name", code)


def languages_in_xlmr() -> list[str]:
    return [code for code, row in known_languages().items() if row["in_xlmr"] == "yes"]


def _plain(name: str) -> str:
    return re.sub("[-_ ]+", "-", name.strip().lower()).removeprefix("ud-")


def names_of(treebank: str) -> list[str]:
    """A treebank's names, the fullest first: swedish-talbanken, sv-talbanken, swedish, swe, sv."""
    code, _, part = treebank.partition("_")
    names = [f"{name}-{part}" for name in (language_name(code), code)] if part else []
    for each in dict.fromkeys([language_of(treebank), code]):
        row = known_languages().get(each, {})
        names += [
            language_name(each),
            row.get("iso639_3", each),
            row.get("iso639_2b") or each,
            each,
        ]
    return list(dict.fromkeys(map(_plain, names)))


def match_treebank(wanted: str, treebanks: Iterable[str]) -> str | None:
    """The first of these treebanks, or languages, that has the name."""
    wanted, treebanks = _plain(wanted), list(treebanks)
    locale = _LOCALE.fullmatch(wanted)
    forms = wanted, locale[1] if locale else wanted
    return next((code for form in forms for code in treebanks if form in names_of(code)), None)


@cache
def _codes_by_name() -> dict[str, str]:
    return {name: code for code in reversed(known_languages()) for name in names_of(code)}


@lru_cache(1000)
def language_code(name: str) -> str | None:
    """From any name of a language, a locale or a treebank."""
    codes, name = _codes_by_name(), _plain(name)
    return codes.get(name) or codes.get(name.partition("-")[0])


def is_second(name: str) -> bool:
    """A language's own pack has its code for a name, and any other its treebank's."""
    return "_" in name


def preferred_first(many: Iterable[str]) -> list[str]:
    """Packs for many languages: `multi-long`, `multi`, `multi-nc-long`, `multi-nc`."""
    return sorted(many, key=lambda name: (name.removesuffix(LONG_SUFFIX), -len(name)))


def match_among_many(language: str, treebanks: Mapping[str, Sequence[str]]) -> str | None:
    """The preferred pack that has learnt this language, or else one whose XLM-R knows it.

    `treebanks` gives those that each pack for many languages has learnt, by the pack's name.
    """
    for name in preferred_first(treebanks):
        if match_treebank(language, treebanks[name]):
            return name
    if not match_treebank(language, languages_in_xlmr()):
        return None
    # A base comes before its long pack, which is the worse in languages that neither has learnt.
    return min((name for name in treebanks if treebanks[name]), default=None)


def match_name(wanted: str, treebanks: Mapping[str, str]) -> str | None:
    """Which pack a user means. `treebanks` gives each pack's treebank by the pack's name."""
    wanted = _plain(wanted)
    if exact := [name for name in treebanks if _plain(name) == wanted]:
        return exact[0]
    is_xlmr = wanted.endswith(XLMR_SUFFIX)
    suited = {
        name: treebanks[name]
        for name in sorted(treebanks, key=is_second)
        if name.endswith(XLMR_SUFFIX) == is_xlmr
    }
    found = match_treebank(wanted.removesuffix(XLMR_SUFFIX), suited.values())
    return next((name for name, code in suited.items() if code == found), None)
