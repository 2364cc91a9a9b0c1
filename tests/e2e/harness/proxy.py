"""A reverse proxy that takes a prefix off, as an Ingress with a rewrite does."""

import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from harness.system import free_port


class Proxy:
    """While its target is down, it answers with a page of HTML."""

    def __init__(self, prefix: str, target: str) -> None:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                if not self.path.startswith(prefix):
                    return self.send_error(404)
                try:
                    reply = opener.open(f"{target}/{self.path.removeprefix(prefix).lstrip('/')}")
                except urllib.error.HTTPError as refusal:
                    reply = refusal
                except OSError:
                    return self.send_error(502)
                with reply:
                    self.send_response(reply.status)
                    for name, value in reply.headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(reply.read())
                return None

            def log_message(self, *_: Any) -> None:
                pass

        port = free_port()
        self.url = f"http://127.0.0.1:{port}{prefix}"
        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
