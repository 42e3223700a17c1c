"""A pack's dictionary: the lemmas of common forms, and the gender of common nouns.

It is sorted lines of `form<tab>edit<tab>gender`, searched as they are, so it loads at once. An edit
is a digit for the characters to cut, and what to add. The first line lists the classes of words
for which the dictionary's lemmas follow the treebank's conventions.
"""

from collections.abc import Iterable, Mapping
from os.path import commonprefix

from udpipe_swap.model.lookups import find_line

_WHOLE_FORM = "*"


def word_class(upos: str, feats: str) -> str:
    """Treebanks and dictionaries differ most on participles and other forms of verbs."""
    return "|".join([upos, *(f for f in feats.split("|") if f.startswith(("VerbForm", "Tense")))])


def _edit(form: str, lemma: str) -> str:
    stem = len(commonprefix([form, lemma]))
    if len(form) - stem > 9:
        return _WHOLE_FORM + lemma
    return f"{len(form) - stem}{lemma[stem:]}" * (form != lemma)


class Dictionary:
    def __init__(self, content: bytes) -> None:
        first = content.decode().partition("\n")[0]
        self.content, self.classes = content, frozenset(first.split())

    @classmethod
    def of(
        cls, lemmas: Mapping[str, str], genders: Mapping[str, str], classes: Iterable[str]
    ) -> "Dictionary":
        lines = [
            f"{form}\t{_edit(form, lemmas.get(form, form))}\t{genders.get(form, '')}".encode()
            for form in lemmas.keys() | genders.keys()
        ]
        return cls(b"\n".join([" ".join(sorted(classes)).encode(), *sorted(lines)]))

    def lemma(self, form: str) -> str | None:
        if (cells := find_line(self.content, form)) is None:
            return None
        if not (edit := cells.partition("\t")[0]):
            return form
        return (form[: len(form) - int(edit[0])] if edit[0] in "0123456789" else "") + edit[1:]

    def gender(self, lemma: str) -> str:
        return (find_line(self.content, lemma) or "").partition("\t")[2]
