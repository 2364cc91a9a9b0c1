"""HTTP clients that do not take gzip, and read when they please."""

import http.client
import socket
from contextlib import ExitStack


def begin_reading(stack: ExitStack, port: int, path: str = "/metrics") -> http.client.HTTPResponse:
    """Reads the headers and no more. Its small buffer leaves the rest with the server."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.sock = stack.enter_context(socket.socket())
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    connection.sock.settimeout(60)
    connection.sock.connect(("127.0.0.1", port))
    connection.request("GET", path)
    response = stack.enter_context(connection.getresponse())
    assert (response.status, response.headers["Content-Encoding"]) == (200, None)
    return response
