"""Making some stretches of a text one token each, after a tokenizer has cut it in its own way."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, zip_longest

from udpipe_swap.corpus.characters import as_form, visible
from udpipe_swap.corpus.formats.records import GivenToken, GivenWord
from udpipe_swap.corpus.sentence import BLANK, Multiword, Sentence, with_misc
from udpipe_swap.corpus.spacing import escape_gap, misc_for_gap, set_word_fields


@dataclass(slots=True)
class Cut:
    """A token, by its place in the text. One that the tokenizer did not cut so has no MISC yet."""

    start: int
    end: int
    form: str
    words: list[str]
    misc: str | None
    # The sentence that it begins.
    begins: Sentence | None = None
    given: GivenToken | None = None


def cuts_of(sentences: list[Sentence], offset: int) -> list[Cut]:
    """`offset` is where the text starts in its document."""
    return [
        Cut(
            int(start) - offset,
            int(end) - offset,
            form,
            sentence.forms[first - 1 : last],
            misc,
            sentence if first == 1 else None,
        )
        for sentence in sentences
        if sentence.spans is not None
        for (form, misc, first, last), (start, end) in zip(
            sentence.surface(), sentence.spans, strict=True
        )
    ]


@dataclass
class Retokenizer:
    """With `divides`, a given token that the tokenizer took for several words stays so."""

    text: str
    offset: int = 0
    verbatim: bool = False
    ranges: bool = False
    divides: bool = False

    def __call__(self, cuts: list[Cut], given: list[GivenToken]) -> list[Sentence]:
        """`given` are in order, and do not overlap. A sentence never ends inside one."""
        tokens: list[Cut] = []
        for _, alike in groupby(self._parts(cuts, given), lambda cut: cut.given or id(cut)):
            parts = list(alike)
            first = parts[0]
            if len(parts) > 1:
                first = self._new(first.start, parts[-1].end, first.begins, first.given)
            if first.given:
                forms = [as_form(word.form, self.verbatim) for word in first.given.words]
                if len(forms) > 1 or not self.divides:
                    first.words = forms if len(forms) > 1 else [first.form]
            tokens.append(first)
        for token, following in zip_longest(tokens, tokens[1:]):
            if token.misc is None:
                end = following.start if following else len(self.text)
                token.misc = self._misc(token, end, is_first=token is tokens[0])
        starts = [place for place, token in enumerate(tokens) if token.begins]
        return [self._sentence(tokens[a:b]) for a, b in pairwise([*starts, len(tokens)])]

    def _new(self, start: int, end: int, begins: Sentence | None, given: GivenToken | None) -> Cut:
        form = as_form(self.text[start:end], self.verbatim)
        return Cut(start, end, form, [form], None, begins, given)

    def _parts(self, cuts: list[Cut], given: list[GivenToken]) -> Iterator[Cut]:
        """The tokenizer's tokens, divided at the given ones' edges."""
        edges = [edge for token in given for edge in token[:2]]
        for cut in cuts:
            inner = edges[bisect_right(edges, cut.start) : bisect_left(edges, cut.end)]
            begins = cut.begins
            for start, end in pairwise([cut.start, *inner, cut.end]):
                index = bisect_right(edges, start)
                owner, written = given[index // 2] if index % 2 else None, self.text[start:end]
                if not inner:
                    yield replace(cut, given=owner)
                elif as_form(written, self.verbatim):
                    start += len(written) - len(written.lstrip())
                    yield self._new(start, start + len(written.strip()), begins, owner)
                    begins = None

    def _misc(self, token: Cut, next_start: int, is_first: bool) -> str:
        misc = misc_for_gap(self.text[token.end : next_start])
        written = self.text[token.start : token.end]
        if is_first and token.start:
            misc = with_misc(misc, "SpacesBefore", escape_gap(self.text[: token.start]))
        if written != (token.form if self.verbatim else visible(written)):
            misc = with_misc(misc, "SpacesInToken", escape_gap(written))
        if self.ranges:
            place = f"{token.start + self.offset}:{token.end + self.offset}"
            misc = with_misc(misc, "TokenRange", place)
        return misc

    def _sentence(self, tokens: list[Cut]) -> Sentence:
        forms, misc, multiwords, fields = list[str](), list[str](), [], []
        for token in tokens:
            own, size = token.misc or BLANK, len(token.words)
            if size > 1:
                multiwords.append(Multiword(len(forms) + 1, len(forms) + size, token.form, own))
            forms += token.words
            misc += [BLANK] * size if size > 1 else [own]
            words = (token.given and token.given.words) or (GivenWord("", {}),)
            fields += [words[min(n, len(words) - 1)].attributes for n in range(size)]
        sentence = Sentence.of(forms, misc)
        sentence.multiwords = multiwords
        sentence.spans = [(token.start + self.offset, token.end + self.offset) for token in tokens]
        is_new = tokens[0].begins is not None and tokens[0].begins.starts("newpar")
        sentence.comments = [*["# newpar"] * is_new, f"# text = {sentence.text}"]
        set_word_fields(sentence, fields)
        return sentence
