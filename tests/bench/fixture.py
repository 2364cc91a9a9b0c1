"""Real brokers, filled and kept busy. 200 topics are 10,000 partitions and 100,000 commits."""

import multiprocessing
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, TopicPartition
from harness import wire
from harness.kafka import QUIET, Kafka
from harness.system import eventually

PARTITIONS = range(50)
READERS = 10  # Groups on each topic.


def topic_of(number: int) -> str:
    return f"topic-{number:03}"


def groups_of(topic: int) -> list[str]:
    return [f"group-{READERS * topic + reader:04}" for reader in range(READERS)]


def broker(folder: Path, nodes: int = 1, compacts: bool = True, **options: Any) -> Kafka:
    settings = {
        "log.cleaner.min.compaction.lag.ms": 0 if compacts else 86_400_000,
        "log.index.size.max.bytes": 1024,
        "offsets.topic.num.partitions": 50,
        # The load has few connections, and each would wait this long for every commit.
        "group.coordinator.append.linger.ms": 0,
    }
    java = ["-Xmx4g", "-XX:TieredStopAtLevel=4"]
    return Kafka(folder, nodes, settings=settings, java=java, **options)


def fill(kafka: Kafka, topics: range) -> None:
    """Each partition gets one record, and each group a commit before it."""
    for first in topics[::20]:
        names = [topic_of(number) for number in range(first, min(first + 20, topics.stop))]
        kafka.create(*names, partitions=len(PARTITIONS))
        for name in names:
            for partition in PARTITIONS:
                kafka.producer.produce(name, b"x", partition=partition)
        eventually(lambda: kafka.producer.flush(60) == 0, 600)
    for number in topics:
        kafka.commit_many(groups_of(number), topic_of(number), dict.fromkeys(PARTITIONS, 0))


def send(port: int, requests: Sequence[bytes]) -> list[bytes]:
    """The replies, in no order."""
    with ThreadPoolExecutor(4) as pool:
        lanes = pool.map(lambda lane: wire.exchange(port, requests[lane::4]), range(4))
        return [reply for lane in lanes for reply in lane]


def commit_all(kafka: Kafka, groups: Mapping[str, Sequence[bytes]]) -> None:
    """Each group's topics are from wire.topic_offsets. It waits for a new cluster's coordinator."""
    port = port_of(kafka)
    wire.exchange(port, [wire.request(wire.FIND_COORDINATOR, 0, wire.string(next(iter(groups))))])
    requests = [wire.commit(group, topics) for group, topics in groups.items()]
    # A reply ends with the error code of its last partition.
    eventually(lambda: all(reply.endswith(b"\0\0") for reply in send(port, requests)), 120, every=1)


def port_of(kafka: Kafka) -> int:
    return kafka.ports[1]["PLAINTEXT"]


def _rounds(period: float) -> Iterator[int]:
    due = time.monotonic()
    for number in range(1, 2**63):
        yield number
        due = max(due + period, time.monotonic() - period)
        time.sleep(max(0, due - time.monotonic()))


def busy(port: int, topics: int, interval: float) -> None:
    """In each interval, every end offset moves and every group commits. A tenth have a member."""
    client = {"bootstrap.servers": f"127.0.0.1:{port}", "enable.auto.commit": False, **QUIET}
    members = [Consumer(client | {"group.id": groups_of(number)[0]}) for number in range(topics)]
    for number, member in enumerate(members):
        # They own their partitions and commit them, but fetch nothing: two cores would not do.
        member.subscribe([topic_of(number)], on_assign=lambda c, ps: (c.assign(ps), c.pause(ps)))
    ends = [dict.fromkeys(PARTITIONS, 1) for _ in members]
    for _ in _rounds(interval):
        batches = {count: wire.record_batch(count) for count in range(1, 5)}
        requests = []
        for number, member in enumerate(members):
            topic, end = topic_of(number), ends[number]
            if member.poll(0) is None and member.assignment():
                member.commit(offsets=[TopicPartition(topic, *item) for item in end.items()])
            offsets = [wire.topic_offsets(topic, end)]
            requests += [wire.commit(group, offsets) for group in groups_of(number)[1:]]
            counts = random.choices(list(batches), k=len(PARTITIONS))
            requests.append(wire.produce(topic, [batches[count] for count in counts]))
            ends[number] = {partition: end[partition] + counts[partition] for partition in end}
        send(port, requests)


def keep_up(port: int, groups: Sequence[str], interval: float) -> None:
    """In each interval, topic "t" gets a record and every group commits it."""
    for offset in _rounds(interval):
        send(port, [wire.produce("t", [wire.record_batch(1)])])
        offsets = [wire.topic_offsets("t", {0: offset})]
        send(port, [wire.commit(group, offsets) for group in groups])


def commits(port: int, topics: int, per_second: float) -> None:
    """That many commit records a second."""
    offsets = dict.fromkeys(PARTITIONS, 0)
    requests = [
        wire.commit(group, [wire.topic_offsets(topic_of(number), offsets)])
        for number in range(topics)
        for group in groups_of(number)
    ]
    shares = [requests[first : first + 200] for first in range(0, len(requests), 200)]
    for number in _rounds(200 * len(PARTITIONS) / per_second):
        send(port, shares[number % len(shares)])


def flood(port: int, topics: int) -> None:
    """As many commit records as the broker takes, from groups whose names start with "flood"."""
    offsets = [wire.topic_offsets(topic_of(n), dict.fromkeys(PARTITIONS, 0)) for n in range(topics)]
    requests = [wire.commit(f"flood-{number}", offsets) for number in range(8)] * 50
    while True:
        send(port, requests)


@contextmanager
def beside(work: Callable[..., None], *arguments: object) -> Iterator[None]:
    """Runs endless `work` in a process of its own."""
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=work, args=arguments, daemon=True)
    process.start()
    try:
        yield
        assert process.is_alive()
    finally:
        process.kill()
