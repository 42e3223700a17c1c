"""An input's text as pieces to analyse."""

from collections.abc import Iterable, Iterator
from itertools import chain

from udpipe_swap.corpus.characters import find_surrogate
from udpipe_swap.corpus.conllu_format import looks_like_conllu
from udpipe_swap.corpus.formats import RAW_FORMATS, READERS
from udpipe_swap.corpus.sentence import Sentence
from udpipe_swap.errors import InputError, UsageError
from udpipe_swap.pipeline.analyser import Analyser, Piece
from udpipe_swap.tokenization.passages import cut_passages

_PIECE_WORDS = 8000
_SNIFFED_CHARACTERS, _ID_CHARACTERS = 200_000, 20


def _sniff(blocks: Iterator[str]) -> tuple[bool, Iterator[str]]:
    """Whether the text is CoNLL-U, read only until a line that is no comment settles it."""
    head = ""
    for block in blocks:
        head += block
        *lines, unfinished = head.replace("\r", "\n").split("\n")
        lines += [unfinished] * (len(unfinished) > _ID_CHARACTERS and "\t" not in unfinished)
        if len(head) > _SNIFFED_CHARACTERS or any(
            line.strip("\ufeff \t")[:1] not in "#" for line in lines
        ):
            break
    return looks_like_conllu(head[:_SNIFFED_CHARACTERS].lstrip("\ufeff")), chain([head], blocks)


def _grouped(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    words = 0
    for sentence in sentences:
        group.append(sentence)
        words += len(sentence)
        if words >= _PIECE_WORDS:
            yield group
            group, words = [], 0
    if group:
        yield group


def _whole_characters(blocks: Iterable[str], source: str) -> Iterator[str]:
    for block in blocks:
        if find_surrogate(block) is not None:
            raise InputError(f"{source}: a lone surrogate is no character: decode the text again")
        yield block


def read_pieces(
    blocks: Iterable[str],
    source: str,
    input_format: str | None,
    analyser: Analyser,
    newdoc: str = "# newdoc",
    is_followed: bool = False,
) -> Iterator[Piece]:
    """With no `input_format`, CoNLL-U is recognised and anything else is running text.

    `is_followed` says that another document will come after this one in the same output.
    """
    is_conllu, blocks = _sniff(iter(blocks))
    if is_conllu and input_format not in (None, "conllu"):
        raise InputError(
            f"{source}: this is CoNLL-U, not {input_format}: use --input-format conllu"
        )
    input_format = input_format or ("conllu" if is_conllu else "text")
    if input_format in RAW_FORMATS:
        for passage in cut_passages(blocks, source, analyser.segmenter(input_format)):
            yield Piece(passage, input_format, source, newdoc, is_followed and passage.is_last)
            newdoc = ""
        return
    if analyser.options.ranges:
        raise UsageError(f"--ranges needs raw text, and {source} is {input_format}")
    newdoc = "" if input_format == "conllu" else newdoc
    read = READERS[input_format](
        _whole_characters(blocks, source), source, analyser.options.verbatim
    )
    for group in _grouped(read):
        yield Piece(group, input_format, source, newdoc)
        newdoc = ""
