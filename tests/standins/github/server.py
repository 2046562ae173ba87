"""The loopback socket: bytes in, a Request to the stand-in, bytes out."""

import contextlib
import gzip
import json
import socket
import sys
import threading
import time
import traceback
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote

from . import api, routing, smart_http  # noqa: F401 (importing api registers the endpoints)
from .wire import Request, error_reply


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        gh = self.server.gh
        request = self._read_request(gh.prefix)
        gh.requests.append(request)
        backend = smart_http if request.kind == "git" else routing
        try:
            reply = gh.faults.apply(request, lambda: backend.serve(gh, request))
        except BaseException:  # pytest's own failures are not Exceptions
            gh.problems.append(f"{request.method} {request.path} raised:\n{traceback.format_exc()}")
            reply = error_reply(500, "The stand-in, or a callback given to it, failed")
        if reply is None:
            self.close_connection = True
            return
        request.status = reply.status
        self._send(reply, self._usual_headers(gh, request))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *args):
        """Requests go to the stand-in's log instead of standard error."""

    def _read_request(self, prefix):
        path, _, query = self.path.partition("?")
        kind = "git" if smart_http.GIT_PATH.fullmatch(path) else "api"
        path = unquote(path.removeprefix(prefix) if kind == "api" else path)
        return Request(kind, self.command, self.path, path, dict(parse_qsl(query)), self.headers, self._read_body())

    def _read_body(self):
        if self.headers.get("Transfer-Encoding", "").lower() == "chunked":
            body = b""
            while size := int(self.rfile.readline().partition(b";")[0], 16):
                body += self.rfile.read(size)
                self.rfile.readline()
            self.rfile.readline()
        else:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        return gzip.decompress(body) if "gzip" in self.headers.get("Content-Encoding", "") else body

    @staticmethod
    def _usual_headers(gh, request):
        headers = {"Date": format_datetime(gh.clock.now, usegmt=True)}
        if request.kind == "git":
            return headers
        used = min(len(gh.api_requests), 999)  # only a fault exhausts the limit
        return headers | {
            "Content-Type": "application/json; charset=utf-8",
            "X-RateLimit-Limit": "1000",
            "X-RateLimit-Remaining": str(1000 - used),
            "X-RateLimit-Used": str(used),
            "X-RateLimit-Reset": str(int(time.time()) + 3600),
            "X-RateLimit-Resource": "core",
        }

    def _send(self, reply, headers):
        body = b"" if reply.body is None else reply.body
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
        self.send_response_only(reply.status)
        for name, value in (headers | reply.headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, gh):
        super().__init__(("127.0.0.1", 0), Handler)
        self.gh = gh
        self._connections = set()
        self._stopping = False
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def server_bind(self):
        """Binds without the name lookup that HTTPServer would make."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def stop(self):
        self._stopping = True
        # Wakes the accepting thread at once, where serve_forever would poll.
        with contextlib.suppress(OSError), socket.create_connection(self.server_address):
            self._thread.join()
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

    def process_request(self, request, client_address):
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        self._connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            self.gh.problems.append(traceback.format_exc())

    def _accept(self):
        while not self._stopping:
            self.handle_request()
