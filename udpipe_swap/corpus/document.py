"""An analysed text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from udpipe_swap.corpus.json_format import write_json
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import original_text

if TYPE_CHECKING:
    import conllu


@dataclass
class Document:
    sentences: list[Sentence]

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    @property
    def text(self) -> str:
        """The text that was analysed, with its own spacing."""
        return "".join(map(original_text, self.sentences))

    def to_conllu(self) -> str:
        return "".join(sentence.to_conllu() for sentence in self.sentences)

    def _repr_html_(self) -> str:
        from udpipe_swap.drawing.page import notebook_cell

        return notebook_cell(self.sentences)

    def to_json(self) -> str:
        """A sentence a line."""
        return "".join(map(write_json, self.sentences))

    def to_tokenlists(self) -> "list[conllu.TokenList]":
        """The sentences as the `conllu` library's type."""
        import conllu

        return list(conllu.parse(self.to_conllu()))
