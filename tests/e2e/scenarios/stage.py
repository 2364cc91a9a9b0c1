"""What a scenario is, and what it can do. Each has a group and a topic of its own name."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from confluent_kafka import Producer
from harness.apps import Apps
from harness.clients import Behaviour, Member, Traffic, member_process
from harness.kafka import Kafka
from harness.lagwatch import WINDOW
from harness.system import Process, eventually

PROTOCOLS: dict[str, dict[str, Any]] = {
    "eager": {"partition.assignment.strategy": "range"},
    "cooperative": {"partition.assignment.strategy": "cooperative-sticky"},
    "static": {"partition.assignment.strategy": "range"},
    "kip848": {"group.protocol": "consumer"},
}


@dataclass(frozen=True)
class Expected:
    """The one alert that a fault must raise, with the tail and without."""

    alert: str
    cause: str
    within: float  # Windows from the fault.
    severities: tuple[str, ...] = ("warning", "critical")
    holds: bool = True  # No fault is ever mended, so most alerts must fire to the end.
    on_topic_too: bool = False  # The topic gets one, for its producer, and the group another.

    def __str__(self) -> str:
        return f"{self.alert}:{self.cause}"


@dataclass
class Scenario:
    name: str
    play: Callable[["Stage"], None]
    expected: Expected | None = None  # None if it is healthy.
    true_info: Sequence[str] = ()  # Other alerts that are true of it, and may fire as info.
    partitions: int = 4
    protocol: str = "eager"
    override: dict[str, Any] = field(default_factory=dict)
    topic_config: dict[str, str] = field(default_factory=dict)
    java: str = ""  # The kind of Java client that reads it, if any.
    kind: str = ""  # "streams" or "share", if its group is one of those.
    polled: Expected | None = None  # Without the tail, if that differs.

    @property
    def dead_letter_topic(self) -> str:
        return f"{self.name}-dlt"

    def is_subject_of(self, alert: Any) -> bool:
        return (alert["group"] or alert["topic"]) in (self.name, self.dead_letter_topic)


SCENARIOS: list[Scenario] = []


def scenario[F: Callable[["Stage"], None]](
    expected: Expected | None = None,
    protocols: Sequence[str] = (),
    name: str = "",
    suite: list[Scenario] = SCENARIOS,
    **options: Any,
) -> Callable[[F], F]:
    def register(play: F) -> F:
        base = name or play.__name__.replace("_", "-")
        for protocol in protocols or ["eager"]:
            full = f"{base}-{protocol}" if protocols else base
            suite.append(Scenario(full, play, expected, protocol=protocol, **options))
        return play

    return register


class Over(Exception):
    """The run has ended."""


class Stage(ExitStack):
    apps: Apps  # For a scenario that has a `kind`.

    def __init__(self, case: Scenario, kafka: Kafka, traffic: Traffic, folder: Path) -> None:
        super().__init__()
        self.case, self.kafka, self.traffic, self.folder = case, kafka, traffic, folder
        self.name = case.name
        self.watched = threading.Event()
        self.over = threading.Event()
        self.fault_at: float | None = None  # If it is not there from the start.

    def wait(self, seconds: float) -> None:
        if self.over.wait(seconds):
            raise Over

    def settle(self, windows: float = 1) -> None:
        """Lets lagwatch see it healthy. The fault comes next."""
        self.watched.wait()
        self.wait(windows * WINDOW)
        self.fault_at = time.time()

    def rate(self, *rates: float, topic: str = "") -> None:
        """Records a second, for each partition or for all."""
        each = list(rates) * (self.case.partitions if len(rates) == 1 else 1)
        self.traffic.rates[topic or self.name] = each

    def fill(self, count: int) -> None:
        for partition in range(self.case.partitions):
            self.kafka.produce(self.name, count, partition)

    def send(self, value: bytes) -> None:
        """One record, to partition 0."""
        self.kafka.producer.produce(self.name, value, partition=0)
        assert self.kafka.producer.flush(60) == 0

    def commit(self, offset: int) -> None:
        self.kafka.commit(self.name, self.name, dict.fromkeys(range(self.case.partitions), offset))

    def await_commit(self) -> None:
        eventually(lambda: self.kafka.has_commits(self.name), 120, self.name)

    def behaviour(self, pod: int, poll_timeout: int = 0, session: int = 0, **how: Any) -> Behaviour:
        settings = PROTOCOLS[self.case.protocol] | {"client.id": f"pod-{pod}"}
        if self.case.protocol == "static":
            settings["group.instance.id"] = f"pod-{pod}"
        if session and self.case.protocol != "kip848":
            settings["session.timeout.ms"] = session * 1000
        if poll_timeout:
            settings["max.poll.interval.ms"] = poll_timeout * 1000
        return Behaviour(self.name, how.pop("topics", [self.name]), settings, **how)

    def join(self, pod: int = 0, **how: Any) -> Member:
        return self.enter_context(Member(self.kafka.brokers, self.behaviour(pod, **how)))

    def spawn(self, pod: int, **how: Any) -> Process:
        behaviour = self.behaviour(pod, **how)
        return self.enter_context(member_process(self.kafka.brokers, behaviour, self.folder))

    def supervise(self, processes: Sequence[Process], backoff: float) -> None:
        """Starts them again whenever they exit, as a kubelet would."""
        while True:
            self.wait(0.2)
            for process in processes:
                if not process.running():
                    self.wait(backoff)
                    process.start()

    def transactional(self) -> Any:
        settings = {"transactional.id": self.name, "transaction.timeout.ms": 600_000}
        producer = Producer({"bootstrap.servers": self.kafka.brokers, "log_level": 0, **settings})
        producer.init_transactions(60)
        return producer
