"""A real broker with 10,000 partitions, 2,000 groups and 100,000 commits."""

import multiprocessing
import random
import time
from pathlib import Path

from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from harness.kafka import QUIET, Kafka

TOPICS = [f"topic-{number:03}" for number in range(200)]
GROUPS = {f"group-{number:04}": TOPICS[number % 200] for number in range(2000)}
PARTITIONS = range(50)
LIVE = list(GROUPS)[:200]


def large_cluster(folder: Path) -> Kafka:
    settings = {"log.index.size.max.bytes": 1024, "offsets.topic.num.partitions": 50}
    kafka = Kafka(folder, settings=settings, java=["-Xmx4g", "-XX:TieredStopAtLevel=4"])
    for first in range(0, len(TOPICS), 20):
        kafka.create(*TOPICS[first : first + 20], partitions=len(PARTITIONS))
    for topic in TOPICS:
        for partition in PARTITIONS:
            kafka.producer.produce(topic, b"x", partition=partition)
    assert kafka.producer.flush(600) == 0
    for topic in TOPICS:
        groups = [group for group, read in GROUPS.items() if read == topic]
        kafka.commit_many(groups, topic, dict.fromkeys(PARTITIONS, 0))
    return kafka


def _keep_busy(brokers: str, interval: float) -> None:
    client = {"bootstrap.servers": brokers, **QUIET}
    producer, admin = Producer(client | {"acks": 1, "linger.ms": 200}), AdminClient(client)
    members = {}
    for group in LIVE:
        members[group] = Consumer(client | {"group.id": group, "enable.auto.commit": False})
        # They own their partitions and commit them, but fetch nothing: two cores would not do.
        members[group].subscribe(
            [GROUPS[group]], on_assign=lambda c, ps: (c.assign(ps), c.pause(ps))
        )
    ends = {topic: [1] * len(PARTITIONS) for topic in TOPICS}
    while True:
        began = time.monotonic()
        for group, topic in GROUPS.items():
            offsets = [TopicPartition(topic, *item) for item in enumerate(ends[topic])]
            if group in members:
                members[group].poll(0)
                members[group].commit(offsets=offsets)
            else:
                last = admin.alter_consumer_group_offsets(
                    [ConsumerGroupTopicPartitions(group, offsets)]
                )
                if group.endswith("00"):
                    last[group].exception()
        for topic in TOPICS:
            for partition in PARTITIONS:
                for _ in range(count := random.randint(1, 4)):
                    producer.produce(topic, b"x", partition=partition)
                ends[topic][partition] += count
        producer.flush(60)
        time.sleep(max(0, began + interval - time.monotonic()))


def keep_busy(brokers: str, interval: float) -> multiprocessing.process.BaseProcess:
    """In each interval, every end offset moves and every group commits. 200 have a member."""
    load = multiprocessing.get_context("spawn").Process(
        target=_keep_busy, args=(brokers, interval), daemon=True
    )
    load.start()
    return load
