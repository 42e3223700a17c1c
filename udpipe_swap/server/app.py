"""The routes, and the limits that keep the server answering."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from udpipe_swap.errors import InputError, MissingPartError, UdpipeSwapError, UsageError
from udpipe_swap.server import answers
from udpipe_swap.server.models import Model, Models
from udpipe_swap.server.parameters import TooLargeError, read_parameters

log = logging.getLogger(__name__)

Compute = Callable[[Model, answers.Parameters], answers.Answer]
_PAGE = Path(__file__).with_name("page")
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
}
_UPLOAD_SECONDS = 60
# A model takes one request at a time, so a few threads let other models work beside it.
_THREADS = 4


@dataclass
class Limits:
    request_bytes: int
    queue: int


def _refusal(status: int, cause: object, **headers: str) -> Response:
    return PlainTextResponse(f"{cause}\n", status, _HEADERS | headers)


class _Queue:
    """Counts the requests that are being read, are waiting or are running."""

    def __init__(self, models: Models, limits: Limits) -> None:
        self.models, self.limits, self.length = models, limits, 0
        self.pool = ThreadPoolExecutor(_THREADS)

    def route(self, compute: Compute) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            limit = self.limits.request_bytes
            if int(request.headers.get("content-length", 0)) > limit:
                return _refusal(413, TooLargeError(limit))
            if self.length >= self.limits.queue:
                return _refusal(503, "the queue is full: try again", **{"Retry-After": "1"})
            self.length += 1
            try:
                body = await asyncio.wait_for(self._body(request), _UPLOAD_SECONDS)
                form = request.scope["query_string"], request.headers.get("content-type", ""), body
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self.pool, self._compute, compute, form)
            except (TimeoutError, ClientDisconnect):
                return _refusal(408, f"the request did not arrive in {_UPLOAD_SECONDS} seconds")
            except TooLargeError as error:
                return _refusal(413, error)
            except MissingPartError:
                return _refusal(400, "this model has no tokenizer: send tokenized input")
            except (InputError, UsageError) as error:
                return _refusal(400, error)
            except UdpipeSwapError as error:
                log.warning("%s", error)
                return _refusal(500, "the model cannot be loaded: see the server's log")
            finally:
                self.length -= 1

        return answer

    async def _body(self, request: Request) -> bytes:
        body = bytearray()
        async for block in request.stream():
            body += block
            if len(body) > self.limits.request_bytes:
                raise TooLargeError(self.limits.request_bytes)
        return bytes(body)

    def _compute(self, compute: Compute, form: tuple[bytes, str, bytes]) -> Response:
        parameters = read_parameters(*form, self.limits.request_bytes)
        answer = compute(self.models.find(parameters.get("model", "")), parameters)
        return Response(json.dumps(answer, ensure_ascii=False), 200, _HEADERS, "application/json")


def _constant(content: bytes, kind: str) -> Callable[[], Awaitable[Response]]:
    async def answer() -> Response:
        return Response(content, 200, _HEADERS, kind)

    return answer


def create_app(models: Models, limits: Limits) -> FastAPI:
    # FastAPI's own documentation pages would load scripts from other hosts.
    app, queue = FastAPI(openapi_url=None), _Queue(models, limits)
    for path, (name, kind) in _FILES.items():
        app.get(path)(_constant((_PAGE / name).read_bytes(), kind))
    stages = {m.name: ["tokenizer"] * m.can_tokenize + ["tagger", "parser"] for m in models}
    listing = json.dumps({"models": stages, "default_model": models.default.name}).encode()
    endpoints: dict[str, Callable[..., Awaitable[Response]]] = {
        "/models": _constant(listing, "application/json"),
        "/process": queue.route(answers.udpipe_process),
        "/trees": queue.route(answers.trees),
        "/moves": queue.route(answers.moves),
    }
    for path, endpoint in endpoints.items():
        app.add_api_route(path, endpoint, methods=["GET", "POST"])

    @app.get("/health")
    async def health() -> Response:
        return JSONResponse({"status": "ok", "queue": queue.length})

    @app.exception_handler(HTTPException)
    async def as_plain_text(request: Request, error: HTTPException) -> Response:
        return _refusal(error.status_code, error.detail, **(error.headers or {}))

    return app
