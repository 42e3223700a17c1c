"""Sentences as a spaCy `Doc` with the very same text."""

from collections.abc import Iterator
from functools import cache

import spacy
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab, create_vocab

from udpipe_swap.corpus.sentence import BLANK, Sentence, Word
from udpipe_swap.corpus.spacing import written_tokens


@cache
def _vocabulary(language: str) -> Vocab:
    """With the language's stop words. `spacy.blank` would need its tokenizer."""
    try:
        own = spacy.util.get_lang_class(language)
    except ImportError:
        own = spacy.util.get_lang_class("xx")
    vocab = create_vocab(own.lang, own.Defaults)
    vocab.get_noun_chunks = noun_chunks
    return vocab


def noun_chunks(text: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """`Sentence.noun_phrases`, in place of spaCy's own, which expect other labels than UD's.

    They are read off the tokens, so that they are still there after a `Doc` is saved or copied.
    """
    whole = text[:]
    for own in whole.sents:
        tokens = [token for token in own.sent if token.pos_ != "SPACE"]
        ids = {token.i: number for number, token in enumerate(tokens, 1)}
        sentence = Sentence.of([token.text for token in tokens])
        sentence.upos = [token.pos_ for token in tokens]
        sentence.feats = [str(token.morph) for token in tokens]
        sentence.heads = [ids.get(token.head.i, 0) * (token.head != token) for token in tokens]
        # A token such as "im" has a lemma for each of its words, and an article among them.
        sentence.deprels = [
            "det" if t.dep_ == "case" and " " in t.lemma_ else t.dep_ for t in tokens
        ]
        for phrase in sentence.noun_phrases:
            start, last = (tokens[phrase.words[end].id - 1].i for end in (0, -1))
            if whole.start <= start and last < whole.end:
                yield start, last + 1, text.vocab.strings.add("NP")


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
    doc = Doc(vocab, texts, spaces, heads=heads, **lists)
    doc.noun_chunks_iterator = noun_chunks
    return doc
