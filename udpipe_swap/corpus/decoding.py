"""Bytes to text: compression, encodings and line ends, a block at a time."""

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from udpipe_swap.errors import InputError, UsageError, input_error

BLOCK_BYTES = 1 << 16
MAX_LINE_CHARACTERS = 1_000_000
COMPRESSED = (".gz", ".xz", ".bz2", ".zst")
LINE_END = re.compile(r"\r\n|\r|\n")
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")

_REMEDY = "name the encoding that it was saved in with --encoding"
# For a file that --encoding does not apply to.
SAVE_AS_UTF8 = "save the file as UTF-8"
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_XML_ENCODING = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)""")


class _Nameless(io.RawIOBase):
    """A stream with no name, so that its content alone says whether it is compressed."""

    def __init__(self, stream: IO[bytes]) -> None:
        # read1 gives what a pipe holds now, and does not wait for a full block.
        self._read = getattr(stream, "read1", stream.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._read(len(buffer))
        buffer[: len(block)] = block
        return len(block)


def _byte_blocks(stream: IO[bytes], source: str) -> Iterator[bytes]:
    from xopen import xopen

    packed = io.BufferedReader(_Nameless(stream), BLOCK_BYTES)
    unpacked = xopen(packed, "rb", threads=0)
    if unpacked is packed:
        yield from iter(lambda: packed.read1(BLOCK_BYTES), b"")
        return
    try:
        yield from iter(lambda: unpacked.read(BLOCK_BYTES), b"")
    # Each of xopen's libraries has errors of its own.
    except Exception as error:
        raise InputError(f"{source}: damaged or cut-off compressed file: {error}") from None


def without_compression(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(COMPRESSED) else name


def suffix_of(name: str) -> str:
    """The one that names the format, in lower case."""
    return os.path.splitext(without_compression(name))[1].lower()  # noqa: PTH122


def _refuse_binary(first: bytes, source: str, encoding: str, remedy: str) -> None:
    """Only what does not read as clean text is doubted: a word such as BMW begins as an image."""
    start = first[:4096].decode(encoding, "replace")[:-1]
    if "\0" not in start and "\ufffd" not in start:
        return
    import filetype  # type: ignore[import-untyped]
    from charset_normalizer import is_binary

    kind, as_read = filetype.guess_extension(first), start.encode(errors="replace")
    # At this threshold, text may have a stray control character.
    if kind or ("\0" in start and is_binary(as_read, cp_isolation=["utf_8"], threshold=1)):
        named = f" ({kind.upper()})" if kind else ""
        cause = f"this is a binary file{named}, and not {encoding.upper()} text"
        raise input_error(source, 1, f"{cause}: export its text, or if it is text, {remedy}")


def _stated_encoding(first: bytes, source: str, remedy: str) -> str:
    """What a byte order mark or an XML declaration says, or else UTF-8."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if first.startswith(mark):
            return encoding
    declared = _XML_ENCODING.match(first)
    encoding = declared[1].decode() if declared else "utf-8"
    try:
        return encoding if b"<?xml".decode(encoding) == "<?xml" else "utf-8"
    except (LookupError, ValueError):
        raise input_error(source, 1, f"this is not in {encoding}: {remedy}") from None


def check_encoding(encoding: str) -> None:
    try:
        b"".decode(encoding) or " ".encode(encoding)
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {encoding!r}: try utf-8, cp1252 or latin-1") from None


def count_lines(text: str) -> int:
    """The number of line ends."""
    line_feeds = text.count("\n")
    return line_feeds + text.count("\r") - text.count("\r\n") if "\r" in text else line_feeds


def with_line_feeds(text: str) -> str:
    """In place of CRLF and CR."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(
    stream: IO[bytes], source: str, encoding: str | None = None, remedy: str = _REMEDY
) -> Iterator[str]:
    """A stream's text in blocks, without the encoding's signature. CRLF is never divided."""
    blocks = _byte_blocks(stream, source)
    block = next(blocks, b"")
    encoding = encoding or _stated_encoding(block, source, remedy)
    _refuse_binary(block, source, encoding, remedy)
    decoder = codecs.getincrementaldecoder(encoding)()
    line, held, at_start = 1, "", True
    while True:
        try:
            text = held + decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            line += count_lines(held + error.object[: error.start].decode(encoding, "replace"))
            cause = f"byte 0x{error.object[error.start]:02X} is not {encoding.upper()}: {remedy}"
            raise input_error(source, line, cause) from None
        except UnicodeError as error:
            raise input_error(source, line, f"not {encoding} ({error}): {remedy}") from None
        if at_start and text:
            text, at_start = text.removeprefix("\ufeff"), False
        text, held = (text[:-1], "\r") if block and text.endswith("\r") else (text, "")
        line += count_lines(text)
        if text:
            yield text
        if not block:
            return
        block = next(blocks, b"")


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    try:
        with open(path, "rb") as stream:  # noqa: PTH123
            yield stream
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot be read: {error.strerror or error}") from None


def read_blocks(path: Path, encoding: str | None = None, remedy: str = _REMEDY) -> Iterator[str]:
    with opened(path) as stream:
        yield from decode(stream, str(path), encoding, remedy)


def split_lines(
    blocks: Iterable[str],
    source: str,
    limit: int = MAX_LINE_CHARACTERS,
    keep_ends: bool = False,
    number: int = 0,
) -> Iterator[tuple[int, str]]:
    """Each line's number, counted on from `number`, and text. Only LF, CRLF and CR end a line."""
    rest = ""
    for block in blocks:
        text = rest + block
        if keep_ends:
            lines = _LINE.findall(text)
            rest = lines.pop() if lines and lines[-1][-1] not in "\r\n" else ""
        else:
            *lines, rest = LINE_END.split(text) if "\r" in text else text.split("\n")
        yield from enumerate(lines, number + 1)
        number += len(lines)
        if len(rest) > limit:
            cause = f"the line is longer than {limit:,} characters"
            raise input_error(source, number + 1, f"{cause}: is it running text?")
    if rest:
        yield number + 1, rest


def whole_line_ends(blocks: Iterable[str]) -> Iterator[str]:
    """The same text, with no block ending between a CR and its LF."""
    held = ""
    for block in blocks:
        text = held + block
        text, held = (text[:-1], "\r") if text.endswith("\r") else (text, "")
        yield text
    yield held
