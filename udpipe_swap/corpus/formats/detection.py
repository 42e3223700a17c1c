"""Which format an input is in, where the user has not said, and when to doubt what they said."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from udpipe_swap.corpus.decoding import LINE_END, suffix_of
from udpipe_swap.corpus.formats.conllu import looks_like_broken_conllu, looks_like_conllu
from udpipe_swap.corpus.formats.records import Reading
from udpipe_swap.corpus.formats.registry import BINARY_READERS, BY_SUFFIX, OTHER_INPUT_NAMES
from udpipe_swap.errors import InputError, UsageError

_SNIFFED_CHARACTERS, _ID_CHARACTERS, _SNIFFED_LINES = 200_000, 80, 20
_TABLES = ("csv", "tsv", "jsonl", *BINARY_READERS)
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}
_LAID_OUT = re.compile(
    r"(?P<RTF>\{\\rtf1)|(?P<PostScript>%!PS)|(?P<PDF>%PDF-[0-9.]+ *(?:[\r\n%]|$))"
)
_XML = re.compile(r"<\?xml\s|<(?:!DOCTYPE\s+)?(?:TEI|teiCorpus)\b")
_VRT = re.compile(r"<!-- *#vrt|^<(?:s|sentence)(?: [^>\n]*)?>\r?\n[^<\s]+\t", re.MULTILINE)
_MARKUP = re.compile(r"<(?:!--|!doctype|[a-z][\w:.-]*(?:\s[^<>]*)?>)", re.IGNORECASE)
_JSON = re.compile(r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_QUOTED = re.compile(r'"[^"]*"')
_TABLE_ADVICE = "name its text with --text-column, and its ids with --id-column"


def _head(blocks: Iterator[str]) -> str:
    """The start, read only until a line that is no comment settles it: a pipe may be slow."""
    head = ""
    for block in blocks:
        head += block
        *lines, unfinished = head.replace("\r", "\n").split("\n")
        lines += [unfinished] * (len(unfinished) > _ID_CHARACTERS and "\t" not in unfinished)
        if len(head) > _SNIFFED_CHARACTERS or any(
            line.strip("\ufeff \t")[:1] not in "#" for line in lines
        ):
            break
    return head


def _looks_like_table(head: str) -> bool:
    """Whether the lines, but for a title, have as many cells each. Prose spaces its commas."""
    if not LINE_END.search(head.rstrip()):
        return False
    lines = [line for line in LINE_END.split(_QUOTED.sub("x", head), _SNIFFED_LINES)[:-1] if line]
    for delimiter in ("\t", ",(?! )", ";(?! )") if len(lines) > 1 else ():
        counts = [len(re.findall(delimiter, line.strip(" "))) for line in lines]
        counts = counts[len(counts) > 3 :]
        is_indented = any(line[0] == "\t" for line in lines[1:])
        if len(counts) > 1 and counts[0] and len(set(counts)) == 1 and not is_indented:
            return True
    return False


@lru_cache(maxsize=1)
def _named(source: str) -> str | None:
    named = BY_SUFFIX.get(suffix_of(source))
    return named and OTHER_INPUT_NAMES.get(named, named)


def _recognise(head: str, source: str, reading: Reading) -> str:
    named = _named(source)
    start = head.lstrip()
    if reading.text_column:
        first_line = LINE_END.split(start, 1)[0]
        guess = "jsonl" if _JSON.match(start) else "tsv" if "\t" in first_line else "csv"
        return named if named in ("csv", "tsv", "jsonl") else guess
    if reading.text_elements:
        return "xml"
    if named == "vrt" or (start[:1] == "<" and _VRT.search(head)):
        return "vrt"
    if _XML.match(start) or (named == "xml" and start[:1] == "<"):
        return "xml"
    if looks_like_conllu(head) or looks_like_broken_conllu(head):
        return "conllu"
    if laid_out := _LAID_OUT.match(start):
        kind = f"{'an' if laid_out['RTF'] else 'a'} {laid_out.lastgroup} file"
        raise InputError(f"{source}: this is {kind}, not plain text: save it as plain text")
    if _MARKUP.match(start):
        reading.warn(1, "this looks like markup, but is read as text: try --input-format xml")
    elif named in _TABLES or _JSON.match(start) or _looks_like_table(head):
        reading.warn(1, f"this looks like a table or JSON, but is read as text: {_TABLE_ADVICE}")
    return "text"


def check_reading(input_format: str | None, reading: Reading) -> None:
    """Refuse options that do not go together."""
    if input_format in _TABLES and not reading.text_column:
        raise UsageError(f"--input-format {input_format} needs --text-column NAME")
    if reading.lang_column and reading.lang_column == reading.text_column:
        raise UsageError("--lang-column and --text-column name the same column")
    for kind, name in {"id": reading.id_column, "lang": reading.lang_column}.items():
        if name and not reading.text_column:
            raise UsageError(f"--{kind}-column goes with --text-column")
    if reading.text_column and (reading.text_elements or input_format not in (None, *_TABLES)):
        raise UsageError(f"--text-column goes only with --input-format {', '.join(_TABLES)}")
    if reading.text_elements and input_format not in (None, "xml", "tei"):
        raise UsageError("--text-elements goes only with --input-format xml")
    if reading.readings:
        from udpipe_swap.corpus.formats.xml_roles import preferred_readings

        preferred_readings(reading.readings)


def binary_format(
    start: bytes, source: str, input_format: str | None, reading: Reading
) -> str | None:
    """The format of a table that is not text, from the first bytes if they can be looked at."""
    if input_format:
        return input_format if input_format in BINARY_READERS else None
    named = _named(source)
    if named in BINARY_READERS and not reading.text_column:
        raise InputError(f"{source}: this is a table: {_TABLE_ADVICE}")
    if named in BINARY_READERS:
        return named
    return _SIGNATURES.get(start[:4]) if reading.text_column else None


def choose_format(
    blocks: Iterable[str], source: str, input_format: str | None, reading: Reading
) -> tuple[str, Iterator[str]]:
    """The format to read, and the blocks again."""
    check_reading(input_format, reading)
    if input_format in BINARY_READERS:
        raise UsageError(f"{input_format} is not text: give its file's path")
    blocks = iter(blocks)
    head = _head(blocks)
    sample = head[:_SNIFFED_CHARACTERS].lstrip("\ufeff")
    if input_format in ("lines", "horizontal", "vertical") and looks_like_conllu(sample):
        raise InputError(
            f"{source}: this is CoNLL-U, not {input_format}: use --input-format conllu"
        )
    chosen = input_format or _recognise(sample, source, reading)
    return OTHER_INPUT_NAMES.get(chosen, chosen), chain([head], blocks)
