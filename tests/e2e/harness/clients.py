"""Real producers and consumers, which can be told to misbehave."""

import json
import os
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition

from harness.lagwatch import WINDOW
from harness.system import Process

# Kafka's default poll interval is as long as lagwatch's default window, and so it is here.
POLL_INTERVAL_MS = WINDOW * 1000
# To scale, Kafka's 45 s would be 2.25 s. A busy machine can hold a heartbeat back for that long.
SESSION_MS = 3000
SLEEP = b"sleep "


def slow_record(seconds: float) -> bytes:
    """A record that takes so long whoever reads it, and that is never committed."""
    return SLEEP + str(int(seconds * 1000)).encode()


class Traffic:
    """Produces to each topic at its rates, in records a second by partition."""

    def __init__(self, brokers: str) -> None:
        self.rates: dict[str, Sequence[float]] = {}
        # Each partition is a request, and a broker serves one connection's requests in turn.
        settings = {"bootstrap.servers": brokers, "acks": 1, "log_level": 0}
        self._producers = [Producer(settings) for _ in range(6)]
        self._stopped = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        owed: dict[tuple[str, int], float] = {}
        before = time.monotonic()
        while not self._stopped.wait(0.45):
            passed, before = time.monotonic() - before, time.monotonic()
            for number, (topic, rates) in enumerate(list(self.rates.items())):
                producer = self._producers[number % len(self._producers)]
                for partition, rate in enumerate(rates):
                    due = owed.get((topic, partition), 0) + rate * passed
                    owed[topic, partition] = due % 1
                    for _ in range(int(due)):
                        producer.produce(topic, b"x", partition=partition)
                producer.poll(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()


@dataclass
class Behaviour:
    """How a consumer acts. A running one follows changes to all but its group and settings."""

    group: str
    topics: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    speed: float = 0  # Records a second. 0 is as fast as it can.
    partition_speed: float = 0  # Likewise for each partition, as with a worker for each.
    commit_every: float = 0.5
    commit_after: int = 0  # If set, it commits by count.
    poison: tuple[int, int] | None = None  # It cannot get past this partition and offset.
    heavy: tuple[int, int, float] | None = None  # A partition, an offset and the seconds it takes.
    resubscribe_every: float = 0  # It changes its subscription back and forth.
    assign: int = 0  # It reads this many partitions without joining.
    rewind: tuple[int, int] | None = None  # From this offset it goes back to that one, every time.
    hung: bool = False  # It does not poll, so it is evicted after its poll interval.
    stalled: bool = False  # It polls and finishes no record, so it stays in the group.

    def seconds_for(self, message: Any) -> float:
        if self.heavy and (message.partition(), message.offset()) == tuple(self.heavy[:2]):
            return self.heavy[2]
        value: bytes = message.value() or b""
        return int(value.removeprefix(SLEEP)) / 1000 if value.startswith(SLEEP) else 0


def consume(brokers: str, how: Behaviour, stopped: threading.Event) -> None:
    settings = {
        "bootstrap.servers": brokers,
        "group.id": how.group,
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
        "enable.metrics.push": False,
        # librdkafka refuses a poll interval that is shorter than the session.
        "max.poll.interval.ms": max(POLL_INTERVAL_MS, how.settings.get("session.timeout.ms", 0)),
        # Fetching twice a second keeps a hundred of these light.
        "fetch.min.bytes": 100_000,
        "fetch.wait.max.ms": 400,
        "log_level": 0,
    }
    if how.settings.get("group.protocol") != "consumer":
        settings |= {"session.timeout.ms": SESSION_MS, "heartbeat.interval.ms": 600}
    consumer = Consumer(settings | how.settings)
    done: dict[tuple[str, int], int] = {}
    topics: list[str] = []
    queues: dict[int, deque[Any]] = defaultdict(deque)
    uncommitted = 0
    committed_at = resubscribed_at = began = time.monotonic()

    def commit(*_: object) -> None:
        offsets = [TopicPartition(*key, offset) for key, offset in done.items()]
        done.clear()
        if offsets:
            consumer.commit(offsets=offsets, asynchronous=True)

    while not stopped.is_set():
        if how.hung:
            stopped.wait(0.2)
            continue
        wanted = list(how.topics)
        if how.resubscribe_every:
            turn = int((time.monotonic() - resubscribed_at) / how.resubscribe_every)
            wanted = wanted[: 1 + turn % 2]
        if wanted != topics and how.assign:
            consumer.assign([TopicPartition(wanted[0], p) for p in range(how.assign)])
        elif wanted != topics:
            consumer.subscribe(wanted, on_revoke=commit, on_lost=lambda *_: done.clear())
        topics = wanted

        batch = consumer.consume(max(1, int(how.speed / 4)) if how.speed else 5000, 0.25)
        if how.partition_speed:
            for message in batch:
                queues[message.partition()].append(message)
            turn = int(how.partition_speed / 4)
            batch = [q.popleft() for q in queues.values() for _ in range(min(turn, len(q)))]
        for message in batch:
            if message.error():
                if message.error().code() == KafkaError._FATAL:
                    # Destroying such a client can crash, so let only a process of its own get here.
                    os._exit(1)
                continue
            place = (message.partition(), message.offset())
            poisoned = how.poison and place[0] == how.poison[0] and place[1] >= how.poison[1]
            if poisoned or how.stalled:
                continue
            if seconds := how.seconds_for(message):
                stopped.wait(seconds)
                done.clear()
                break
            if how.rewind and place[1] >= how.rewind[0]:
                # The highest commit lasts for two polls, so that polling sees the same one each time.
                commit()
                stopped.wait(1)
                consumer.seek(TopicPartition(message.topic(), place[0], how.rewind[1]))
                break
            done[message.topic(), place[0]] = place[1] + 1
            uncommitted += 1
        now = time.monotonic()
        by_time = now - committed_at >= how.commit_every
        if uncommitted >= how.commit_after if how.commit_after else by_time:
            commit()
            uncommitted, committed_at = 0, now
        if how.speed:
            began = max(began, now - 0.5) + len(batch) / how.speed
            stopped.wait(began - now)
    commit()
    consumer.close()


class Member:
    """A consumer on a thread."""

    def __init__(self, brokers: str, how: Behaviour) -> None:
        self.how = how
        self._stopped = threading.Event()
        self._thread = threading.Thread(
            target=consume, args=(brokers, how, self._stopped), daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join(10)  # close() can deadlock.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Only parks it: closing a consumer while its broker goes away can crash the process."""
        self.how.hung = True


def member_process(brokers: str, how: Behaviour, folder: Path) -> Process:
    """A consumer that can be killed, frozen or fenced."""
    command = [sys.executable, "-m", "harness.clients", brokers, json.dumps(asdict(how))]
    return Process(command, folder / "members.log", {"PYTHONPATH": str(Path(__file__).parents[1])})


if __name__ == "__main__":
    consume(sys.argv[1], Behaviour(**json.loads(sys.argv[2])), threading.Event())
