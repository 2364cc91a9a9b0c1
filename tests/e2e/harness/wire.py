"""Kafka's protocol, for what no client sends, or sends cheaply enough."""

import io
import socket
import struct
import time
from collections.abc import Mapping, Sequence

PRODUCE, LIST_OFFSETS, OFFSET_COMMIT, OFFSET_FETCH, FIND_COORDINATOR = 0, 2, 8, 9, 10
JOIN_GROUP, HEARTBEAT, LEAVE_GROUP, SYNC_GROUP, DELETE_RECORDS = 11, 12, 13, 14, 21


def string(text: str | bytes) -> bytes:
    data = text.encode() if isinstance(text, str) else text
    return struct.pack(">h", len(data)) + data


def blob(data: bytes) -> bytes:
    return struct.pack(">i", len(data)) + data


def array(items: Sequence[bytes]) -> bytes:
    return struct.pack(">i", len(items)) + b"".join(items)


def request(api: int, version: int, body: bytes, client_id: str | bytes = "") -> bytes:
    return blob(struct.pack(">hhi", api, version, 0) + string(client_id) + body)


class Reply:
    """Reads a reply's fields in turn, from after its header."""

    def __init__(self, data: bytes) -> None:
        self._rest = io.BytesIO(data[4:])

    def number(self, size: int) -> int:
        return int.from_bytes(self._rest.read(size), signed=True)

    def string(self) -> bytes:
        return self._rest.read(max(0, self.number(2)))

    def blob(self) -> bytes:
        return self._rest.read(max(0, self.number(4)))


def exchange(port: int, requests: Sequence[bytes], timeout: float = 60) -> list[bytes]:
    """The replies, each with its header."""
    replies = []
    address = ("127.0.0.1", port)
    with socket.create_connection(address, timeout) as broker, broker.makefile("rb") as pipe:
        for one in requests:
            broker.sendall(one)
            if len(size := pipe.read(4)) < 4:
                raise ConnectionResetError
            replies.append(pipe.read(int.from_bytes(size)))
    return replies


def topic_offsets(topic: str | bytes, offsets: Mapping[int, int]) -> bytes:
    return string(topic) + array([struct.pack(">iqh", *item, 0) for item in offsets.items()])


def commit(
    group: str | bytes, topics: Sequence[bytes], generation: int = -1, member: bytes = b""
) -> bytes:
    """By default for a group that has no members. Each of `topics` is from topic_offsets."""
    head = string(group) + struct.pack(">i", generation) + string(member) + struct.pack(">q", -1)
    return request(OFFSET_COMMIT, 2, head + array(topics))


def subscription(*topics: str | bytes) -> bytes:
    """As a well-behaved consumer writes it."""
    return b"\0\0" + array([string(topic) for topic in topics]) + blob(b"")


def assignment(topic: str | bytes, partitions: Sequence[int]) -> bytes:
    """As a well-behaved consumer writes it."""
    numbers = array([struct.pack(">i", partition) for partition in partitions])
    return b"\0\0" + array([string(topic) + numbers]) + blob(b"")


def record_batch(count: int) -> bytes:
    """That many one-byte records, up to 63, written now."""
    now = int(1000 * time.time())
    body = struct.pack(">hiqqqhii", 0, count - 1, now, now, -1, -1, -1, count)
    body += b"".join(b"\x0e\0\0" + bytes([2 * index]) + b"\x01\x02x\0" for index in range(count))
    return struct.pack(">qiibI", 0, 9 + len(body), -1, 2, _crc32c(body)) + body


def produce(topic: str, batches: Sequence[bytes]) -> bytes:
    """A batch for each partition, in one request. librdkafka sends a request for each."""
    partitions = [struct.pack(">ii", p, len(batch)) + batch for p, batch in enumerate(batches)]
    head = struct.pack(">hhi", -1, 1, 30_000)
    return request(PRODUCE, 3, head + array([string(topic) + array(partitions)]))


def _crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc ^ 0xFFFFFFFF
