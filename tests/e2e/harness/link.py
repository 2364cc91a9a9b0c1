"""A loopback proxy before a plaintext Kafka listener, which can be slow, narrow or dead."""

import asyncio
import contextlib
import functools
import struct
import threading
import time
from collections import Counter
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any, Self

from harness.system import free_port

FETCH, LIST_OFFSETS, METADATA, OFFSET_FETCH, FIND_COORDINATOR = 1, 2, 3, 9, 10
DESCRIBE_GROUPS, LIST_GROUPS, API_VERSIONS, DESCRIBE_CONFIGS = 15, 16, 18, 32
CONSUMER_GROUP_DESCRIBE = 69
COORDINATOR_LOAD_IN_PROGRESS = 14
# A throttled link sends this many pieces a second, so that its connections take turns.
PIECES_PER_SECOND = 20


@dataclass
class Mode:
    """What is wrong with a link. Times are in seconds, and requests are known by API key."""

    # Every reply is so late. Requests that are sent together are late together.
    delay: float = 0
    # The broker's time for each request. It serves a connection's requests one by one, so this
    # adds up, and holds back what comes behind.
    service: float = 0
    # More of the broker's time, for every request of these kinds, or only for the next one.
    service_of: dict[int, float] = field(default_factory=dict)
    service_of_next: dict[int, float] = field(default_factory=dict)
    # For the replies of all connections together. 0 is no limit.
    bytes_per_second: int = 0
    # Nothing passes and nothing is closed. A connection that is used meanwhile is dead for good,
    # as behind a firewall that has forgotten it.
    half_open: bool = False
    # These get no reply, and those behind them do.
    dropped: set[int] = field(default_factory=set)
    # ListGroups gets the error of a coordinator that is loading. Any other closes its connection.
    refused: set[int] = field(default_factory=set)
    # Metadata lists no broker, as for a moment while the last live one shuts down.
    brokerless: bool = False


@dataclass
class Counts:
    requests: Counter[int] = field(default_factory=Counter)
    # Requests that came while the very same one awaited its reply on that connection.
    repeats: Counter[int] = field(default_factory=Counter)
    # The most requests that awaited their replies on one connection.
    most_outstanding: int = 0
    connections: int = 0
    reply_bytes: int = 0


class Link:
    """Passes connections from `port` to `target`. `mode` and `counts` may be changed or replaced
    at any time:

    link.mode = Mode(service=0.04)
    link.mode.refused.add(LIST_GROUPS)
    link.mode, link.counts = Mode(), Counts()
    """

    def __init__(self, target: int, port: int = 0, mode: Mode | None = None) -> None:
        self.target, self.port = target, port or free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.mode, self.counts = mode or Mode(), Counts()
        self._turn = asyncio.Lock()
        self._server = _run(asyncio.start_server(self._accept, "127.0.0.1", self.port))

    async def _accept(self, reader: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        self.counts.connections += 1
        with contextlib.closing(client):
            try:
                await _Connection(self, reader, client).run()
            except* (OSError, asyncio.IncompleteReadError):
                pass

    async def throttle(self, size: int) -> int:
        """Waits until some of `size` bytes may be sent, and returns how many."""
        if rate := self.mode.bytes_per_second:
            size = min(size, max(1, rate // PIECES_PER_SECOND))
            async with self._turn:
                await asyncio.sleep(size / rate)
        return size

    def close(self) -> None:
        """Takes no more connections. Those that are open end with either of their peers."""
        _loop().call_soon_threadsafe(self._server.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class _Request:
    api: int
    version: int
    body: bytes  # All that follows the correlation id.
    frame: bytes = field(compare=False)


class _Connection:
    """Stages with queues between them. An error in any of them ends them all."""

    def __init__(
        self, link: Link, reader: asyncio.StreamReader, client: asyncio.StreamWriter
    ) -> None:
        self._link, self._reader, self._client = link, reader, client
        self._requests: asyncio.Queue[_Request] = asyncio.Queue()
        self._answers: asyncio.Queue[bytes] = asyncio.Queue()
        self._replies: asyncio.Queue[tuple[float, _Request, bytes]] = asyncio.Queue()
        self._outstanding: Counter[_Request] = Counter()
        self._dead = False

    async def run(self) -> None:
        async with asyncio.TaskGroup() as stages:
            stages.create_task(self._receive())
            stages.create_task(self._reply())
            await self._hang_if_dead()
            reader, broker = await asyncio.open_connection("127.0.0.1", self._link.target)
            with contextlib.closing(broker):
                stages.create_task(self._hear(reader))
                await self._serve(broker)

    async def _receive(self) -> None:
        while True:
            frame = await _read_frame(self._reader)
            api, version = struct.unpack_from(">hh", frame, 4)
            request, counts = _Request(api, version, frame[12:], frame), self._link.counts
            counts.requests[api] += 1
            if request in self._outstanding:
                counts.repeats[api] += 1
            self._outstanding[request] += 1
            counts.most_outstanding = max(counts.most_outstanding, self._outstanding.total())
            self._requests.put_nowait(request)

    async def _serve(self, broker: asyncio.StreamWriter) -> None:
        while True:
            request = await self._requests.get()
            await self._hang_if_dead()
            mode, api = self._link.mode, request.api
            if api in mode.dropped:
                continue
            extra = mode.service_of.get(api, 0) + mode.service_of_next.pop(api, 0)
            await asyncio.sleep(mode.service + extra)
            if api in mode.refused:
                reply = _refusal(request)
            else:
                broker.write(request.frame)
                reply = await self._answers.get()
            if api == METADATA and mode.brokerless:
                reply = _without_brokers(reply)
            self._replies.put_nowait((time.monotonic() + mode.delay, request, reply))

    async def _hear(self, broker: asyncio.StreamReader) -> None:
        try:
            while True:
                self._answers.put_nowait(await _read_frame(broker))
        except (OSError, asyncio.IncompleteReadError):
            await self._hang_if_dead()
            raise

    async def _reply(self) -> None:
        while True:
            due, request, reply = await self._replies.get()
            await asyncio.sleep(due - time.monotonic())
            while reply:
                size = await self._link.throttle(len(reply))
                await self._hang_if_dead()
                self._client.write(reply[:size])
                self._link.counts.reply_bytes += size
                reply = reply[size:]
            self._outstanding[request] -= 1
            if not self._outstanding[request]:
                del self._outstanding[request]
            await self._client.drain()

    async def _hang_if_dead(self) -> None:
        self._dead |= self._link.mode.half_open
        if self._dead:
            await asyncio.Event().wait()


async def _read_frame(reader: asyncio.StreamReader) -> bytes:
    size = await reader.readexactly(4)
    return size + await reader.readexactly(int.from_bytes(size))


def _refusal(request: _Request) -> bytes:
    if request.api != LIST_GROUPS:
        raise ConnectionResetError
    throttle_time = bytes(4 if request.version >= 1 else 0)
    body = throttle_time + struct.pack(">h", COORDINATOR_LOAD_IN_PROGRESS)
    # From version 3, an empty list is a 1, and the header and the body end in tagged fields.
    body = b"\0" + body + b"\1\0" if request.version >= 3 else body + bytes(4)
    return struct.pack(">i", 4 + len(body)) + request.frame[8:12] + body


def _without_brokers(reply: bytes) -> bytes:
    """For a Metadata reply of version 9 or later, from brokers that have no rack."""
    start = 13  # Past the size, the correlation id, the header's tags and the throttle time.
    end = start + 1
    # The length of a compact array or string is written as one more than it is.
    for _ in range(reply[start] - 1):
        end += 4 + reply[end + 4] + 6  # Its id, its host, and its port, rack and tags.
    body = reply[4:start] + b"\1" + reply[end:]
    return struct.pack(">i", len(body)) + body


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    """One thread serves all links."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _run[T](work: Coroutine[Any, Any, T]) -> T:
    return asyncio.run_coroutine_threadsafe(work, _loop()).result()
