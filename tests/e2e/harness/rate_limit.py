"""What stands before an Alertmanager in a shared cluster: a proxy that limits the rate."""

import json
import threading
import time
import urllib.error
import urllib.request
from collections import deque
from dataclasses import dataclass
from datetime import datetime
from email.message import Message
from typing import Any

from harness.monitoring import Endpoint

_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Request:
    at: float  # time.monotonic(), when it came.
    status: int
    alerts: list[Any]


class RateLimitedFront(Endpoint):
    """Answers 429 past `per_second` requests a second. It records what it lets through, and passes
    that on to the Alertmanager at `upstream`, if there is one.

    `per_second` (None for no limit), `delay` and `retry_after` may be changed at any time.
    """

    def __init__(self, per_second: int | None = None, upstream: str = "") -> None:
        self.per_second = per_second
        self.delay = 0.0  # Seconds that each answer takes.
        self.retry_after: int | None = None
        self.requests: list[Request] = []
        self._upstream = upstream
        self._lock = threading.Lock()
        self._admitted: deque[float] = deque()
        self._latest: dict[frozenset[tuple[str, str]], Any] = {}
        super().__init__(self._take)

    def headers_for(self, status: int) -> dict[str, str]:
        asks = status == 429 and self.retry_after is not None
        return {"Retry-After": str(self.retry_after)} if asks else {}

    def refused(self) -> int:
        return sum(request.status == 429 for request in self.requests)

    def firing(self) -> list[dict[str, str]]:
        """The labels of the alerts that were taken, and have neither been resolved nor expired."""
        with self._lock:
            alerts = list(self._latest.values())
        return [alert["labels"] for alert in alerts if _ends(alert) > time.time()]

    def resolved(self) -> list[dict[str, str]]:
        """The labels of the alerts whose last word was a resolve. Expiry is none."""
        with self._lock:
            return [alert["labels"] for alert in self._latest.values() if alert["resolve"]]

    def _admit(self, now: float) -> bool:
        with self._lock:
            while self._admitted and self._admitted[0] <= now - 1:
                self._admitted.popleft()
            if self.per_second is not None and len(self._admitted) >= self.per_second:
                return False
            self._admitted.append(now)
            return True

    def _forward(self, path: str, body: bytes) -> int:
        request = urllib.request.Request(
            self._upstream + path, body, {"Content-Type": "application/json"}
        )
        try:
            with _opener.open(request, timeout=30) as reply:
                return int(reply.status)
        except urllib.error.HTTPError as error:
            return error.code
        except OSError:
            return 502

    def _take(self, path: str, _headers: Message, body: bytes) -> tuple[int, Any]:
        now, alerts, status = time.monotonic(), json.loads(body), 429
        if self._admit(now):
            time.sleep(self.delay)
            status = self._forward(path, body) if self._upstream else 200
        with self._lock:
            for alert in alerts if status == 200 else []:
                alert["resolve"] = _ends(alert) <= time.time()
                self._latest[frozenset(alert["labels"].items())] = alert
            self.requests.append(Request(now, status, alerts))
        return status, {}


def _ends(alert: Any) -> float:
    return datetime.fromisoformat(alert["endsAt"]).timestamp()
