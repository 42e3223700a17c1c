"""Bytes to text: compression, encodings and line ends, a block at a time."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from udpipe_swap.errors import InputError, UsageError, input_error

BLOCK_BYTES = 1 << 16
MAX_LINE_CHARACTERS = 1_000_000
COMPRESSED = (".gz", ".xz", ".bz2")
LINE_END = re.compile(r"\r\n|\r|\n")

_REMEDY = "name the encoding that it was saved in with --encoding"
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BINARY_KINDS = {
    rb"%PDF-\d": "a PDF file",
    rb"PK\x03\x04": "a binary file (a zip archive, or a Word or OpenDocument file)",
    rb"\xd0\xcf\x11\xe0": "a binary file (a Word or Excel file)",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,8}[\x00\x80-\xff]": "a binary file (an image)",
    rb"\x7fELF": "a binary file (a program)",
    rb"7z\xbc\xaf|Rar!\x1a": "a binary file (a 7z or RAR archive)",
    rb"PAR1\x15": "a binary file (a Parquet table)",
    rb"(?s).{257}ustar[\x00 ]": "a binary file (a tar archive)",
}
_XML_ENCODING = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")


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


def _stated_encoding(first: bytes, source: str) -> str:
    """What a byte order mark or an XML declaration says, or else UTF-8."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if first.startswith(mark):
            return encoding
    for signature, kind in _BINARY_KINDS.items():
        if re.match(signature, first):
            raise InputError(f"{source}: this is {kind}, not text: save its text as UTF-8 first")
    sample = first[:4096]
    if len(_CONTROL_BYTE.findall(sample)) > max(4, len(sample) // 20):
        raise input_error(
            source, 1, f"this is binary, and not UTF-8 text: if it is text, {_REMEDY}"
        )
    declared = _XML_ENCODING.match(first)
    encoding = declared[1].decode() if declared else "utf-8"
    try:
        return encoding if b"<?xml".decode(encoding) == "<?xml" else "utf-8"
    except (LookupError, ValueError):
        raise input_error(source, 1, f"this is not in {encoding}: {_REMEDY}") from None


def check_encoding(encoding: str) -> None:
    try:
        b"".decode(encoding) or " ".encode(encoding)
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {encoding!r}: try utf-8, cp1252 or latin-1") from None


def count_lines(text: str) -> int:
    """The number of line ends."""
    line_feeds = text.count("\n")
    return line_feeds + text.count("\r") - text.count("\r\n") if "\r" in text else line_feeds


def decode(stream: IO[bytes], source: str, encoding: str | None = None) -> Iterator[str]:
    """A stream's text in blocks, without the encoding's signature. CRLF is never divided."""
    blocks = _byte_blocks(stream, source)
    block = next(blocks, b"")
    encoding = encoding or _stated_encoding(block, source)
    decoder = codecs.getincrementaldecoder(encoding)()
    line, held, at_start = 1, "", True
    while True:
        try:
            text = held + decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            line += count_lines(held + error.object[: error.start].decode(encoding, "replace"))
            cause = f"byte 0x{error.object[error.start]:02X} is not {encoding.upper()}: {_REMEDY}"
            raise input_error(source, line, cause) from None
        except UnicodeError as error:
            raise input_error(source, line, f"not {encoding} ({error}): {_REMEDY}") from None
        if at_start and text:
            text, at_start = text.removeprefix("\ufeff"), False
        text, held = (text[:-1], "\r") if block and text.endswith("\r") else (text, "")
        line += count_lines(text)
        if text:
            yield text
        if not block:
            return
        block = next(blocks, b"")


def read_blocks(path: Path, encoding: str | None = None) -> Iterator[str]:
    try:
        with path.open("rb") as stream:
            yield from decode(stream, str(path), encoding)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None


def split_lines(
    blocks: Iterable[str], source: str, limit: int = MAX_LINE_CHARACTERS
) -> Iterator[tuple[int, str]]:
    """Each line's number and text. Only LF, CRLF and CR end a line."""
    number, rest = 0, ""
    for block in blocks:
        text = rest + block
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
