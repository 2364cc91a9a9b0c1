"""Where Alertmanager's notifications end up: stand-ins for Slack, PagerDuty and a mail server."""

import email
import email.policy
import json
import socketserver
import threading
from email.message import EmailMessage, Message
from typing import Any, Self

from harness.monitoring import Endpoint
from harness.system import free_port


class Hook(Endpoint):
    """Keeps each JSON body that is posted to it."""

    def __init__(self) -> None:
        self.bodies: list[Any] = []
        super().__init__(self._take)

    def _take(self, _path: str, _headers: Message, body: bytes) -> tuple[int, Any]:
        self.bodies.append(json.loads(body))
        return 200, {"ok": True}


class Mailbox:
    """An SMTP server that takes anything."""

    def __init__(self) -> None:
        self.messages: list[EmailMessage] = []
        messages = self.messages

        class Session(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                self.wfile.write(b"220 ready\r\n")
                for line in self.rfile:
                    if line.startswith(b"DATA"):
                        self.wfile.write(b"354 go on\r\n")
                        lines = iter(self.rfile.readline, b".\r\n")
                        text = b"".join(one.removeprefix(b".") for one in lines)
                        messages.append(email.message_from_bytes(text, policy=email.policy.default))
                    self.wfile.write(b"221 bye\r\n" if line.startswith(b"QUIT") else b"250 ok\r\n")

        port = free_port()
        self.address = f"127.0.0.1:{port}"
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", port), Session)
        self._server.daemon_threads = True
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
