"""Each match in its context."""

from collections.abc import Iterator

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.syntax.loops import laid_out
from udpipe_swap.syntax.search.request import Found

_CONTEXT_CHARACTERS = 1000


def concordance_columns(names: list[str]) -> list[str]:
    return ["sent_id", "left", "match", "right", *names, *(f"{name}.id" for name in names)]


def _layout(sentence: Sentence) -> tuple[str, list[int]]:
    """The text on one line, and the place of each edge between words.

    A multiword token goes with its last word, and the others take up no room.
    """
    forms, miscs = sentence.forms, sentence.misc
    if sentence.multiwords:
        forms, miscs = forms[:], miscs[:]
    for token in sentence.multiwords:
        others = token.last - token.first
        forms[token.first - 1 : token.last] = [""] * others + [token.form]
        miscs[token.first - 1 : token.last] = [NO_SPACE] * others + [token.misc]
    return laid_out(forms, miscs, BLANK, NO_SPACE)


def concordance_rows(found: Found) -> Iterator[tuple[Sentence, list[str]]]:
    """`match` runs from the first matched word to the last; with no words it is the sentence."""
    known = -1
    for number, *ids in zip(found.numbers(), *found.ids(), strict=True):
        if number != known:
            known, sentence = number, found.forest.sentences[number]
            name, forms = sentence.sent_id or f"line {sentence.line}", ["", *sentence.forms]
            text, starts = _layout(sentence)
        words = [word for word in ids if word] or (1, len(sentence))
        start, last = starts[min(words) - 1], max(words)
        while starts[last] == starts[last - 1]:
            last += 1
        end = starts[last]
        left = text[max(start - _CONTEXT_CHARACTERS, 0) : start]
        right = text[end : end + _CONTEXT_CHARACTERS]
        context = left.rstrip(" "), text[start:end].rstrip(" "), right.rstrip(" ")
        yield sentence, [name, *context, *[forms[word] for word in ids], *map(str, ids)]
