"""The routes, and the limits that keep the server answering."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from udpipe_swap.errors import InputError, MissingPartError, UdpipeSwapError, UsageError
from udpipe_swap.server import answers, page_answers
from udpipe_swap.server.messages import for_page, for_programs
from udpipe_swap.server.models import Models
from udpipe_swap.server.parameters import TooLargeError, as_text, read_form

log = logging.getLogger(__name__)

Compute = Callable[[answers.Question], answers.Answer]
_PAGE = Path(__file__).with_name("page")
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    **{f"/{path.name}": (path.name, "text/javascript") for path in _PAGE.glob("*.js")},
}
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
}
_UPLOAD_SECONDS, _PAUSE_SECONDS = 60, 1
# A model takes one request at a time, so a few threads let other models work beside it.
_THREADS = 4
# A client that is still sending would see a reset connection, so about this much more is read.
_DRAINED_BYTES = 64 << 20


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
        # The first is for small requests.
        self.pools = ThreadPoolExecutor(_THREADS), ThreadPoolExecutor(_THREADS)

    def route(
        self, compute: Compute, reworded: Callable[[str], str]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            if self.length >= self.limits.queue:
                return _refusal(503, "the queue is full: try again", **{"Retry-After": "1"})
            self.length += 1
            try:
                body = await asyncio.wait_for(self._body(request), _UPLOAD_SECONDS)
                kind = request.headers.get("content-type", "")
                form = await read_form(request.scope["query_string"], kind, body)
                return await self._while_wanted(request, compute, form)
            except (TimeoutError, ClientDisconnect):
                return _refusal(408, f"the request did not arrive in {_UPLOAD_SECONDS} seconds")
            except TooLargeError as error:
                return _refusal(413, error)
            except MissingPartError:
                return _refusal(400, "this model has no tokenizer: send tokenized input")
            except (InputError, UsageError) as error:
                return _refusal(400, reworded(str(error)))
            except UdpipeSwapError as error:
                log.warning("%s", error)
                return _refusal(500, "the model cannot be loaded: see the server's log")
            finally:
                self.length -= 1

        return answer

    async def _body(self, request: Request) -> bytes:
        limit, stated = self.limits.request_bytes, int(request.headers.get("content-length", 0))
        if stated > limit + _DRAINED_BYTES * ("expect" not in request.headers):
            raise TooLargeError(limit)
        body, size, blocks = bytearray(), 0, request.stream()
        while size <= limit + _DRAINED_BYTES:
            is_refused = max(stated, size) > limit
            try:
                block = await asyncio.wait_for(
                    anext(blocks), _PAUSE_SECONDS if is_refused else None
                )
            except (StopAsyncIteration, TimeoutError):
                break
            size += len(block)
            body += b"" if is_refused else block
        if max(stated, size) > limit:
            raise TooLargeError(limit)
        return bytes(body)

    async def _while_wanted(
        self, request: Request, compute: Compute, form: dict[str, bytes]
    ) -> Response:
        is_abandoned = Event()
        # Once the body is read, the only message left is that the client has gone.
        watch = asyncio.ensure_future(request.receive())
        watch.add_done_callback(lambda _: is_abandoned.set())
        pool = self.pools[len(form.get("data", b"")) > answers.SMALL_CHARACTERS]
        try:
            return await asyncio.wrap_future(
                pool.submit(self._compute, compute, form, is_abandoned)
            )
        finally:
            watch.cancel()

    def _compute(self, compute: Compute, form: dict[str, bytes], is_abandoned: Event) -> Response:
        parameters = as_text(form, self.limits.request_bytes)
        model = self.models.find(parameters.get("model", ""))
        answer = compute(answers.Question(self.models, model, parameters, is_abandoned))
        if is_abandoned.is_set():
            raise ClientDisconnect
        return Response(json.dumps(answer, ensure_ascii=False), 200, _HEADERS, "application/json")


def _constant(content: bytes, kind: str) -> Callable[[], Awaitable[Response]]:
    async def answer() -> Response:
        return Response(content, 200, _HEADERS, kind)

    return answer


def create_app(models: Models, limits: Limits, origins: Sequence[str] = ()) -> FastAPI:
    # FastAPI's own documentation pages would load scripts from other hosts.
    app, queue = FastAPI(openapi_url=None), _Queue(models, limits)
    if origins:
        allowed = [origin.rstrip("/").lower() for origin in origins]
        app.add_middleware(
            CORSMiddleware,
            allow_origins=allowed,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
        )
    for path, (name, kind) in _FILES.items():
        app.get(path)(_constant((_PAGE / name).read_bytes(), kind))
    either = ["GET", "POST"]
    app.add_api_route("/process", queue.route(answers.udpipe_process, for_programs), methods=either)
    for compute in (page_answers.trees, page_answers.moves, page_answers.search):
        app.add_api_route(f"/{compute.__name__}", queue.route(compute, for_page), methods=either)

    @app.api_route("/models", methods=either)
    def listing() -> Response:
        models.refresh()
        stages = {m.name: ["tokenizer"] * m.can_tokenize + ["tagger", "parser"] for m in models}
        return JSONResponse({"models": stages, "default_model": models.default.name}, 200, _HEADERS)

    @app.api_route("/about", methods=either)
    def about() -> Response:
        answer = {"most_bytes": limits.request_bytes, "more": models.languages_to_download()}
        return JSONResponse(answer, 200, _HEADERS)

    @app.get("/health")
    async def health() -> Response:
        return JSONResponse({"status": "ok", "queue": queue.length})

    @app.exception_handler(HTTPException)
    async def as_plain_text(request: Request, error: HTTPException) -> Response:
        return _refusal(error.status_code, error.detail, **(error.headers or {}))

    return app
