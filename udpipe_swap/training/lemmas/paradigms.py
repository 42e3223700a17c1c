"""A lexicon in little room: its edits, its lemmas, and the common forms that those get wrong."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby, islice
from os.path import commonprefix

from udpipe_swap.model.lemmas.candidates import LONGEST_FORM, Candidates
from udpipe_swap.model.lemmas.guesser import Tables, keys_of
from udpipe_swap.model.lemmas.table import Table
from udpipe_swap.model.orthography import lower, standard
from udpipe_swap.training.lemmas.edits import digit, edit_tables

# The ranks at which a lemma counts as less common than the ones before.
_COMMONNESS = (1500, 8000, 30_000)
_RARE_FORMS, _EDITS = 150_000, 20_000


def lexicon_tables(
    lemmas: Mapping[str, str],
    common_words: list[str],
    language: str,
    most_lemmas: int,
    kept_variants: str = "",
) -> Tables:
    """With no `lemmas`, that a candidate is a common word at all still speaks for it."""
    if not lemmas:
        return Tables(_listed(common_words[: most_lemmas // 3], language))
    ranks = {word.casefold(): rank for rank, word in reversed([*enumerate(common_words)])}
    ranked, rare, others, step = [], [], set(), len(lemmas) // _RARE_FORMS + 1
    for number, (form, lemma) in enumerate(lemmas.items()):
        others.add(lemma)
        if (rank := ranks.get(form.casefold())) is not None:
            ranked.append((rank, not form.islower(), form, lemma))
        elif number % step == 0:
            rare.append((form, lemma))
    ranked.sort()
    common: dict[str, str] = {}
    for form, lemma in _as_keys([entry[2:] for entry in ranked], language):
        common.setdefault(form, lemma)
    pairs = dict(_as_keys(rare, language)) | common
    in_order = [lemma for *_, lemma in ranked] + sorted(others, key=lambda w: (len(w), w))
    tables = Tables(_listed([*dict.fromkeys(in_order)][:most_lemmas], language, kept_variants))
    words = (("", form, lemma) for form, lemma in pairs.items() if _is_word(form + lemma))
    tables.lexicon_starts, tables.lexicon_endings = edit_tables(words, _EDITS)
    guess = Candidates(tables, takes_two_steps=False).in_lexicon
    wrong = (
        (form, _edit(form, lemma))
        for form, lemma in common.items()
        if len(form) <= LONGEST_FORM and _is_word(form + lemma) and guess(form) != lemma
    )
    tables.exceptions = Table.of(dict(islice(wrong, most_lemmas // 5)))
    return tables


def _as_keys(pairs: list[tuple[str, str]], language: str) -> Iterator[tuple[str, str]]:
    keys = keys_of([word.replace("\n", " ") for pair in pairs for word in pair], language)
    return zip(keys[::2], keys[1::2], strict=True)


def _is_word(text: str) -> bool:
    return text.isprintable() and " " not in text


def _edit(form: str, lemma: str) -> str:
    stem = len(commonprefix([form, lemma]))
    return digit(len(form) - stem) + lemma[stem:]


def _listed(lemmas: list[str], language: str, kept_variants: str = "") -> Table:
    """The commonest come first."""
    flags: dict[str, str] = defaultdict(str)
    spellings = {}
    lemmas = [_in_standard(lemma, language, kept_variants) for lemma in filter(_is_word, lemmas)]
    for rank, (lemma, key) in enumerate(zip(lemmas, keys_of(lemmas, language), strict=True)):
        small = lower(lemma, language)
        if key not in flags:
            flags[key] = str(1 + bisect(_COMMONNESS, rank))
            spellings[key] = f"\t{small}" * (small != key and not "가" <= max(small) <= "힣")
        if (case := "l" if small == lemma else "c") not in flags[key]:
            flags[key] += case
    return Table.of({key: own + spellings[key] for key, own in flags.items()})


def _in_standard(lemma: str, language: str, kept_variants: str) -> str:
    kept = kept_variants + kept_variants.upper()
    parts = ["".join(run) for _, run in groupby(lemma, kept.__contains__)]
    return "".join(part if part[0] in kept else standard(part, language) for part in parts)
