"""A sentence is stored by column, as CoNLL-U spells it; words and tokens are views of a row."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, overload

from udpipe_swap.corpus.columns import blank_sentence
from udpipe_swap.corpus.conllu_writer import conllu_rows
from udpipe_swap.corpus.fields import LANG, UNSUPPORTED_LANG, beside, own_fields

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from udpipe_swap.syntax.phrases import Phrase
    from udpipe_swap.syntax.triples import Triple

BLANK = "_"
NO_HEAD = -1
UPOS_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
UPOS = frozenset(UPOS_TAGS.split())
# The words' other fields, such as the columns past CoNLL-U's ten, by a row's id and then by name.
Extra = dict[str, dict[str, str]]
_TOKEN_RANGE = re.compile(r"(?:^|\|)TokenRange=([0-9]{1,18}):([0-9]{1,18})(?:\||$)")


@dataclass(slots=True)
class Multiword:
    """A surface token that stands for the words `first` to `last`, counted from 1."""

    first: int
    last: int
    form: str
    misc: str = BLANK
    lemma_to_deps: str = "\t".join(BLANK * 7)


@dataclass(slots=True)
class Sentence:
    """One sentence. It iterates and indexes as the list of its words does."""

    # The package sets this, since data knows nothing of pictures.
    notebook_cell: ClassVar[Callable[[list["Sentence"]], str]]

    forms: list[str]
    lemmas: list[str]
    upos: list[str]
    xpos: list[str]
    feats: list[str]
    heads: list[int]
    deprels: list[str]
    deps: list[str]
    misc: list[str]
    comments: list[str] = field(default_factory=list)
    multiwords: list[Multiword] = field(default_factory=list)
    # Each is the id of the word before it, and its whole line.
    empty_nodes: list[tuple[int, str]] = field(default_factory=list)
    # The input line of the first token; 0 where the input has no line for each token.
    line: int = field(default=0, compare=False)
    # Each token's start and end in the text that was given, where that is known.
    spans: "Sequence[Sequence[int]] | NDArray[Any] | None" = field(
        default=None, compare=False, repr=False
    )
    # The other fields of the row or element that the sentence's document came from.
    metadata: Mapping[str, str] | None = field(default=None, compare=False, repr=False)
    extra: Extra | None = field(default=None, repr=False)
    # Whether a CoNLL-U Plus header has named `extra` as columns. If not, MISC repeats it.
    is_plus: bool = field(default=False, repr=False)
    # The language of the pack that analysed it.
    lang: str | None = field(default=None, compare=False, repr=False)
    # Its stretch of the text, and where that starts, if composing has changed the forms.
    original: tuple[str, int] | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, forms: list[str], misc: list[str] | None = None, line: int = 0) -> "Sentence":
        """A sentence with no annotation."""
        return blank_sentence(cls, forms, misc, line)

    def __len__(self) -> int:
        return len(self.forms)

    def __iter__(self) -> Iterator["Word"]:
        return iter(self.words)

    @overload
    def __getitem__(self, index: int) -> "Word": ...
    @overload
    def __getitem__(self, index: slice) -> list["Word"]: ...
    def __getitem__(self, index: int | slice) -> "Word | list[Word]":
        if isinstance(index, slice):
            return self.words[index]
        return Word(self, range(len(self.forms))[index])

    @property
    def words(self) -> list["Word"]:
        return [Word(self, index) for index in range(len(self.forms))]

    def word(self, word_id: int) -> "Word":
        return Word(self, word_id - 1)

    @property
    def tokens(self) -> list["Token"]:
        words = self.words
        return [
            Token(form, None if misc == BLANK else misc, words[first - 1 : last])
            for form, misc, first, last in self.surface()
        ]

    def surface(self) -> Iterator[tuple[str, str, int, int]]:
        """Each token's FORM and MISC, and the ids of its first and last word."""
        multiwords = {multiword.first: multiword for multiword in self.multiwords}
        word_id = 1
        while word_id <= len(self.forms):
            if multiword := multiwords.get(word_id):
                yield multiword.form, multiword.misc, word_id, multiword.last
                word_id = multiword.last + 1
            else:
                yield self.forms[word_id - 1], self.misc[word_id - 1], word_id, word_id
                word_id += 1

    def word_spans(self) -> list[tuple[int, int] | None]:
        """Each word's place in the text. A multiword token's words share its span."""
        if self.spans is not None and not self.multiwords:
            spans = self.spans if isinstance(self.spans, Sequence) else self.spans.tolist()
            return [(start, end) for start, end in spans]
        return [
            self._token_span(token, misc)
            for token, (_, misc, first, last) in enumerate(self.surface())
            for _ in range(first, last + 1)
        ]

    def word_span(self, word_id: int) -> tuple[int, int] | None:
        token, misc = word_id - 1, self.misc[word_id - 1]
        for multiword in self.multiwords:
            if multiword.first <= word_id:
                token -= min(multiword.last, word_id) - multiword.first
                misc = multiword.misc if word_id <= multiword.last else misc
        return self._token_span(token, misc)

    def _token_span(self, token: int, misc: str) -> tuple[int, int] | None:
        if self.spans is not None:
            start, end = self.spans[token]
            return int(start), int(end)
        written = _TOKEN_RANGE.search(misc)
        return written and (int(written[1]), int(written[2]))

    @property
    def text(self) -> str:
        """The tokens on one line, spaced as `SpaceAfter` says."""
        return "".join(
            form if "SpaceAfter=No" in misc.split("|") else form + " "
            for form, misc, _, _ in self.surface()
        ).rstrip(" ")

    @property
    def sent_id(self) -> str | None:
        return self.comment("sent_id")

    @property
    def confidence(self) -> float | None:
        return _probability(self.comment("confidence"))

    @property
    def fields(self) -> dict[str, str]:
        """What the input says of its document, and of the sentence itself."""
        own = own_fields(self.comments)
        return beside(own.keys() & {LANG, UNSUPPORTED_LANG}, self.metadata or {}) | own

    @property
    def noun_phrases(self) -> list["Phrase"]:
        """Each noun or pronoun with its modifiers, in order. No two overlap."""
        from udpipe_swap.syntax.phrases import noun_phrases

        return noun_phrases(self)

    @property
    def triples(self) -> list["Triple"]:
        """Who does what to whom. A passive is given as its active."""
        from udpipe_swap.syntax.triples import triples

        return triples(self)

    def comment(self, key: str) -> str | None:
        """The value of `# key = value`; empty for a bare `# key`; None where there is neither."""
        for comment in self.comments:
            name, _, value = comment[1:].partition("=")
            if name.strip() == key:
                return value.strip()
        return None

    def set_comment(self, key: str, value: str) -> None:
        """Change the value of a comment that is there."""
        self.comments = [
            f"# {key} = {value}" if comment[1:].partition("=")[0].strip() == key else comment
            for comment in self.comments
        ]

    def starts(self, unit: str) -> bool:
        """Whether a `newdoc` or a `newpar` begins here."""
        return self.comment(unit) is not None or self.comment(f"{unit} id") is not None

    def line_of(self, word_id: int) -> int:
        """The input line of a word of a CoNLL-U sentence."""
        ranges = sum(multiword.first <= word_id for multiword in self.multiwords)
        empty_nodes = sum(after < word_id for after, _ in self.empty_nodes)
        return self.line + word_id - 1 + ranges + empty_nodes

    def unannotated(self) -> "Sentence":
        """A copy with the same words, comments and MISC, but no lemmas, tags or tree."""
        copy = Sentence.of(self.forms[:], self.misc[:], self.line)
        copy.comments, copy.spans, copy.metadata = self.comments[:], self.spans, self.metadata
        copy.multiwords = [replace(multiword) for multiword in self.multiwords]
        return copy

    def to_conllu(self) -> str:
        rows = self.conllu_rows()
        if self.is_plus and (extra := self.extra):
            rows = "\n".join(
                "\t".join([row, *extra.get(row.partition("\t")[0], {}).values()])
                for row in rows.split("\n")
            )
        return "\n".join([*self.comments, rows])

    def _repr_html_(self) -> str:
        return Sentence.notebook_cell([self])

    def conllu_rows(self) -> str:
        """The lines under the comments, and the blank line that ends them."""
        return conllu_rows(self)


def _probability(text: str | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None


def column_of(sentences: Sequence[Sentence], name: str) -> list[Any]:
    column = []
    for sentence in sentences:
        column += getattr(sentence, name)
    return column


def sorted_feats(feats: str) -> str:
    return "|".join(sorted(feats.split("|"), key=str.lower))


def misc_value(misc: str, key: str) -> str | None:
    for item in misc.split("|"):
        name, _, value = item.partition("=")
        if name == key:
            return value
    return None


def with_misc(misc: str, key: str, value: str) -> str:
    """MISC with one attribute set, and the others as they were."""
    if misc == BLANK:
        return f"{key}={value}"
    others = [item for item in misc.split("|") if not item.startswith(key + "=")]
    return "|".join([*others, f"{key}={value}"])


class _Column:
    """A word's cell in one of its sentence's columns, with None for `_`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, word: "Word", owner: type | None = None) -> str | None:
        value: str = getattr(word._sentence, self.name)[word._index]
        return None if value == BLANK else value

    def __set__(self, word: "Word", value: str | None) -> None:
        getattr(word._sentence, self.name)[word._index] = value or BLANK


class Word:
    """A syntactic word, with CoNLL-U's columns by their lower-case names."""

    __slots__ = ("_index", "_sentence")
    COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

    lemma = _Column("lemmas")
    upos = _Column("upos")
    xpos = _Column("xpos")
    feats = _Column("feats")
    deprel = _Column("deprels")
    deps = _Column("deps")
    misc = _Column("misc")

    def __init__(self, sentence: Sentence, index: int) -> None:
        self._sentence, self._index = sentence, index

    @property
    def id(self) -> int:
        return self._index + 1

    @property
    def form(self) -> str:
        return self._sentence.forms[self._index]

    @property
    def text(self) -> str:
        return self.form

    @property
    def start_char(self) -> int | None:
        span = self._sentence.word_span(self.id)
        return span and span[0]

    @property
    def end_char(self) -> int | None:
        span = self._sentence.word_span(self.id)
        return span and span[1]

    @property
    def features(self) -> dict[str, str]:
        """FEATS by name. It is a copy: assign to `feats` to change them."""
        items = (item.partition("=") for item in self.feats.split("|")) if self.feats else ()
        return {name: value for name, _, value in items}

    @property
    def fields(self) -> dict[str, str]:
        """Its further columns or attributes in the input."""
        return dict((self._sentence.extra or {}).get(str(self.id), {}))

    @property
    def head(self) -> int | None:
        head = self._sentence.heads[self._index]
        return None if head == NO_HEAD else head

    @head.setter
    def head(self, head: int | None) -> None:
        self._sentence.heads[self._index] = NO_HEAD if head is None else head

    @property
    def parent(self) -> "Word | None":
        """None for the root, and for a word with no head."""
        return self._sentence.word(self.head) if self.head else None

    @property
    def children(self) -> list["Word"]:
        sentence, word_id = self._sentence, self.id
        return [Word(sentence, n) for n, head in enumerate(sentence.heads) if head == word_id]

    @property
    def subtree(self) -> list["Word"]:
        """The word and all that depends on it, in the sentence's order."""
        dependents: dict[int, list[int]] = {}
        for word_id, head in enumerate(self._sentence.heads, 1):
            # Without its own arc, a word in a cycle is not reached again.
            if word_id != self.id:
                dependents.setdefault(head, []).append(word_id)
        found = [self.id]
        for word_id in found:
            found += dependents.get(word_id, ())
        return [self._sentence.word(word_id) for word_id in sorted(found)]

    @property
    def confidence(self) -> float | None:
        return _probability(misc_value(self._sentence.misc[self._index], "Confidence"))

    def to_dict(self) -> dict[str, str | int | None]:
        return {name: getattr(self, name) for name in self.COLUMNS}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Word) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.id, self.form))

    def __repr__(self) -> str:
        cells = (f"{name}={value!r}" for name, value in self.to_dict().items() if value is not None)
        return f"Word({', '.join(cells)})"


@dataclass(frozen=True, slots=True)
class Token:
    """A piece of the text, and the one or more words that it stands for."""

    form: str
    misc: str | None
    words: list[Word]

    @property
    def text(self) -> str:
        return self.form

    @property
    def start_char(self) -> int | None:
        return self.words[0].start_char

    @property
    def end_char(self) -> int | None:
        return self.words[0].end_char
