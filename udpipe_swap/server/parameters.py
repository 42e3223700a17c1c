"""A request's parameters, from its query and its form, with no byte guessed at."""

import io
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

from python_multipart import parse_form
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from udpipe_swap.corpus.decoding import decode
from udpipe_swap.errors import InputError

_MOST_FIELDS = 100


class TooLargeError(InputError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"the request is over the limit of {limit:,} bytes: send it in parts")


def _url_encoded(content: bytes) -> dict[str, bytes]:
    """Latin-1 carries each byte through unchanged."""
    try:
        pairs = parse_qsl(
            content.decode("latin-1"), True, encoding="latin-1", max_num_fields=_MOST_FIELDS
        )
    except ValueError:
        raise InputError(f"over {_MOST_FIELDS} parameters: is the data URL-encoded?") from None
    return {name: value.encode("latin-1") for name, value in pairs}


def _multipart(content_type: str, body: bytes) -> dict[str, bytes]:
    values: dict[str, bytes] = {}
    files: list[Any] = []

    def add(name: bytes | None, value: bytes | None) -> None:
        values[(name or b"").decode("latin-1")] = value or b""

    boundary = parse_options_header(content_type)[1].get(b"boundary", b"")
    if not boundary or b"--" + boundary + b"--" not in body:
        raise InputError("the multipart form has no closing boundary: is it cut off?")
    if body.count(b"--" + boundary) > _MOST_FIELDS:
        raise InputError(f"the form has over {_MOST_FIELDS} parts")
    try:
        headers = {"Content-Type": content_type.encode("latin-1")}
        parse_form(headers, io.BytesIO(body), lambda f: add(f.field_name, f.value), files.append)
        for file in files:
            file.file_object.seek(0)
            add(file.field_name, file.file_object.read())
    except (FormParserError, ValueError) as error:
        raise InputError(f"the multipart form cannot be read: {error}") from None
    finally:
        for file in files:
            file.close()
    return values


def _joined(blocks: Iterable[str], limit: int) -> str:
    """A compressed upload may be far larger than its request."""
    text = io.StringIO(newline="")
    for block in blocks:
        if text.tell() + text.write(block) > limit:
            raise TooLargeError(limit)
    return text.getvalue()


def read_parameters(query: bytes, content_type: str, body: bytes, limit: int) -> dict[str, str]:
    kind = content_type.partition(";")[0].strip().lower()
    values = _url_encoded(query)
    if kind == "multipart/form-data":
        values |= _multipart(content_type, body)
    elif kind in ("application/x-www-form-urlencoded", ""):
        values |= _url_encoded(body)
    elif body:
        raise InputError("send the parameters in the query, as a URL-encoded form or as multipart")
    parameters = {name: value.decode(errors="replace") for name, value in values.items()}
    if "data" not in values:
        raise InputError("the parameter data is missing")
    try:
        parameters["data"] = _joined(decode(io.BytesIO(values["data"]), "data"), limit)
    except TooLargeError:
        raise
    except InputError as error:
        raise InputError(str(error).replace("try --encoding", "convert it to UTF-8 from")) from None
    return parameters
