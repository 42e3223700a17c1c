"""Sentences as a spaCy `Doc` with the very same text."""

from collections.abc import Iterator
from functools import cache

import spacy
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab, create_vocab

from udpipe_swap.corpus.sentence import BLANK, Sentence, Word
from udpipe_swap.corpus.spacing import written_tokens


@cache
def _vocabulary(language: str) -> Vocab:
    """With the language's stop words and noun chunks. `spacy.blank` would need its tokenizer."""
    try:
        own = spacy.util.get_lang_class(language)
    except ImportError:
        own = spacy.util.get_lang_class("xx")
    return create_vocab(own.lang, own.Defaults)


def _pieces(sentence: Sentence) -> Iterator[tuple[str, list[Word]]]:
    """The text in stretches, each with its words. White space has none."""
    for token, (before, form, after) in zip(sentence.tokens, written_tokens(sentence), strict=True):
        yield before, []
        if "".join(word.form for word in token.words) == form:
            yield from ((word.form, [word]) for word in token.words)
        else:
            yield form, token.words
        yield after, []


def _highest(words: list[Word]) -> Word:
    return max(words, key=lambda word: len(word.subtree)) if len(words) > 1 else words[0]


def to_spacy(sentences: list[Sentence], vocab: Vocab | None) -> Doc:
    """White space other than one space is a token that depends on its neighbour, as in spaCy."""
    texts, spaces, heads = list[str](), list[bool](), list[int]()
    columns: list[tuple[str, ...]] = []
    for sentence in sentences:
        places, leaders, first = dict[int, int](), dict[int, Word](), len(texts)
        for text, words in _pieces(sentence):
            if not words and text[:1] == " " and len(texts) - 1 in leaders and not spaces[-1]:
                text, spaces[-1] = text[1:], True
            if words:
                places |= dict.fromkeys((word.id for word in words), len(texts))
                word = leaders[len(texts)] = _highest(words)
                lemma = " ".join(each.lemma or each.form for each in words)
                upos = word.upos if word.upos and word.upos in IDS else ""
                relation = "ROOT" if word.head == 0 else word.deprel or "dep"
                columns.append((lemma, upos, word.xpos or "", word.feats or BLANK, relation))
            elif text:
                columns.append((text, "SPACE", "_SP", BLANK, "dep"))
            texts += [text] * bool(text)
            spaces += [False] * bool(text)
        for place in range(first, len(texts)):
            if place in leaders:
                heads.append(places.get(leaders[place].head or 0, place))
            else:
                heads.append(place - 1 if place > places[1] else places[1])
    names = ("lemmas", "pos", "tags", "morphs", "deps")
    lists = {name: [row[column] for row in columns] for column, name in enumerate(names)}
    if vocab is None:
        vocab = _vocabulary(next((s.lang or s.comment("lang") for s in sentences), None) or "xx")
    return Doc(vocab, texts, spaces, heads=heads, **lists)
