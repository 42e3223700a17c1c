"""Bytes to text: compression, encodings and line ends, a block at a time."""

import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, cast

from udpipe_swap.errors import InputError, UsageError, input_error

BLOCK_BYTES = 1 << 16
MAX_LINE_CHARACTERS = 1_000_000
LINE_END = re.compile(r"\r\n|\r|\n")

_SIGNATURE_BYTES = 6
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
    rb"BZh\d1AY&SY|\x28\xb5\x2f\xfd|7z\xbc\xaf": "a binary file (compressed, but not as gz or xz)",
    rb"(?s).{257}ustar[\x00 ]": "a binary file (a tar archive)",
}
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")


class _Rejoined(io.RawIOBase):
    """A stream whose first bytes were taken to look at."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = head, rest

    def read(self, size: int = -1) -> bytes:
        if not self._head:
            # read1 gives what a pipe holds now, and does not wait for a full block.
            block: bytes = getattr(self._rest, "read1", self._rest.read)(size)
            return block
        block, self._head = self._head[:size], self._head[size:]
        return block


def _byte_blocks(stream: IO[bytes], source: str) -> Iterator[bytes]:
    head = stream.read(_SIGNATURE_BYTES)
    rejoined = cast(IO[bytes], _Rejoined(head, stream))
    if head.startswith((b"\x1f\x8b", b"\xfd7zXZ\x00")):
        unpacked = gzip.open(rejoined) if head[0] == 0x1F else lzma.open(rejoined)  # noqa: SIM115
        try:
            yield from iter(lambda: unpacked.read(BLOCK_BYTES), b"")
        except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
            raise InputError(f"{source}: damaged or cut-off compressed file: {error}") from None
    else:
        read = _Rejoined(b"", stream).read
        yield head + read(BLOCK_BYTES)
        yield from iter(lambda: read(BLOCK_BYTES), b"")


def _detect_encoding(first: bytes, source: str) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if first.startswith(mark):
            return encoding
    for signature, kind in _BINARY_KINDS.items():
        if re.match(signature, first):
            raise InputError(f"{source}: this is {kind}, not text: save its text as UTF-8 first")
    sample = first[:4096]
    even, odd = (len(_CONTROL_BYTE.findall(sample[start::2])) for start in (0, 1))
    if max(even, odd) > max(2, len(sample) // 4) and min(even, odd) <= len(sample) // 40:
        guess = "utf-16-le" if odd > even else "utf-16-be"
        raise input_error(source, 1, f"not UTF-8 text: try --encoding {guess}")
    if even + odd > max(8, len(sample) // 20):
        raise InputError(f"{source}: this is a binary file, not text")
    return "utf-8"


def _likely_encoding(block: bytes) -> str:
    high = sum(byte >= 0x80 for byte in block)
    if high < len(block) // 3:
        return "cp1252"
    # Text that is mostly outside ASCII is in another script, which takes a real detector.
    from charset_normalizer import from_bytes

    best = from_bytes(block).best()
    return best.encoding if best and not best.encoding.startswith("utf") else "cp1252"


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
    encoding = encoding or _detect_encoding(block, source)
    decoder = codecs.getincrementaldecoder(encoding)()
    line, held, at_start = 1, "", True
    while True:
        try:
            text = held + decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            line += count_lines(held + error.object[: error.start].decode(encoding, "replace"))
            guess = _likely_encoding(error.object)
            remedy = f"try --encoding {guess}" if guess != encoding else "try another --encoding"
            cause = f"byte 0x{error.object[error.start]:02X} is not {encoding.upper()}: {remedy}"
            raise input_error(source, line, cause) from None
        except UnicodeError as error:
            raise input_error(source, line, f"not {encoding}: {error}") from None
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


def split_lines(blocks: Iterable[str], source: str) -> Iterator[tuple[int, str]]:
    """Each line's number and text. Only LF, CRLF and CR end a line."""
    number, rest = 0, ""
    for block in blocks:
        text = rest + block
        *lines, rest = LINE_END.split(text) if "\r" in text else text.split("\n")
        yield from enumerate(lines, number + 1)
        number += len(lines)
        if len(rest) > MAX_LINE_CHARACTERS:
            cause = f"the line is longer than {MAX_LINE_CHARACTERS:,} characters"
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
