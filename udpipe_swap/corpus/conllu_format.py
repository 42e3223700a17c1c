"""Reading CoNLL-U with every column as typed.

The `conllu` library splits a column at two spaces, respells comments and keeps no line numbers,
so it cannot give a file back unchanged; `Document.to_tokenlists` converts to its types.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from udpipe_swap.corpus.decoding import read_blocks, split_lines
from udpipe_swap.corpus.limits import MAX_SENTENCE_WORDS, check_sentence
from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, Multiword, Sentence, Word
from udpipe_swap.errors import input_error

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"([0-9]{1,9})\.[0-9]{1,9}")
_NUMBER = re.compile(r"[0-9]{1,9}")
_WORD_LINE = re.compile(
    r"(?:^|[\r\n])1(?:-[0-9]+)?(?:\t[^\t\r\n]+){5}\t(?:[0-9]+|_)(?:\t[^\t\r\n]+){3}(?:[\r\n]|$)"
)
_MAX_COMMENTS = 100_000


def looks_like_conllu(text: str) -> bool:
    """Whether the text holds the first word line of a CoNLL-U sentence."""
    return "\t" in text and _WORD_LINE.search(text) is not None


def read_conllu_file(path: Path, encoding: str | None = None) -> list[Sentence]:
    return list(read_conllu(read_blocks(path, encoding), str(path)))


def read_conllu(blocks: Iterable[str], source: str) -> Iterator[Sentence]:
    comments: list[str] = []
    rows: list[str] = []
    first_line = number = 0
    for number, line in split_lines(blocks, source):
        # Files joined with cat keep their byte order marks.
        line = line.lstrip("\ufeff")
        is_blank = not line.strip(" \t\x1a\xa0\f")
        if rows and is_blank:
            yield _sentence(comments, rows, source, first_line)
            comments, rows = [], []
        elif line.startswith("#"):
            if rows:
                cause = "a comment inside a sentence: is a blank line missing before it?"
                raise input_error(source, number, cause)
            comments.append(line)
            if len(comments) > _MAX_COMMENTS:
                raise input_error(source, number, f"over {_MAX_COMMENTS:,} comments in a row")
        elif not is_blank:
            if not rows:
                first_line = number
                _columns(line, source, number)
            rows.append(line)
            if len(rows) > 2 * MAX_SENTENCE_WORDS:
                check_sentence(rows, source, first_line)
    if rows:
        yield _sentence(comments, rows, source, first_line)
    elif comments:
        raise input_error(source, number, "comments with no sentence after them: is it cut off?")


def _columns(row: str, source: str, number: int) -> list[str]:
    columns = row.rstrip(" \t").split("\t")
    if len(columns) != len(Word.COLUMNS):
        cause = f"a CoNLL-U line has 10 columns between tabs, and this has {len(columns)}"
        raise input_error(source, number, cause)
    if not all(map(str.strip, columns)):
        name = Word.COLUMNS[[cell.strip() for cell in columns].index("")].upper()
        raise input_error(source, number, f"{name} is empty: write _ for no value")
    return columns


def _sentence(comments: list[str], rows: list[str], source: str, first_line: int) -> Sentence:
    words: list[list[str]] = []
    heads: list[int] = []
    multiwords: list[Multiword] = []
    empty_nodes: list[tuple[int, str]] = []
    for number, row in enumerate(rows, first_line):
        columns = _columns(row, source, number)
        row_id, head, next_id = columns[0], columns[6], len(words) + 1
        if row_id == str(next_id):
            if head != BLANK and not _NUMBER.fullmatch(head):
                raise input_error(source, number, f"HEAD {head!r} is neither a word's id nor _")
            words.append(columns)
            heads.append(NO_HEAD if head == BLANK else int(head))
        elif (span := _RANGE.fullmatch(row_id)) and int(span[1]) == next_id <= int(span[2]):
            if multiwords and multiwords[-1].last >= next_id:
                raise input_error(source, number, f"the range {row_id} overlaps the one before")
            middle = "\t".join(columns[2:9])
            multiwords.append(Multiword(next_id, int(span[2]), columns[1], columns[9], middle))
        elif (node := _EMPTY_NODE.fullmatch(row_id)) and int(node[1]) == len(words):
            empty_nodes.append((len(words), "\t".join(columns)))
        else:
            hint = ": is a blank line missing before it?" if row_id == "1" else ""
            raise input_error(source, number, f"ID {row_id!r} where {next_id} is due{hint}")
    if not words or (multiwords and multiwords[-1].last > len(words)):
        cause = "the sentence ends before the words that its ids promise"
        raise input_error(source, first_line + len(rows) - 1, cause)
    _, forms, lemmas, upos, xpos, feats, _, deprels, deps, misc = map(
        list, zip(*words, strict=True)
    )
    check_sentence(forms, source, first_line)
    sentence = Sentence(
        forms,
        lemmas,
        upos,
        xpos,
        feats,
        heads,
        deprels,
        deps,
        misc,
        comments,
        multiwords,
        empty_nodes,
        first_line,
    )
    if max(heads) > len(words):
        cause = f"HEAD {max(heads)} is outside a sentence of {len(words)} words"
        raise input_error(source, sentence.line_of(heads.index(max(heads)) + 1), cause)
    return sentence
