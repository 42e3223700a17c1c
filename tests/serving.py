"""The real server, in a process of its own on loopback."""

import json
import os
import subprocess
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from tests.support import COMMAND


@contextmanager
def serving(*options, **variables):
    command = [*COMMAND, "serve", "--port", "0", *map(str, options)]
    environment = os.environ | variables
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("listening on http://127.0.0.1:"), line + process.stderr.read()
            process.address = line.split()[-1]
            yield process
        finally:
            process.kill()


def ask(server, route, body=None, headers=None, **form):
    """The status, and the answer as JSON or as text."""
    body = urlencode(form).encode() if form else body
    request = Request(server.address + route, body, headers or {})
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return response.status, json.load(response)
    except HTTPError as error:
        with error:
            assert error.headers.get_content_type() == "text/plain"
            return error.code, error.read().decode()
