"""Letting a user's lexicon overrule the model."""

from udpipe_swap.corpus.lexicon import Lexicon, fill_from
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.model.orthography import lower
from udpipe_swap.pipeline.steps.annotating import TAG_COLUMNS, TREE_COLUMNS, Annotate


def with_lexicon(by_model: Annotate, lexicon: Lexicon, language: str) -> Annotate:
    """A sentence with a listed word is annotated twice: to choose its entries, then to fit them."""

    def annotate(sentences: list[Sentence], keep: bool) -> None:
        found = [[lexicon.find(form, lower(form, language)) for form in s.forms] for s in sentences]
        listed = [pair for pair in zip(sentences, found, strict=True) if any(pair[1])]
        by_model([s for s, words in zip(sentences, found, strict=True) if not any(words)], keep)
        guesses = [sentence.unannotated() for sentence, _ in listed]
        by_model(guesses, False)
        for (sentence, words), guess in zip(listed, guesses, strict=True):
            blank = sentence.unannotated()
            for name in () if keep else (*TAG_COLUMNS, *TREE_COLUMNS):
                setattr(sentence, name, getattr(blank, name))
            for index, entries in enumerate(words):
                if entries:
                    fill_from(entries, sentence, guess, index)
        by_model([sentence for sentence, _ in listed], True)

    return annotate
