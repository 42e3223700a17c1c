"""Spellings that a language takes for the same word."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache, cached_property

from udpipe_swap.corpus.characters import in_nfc
from udpipe_swap.corpus.rare_characters import RarePattern
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.capitals import shouted
from udpipe_swap.model.language_facts import fact, replacements

_EMOJI = re.compile("[\u2600-\u27bf\u2b50\U0001f000-\U0001faff]")
# Full-width letters and digits, half-width kana, ligatures, and Arabic letters in a fixed shape.
_TYPOGRAPHIC = "０-９Ａ-Ｚａ-ｚ｡-ﾟ\ufb00-\ufb06\ufb50-\ufbb1\ufbfc-\ufbff\ufe80-\ufefc"
# Full-width marks, and the digits of other scripts.
_ALIKE_EVERYWHERE = {chr(code + 0xFEE0): chr(code) for code in range(ord("!"), ord("~") + 1)}
_ALIKE_EVERYWHERE |= {chr(ord(zero) + n): str(n) for zero in "٠۰०০௦౦๐" for n in range(10)}


class Orthography:
    """A language's spelling variants, of two kinds.

    The `standard` spelling is the one that a dictionary would print. The `plain` one also merges
    letters that only some writers tell apart, such as ß and ss, so it is a key and never shown.
    It leaves the letters that are `told_apart`, and `simplified` pairs further ones to merge.
    """

    def __init__(
        self, language: str, told_apart: Container[str] = (), simplified: Sequence[str] = ("", "")
    ) -> None:
        self.simplified = simplified
        self._simplifying = str.maketrans(*simplified)
        self.letters = replacements("standard letters", language)
        for span in fact("optional marks", language):
            codes = range(int(span[:4], 16), int(span[-4:], 16) + 1)
            self.letters |= dict.fromkeys(map(chr, codes), "")
        alike = _ALIKE_EVERYWHERE | replacements("alike letters", language)
        self.alike = {old: new for old, new in alike.items() if old not in told_apart}
        self.keeps_ascii = not any(map(str.isascii, self.letters))

    @staticmethod
    @cache
    def of(language: str) -> "Orthography":
        return Orthography(language)

    @cached_property
    def variant(self) -> RarePattern:
        """What `in_standard` replaces. Half-width kana write their voicing apart."""
        return RarePattern(f"[{_TYPOGRAPHIC}{''.join(self.letters)}](?:(?<=[ｦ-ﾝ])[ﾞﾟ])?")

    @cached_property
    def _alike(self) -> RarePattern:
        return RarePattern(f"[{''.join(self.alike)}]" if self.alike else "(?!)")

    def in_standard(self, match: re.Match[str]) -> str:
        usual = unicodedata.normalize("NFKC", match[0])
        return _replaced(match, self.letters.get(usual, usual))

    def swapped(self, text: str) -> str:
        """The variants that are one letter for another. A whole script may be such."""
        for old, new in self.letters.items():
            if len(new) == 1:
                text = text.replace(old, new)
        return text

    def _in_plain(self, match: re.Match[str]) -> str:
        return _replaced(match, self.alike[match[0]])

    def standard(self, text: str) -> str:
        if self.keeps_ascii and text.isascii():
            return text
        if not self.variant.is_in(text := in_nfc(text)):
            return text
        return in_nfc(self.variant.sub(self.in_standard, self.swapped(text)))

    def merged(self, standard: str) -> str:
        if standard.isascii():
            return standard
        merged = self._alike.sub(self._in_plain, standard)
        return merged.translate(self._simplifying) if self._simplifying else merged

    def plain(self, text: str) -> str:
        return self.merged(self.standard(text))


def _replaced(match: re.Match[str], new: str) -> str:
    """A mark is left out only after a letter: elsewhere, it may be all that a token has."""
    if new or (match.start() and unicodedata.category(match.string[match.start() - 1])[0] in "LM"):
        return new
    return match[0]


def all_respelt(forms: list[str], respell: Callable[[str], str]) -> list[str]:
    """In one call for all. If none changes, the list itself comes back."""
    joined = "\n".join(forms)
    respelt = respell(joined)
    return forms if respelt == joined else respelt.split("\n")


def standard(form: str, language: str) -> str:
    """The spelling that a lemma is made from."""
    return Orthography.of(language).standard(form)


def plain(form: str, language: str) -> str:
    """The one spelling that a network learns and reads."""
    return Orthography.of(language).plain(form)


def as_standard(forms: list[str], language: str) -> list[str]:
    return all_respelt(forms, Orthography.of(language).standard)


def as_read(forms: list[str], language: str) -> list[str]:
    return all_respelt(forms, Orthography.of(language).plain)


@cache
def _cases(language: str) -> tuple[dict[int, str], dict[int, str]]:
    """The letters whose lower and upper case are not Unicode's."""
    pairs = replacements("lower case", language).items()
    return {ord(big): small for big, small in pairs}, {ord(small): big for big, small in pairs}


def lower(form: str, language: str) -> str:
    own = _cases(language)[0]
    return (form.translate(own) if own else form).lower()


def upper(form: str, language: str) -> str:
    own = _cases(language)[1]
    return (form.translate(own) if own else form).upper()


def is_emoji(form: str) -> bool:
    return form >= "\u2600" and _EMOJI.match(form) is not None


class Truecaser:
    """Spells a sentence that is all in capitals as the treebank would have."""

    def __init__(self, capitalised: list[str], language: str) -> None:
        self.capitalised, self.language = capitalised, language

    @cached_property
    def usual(self) -> dict[str, str]:
        return {lower(form, self.language): form for form in self.capitalised}

    def __call__(self, forms: list[str], offsets: Array) -> list[str]:
        """The sentences begin at `offsets`."""
        if sentences := shouted(forms, offsets):
            forms = forms[:]
        for start, end in sentences:
            forms[start:end] = self._respelt(forms[start:end])
        return forms

    def _respelt(self, forms: list[str]) -> list[str]:
        forms = [self.usual.get(small, small) for small in (lower(f, self.language) for f in forms)]
        first = next(place for place, form in enumerate(forms) if form.lower() != form.upper())
        forms[first] = upper(forms[first][0], self.language) + forms[first][1:]
        return forms


def always_capitalised(words: Iterable[tuple[str, str]], language: str) -> list[str]:
    """Of forms with their lemmas, those that have a capital in both, and never lack it."""
    lemmas = dict(words)
    forms = [form for form, lemma in lemmas.items() if not lemma.islower()]
    smalls = all_respelt(forms, lambda text: lower(text, language))
    return [form for form, small in zip(forms, smalls, strict=True) if small not in lemmas]
