"""What a workload can do: feed topics, deploy pods and wait for a minute of the run."""

import itertools
import math
import random
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from harness.kafka import Kafka

from real.pods import Launcher, Mode, Pod

MINUTES = 60


class RunOver(Exception):
    """Ends a workload that is waiting when the run ends."""


class Clock:
    def __init__(self, seconds_per_minute: float) -> None:
        self.seconds_per_minute = seconds_per_minute
        self.start = time.time()
        self.over = threading.Event()

    def minute(self) -> float:
        return (time.time() - self.start) / self.seconds_per_minute

    def wait_until(self, minute: float) -> None:
        if self.over.wait(max(0, (minute - self.minute()) * self.seconds_per_minute)):
            raise RunOver

    def timestamp(self, minute: float) -> str:
        at = datetime.fromtimestamp(self.start + minute * self.seconds_per_minute, UTC)
        return at.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass
class Feed:
    """Records that arrive at random, `rate` a second on average, on any of `partitions`."""

    kafka: Kafka
    topic: str
    partitions: Sequence[int]
    rate: float
    size: int = 0

    def __post_init__(self) -> None:
        self.random = random.Random(f"{self.topic}{self.partitions}")
        self.until_next = self.random.expovariate()

    def send(self, count: int = 1, value: str = "") -> None:
        for _ in range(count):
            text = value or f"key-{self.random.randrange(50)}".ljust(self.size)
            partition = self.random.choice(self.partitions)
            self.kafka.producer.produce(self.topic, text.encode(), partition=partition)

    def advance(self, seconds: float) -> None:
        self.until_next -= self.rate * seconds
        while self.until_next < 0:
            self.send()
            self.until_next += self.random.expovariate()


class Service:
    """One consumer group with its topics. New pods get its `topics`, `variant` and `mode`."""

    def __init__(
        self, group: str, client: str, kafka: Kafka, launcher: Launcher, clock: Clock
    ) -> None:
        self.group, self.client = group, client
        self.kafka, self.launcher, self.clock = kafka, launcher, clock
        self.onset = self.until = math.inf
        self.topics, self.variant = "", "plain"
        self.mode: Mode = 5
        self.feeds: list[Feed] = []
        self.pods: list[Pod] = []
        self._serial = itertools.count(1)

    def feed(self, topic: str, partitions: int, rate: float, size: int = 0) -> Feed:
        """Creates the topic. The first one is what pods read, unless `topics` is set."""
        self.kafka.create(topic, partitions=partitions)
        self.topics = self.topics or topic
        self.feeds.append(Feed(self.kafka, topic, range(partitions), rate, size))
        return self.feeds[-1]

    def deploy(self, pods: int, variant: str = "plain", mode: Mode = 5) -> None:
        self.variant, self.mode = variant, mode
        self.scale(pods)

    def scale(self, pods: int) -> None:
        while len(self.pods) > pods:
            self.pods.pop().stop()
        while len(self.pods) < pods:
            self.pods.append(self.new_pod())

    def new_pod(self) -> Pod:
        name = f"{self.group}-{next(self._serial)}"
        return self.launcher.start(
            self.client, name, self.mode, self.group, self.topics, self.variant
        )

    def roll(self) -> None:
        """Replaces the pods as Kubernetes does: a new one starts, then an old one stops."""
        for index, old in enumerate(self.pods):
            self.pods[index] = self.new_pod()
            self.wait(0.25)
            old.stop()
            self.wait(0.25)

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        for pod in self.pods:
            pod.set_mode(mode)

    def at(self, minute: float) -> None:
        self.clock.wait_until(minute)

    def wait(self, minutes: float) -> None:
        self.at(self.clock.minute() + minutes)

    def every(self, minutes: float, first: float) -> Iterator[int]:
        """Counts from 0, at minute `first` and then at that interval, until the run ends."""
        for turn in itertools.count():
            self.at(first + turn * minutes)
            yield turn

    def send_at_onset(self, feed: Feed, value: str) -> None:
        """Returns at once, so that the workload can go on with something else."""
        delay = (self.onset - self.clock.minute()) * self.clock.seconds_per_minute
        timer = threading.Timer(delay, feed.send, (1, value))
        timer.daemon = True
        timer.start()
