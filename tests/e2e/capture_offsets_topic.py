"""Saves what a real broker writes to __consumer_offsets, for the decoder's tests: VERSION"""

import sys
import tempfile
import time
from pathlib import Path

from confluent_kafka import Consumer, TopicPartition
from harness.clients import Behaviour, Member
from harness.kafka import Kafka
from harness.system import ROOT


def capture(version: str) -> None:
    with tempfile.TemporaryDirectory() as folder, Kafka(Path(folder), version=version) as kafka:
        kafka.create("orders", partitions=2)
        kafka.produce("orders", 42, 1)
        kafka.commit("deleted", "orders", {0: 0})
        shared = {"client.id": "app", "max.poll.interval.ms": 77_000}
        members = [
            Member(kafka.brokers, Behaviour(group, ["orders"], shared | settings))
            for group, settings in {
                "classic": {"group.instance.id": "pod-0"},
                "modern": {"group.protocol": "consumer"},
            }.items()
        ]
        time.sleep(8)
        for member in members:
            member.stop()
        time.sleep(6)
        kafka.admin.delete_consumer_groups(["classic"])["classic"].result()

        reader = Consumer({"bootstrap.servers": kafka.brokers, "group.id": "reader"})
        reader.assign([TopicPartition("__consumer_offsets", p, 0) for p in range(5)])
        lines = [
            f"{record.key().hex()} {record.value().hex() if record.value() else '-'}\n"
            for record in reader.consume(1000, 5)
        ]
        reader.close()
    (ROOT / f"tests/samples/offsets-topic-{version}.hex").write_text("".join(lines))


if __name__ == "__main__":
    capture(sys.argv[1])
