"""`udpipe-swap serve`."""

import logging
import re

from udpipe_swap.errors import UsageError, require_extra


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8001,
    lang: str | None = None,
    model: tuple[str, ...] = (),
    encoder: str | None = None,
    tokenizer: str | None = None,
    fast: bool = False,
    device: str = "cpu",
    threads: int = 1,
    max_bytes: int = 4 << 20,
    max_queue: int = 64,
    allow_origin: tuple[str, ...] = (),
    quiet: bool = False,
) -> None:
    """Serve UDPipe's REST API, and a page that shows trees, over every installed pack.

    Args:
        host: The address to listen on. By default 127.0.0.1, which only this machine can reach.
        port: The port, 8001 by default; 0 takes any free one.
        lang: The default model's language, or auto. By default the first --model, or else sv.
        model: The folder of a pack of your own, to serve under the folder's name. May be repeated.
        encoder: As for parse. A pack that has only xlmr always uses that.
        tokenizer: As for parse.
        fast: The same as --tokenizer native --encoder char.
        device: cpu (the default) or cuda.
        threads: Threads for Stanza and XLM-R, 1 by default.
        max_bytes: A larger request is answered with 413. By default 4194304.
        max_queue: With this many requests waiting or running, more get 503. By default 64.
        allow_origin: Let pages from this origin, such as https://example.org or *, call the API.
            May be repeated.
        quiet: Do not say where it listens.
    """
    if port > 65535 or 0 in (threads, max_bytes, max_queue):
        raise UsageError("--port must be at most 65535, and the other numbers at least 1")
    for origin in allow_origin:
        if not re.fullmatch(r"\*|null|[\w-]+://[^/\s]+/?", origin):
            raise UsageError(
                f"--allow-origin takes * or one like https://example.org, not {origin!r}"
            )
    require_extra("server", "fastapi", "uvicorn", "python_multipart")
    from udpipe_swap.server.app import Limits, create_app
    from udpipe_swap.server.listening import listen
    from udpipe_swap.server.models import Models

    if quiet:
        logging.getLogger("udpipe_swap").setLevel(logging.ERROR)
    models = Models(
        model, lang, threads, encoder=encoder, tokenizer=tokenizer, fast=fast, device=device
    )
    listen(create_app(models, Limits(max_bytes, max_queue), allow_origin), host, port)
