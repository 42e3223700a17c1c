"""Real servers on loopback, which serve what a test gives them."""

import hashlib
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, ThreadingTCPServer

STALL = "stall"


class _Running:
    def start(self, scheme):
        self.address = f"{scheme}://127.0.0.1:{self.server_address[1]}"
        self.is_closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.is_closed.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        """As Hugging Face describes a file."""
        self.server.tokens.append(self.headers["Authorization"])
        whole = self.server.files.get(self.path.lstrip("/"))
        self.send_response(404 if whole is None else 200)
        if whole is None:
            self.send_header("X-Error-Code", "RepoNotFound")
        else:
            self.send_header("X-Repo-Commit", "c" * 40)
            self.send_header("ETag", hashlib.sha256(whole).hexdigest())
            self.send_header("Content-Length", str(len(whole)))
        self.end_headers()

    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        self.server.tokens.append(self.headers["Authorization"])
        whole = self.server.files.get(name)
        answer = self.server.faults[name].pop(0) if self.server.faults.get(name) else whole
        if answer == STALL:
            self.server.is_closed.wait()
            return
        status, body = (answer or 404, b"Sorry") if not isinstance(answer, bytes) else (200, answer)
        is_cut_off = whole is not None and whole.startswith(body)
        self.send_response(status)
        self.send_header("Content-Length", str(len(whole if is_cut_off else body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Mirror(_Running, ThreadingHTTPServer):
    """`faults` lists, by name, the statuses, bodies or stalls that come before the right answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.faults, self.asked, self.tokens = {}, {}, [], []
        self.start("http")


class _GitHandler(BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        if self.server.stalls:
            self.server.is_closed.wait()
            return
        command = ["git", "daemon", "--inetd", "--export-all", f"--base-path={self.server.folder}"]
        subprocess.run(command, stdin=self.request, stdout=self.request)


class GitServer(_Running, ThreadingTCPServer):
    """It serves the repositories in a folder."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _GitHandler)
        self.folder, self.connections, self.stalls = folder, 0, False
        self.start("git")
