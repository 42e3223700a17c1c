"""Writing the input's text again."""

from typing import BinaryIO

from udpipe_swap.corpus.decoding import count_lines
from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.corpus.spacing import original_text


class TextWriter:
    """A blank line divides what a file's end, a row or markup divided."""

    def __init__(self, file: BinaryIO, is_joined: bool = False) -> None:
        self.file, self.last = file, ""

    def write(self, record: Record, sentences: list[Sentence]) -> None:
        is_new = record.starts_document or (record.markup is not None and record.starts_paragraph)
        for sentence in sentences:
            if self.last and (is_new or sentence.starts("newdoc")):
                self.file.write(b"\n" * (2 - count_lines(self.last[len(self.last.rstrip()) :])))
            self.last, is_new = original_text(sentence), False
            self.file.write(self.last.encode())

    def close(self) -> None:
        pass
