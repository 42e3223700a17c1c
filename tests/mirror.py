"""A real HTTP server on loopback, which serves what a test gives it."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        whole = self.server.files.get(name)
        answer = self.server.faults[name].pop(0) if self.server.faults.get(name) else whole
        status, body = (answer or 404, b"Sorry") if not isinstance(answer, bytes) else (200, answer)
        is_cut_off = whole is not None and whole.startswith(body)
        self.send_response(status)
        self.send_header("Content-Length", str(len(whole if is_cut_off else body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Mirror(ThreadingHTTPServer):
    """`faults` lists, by name, the statuses or bodies to answer with before the right one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.faults, self.asked = {}, {}, []
        self.address = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
