"""The lemma of a word that the treebank lacks."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from udpipe_swap.corpus.characters import in_nfc
from udpipe_swap.corpus.sentence import UPOS_TAGS
from udpipe_swap.kernels.arrays import Array
from udpipe_swap.model.language_facts import fact
from udpipe_swap.model.lemmas import choosing
from udpipe_swap.model.lemmas.candidates import LONGEST_FORM
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.orthography import all_respelt, lower, plain, upper
from udpipe_swap.model.vocabulary import Tag

_HANGUL = "[가-힣]"
_LETTER_OF_UPOS = dict(zip(UPOS_TAGS.split(), "abcdefghijklmnopq", strict=True))


def _empty() -> Table:
    return Table("")


@dataclass
class Tables:
    """Lemmas and forms stand here as `key_of` spells them, and a UPOS as `letter_of` does."""

    # The lexicon's lemmas: a digit for how common each is, `l` if it is written in lower case and
    # `c` if with a capital; and in a second cell its spelling, where that is not its key.
    listed: Table = field(default_factory=_empty)
    # Gold's lemmas: each UPOS, as a capital where the lemma has one; and the spelling, likewise.
    attested: Table = field(default_factory=_empty)
    # The edits that go with each start and ending, likeliest first. Gold's keys begin with a UPOS.
    gold_starts: Table = field(default_factory=_empty)
    gold_endings: Table = field(default_factory=_empty)
    lexicon_starts: Table = field(default_factory=_empty)
    lexicon_endings: Table = field(default_factory=_empty)
    # Common forms whose lemma in the lexicon is not the one that its edits lead to.
    exceptions: Table = field(default_factory=_empty)
    # Each UPOS whose forms are mostly a lemma and its suffixes.
    suffixing: Table = field(default_factory=_empty)


def letter_of(upos: str) -> str:
    return _LETTER_OF_UPOS.get(upos, "z")


@lru_cache(1 << 14)
def compiled_tag(tag: Tag) -> choosing.Tag:
    return choosing.Tag(letter_of(tag[0]), *tag[1:])


def key_of(word: str, language: str) -> str:
    """In lower case and one spelling; Hangul by letter, since endings begin inside syllables."""
    return _by_letter(plain(lower(word, language), language))


def _by_letter(key: str) -> str:
    if key.isascii():
        return key
    return unicodedata.normalize("NFD" if "가" <= max(key) <= "힣" else "NFC", key)


def keys_of(words: list[str], language: str) -> list[str]:
    if not words:
        return []
    joined = plain(lower("\n".join(words), language), language)
    if not joined.isascii() and re.search(_HANGUL, joined):
        return list(map(_by_letter, joined.split("\n")))
    return in_nfc(joined).split("\n")


def in_case(lemma: str, case: int, form: str, language: str) -> str:
    if case == choosing.Case.CAPITALISED:
        return upper(lemma[0], language) + lemma[1:]
    if case == choosing.Case.LOWER or form.islower():
        return lemma
    letters, matched = list(lemma), 0
    for place, letter in enumerate(lemma):
        if lower(form[matched : matched + 1], language) == letter:
            letters[place], matched = form[matched], matched + 1
        elif letter.isalpha():
            break
        else:
            matched += form.startswith("-", matched)
    return "".join(letters)


def _without_suffix_mark(lemma: str, key: str) -> str:
    """The apostrophe of "foto's" goes with the ending."""
    is_inner = len(key) > len(lemma) and key.startswith(lemma)
    return (lemma.rstrip("'’") or lemma) if is_inner else lemma


@dataclass
class EditGuesser:
    """`marks` are what lemmas have and forms do not, such as the # between a compound's parts.

    `kept_variants` are the letters that the tables spell otherwise, but that a lemma keeps.
    """

    language: str
    tables: Tables
    weights: Array
    marks: list[str]
    kept_variants: str

    def __post_init__(self) -> None:
        self.chooser = choosing.Chooser(self.tables, self.weights)
        self.negative_prefix = "".join(fact("negative prefix", self.language))

    def __call__(self, forms: list[str], tags: list[Tag]) -> list[str]:
        keys, compiled = keys_of(forms, self.language), list(map(compiled_tag, tags))
        lemmas, cases = self.chooser(keys, forms, compiled)
        if self.negative_prefix:
            lemmas = list(map(self._affirmative, lemmas, tags))
        if self.marks or self.kept_variants:
            lemmas = list(map(self._spelt, lemmas, forms, compiled))
        if re.search("['’]", "".join(lemmas)):
            lemmas = list(map(_without_suffix_mark, lemmas, keys))
        lemmas = all_respelt(lemmas, in_nfc)
        cased = [
            form
            if len(key) > LONGEST_FORM
            else (in_case(lemma, case, form, self.language) if case else lemma).strip() or form
            for key, lemma, case, form in zip(keys, lemmas, cases, forms, strict=True)
        ]
        # A capital may compose with a mark that its small letter could not: İ.
        return all_respelt(cased, in_nfc)

    def _affirmative(self, lemma: str, tag: Tag) -> str:
        """The lexicon lists some negated verbs as lemmas, which the treebank never has."""
        if tag[0] != "VERB" or "Polarity=Neg" not in tag[2]:
            return lemma
        attested, bare = self.tables.attested, lemma.removeprefix(self.negative_prefix)
        return bare if attested.get(lemma) is None and attested.get(bare) is not None else lemma

    def _spelt(self, lemma: str, form: str, tag: choosing.Tag) -> str:
        if (attested := self.tables.attested.get(lemma)) is not None:
            return attested.partition("\t")[2] or lemma
        if self.marks:
            # A mark takes the place of a hyphen.
            for place, mark in reversed(self.chooser.marks(lemma, tag, len(self.marks))):
                letter = lemma[place].strip("-") + self.marks[mark]
                lemma = lemma[:place] + letter + lemma[place + 1 :]
            return lemma
        if (listed := self.tables.listed.get(lemma)) is not None:
            return listed.partition("\t")[2] or lemma
        return self._with_kept_variants(lemma, lower(form, self.language))

    def _with_kept_variants(self, lemma: str, form: str) -> str:
        spelt = ""
        for letter in form if any(variant in form for variant in self.kept_variants) else ():
            if not lemma.startswith(usual := plain(letter, self.language)):
                break
            spelt, lemma = (
                spelt + (letter if letter in self.kept_variants else usual),
                lemma[len(usual) :],
            )
        return spelt + lemma
