"""Letting a user's lexicon overrule the model."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from udpipe_swap.corpus.formats.records import GivenToken
from udpipe_swap.corpus.lexicon import Lexicon, fill_from
from udpipe_swap.corpus.retokenizing import Cut, cuts_of
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import NO_SPACE
from udpipe_swap.model.orthography import lower
from udpipe_swap.pipeline.options import Options
from udpipe_swap.pipeline.steps import Analysis
from udpipe_swap.pipeline.steps.annotating import TAG_COLUMNS, TREE_COLUMNS, Annotate
from udpipe_swap.pipeline.steps.segmenting import retokenizer
from udpipe_swap.tokenization.segmentation import Passage

# Some text that a listed form may begin or end with, whether a space follows, and its words.
_Unit = tuple[str, bool, int]


def _runs(units: list[_Unit], lexicon: Lexicon, language: str) -> Iterator[tuple[int, int, str]]:
    """The longest listed forms that are several words: their first and last unit, and text."""
    first = 0
    while first < len(units):
        text, words, found = "", 0, None
        for last in range(first, len(units)):
            form, is_spaced, size = units[last]
            text, words = text + form, words + size
            small = lower(text, language)
            if words > 1 and lexicon.find(text, small):
                found = first, last, text
            if not lexicon.goes_on(text, small):
                break
            text += " " * is_spaced
        if found:
            yield found
        first = (found[1] if found else first) + 1


def _by_word(cut: Cut) -> Iterator[Cut]:
    """A form may end inside a multiword token, as "New York" does in "New York's"."""
    if (
        len(cut.words) == 1
        or "".join(cut.words) != cut.form
        or len(cut.form) != cut.end - cut.start
    ):
        yield cut
        return
    edges = pairwise(accumulate(map(len, cut.words), initial=cut.start))
    for word, (start, end) in zip(cut.words, edges, strict=True):
        yield replace(cut, start=start, end=end, form=word, words=[word])


def _listed_tokens(
    cuts: list[Cut], text: str, ends_sentences: bool, lexicon: Lexicon, language: str
) -> Iterator[GivenToken]:
    """A form reaches over a sentence's end only at a full stop of its own, as in "St. Louis"."""
    stretches: list[list[Cut]] = []
    for before, cut in zip([None, *cuts], cuts, strict=False):
        goes_on = before and before.form[-1] == "." and text[before.end : cut.start] == " "
        if cut.begins and not (goes_on and ends_sentences):
            stretches.append([])
        stretches[-1] += _by_word(cut)
    for own in stretches:
        units = [(c.form, text[c.end : c.end + 1].isspace(), len(c.words)) for c in own]
        for first, last, _ in _runs(units, lexicon, language):
            yield GivenToken(own[first].start, own[last].end)


def join_listed_forms(
    lexicon: Lexicon, language: str, options: Options, batch: list[Analysis]
) -> None:
    """In raw text, a listed form is one word. Given tokens stay, with a warning."""
    for analysis in batch:
        piece, sentences = analysis.piece, analysis.sentences
        passage = piece.content
        if isinstance(passage, Passage) and not (piece.record and piece.record.tokens):
            cuts, is_text = cuts_of(sentences, passage.offset), piece.input_format == "text"
            if listed := list(_listed_tokens(cuts, passage.text, is_text, lexicon, language)):
                sentences[:] = retokenizer(passage, replace(options, expand_mwt=False))(
                    cuts, listed
                )
            continue
        for sentence in sentences:
            tokens = sentence.surface()
            units = [(form, NO_SPACE not in misc, b - a + 1) for form, misc, a, b in tokens]
            for _, _, form in _runs(units, lexicon, language):
                cause = f"the lexicon's {form!r} has no effect where it is given as several words"
                line = sentence.line or (piece.record.line if piece.record else 1)
                piece.warnings.setdefault(cause, line)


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
