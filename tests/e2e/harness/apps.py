"""Real streams-protocol applications and share consumers, all in one JVM."""

import re
from collections.abc import Mapping
from pathlib import Path

from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource

from harness.clients import SESSION_MS
from harness.kafka import Kafka, java_program
from harness.lagwatch import WINDOW
from harness.system import Process

# For a broker of Kafka 4.2 or later. Times are scaled as the window is.
BROKER: dict[str, object] = {
    "group.coordinator.rebalance.protocols": None,
    "share.coordinator.state.topic.num.partitions": 5,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.share.record.lock.duration.ms": 3000,
    "group.share.min.record.lock.duration.ms": 1000,
    "group.streams.initial.rebalance.delay.ms": 0,
    **{
        f"group.{kind}.{key}": value
        for kind in ("share", "streams")
        for key, value in {
            "session.timeout.ms": SESSION_MS,
            "min.session.timeout.ms": 1000,
            "heartbeat.interval.ms": 500,
            "min.heartbeat.interval.ms": 100,
        }.items()
    },
}
_CLIENT = {"max.poll.interval.ms": WINDOW * 1000}
_STREAMS = {"commit.interval.ms": 1500, "poll.ms": 250, "fetch.min.bytes": 100_000}


class Apps(Process):
    """Each reads the topic of its group's name. An option with a dot is a client setting."""

    def __init__(self, kafka: Kafka, folder: Path) -> None:
        self.kafka = kafka
        self.commands = folder / "commands"
        self.commands.touch()
        command = java_program("Apps", kafka.brokers, folder, version=kafka.version, heap="768m")
        super().__init__(command, folder / "apps.log")

    def _send(self, verb: str, group: str, pod: int, options: Mapping[str, object]) -> None:
        words = [verb, group, str(pod), *(f"{key}={value}" for key, value in options.items())]
        with self.commands.open("a") as commands:
            commands.write(" ".join(words) + "\n")

    def streams(self, group: str, pod: int = 0, options: Mapping[str, object] = {}) -> None:
        self._send("streams", group, pod, {"topic": group, **_CLIENT, **_STREAMS, **options})

    def share(self, group: str, pod: int = 0, options: Mapping[str, object] = {}) -> None:
        self._send("share", group, pod, {"topic": group, **_CLIENT, **options})

    def close(self, group: str, pod: int = 0) -> None:
        self._send("stop", group, pod, {})

    def behave(self, group: str, **how: object) -> None:
        """`millis` for each record, `hang` or `reject`. It replaces what was said before."""
        self._send("behave", group, 0, how)

    def configure(self, group: str, key: str, value: object) -> None:
        entry = ConfigEntry(key, str(value), incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource("group", group, incremental_configs=[entry])
        self.kafka.admin.incremental_alter_configs([resource])[resource].result()


def lags_by_kafka(kafka: Kafka, kind: str, group: str) -> dict[tuple[str, int], int]:
    """What Kafka's own tool prints, by topic and partition."""
    main = {"streams": "streams.StreamsGroupCommand", "share": "consumer.group.ShareGroupCommand"}
    flags = ["--bootstrap-server", kafka.brokers, "--describe", "--offsets", "--group", group]
    table = kafka.tool(f"org.apache.kafka.tools.{main[kind]}", *flags)
    rows = re.findall(rf"^{group} +(\S+) +(\d+) .*?(\d+) *$", table, re.MULTILINE)
    return {(topic, int(partition)): int(lag) for topic, partition, lag in rows}
