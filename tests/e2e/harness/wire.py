"""Kafka's protocol, for what no client sends, or sends cheaply enough."""

import socket
import struct
import time
from collections.abc import Mapping, Sequence

PRODUCE, LIST_OFFSETS, OFFSET_COMMIT, OFFSET_FETCH, FIND_COORDINATOR = 0, 2, 8, 9, 10
DELETE_RECORDS = 21


def string(text: str | bytes) -> bytes:
    data = text.encode() if isinstance(text, str) else text
    return struct.pack(">h", len(data)) + data


def array(items: Sequence[bytes]) -> bytes:
    return struct.pack(">i", len(items)) + b"".join(items)


def request(api: int, version: int, body: bytes) -> bytes:
    return struct.pack(">ihhih", 10 + len(body), api, version, 0, 0) + body


def exchange(port: int, requests: Sequence[bytes]) -> list[bytes]:
    """The replies, each with its header."""
    replies = []
    with socket.create_connection(("127.0.0.1", port), 60) as broker, broker.makefile("rb") as pipe:
        for one in requests:
            broker.sendall(one)
            if len(size := pipe.read(4)) < 4:
                raise ConnectionResetError
            replies.append(pipe.read(int.from_bytes(size)))
    return replies


def topic_offsets(topic: str, offsets: Mapping[int, int]) -> bytes:
    return string(topic) + array([struct.pack(">iqh", *item, 0) for item in offsets.items()])


def commit(group: str | bytes, topics: Sequence[bytes]) -> bytes:
    """For a group that has no members. Each of `topics` is from topic_offsets."""
    return request(OFFSET_COMMIT, 2, string(group) + struct.pack(">ihq", -1, 0, -1) + array(topics))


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
