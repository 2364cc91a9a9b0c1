"""A member of a classic group that sends whatever bytes it is given."""

import contextlib
import struct
import threading
from typing import Self

from harness import wire

ONE_BYTE = b"\x01"
# "test-topic" and its partition 0 in the compact encoding, with no version before them.
NODE_CLIENT = bytes.fromhex("02 0b 74 65 73 74 2d 74 6f 70 69 63 02 00 00 00 00")

ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID, REBALANCE_IN_PROGRESS = 22, 25, 27
REQUEST_SECONDS = 10


class RefusedError(Exception):
    """The broker answered with this error code."""


class OddMember:
    """Stays in `group` through broker faults, on a thread, and keeps up with `topic`.

    It reads no records: every `every` seconds it sends a heartbeat and, unless it is `stalled`,
    commits the end offset of each of `partitions`. As the leader, it gives all members
    `assignment`. `joined` is set while it is in a generation.
    """

    def __init__(
        self,
        brokers: str,
        group: str,
        topic: str,
        assignment: bytes = ONE_BYTE,
        *,
        partitions: int = 1,
        subscription: bytes | None = None,
        client_id: str | bytes = "odd",
        assignor: str | bytes = "range",
        session_ms: int = 30_000,
        every: float = 0.5,
    ) -> None:
        self.group, self.topic, self.stalled = group, topic, False
        self.joined = threading.Event()
        self._ports = [int(address.rpartition(":")[2]) for address in brokers.split(",")]
        self._assignment, self._partitions, self._client_id = assignment, partitions, client_id
        metadata = wire.subscription(topic) if subscription is None else subscription
        self._protocol = wire.string(assignor) + wire.blob(metadata)
        self._session_ms, self._every = session_ms, every
        self._coordinator, self._generation, self._member = 0, -1, b""
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._coordinator = self._coordinator or self._find_coordinator()
                if not self.joined.is_set():
                    self._join()
                self._ask(wire.HEARTBEAT, 1, self._identity())
                if not self.stalled:
                    self._commit_ends()
            except OSError:
                self._coordinator = 0
            except RefusedError as refusal:
                self._recover(refusal.args[0])
            self._stopped.wait(self._every)

    def _recover(self, code: int) -> None:
        """Joins again only when a real client would, so that it adds no rebalances of its own."""
        self._coordinator = 0
        if code in (ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID, REBALANCE_IN_PROGRESS):
            self.joined.clear()
        if code == UNKNOWN_MEMBER_ID:
            self._member = b""

    def _find_coordinator(self) -> int:
        self._ports.append(self._ports.pop(0))
        reply = self._ask(wire.FIND_COORDINATOR, 1, wire.string(self.group) + b"\0", self._ports[0])
        _message, _node, _host = reply.string(), reply.number(4), reply.string()
        return reply.number(4)

    def _join(self) -> None:
        group = wire.string(self.group)
        timeouts = struct.pack(">ii", self._session_ms, self._session_ms)
        protocols = wire.string("consumer") + wire.array([self._protocol])
        reply = self._ask(
            wire.JOIN_GROUP, 2, group + timeouts + wire.string(self._member) + protocols
        )
        self._generation, _protocol, _leader = reply.number(4), reply.string(), reply.string()
        self._member = reply.string()
        members = [(reply.string(), reply.blob()) for _ in range(reply.number(4))]
        shares = [wire.string(member) + wire.blob(self._assignment) for member, _ in members]
        self._ask(wire.SYNC_GROUP, 1, self._identity() + wire.array(shares))
        self.joined.set()

    def _commit_ends(self) -> None:
        ends: dict[int, int] = {}
        for port in self._ports:
            if len(ends) < self._partitions:
                with contextlib.suppress(OSError):
                    ends |= self._ends_led_by(port)
        if ends:
            offsets = [wire.topic_offsets(self.topic, ends)]
            commit = wire.commit(self.group, offsets, self._generation, self._member)
            wire.exchange(self._coordinator, [commit], REQUEST_SECONDS)

    def _ends_led_by(self, port: int) -> dict[int, int]:
        latest = wire.array([struct.pack(">iq", p, -1) for p in range(self._partitions)])
        body = struct.pack(">i", -1) + wire.array([wire.string(self.topic) + latest])
        (reply,) = wire.exchange(port, [wire.request(wire.LIST_OFFSETS, 1, body)], 2)
        answers = struct.iter_unpack(">ihqq", reply[-22 * self._partitions :])
        return {partition: offset for partition, error, _, offset in answers if not error}

    def _identity(self) -> bytes:
        generation = struct.pack(">i", self._generation)
        return wire.string(self.group) + generation + wire.string(self._member)

    def _ask(self, api: int, version: int, body: bytes, port: int = 0) -> wire.Reply:
        """The reply from after its throttle time and error code."""
        request = wire.request(api, version, body, self._client_id)
        (data,) = wire.exchange(port or self._coordinator, [request], REQUEST_SECONDS)
        reply = wire.Reply(data)
        _throttle, error = reply.number(4), reply.number(2)
        if error:
            raise RefusedError(error)
        return reply

    def stop(self) -> None:
        """Leaves the group, if its coordinator can be reached."""
        self._stopped.set()
        self._thread.join(REQUEST_SECONDS)
        with contextlib.suppress(OSError, RefusedError):
            if self._coordinator:
                self._ask(wire.LEAVE_GROUP, 1, wire.string(self.group) + wire.string(self._member))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
