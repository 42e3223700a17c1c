"""A request's parameters, from its query and its form, with no byte guessed at."""

import io
from collections.abc import AsyncGenerator, Iterable
from urllib.parse import parse_qsl

from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartException, MultiPartParser

from udpipe_swap.corpus.decoding import check_encoding, decode
from udpipe_swap.errors import InputError

_MOST_FIELDS = 100
# It carries each byte through unchanged, where a form's usual decoding would replace bad ones.
_AS_BYTES = "latin-1"


class TooLargeError(InputError):
    def __init__(self, limit: int) -> None:
        size = f"{limit / 2**20:.3g} MB" if limit >= 2**20 else f"{limit / 2**10:.3g} kB"
        super().__init__(f"the request is over the limit of {size}: send it in parts")


def _url_encoded(content: bytes) -> dict[str, bytes]:
    try:
        text = content.decode(_AS_BYTES)
        pairs = parse_qsl(text, True, encoding=_AS_BYTES, max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise InputError(f"over {_MOST_FIELDS} parameters: is the data URL-encoded?") from None
    return {name: value.encode(_AS_BYTES) for name, value in pairs}


def _as_sent(value: str, body: bytes) -> bytes:
    """Starlette reads a field that is not UTF-8 as Latin-1, which must be an error here."""
    return sent if (sent := value.encode()) in body else value.encode(_AS_BYTES)


async def _multipart(content_type: str, body: bytes) -> dict[str, bytes]:
    async def stream() -> AsyncGenerator[bytes, None]:
        yield body

    boundary = parse_options_header(content_type)[1].get(b"boundary", b"")
    if not boundary or b"--" + boundary + b"--" not in body:
        raise InputError("the multipart form has no closing boundary: is it cut off?")
    headers = Headers({"content-type": content_type})
    parser = MultiPartParser(
        headers, stream(), max_files=_MOST_FIELDS, max_fields=_MOST_FIELDS, max_part_size=len(body)
    )
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise InputError(f"the multipart form cannot be read: {error}") from None
    values = {
        name: _as_sent(value, body) if isinstance(value, str) else await value.read()
        for name, value in form.items()
    }
    await form.close()
    return values


async def read_form(query: bytes, content_type: str, body: bytes) -> dict[str, bytes]:
    kind = content_type.partition(";")[0].strip().lower()
    if kind == "multipart/form-data":
        return _url_encoded(query) | await _multipart(content_type, body)
    if body and kind not in ("application/x-www-form-urlencoded", ""):
        raise InputError("send the parameters in the query, as a URL-encoded form or as multipart")
    return _url_encoded(query) | _url_encoded(body)


def _joined(blocks: Iterable[str], limit: int) -> str:
    """A compressed upload may be far larger than its request."""
    text = io.StringIO(newline="")
    for block in blocks:
        if text.tell() + text.write(block) > limit:
            raise TooLargeError(limit)
    return text.getvalue()


def as_text(form: dict[str, bytes], limit: int) -> dict[str, str]:
    parameters = {name: value.decode(errors="replace") for name, value in form.items()}
    if "data" not in form:
        raise InputError("the parameter data is missing")
    if encoding := parameters.get("encoding"):
        check_encoding(encoding)
    parameters["data"] = _joined(decode(io.BytesIO(form["data"]), "data", encoding), limit)
    return parameters
