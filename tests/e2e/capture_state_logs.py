"""Saves what a streams and a share group make a real broker write, for unit tests: VERSION"""

import os
import sys
import tempfile
import time
from pathlib import Path

from confluent_kafka import Consumer, TopicPartition
from harness.apps import BROKER, Apps
from harness.kafka import Kafka
from harness.system import ROOT, eventually

TOPICS = {"__consumer_offsets": "groups", "__share_group_state": "share-state"}


def play(kafka: Kafka, apps: Apps) -> None:
    kafka.create("counts", partitions=2)
    kafka.create("jobs")
    apps.configure("jobs", "share.auto.offset.reset", "earliest")
    options = {"application.server": "here:80", "client.tag.zone": "a", "num.stream.threads": 2}
    apps.streams("counts", 0, {"counts": True, "client.id": "app", **options})
    kafka.produce("counts", 3)
    for value in (b"x", b"poison", b"x"):
        kafka.producer.produce("jobs", value)
    assert kafka.producer.flush(60) == 0
    apps.share("jobs")
    eventually(lambda: kafka.has_commits("counts"), 120)
    time.sleep(10)
    apps.behave("jobs", reject=True)
    time.sleep(1)
    kafka.produce("jobs", 2)
    time.sleep(3)
    apps.close("counts")
    apps.close("jobs")
    time.sleep(5)
    tool = "org.apache.kafka.tools.consumer.group.ShareGroupCommand"
    kafka.tool(tool, "--bootstrap-server", kafka.brokers, "--delete", "--group", "jobs")


def capture(version: str) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Kafka(Path(folder), version=version, settings=BROKER) as kafka,
        Apps(kafka, Path(folder)) as apps,
    ):
        play(kafka, apps)
        reader = Consumer({"bootstrap.servers": kafka.brokers, "group.id": "reader"})
        for topic, name in TOPICS.items():
            reader.assign([TopicPartition(topic, p, 0) for p in range(5)])
            lines = [
                f"{record.key().hex()} {record.value().hex() if record.value() else '-'}\n"
                for record in reader.consume(1000, 5)
            ]
            (ROOT / f"tests/samples/{name}-{version}.hex").write_text("".join(lines))
        reader.close()


if __name__ == "__main__":
    capture(sys.argv[1])
    os._exit(0)
