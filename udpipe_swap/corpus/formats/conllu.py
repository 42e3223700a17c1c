"""Reading CoNLL-U with every column as typed.

The `conllu` library splits a column at two spaces, respells comments and keeps no line numbers,
so it cannot give a file back unchanged; `Document.to_tokenlists` converts to its types.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from udpipe_swap.corpus.decoding import (
    LINE_END,
    MAX_LINE_CHARACTERS,
    read_blocks,
    split_lines,
    with_line_feeds,
)
from udpipe_swap.corpus.fields import document_fields
from udpipe_swap.corpus.formats.plain_conllu import plain_sentence
from udpipe_swap.corpus.limits import MAX_SENTENCE_WORDS, check_sentence
from udpipe_swap.corpus.sentence import BLANK, NO_HEAD, UPOS, Extra, Multiword, Sentence, Word
from udpipe_swap.errors import input_error

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"([0-9]{1,9})\.[0-9]{1,9}")
_NUMBER = re.compile(r"[0-9]{1,9}")
_WORD_LINE = re.compile(
    r"(?:^|[\r\n])1(?:-[0-9]+)?(?:\t[^\t\r\n]+){5}\t(?:[0-9]+|_)(?:\t[^\t\r\n]+){3}(?:[\r\n]|$)"
)
_MAX_COMMENTS = 100_000
_COLUMNS = [name.upper() for name in Word.COLUMNS]
PLUS_HEADER = re.compile(r"^\ufeff?#\s*global\.columns\s*=(.*)", re.MULTILINE)
_OWN_COMMENT = re.compile(r"#\s*(?:(?:sent_id|text|global\.columns)\s*=|newdoc\b|newpar\b)")
_COMMENT_OR_ID = re.compile(r"(?:^|[\r\n])[^\S\r\n]*[#0-9]")
_ID_FIRST = re.compile(r"\s*[0-9]{1,9}(?:[-.][0-9]{1,9})?([\s,;])")
_ID_AND_FORM = re.compile(r"([0-9]{1,9})(-[0-9]+)?\t\S+\s*")
_DEPS = re.compile(r"[0-9.]+:[^=]+")


def looks_like_conllu(text: str) -> bool:
    """Whether the text holds the first word line of a CoNLL-U sentence."""
    return "\t" in text and _WORD_LINE.search(text) is not None


def looks_like_broken_conllu(text: str) -> bool:
    """Whether the first lines are meant as CoNLL-U, however they are divided into columns."""
    if not _COMMENT_OR_ID.search(text):
        return False
    lines = [line for line in LINE_END.split(text, 200)[:200] if line.strip()]
    rows = [line for line in lines if not line.startswith("#")][:20]
    if rows and _ID_FIRST.match(rows[0]) and any(map(_OWN_COMMENT.match, lines)):
        return True
    if (lines and PLUS_HEADER.match(lines[0])) or any(map(_is_annotated, rows[:3])):
        return True
    pairs = [_ID_AND_FORM.fullmatch(row) for row in rows[: -1 if len(rows) > 2 else None]]
    ids = [int(pair[1]) for pair in pairs if pair and not pair[2]]
    counts_up = all(after in (1, before + 1) for before, after in pairwise([0, *ids]))
    return bool(ids) and all(pairs) and counts_up


def _is_annotated(row: str) -> bool:
    start = _ID_FIRST.match(row)
    cells = row.split(start[1] if start[1] in "\t,;" else None) if start else []
    cells = row.split() if start and start[1] == "\t" and len(cells) < 4 else cells
    if not 3 <= len(cells) <= 20 or len(cells[1].split()) > 1:
        return False
    tags = sum(cell in UPOS for cell in cells[2:4] if cell != "X")
    blanks = cells.count(BLANK) + cells.count("") * (len(cells) >= 8)
    return blanks >= 3 or (tags > 0 and (blanks > 0 or "\t" in row or len(cells) == len(_COLUMNS)))


def stream_conllu_file(path: Path) -> Iterator[Sentence]:
    return read_conllu(read_blocks(path), str(path))


def read_conllu_file(path: Path, encoding: str | None = None) -> list[Sentence]:
    return list(read_conllu(read_blocks(path, encoding), str(path)))


def _runs(blocks: Iterable[str]) -> Iterator[str]:
    """The text, cut after each empty line; and between other lines where it would grow too long."""
    rest = ""
    for block in blocks:
        *whole, rest = (rest + with_line_feeds(block)).split("\n\n")
        for run in whole:
            yield run + "\n\n"
        if len(rest) > MAX_LINE_CHARACTERS:
            end = rest.rfind("\n") + 1 or len(rest)
            yield rest[:end]
            rest = rest[end:]
    yield rest


def read_conllu(
    blocks: Iterable[str], source: str, lines_before: int = 0, header: str = ""
) -> Iterator[Sentence]:
    """CoNLL-U Plus is read by its header, which then names the ten columns and the others.

    For a part of a file, `header` has the names that are in force.
    """
    comments: list[str] = []
    rows: list[list[str]] = []
    names = _column_names(header, source, lines_before) if header else _COLUMNS
    first_line, number = 0, lines_before
    for run in _runs(blocks):
        is_fresh = not (rows or comments) and names == _COLUMNS
        if is_fresh and (sentence := plain_sentence(run, number + 1)):
            number = sentence.line + len(sentence) + len(sentence.multiwords)
            yield sentence
            continue
        for number, line in split_lines([run], source, number=number):  # noqa: B020
            # Files joined with cat keep their byte order marks.
            line = line.lstrip("\ufeff \xa0")
            is_blank = not line.strip(" \t\x1a\xa0\f")
            if rows and is_blank:
                yield _sentence(comments, rows, names, source, first_line)
                comments, rows = [], []
            elif line.startswith("#"):
                if rows:
                    cause = "a comment inside a sentence: is a blank line missing before it?"
                    raise input_error(source, number, cause)
                if named := PLUS_HEADER.match(line):
                    names = _column_names(named[1], source, number)
                    line = f"# global.columns = {' '.join(dict.fromkeys(_COLUMNS + names))}"
                comments.append(line)
                if len(comments) > _MAX_COMMENTS:
                    raise input_error(source, number, f"over {_MAX_COMMENTS:,} comments in a row")
            elif not is_blank:
                first_line = first_line if rows else number
                cells = line.rstrip(" ").split("\t")
                if len(cells) != len(names) or not all(map(str.strip, cells)):
                    cells = _mended(line, names, source, number)
                rows.append(cells)
                if len(rows) > 2 * MAX_SENTENCE_WORDS:
                    check_sentence([BLANK] * len(rows), source, first_line)
    if rows:
        yield _sentence(comments, rows, names, source, first_line)
    elif comments:
        raise input_error(source, number, "comments with no sentence after them: is it cut off?")


def with_metadata(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each sentence with the fields that the comments give its document."""
    metadata: dict[str, str] = {}
    for sentence in sentences:
        starts_document, fields = document_fields(sentence.comments)
        if starts_document or fields:
            metadata = fields if starts_document else metadata | fields
        sentence.metadata = metadata
        yield sentence


def _column_names(header: str, source: str, number: int) -> list[str]:
    names = [name.upper() if name.upper() in _COLUMNS else name for name in header.split()]
    if "FORM" not in names or len(set(names)) < len(names):
        raise input_error(source, number, "global.columns must name FORM, and no column twice")
    return names


def _mended(line: str, names: list[str], source: str, number: int) -> list[str]:
    """The cells of a line that is not as the standard has it, if it can be read in only one way."""
    tabbed = [cell if cell.strip() else BLANK for cell in line.rstrip(" ").split("\t")]
    filled = line.rstrip().count("\t") + 1
    # Tabs may have become spaces, and then only their width can tell them from a space in a word.
    readings = tabbed[: max(filled, len(names))], re.split(r"\s{2,}|\t", line.strip()), line.split()
    is_tabbed = len(tabbed) > 1 and not any(" " in cell for cell in tabbed[:1] + tabbed[3:9])
    if is_tabbed and not line.split("\t")[min(names.index("FORM"), len(tabbed) - 1)].strip():
        raise input_error(source, number, "FORM is empty: write the word")
    for cells in readings[:1] if is_tabbed else readings:
        if len(cells) == len(names) and (is_tabbed or names != _COLUMNS or _fits(cells)):
            return cells
    cells = tabbed if is_tabbed else line.split()
    if names == _COLUMNS and len(cells) < len(names) and _ID_FIRST.match(line):
        padded = cells + [BLANK] * (len(names) - len(cells))
        if len(cells) == 9 and not _DEPS.fullmatch(cells[8]):
            padded[8:] = BLANK, cells[8]
        if set(padded[2:]) == {BLANK} or (len(cells) >= 8 and _fits(padded)):
            return padded
    cause = f"a CoNLL-U line has {len(names)} columns between tabs, and this has {filled}"
    remedy = "write _ for no value, or if this is running text, use --input-format text"
    raise input_error(source, number, f"{cause}: {remedy}")


def _fits(cells: list[str]) -> bool:
    """Whether each cell is of its column's kind, as it would not be after a shift."""
    _, _, lemma, upos, xpos, feats, head, deprel, deps, _ = cells
    return bool(
        (upos == BLANK or upos in UPOS or head != BLANK)
        and not (upos == BLANK and lemma in UPOS)
        and (feats == BLANK or "=" in feats)
        and ("=" not in xpos or head != BLANK)
        and (head == BLANK or _NUMBER.fullmatch(head))
        and (deprel == BLANK or deprel[0].isalpha())
        and "=" not in deprel
        and (deps == BLANK or _DEPS.fullmatch(deps))
    )


def _standard_rows(rows: list[list[str]], names: list[str]) -> tuple[list[list[str]], Extra]:
    """CoNLL-U Plus as the ten columns, and the others by each row's id."""
    standard, extra = [], {}
    for number, row in enumerate(rows, 1):
        cells = {"ID": str(number)} | dict(zip(names, row, strict=True))
        standard.append([cells.pop(name, BLANK) for name in _COLUMNS])
        extra[standard[-1][0]] = cells
    return standard, extra


def _sentence(
    comments: list[str], rows: list[list[str]], names: list[str], source: str, first_line: int
) -> Sentence:
    rows, extra = (rows, None) if names == _COLUMNS else _standard_rows(rows, names)
    words: list[list[str]] = []
    heads: list[int] = []
    multiwords: list[Multiword] = []
    empty_nodes: list[tuple[int, str]] = []
    for number, columns in enumerate(rows, first_line):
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
            hint = hint or ": is there a stray blank line before it?" * (next_id == 1 < first_line)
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
        extra=extra,
        is_plus=extra is not None,
    )
    if max(heads) > len(words):
        cause = f"HEAD {max(heads)} is outside a sentence of {len(words)} words"
        raise input_error(source, sentence.line_of(heads.index(max(heads)) + 1), cause)
    return sentence
