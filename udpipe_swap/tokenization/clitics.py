"""Clitics that an apostrophe or a hyphen gives away, and marks that are written inside a word."""

import re
from functools import cache, cached_property

from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.language_facts import fact, replacements
from udpipe_swap.tokenization.divisions import lookup_key
from udpipe_swap.tokenization.labels import cut, make_token
from udpipe_swap.tokenization.languages import any_of
from udpipe_swap.tokenization.scan import Scan
from udpipe_swap.tokenization.scanning import MarkPattern
from udpipe_swap.tokenization.tokenizer import BOTH_ENDS, DIVISIBLE, TOKEN_END, Division

_ELISION = MarkPattern("'’", r".(?=[^\W\d])")
_APOSTROPHE = MarkPattern("'’", r".\w{1,2}(?![\w'’-])")
_FINAL_APOSTROPHE = MarkPattern("'’᾽᾿", r"(?<=[^\W\d]).")
_OPENING_QUOTE = re.compile(r"(?<!\w)['‘]")
# After a colon, only a short ending is one: "EU:n".
_SUFFIX = r"(?::(?=[a-zäö]{1,4}\b)|[^:])(?<=\w.)[^\W\d]+"
# A clitic loses its vowel after another, or before one: "compra'l", "dona-m'ho".
_JOINT = r"(?:-|(?<=[aei])['’]|(?<=-\w)['’])"
_HOST, _NEAR, _QUOTED = re.compile(r"\w{0,40}"), 16, 300


def _start(text: str, end: int) -> int:
    match = _HOST.match(text[max(end - 40, 0) : end][::-1])
    return end - (match.end() if match else 0)


def _make_divisible(labels: Array, start: int, end: int) -> None:
    labels[start : end - 1] = 0
    labels[end - 1] |= TOKEN_END | DIVISIBLE


class Clitics:
    """Each rule holds where the language has the facts for it."""

    def __init__(self, language: str) -> None:
        self.language, self.elisions = language, fact("elisions", language)
        self.elided_endings = fact("elided endings", language)
        self.compounds = fact("fixed compounds", language)
        self.contractions, self.pronouns, self.clitics = (
            any_of(fact(name, language))
            for name in ("contractions", "hyphenated pronouns", "hyphenated clitics")
        )
        tenses = any_of(fact("endings after clitics", language))
        self.reduced = replacements("reduced clitics", language)
        clitic = f"-{self.clitics}"
        if self.reduced:
            clitic = f"{_JOINT}(?:{self.clitics}|{any_of(self.reduced)})"
        self.after_verb = rf"((?:{clitic}){{1,2}})(?:-({tenses}))?"
        self.inner_marks = "".join(fact("inner marks", language))
        self.suffix = MarkPattern("".join(fact("suffix mark", language)), _SUFFIX)
        self.prefixes = any_of(fact("detached prefixes", language))

    @staticmethod
    @cache
    def of(language: str) -> "Clitics":
        return Clitics(language)

    def settle(self, scan: Scan, labels: Array) -> None:
        if self.contractions:
            self._settle_contractions(scan, labels)
        if self.elisions:
            self._part_elisions(scan, labels)
        if self.elided_endings:
            self._keep_final_apostrophes(scan, labels)
        if self.pronouns:
            self._part_pronouns(scan, labels)
        if self.clitics:
            self._join_clitics(scan, labels)
        for match in self._marked(scan) if self.inner_marks else ():
            _make_divisible(labels, _start(scan.lettered, match.start()), match.end())
        for word in fact("pronoun or plural", self.language):
            self._keep_pronoun(scan, labels, word)
        if self.prefixes:
            self._keep_verb_endings(scan, labels)
        for match in self.suffix(scan):
            labels[match.start() - 1 : match.end() - 1] = 0

    def divide(self, form: str) -> Division | None:
        if self.contractions and (match := self._contracted.fullmatch(form)):
            return Division(list(match.groups()))
        if self.clitics and (match := self._verb_with_clitics.fullmatch(form)):
            verb, clitics, tense = match.groups()
            if tense and verb[-1] not in "rR":
                # Before "lo", the infinitive lost its r: "amá-lo-ei" is "amarei" and "lo".
                vowel = replacements("infinitive vowels", self.language).get(verb[-1], verb[-1])
                verb = verb[:-1] + vowel + "rR"[verb.isupper()]
            whole = (self._restored(clitic) for clitic in re.split("[-'’]", clitics)[1:])
            return Division([verb + (tense or ""), *whole])
        if marks := [letter for letter in form if letter in self.inner_marks]:
            word = "".join(letter for letter in form if letter not in marks)
            return Division([word, *marks]) if word else None
        return None

    def _restored(self, clitic: str) -> str:
        whole = self.reduced.get(clitic.lower(), clitic)
        return whole.upper() if clitic.isupper() else whole

    @cached_property
    def _marked(self) -> MarkPattern:
        return MarkPattern(self.inner_marks, rf"(?<=\w).[\w{self.inner_marks}]{{0,40}}")

    @cached_property
    def _contracted(self) -> re.Pattern[str]:
        return re.compile(rf"(?i)(\w+?)({self.contractions})")

    @cached_property
    def _hyphenated(self) -> MarkPattern:
        marks = "-'’" if self.reduced else "-"
        return MarkPattern(marks, rf"(?i)(?<=[^\W\d]{{2}}){self.after_verb}(?![\w-])")

    @cached_property
    def _verb_with_clitics(self) -> re.Pattern[str]:
        return re.compile(rf"(?i)([^\W\d]+(?:-[^\W\d]{{4,}})?){self.after_verb}")

    def _settle_contractions(self, scan: Scan, labels: Array) -> None:
        text = scan.lettered
        for mark in _APOSTROPHE(scan):
            start, end = _start(text, mark.start()), mark.end()
            if match := self._contracted.fullmatch(text, start, end):
                clitic = match.start(2)
                # Older treebanks make two tokens of them, and so do their models.
                if labels[clitic - 1] and not labels[clitic : end - 1].any():
                    cut(labels, end)
                elif not text[clitic - 1].isdigit():
                    _make_divisible(labels, start, end)

    def _join_clitics(self, scan: Scan, labels: Array) -> None:
        """Before its verb, a clitic that leans on another is a token: "se'n va"."""
        for match in self._hyphenated(scan):
            start = _start(scan.lettered, match.start())
            host = scan.lettered[start : match.start()]
            if match[0][0] != "-" and re.fullmatch(self.clitics, host.lower()):
                make_token(labels, *match.span())
            else:
                _make_divisible(labels, start, match.end())

    def _is_in_compound(self, text: str, place: int) -> bool:
        """Whether it is one word, as "rendez-vous" may be, is then for the model to say."""
        start = max(place - _NEAR, 0)
        if "-" not in (near := text[start : place + _NEAR]):
            return False
        near, place = lookup_key(near), place - start
        return any(c in near[max(place - len(c) + 1, 0) : place + len(c)] for c in self.compounds)

    def _part_elisions(self, scan: Scan, labels: Array) -> None:
        text = scan.lettered
        for match in _ELISION(scan):
            start = _start(text, match.start())
            is_elided = text[start : match.start()].lower() in self.elisions
            is_elided &= text[start - 1 : start] != "-"
            if is_elided and not self._is_in_compound(text, match.start()):
                make_token(labels, start, match.end())

    def _keep_final_apostrophes(self, scan: Scan, labels: Array) -> None:
        """Any word may be elided, so the model is asked only where a quotation may end."""
        text = scan.lettered
        for match in _FINAL_APOSTROPHE(scan):
            start = _start(text, match.start())
            is_quoted = _OPENING_QUOTE.search(text, max(start - _QUOTED, 0), start)
            if not is_quoted or text[match.start() - 1].lower() in self.elided_endings:
                make_token(labels, start, match.end())

    @cached_property
    def _pronouns(self) -> MarkPattern:
        pronoun = rf"-{self.pronouns}(?:(?<=['’])(?=en\b|y\b)|(?<!['’])\b)"
        return MarkPattern("-", rf"(?i)(?<=[^\W\d])(?:{pronoun})++(?!-\w)")

    def _part_pronouns(self, scan: Scan, labels: Array) -> None:
        for match in self._pronouns(scan):
            if not self._is_in_compound(scan.lettered, match.start()):
                for pronoun in re.finditer(rf"(?i)-{self.pronouns}", match[0]):
                    make_token(labels, *(match.start() + place for place in pronoun.span()))

    def _keep_verb_endings(self, scan: Scan, labels: Array) -> None:
        """Set apart from its prefix, a verb looks like a noun with a copula or a possessive."""
        endings = any_of(fact("verb endings", self.language))
        for match in re.finditer(rf"\b{self.prefixes} \w+{endings}\b", scan.lettered):
            if scan.in_one_paragraph(*match.span()):
                labels[match.end() - 1] &= BOTH_ENDS

    def _keep_pronoun(self, scan: Scan, labels: Array, word: str) -> None:
        """Its twin, which holds a plural article, needs a plural among the next two words."""
        verb_endings, links = (fact(name, self.language) for name in ("verb endings", "for a noun"))
        pattern = rf"{word[1:]}(?<=(?<![\w-])(?i:{word}))(?= ([^\W\d]+)(?![\w-])(?: (\w+))?)"
        for match in re.finditer(pattern, scan.lettered):
            if not scan.in_one_paragraph(match.start(), match.end(1)):
                continue
            first = match[1]
            second = (
                match[2] if match[2] and scan.in_one_paragraph(match.start(), match.end(2)) else ""
            )
            may_be_plural = first in links or "s" in (first[-1], second[-1:]) or second.isdigit()
            if first.islower() and (first.endswith(verb_endings) or not may_be_plural):
                make_token(labels, match.start() - 1, match.end())
