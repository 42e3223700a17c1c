"""More of what treebanks seldom show: sentences as people type them, and crossing arcs."""

import unicodedata
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from udpipe_swap.corpus.sentence import BLANK, Sentence
from udpipe_swap.model.orthography import lower, upper
from udpipe_swap.trees.projectivity import projective_order

Random = np.random.Generator
_COLUMNS = ("forms", "lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps", "misc")
_MOST_CROSSING_COPIES = 3
_EMOJI = "😀😂😊😍😢😡😉🙂🤔👍🙏🔥🎉❤💔✨👏😭😅🥰"


def _respelt(sentence: Sentence, spell: Callable[[str], str]) -> Sentence:
    return replace(sentence, forms=[spell(form) or form for form in sentence.forms])


def _lower_case(sentence: Sentence, language: str, random: Random) -> Sentence:
    lowered = _respelt(sentence, lambda form: lower(form, language))
    return _unpunctuated(lowered, language, random) if random.random() < 0.5 else lowered


def _capitals(sentence: Sentence, language: str, random: Random) -> Sentence:
    size = None if random.random() < 0.3 else 1
    return _respelt(sentence, lambda f: upper(f[:size], language) + f[size or len(f) :])


def _unpunctuated(sentence: Sentence, language: str, random: Random) -> Sentence:
    """Without its last mark, or without any."""
    first = 1 if random.random() < 0.3 else len(sentence)
    kept = [
        word
        for word, name in enumerate(sentence.deprels, 1)
        if name != "punct" or word < first or word in sentence.heads
    ]
    numbers = {old: new for new, old in enumerate([0, *kept])}
    shorter = Sentence.of([])
    for name in _COLUMNS:
        setattr(shorter, name, [getattr(sentence, name)[word - 1] for word in kept])
    shorter.heads = [numbers[head] for head in shorter.heads]
    return shorter


def _with_emoji(sentence: Sentence, language: str, random: Random) -> Sentence:
    """UD attaches an emoji to the root, as a symbol with the relation discourse."""
    longer = _unpunctuated(sentence, language, random) if random.random() < 0.6 else sentence
    emoji, root = _EMOJI[random.integers(len(_EMOJI))], longer.heads.index(0) + 1
    word = (emoji, emoji, "SYM", BLANK, BLANK, root, "discourse", BLANK, BLANK)
    longer = replace(longer)
    for name, value in zip(_COLUMNS, word, strict=True):
        setattr(longer, name, [*getattr(longer, name), value])
    return longer


def _other_spelling(sentence: Sentence, language: str, random: Random) -> Sentence:
    """With some words' accents left out."""

    def unaccented(form: str) -> str:
        letters = unicodedata.normalize("NFD", form)
        bare = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
        return unicodedata.normalize("NFC", bare) if random.random() < 0.5 else form

    return _respelt(sentence, unaccented)


_CHANGES = (_lower_case, _capitals, _unpunctuated, _with_emoji, _other_spelling)
_SHARES = (0.5, 0.1, 0.26, 0.07, 0.07)


def augmented(
    sentences: list[Sentence], language: str, share: float, random: Random
) -> list[Sentence]:
    """Changed copies of a share of the sentences."""
    chosen = [sentence for sentence in sentences if random.random() < share]
    changes = random.choice(len(_CHANGES), len(chosen), p=_SHARES)
    return [_CHANGES[kind](s, language, random) for s, kind in zip(chosen, changes, strict=True)]


def crossing_copies(sentences: list[Sentence], share: float) -> list[Sentence]:
    """A parser that seldom meets a crossing arc learns never to swap."""
    if not share:
        return []
    crossing = [s for s in sentences if projective_order(s.heads) != [*range(len(s))]]
    lacking = max(round(share * len(sentences)) - len(crossing), 0)
    return (crossing * _MOST_CROSSING_COPIES)[:lacking]
