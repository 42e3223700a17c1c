"""Spellings that a language takes for the same word."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property, lru_cache

_EMOJI = re.compile("[\u2600-\u27bf\u2b50\U0001f000-\U0001faff]")
_DOTLESS = ("tr", "az")
_TO_LOWER, _TO_UPPER = str.maketrans("Iİ", "ıi"), str.maketrans("i", "İ")
# Editions of Latin differ in these letters, and in marks of length.
_LATIN = str.maketrans({"v": "u", "V": "U", "j": "i", "J": "I", "æ": "ae", "œ": "oe"})
_LATIN |= dict.fromkeys(map(ord, "\u0304\u0306"), "")
# Marks of stress, and vowel signs that most text leaves out.
_OPTIONAL_MARKS: dict[str, Mapping[int, int | None]] = {
    **dict.fromkeys(("ru", "uk", "be"), dict.fromkeys([0x301])),
    "ar": dict.fromkeys([*range(0x64B, 0x653), 0x640]),
    "he": dict.fromkeys([*range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2, 0x5C7]),
    "ro": str.maketrans("şţŞŢ", "șțȘȚ"),
}


@lru_cache(1 << 15)
def plain(form: str, language: str) -> str:
    """The one spelling that a network learns and reads."""
    if language == "la":
        return (
            unicodedata.normalize("NFC", unicodedata.normalize("NFD", form).translate(_LATIN))
            or form
        )
    return form.translate(_OPTIONAL_MARKS.get(language, {})) or form


def as_read(forms: list[str], language: str) -> list[str]:
    has_variants = language == "la" or language in _OPTIONAL_MARKS
    return [plain(form, language) for form in forms] if has_variants else forms


def lower(form: str, language: str) -> str:
    return (form.translate(_TO_LOWER) if language in _DOTLESS else form).lower()


def is_emoji(form: str) -> bool:
    return form >= "\u2600" and _EMOJI.match(form) is not None


class Truecaser:
    """Spells a sentence that is all in capitals as the treebank would have."""

    def __init__(self, lemmas: Mapping[str, str], language: str) -> None:
        self.lemmas, self.language = lemmas, language

    @cached_property
    def usual(self) -> dict[str, str]:
        """Each known form that always has a capital, as its lemma does, by its lower case."""
        forms = {key.partition("\t")[0]: lemma for key, lemma in self.lemmas.items()}
        capitalised = (form for form, lemma in forms.items() if not lemma.islower())
        by_lower = {lower(form, self.language): form for form in capitalised}
        return {small: form for small, form in by_lower.items() if small not in forms}

    def __call__(self, forms: list[str]) -> list[str]:
        if forms[0] != forms[0].upper() or not is_shouted(forms):
            return forms
        forms = [self.usual.get(small, small) for small in (lower(f, self.language) for f in forms)]
        first = next(place for place, form in enumerate(forms) if form.lower() != form.upper())
        forms[first] = upper(forms[first][0], self.language) + forms[first][1:]
        return forms


def is_shouted(forms: list[str]) -> bool:
    return "".join(forms).isupper() and sum(len(f) > 1 and f.isupper() for f in forms) > 1


def upper(form: str, language: str) -> str:
    return (form.translate(_TO_UPPER) if language in _DOTLESS else form).upper()
