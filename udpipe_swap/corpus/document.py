"""An analysed text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

from udpipe_swap.corpus.fields import LANG
from udpipe_swap.corpus.formats.conllu import read_conllu, with_metadata
from udpipe_swap.corpus.formats.json import write_json
from udpipe_swap.corpus.formats.word_table import INTEGER_COLUMNS, WordTable
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import original_text
from udpipe_swap.errors import require_extra

if TYPE_CHECKING:
    import conllu
    import pandas
    import spacy

    from udpipe_swap.syntax.search import Match


@dataclass
class Document:
    """It iterates and indexes as the list of its sentences does."""

    sentences: list[Sentence]

    @classmethod
    def from_conllu(cls, text: str) -> "Document":
        if not isinstance(text, str):
            raise TypeError(f"from_conllu takes a file's text, not a {type(text).__name__}")
        return cls(list(with_metadata(read_conllu([text], "<text>"))))

    def __len__(self) -> int:
        return len(self.sentences)

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sentence]: ...
    def __getitem__(self, index: int | slice) -> Sentence | list[Sentence]:
        return self.sentences[index]

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    @property
    def text(self) -> str:
        """The text as it was given, which the words' offsets index."""
        return "".join(map(original_text, self.sentences))

    def search(self, request: str) -> list["Match"]:
        """The matches of a request in Grew's syntax, each with its words by name."""
        from udpipe_swap.syntax.search import Request

        return Request(request).matches(self.sentences)

    @property
    def lang(self) -> str | None:
        """The code of the language that most of it was parsed as."""
        codes = Counter(sentence.lang or sentence.comment(LANG) for sentence in self.sentences)
        return next((code for code, _ in codes.most_common() if code), None)

    def to_conllu(self) -> str:
        return "".join(sentence.to_conllu() for sentence in self.sentences)

    def _repr_html_(self) -> str:
        return Sentence.notebook_cell(self.sentences)

    def to_json(self) -> str:
        """A sentence a line."""
        return "".join(map(write_json, self.sentences))

    def to_tokenlists(self) -> "list[conllu.TokenList]":
        """The sentences as the `conllu` library's type."""
        import conllu

        return list(conllu.parse(self.to_conllu()))

    def to_dataframe(self) -> "pandas.DataFrame":
        """A row a word, as `--output-format csv` has it."""
        require_extra("tables", "pandas")
        import pandas

        table = WordTable()
        for sentence in self.sentences:
            table.add(sentence)
        return pandas.DataFrame(table.take()).astype(dict.fromkeys(INTEGER_COLUMNS, "Int64"))

    def to_spacy(self, vocab: "spacy.vocab.Vocab | None" = None) -> "spacy.tokens.Doc":
        """With the same text, so a multiword token whose words do not spell it stays one token."""
        require_extra("spacy", "spacy")
        from udpipe_swap.corpus.formats.spacy import to_spacy

        return to_spacy(self.sentences, vocab)
