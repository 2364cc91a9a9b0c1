"""Three brokers behind links, their consumers, a lagwatch and its way to a pager."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.clients import Behaviour, Member, Traffic
from harness.kafka import Kafka
from harness.lagwatch import FAST, Lagwatch, WallClock
from harness.log_pipe import LogPipe
from harness.monitoring import Alertmanager, Pager
from harness.odd_member import NODE_CLIENT, ONE_BYTE, OddMember
from harness.rate_limit import RateLimitedFront
from harness.system import eventually

LINK = "LINK"
PARTITIONS = 6
# Kafka's own timeouts are not twenty times shorter here, so neither are the clients'.
SESSION_MS = 120_000
SETTINGS = {
    "session.timeout.ms": SESSION_MS,
    "reconnect.backoff.max.ms": 1000,
    "socket.timeout.ms": 5000,
}
PUSHES_PER_SECOND = 1


@dataclass(frozen=True)
class Illness:
    """What can go wrong with a group, and the alert that is then right."""

    group: str
    alert: str
    begin: Callable[[], None]
    end: Callable[[], None] | None  # None if it is for good.


class Site(ExitStack):
    def start(self, folder: Path) -> None:
        self.kafka = self.enter_context(Kafka(folder, 3, links=[LINK]))
        self.kafka.create("t", partitions=PARTITIONS, replicas=3)
        self.kafka.create("single", replicas=3)
        traffic = self.enter_context(Traffic(self.kafka.brokers))
        traffic.rates |= {"t": [5] * PARTITIONS, "single": [30]}
        self.groups: list[str] = []
        self.illnesses = self._start_consumers()
        eventually(lambda: all(map(self._commits, self.groups)), 120)

        self.pager = self.enter_context(Pager())
        alertmanager = self.enter_context(Alertmanager(folder, self.pager))
        self.front = self.enter_context(RateLimitedFront(PUSHES_PER_SECOND, alertmanager.url))
        self.log = self.enter_context(LogPipe(folder))
        self.clock = WallClock(folder)
        flags = ["--brokers", self.kafka.address(LINK), "--alertmanager", self.front.url, *FAST]
        # A dead connection is given up after this long, which a short window does not scale.
        flags += ["-X", "socket.timeout.ms=10000", "-X", "api.version.request.timeout.ms=10000"]
        flags += ["--state-dir", str(folder / "state")]  # For replaying a failure.
        self.watch = self.enter_context(
            Lagwatch(folder, *flags, env=self.clock.env, **self.log.options())
        )
        self.watch.await_value(len(self.groups), "lagwatch_group_info", verdict="healthy")

    def _start_consumers(self) -> list[Illness]:
        for number in range(3):
            self._join(f"healthy-{number}", "t")
        self._join_oddly("one-byte", ONE_BYTE)
        self._join_oddly("node-client", NODE_CLIENT)
        lost, stuck = self._join("stuck-for-good", "t"), self._join("stuck", "t")
        slow, odd = self._join("declining", "single"), self._join_oddly("odd-stuck", NODE_CLIENT)

        def illness(alert: str, who: Behaviour | OddMember, **change: object) -> Illness:
            ((name, value),) = change.items()
            end = None if who is lost else partial(setattr, who, name, getattr(who, name))
            return Illness(who.group, alert, partial(setattr, who, name, value), end)

        return [
            illness("KafkaPartitionStuck", lost, poison=(2, 0)),
            illness("KafkaPartitionStuck", stuck, poison=(4, 0)),
            illness("KafkaPartitionStuck", odd, stalled=True),
            illness("KafkaLagGrowing", slow, speed=10),
        ]

    def _join(self, group: str, topic: str) -> Behaviour:
        self.groups.append(group)
        how = Behaviour(group, [topic], SETTINGS)
        self.enter_context(Member(self.kafka.brokers, how))
        return how

    def _join_oddly(self, group: str, assignment: bytes) -> OddMember:
        self.groups.append(group)
        member = OddMember(
            self.kafka.brokers, group, "t", assignment, partitions=PARTITIONS, session_ms=SESSION_MS
        )
        return self.enter_context(member)

    def _commits(self, group: str) -> bool:
        return any(self.kafka.has_commits(group, node) for node in self.kafka.ids)

    def await_calm(self) -> None:
        """Until the cluster is whole, and lagwatch sees all but the odd members' assignments."""

        def calm() -> bool:
            seen = self.watch.metrics()
            return (
                [x["reason"] for x, _ in seen.find("lagwatch_blind_spots")] == ["unreadable"]
                and seen.value("kafka_brokers") == 3
                and seen.value("kafka_topic_partition_under_replicated_partition") == 0
            )

        self.watch.await_polls(6)
        eventually(calm, 120, lambda: f"{self.watch.api('status')}\n{self.watch.output()[-3000:]}")
