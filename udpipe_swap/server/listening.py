"""Running the app until it is told to stop."""

import logging
import signal
import socket

import uvicorn
from fastapi import FastAPI

from udpipe_swap.errors import UdpipeSwapError

log = logging.getLogger(__name__)


def listen(app: FastAPI, host: str, port: int) -> None:
    """On SIGTERM or Ctrl-C it takes no more requests, and finishes those that it has."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise UdpipeSwapError(
            f"cannot listen on {host}, port {port} ({error.strerror}): change --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # The access log would hold the texts of GET requests.
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
    # uvicorn raises the signal again when it has finished, and that is no failure.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    shown = f"[{host}]" if ":" in host else host
    log.info("listening on http://%s:%d", shown, listener.getsockname()[1])
    with listener:
        server.run([listener])
