"""Clitics that their spelling gives away, on verbs and names that no treebank has."""

import re

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.tokenization.patterns import MarkPattern
from udpipe_swap.tokenization.scan import Scan
from udpipe_swap.tokenization.tokenizer import DIVISIBLE, TOKEN_END, Division, cut, make_token

_ENGLISH = MarkPattern("'’", r"(?i).(?:(?<=[a-z]n.)t|(?<=\w.)(?:s|re|ve|ll|d|m))(?![\w'’-])")
_ENGLISH_WORDS = re.compile(r"(?i)(\w+?)(n['’]t|['’](?:s|re|ve|ll|d|m))")
_FRENCH_PRONOUN = (
    r"-(?:(?:t-)?(?:ils?|elles?|on)|je|tu|[nv]ous|ce|[mt]oi|lui|leur|les?|la|y|en)\b"
    r"|-[mtl]['’](?=en\b|y\b)"
)
_FRENCH = MarkPattern("-", rf"(?i)(?<=[^\W\d])(?<!rendez)(?<!chez)(?:{_FRENCH_PRONOUN})++(?!-\w)")
_ELISION = MarkPattern("'’", r"(?i).(?=[^\W\d])(?!est-à)")
_ELIDED = frozenset(
    ["c", "d", "j", "l", "m", "n", "s", "t", "ç", "qu", "jusqu", "lorsqu", "puisqu", "quoiqu"]
)
_PRONOUNS = r"((?:-(?:[mts]e|lhes?|[nv]os|[ln]?[oa]s?|m[oa]s?|lh[oa]s?)){1,2})"
_TENSE = r"(?:-(ei|ás|á|emos|eis|ão|ia|ias|íamos|íeis|iam))?"
_PORTUGUESE = MarkPattern("-", rf"(?i)(?<=[^\W\d]{{2}}){_PRONOUNS}{_TENSE}(?![\w-])")
_PORTUGUESE_WORDS = rf"(?i)([^\W\d]+(?:-[^\W\d]{{4,}})?){_PRONOUNS}{_TENSE}"
_INFINITIVE_VOWELS = str.maketrans("áêôíÁÊÔÍ", "aeoiAEOI")
# "em + os" goes before a plural or a number. Before anything else, "nos" is the pronoun.
_NOS = (
    r"os(?<=\b[Nn]os) (?!(?:quatro|cinco|sete|oito|nove|dez\w*|\w+ze|\w+nta|vinte|cem|mil|que|de"
    r"|d[oa]"
    r"|já|ainda|então|quase|muito|tão|bem|recém|ex)\b)[a-zà-ú]+(?<!s)(?![\w-])"
)
_APOSTROPHE_SUFFIX = MarkPattern("'’", r".(?<=\w.)[^\W\d]+")
_COLON_SUFFIX = MarkPattern(":", r":(?<=\w:)[a-zäö]{1,4}\b")
_SUFFIXES = {"tr": _APOSTROPHE_SUFFIX, "sv": _COLON_SUFFIX, "fi": _COLON_SUFFIX}
_HOST = re.compile(r"\w{0,40}")


def _host_start(text: str, end: int) -> int:
    match = _HOST.match(text[max(end - 40, 0) : end][::-1])
    return end - (match.end() if match else 0)


def settle_clitics(scan: Scan, labels: Array, language: str) -> None:
    text = scan.text
    if language == "en":
        for match in _ENGLISH(scan):
            clitic = match.start() - (match[0][1] in "tT")
            # Older treebanks make two tokens of them, and so do their models.
            if labels[clitic - 1] and not labels[clitic : match.end() - 1].any():
                cut(labels, match.end())
            elif not text[clitic - 1].isdigit():
                _make_divisible(labels, _host_start(text, clitic), match.end())
    elif language == "pt":
        for match in _PORTUGUESE(scan):
            _make_divisible(labels, _host_start(text, match.start()), match.end())
        for match in re.finditer(_NOS, text):
            make_token(labels, match.start() - 1, match.start() + 2)
    elif language == "fr":
        for match in _ELISION(scan):
            start = _host_start(text, match.start())
            if text[start : match.start()].lower() in _ELIDED and text[start - 1 : start] != "-":
                make_token(labels, start, match.end())
        for match in _FRENCH(scan):
            for pronoun in re.finditer(_FRENCH_PRONOUN, match[0], re.IGNORECASE):
                make_token(labels, match.start() + pronoun.start(), match.start() + pronoun.end())
    elif language in _SUFFIXES:
        for match in _SUFFIXES[language](scan):
            labels[match.start() - 1 : match.end() - 1] = 0


def _make_divisible(labels: Array, start: int, end: int) -> None:
    labels[start : end - 1] = 0
    labels[end - 1] |= TOKEN_END | DIVISIBLE


def divide_clitics(form: str, language: str) -> Division | None:
    if language == "en" and (match := _ENGLISH_WORDS.fullmatch(form)):
        return Division(list(match.groups()))
    if language == "pt" and (match := re.fullmatch(_PORTUGUESE_WORDS, form)):
        verb, pronouns, tense = match.groups()
        if tense and verb[-1] not in "rR":
            # Before "lo", the infinitive lost its r: "amá-lo-ei" is "amarei" and "lo".
            verb = verb[:-1] + verb[-1].translate(_INFINITIVE_VOWELS) + "rR"[verb.isupper()]
        return Division([verb + (tense or ""), *pronouns.split("-")[1:]])
    return None
