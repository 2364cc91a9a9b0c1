"""Many groups on a broker that is slow for each request, at default settings."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import fixture
from harness import wire
from harness.link import Mode
from harness.odd_member import OddMember
from monitors import Monitor, lagwatch

GROUPS, SERVICE = 2000, 0.04
WHOLE_WITHIN, KEPT_FOR = 120, 120
DEFAULT_INTERVAL, DEFAULT_COMMIT_GAP = 10, 5


@dataclass
class _Run:
    monitor: Monitor
    lags: int = 0
    whole_after: float | None = None
    fewest_since: int = GROUPS

    def is_over(self, now: float) -> bool:
        return now > (WHOLE_WITHIN if self.whole_after is None else self.whole_after + KEPT_FOR)

    def look(self, now: float) -> None:
        self.lags = self.monitor.lags()
        if self.whole_after is not None:
            self.fewest_since = min(self.fewest_since, self.lags)
        elif self.lags == GROUPS:
            self.whole_after = now

    def holds(self) -> bool:
        return self.whole_after is not None and self.fewest_since == GROUPS

    def __str__(self) -> str:
        head = f"{GROUPS:,} groups at {1000 * SERVICE:.0f} ms a request, {self.monitor.name}"
        if self.whole_after is None:
            return f"{head}: only {self.lags:,} have a lag after {WHOLE_WITHIN} s"
        return (
            f"{head}: all have a lag after {self.whole_after:.0f} s, and never fewer than "
            f"{self.fewest_since:,} in the next {KEPT_FOR} s"
        )


def slow_broker(folder: Path) -> None:
    """Every group commits every 5 s, and one in twenty has a member."""
    names = [f"group-{number:04}" for number in range(GROUPS)]
    with ExitStack() as stack:
        enter = stack.enter_context
        kafka = enter(fixture.broker(folder, links=["SLOW"]))
        kafka.create("t")
        fixture.commit_all(kafka, dict.fromkeys(names, [wire.topic_offsets("t", {0: 0})]))
        share, joining = wire.assignment("t", [0]), names[::20]
        for name in joining:
            enter(OddMember(kafka.brokers, name, "t", share, every=DEFAULT_COMMIT_GAP))
        others = sorted(set(names) - set(joining))
        enter(fixture.beside(fixture.keep_up, fixture.port_of(kafka), others, DEFAULT_COMMIT_GAP))
        # The time is spent on each connection, so neither lagwatch delays the other.
        kafka.links["SLOW"][1].mode = Mode(service=SERVICE)
        brokers, began = f"--brokers={kafka.address('SLOW')}", time.monotonic()
        runs = [
            _Run(enter(lagwatch(name, kafka, DEFAULT_INTERVAL, brokers, f"--offsets-topic={mode}")))
            for mode, name in {"auto": "tail on", "never": "tail off"}.items()
        ]
        while True:
            time.sleep(2)
            now = time.monotonic() - began
            if not (going := [run for run in runs if not run.is_over(now)]):
                break
            for run in going:
                run.look(now)
    print(*runs, sep="\n")
    assert all(run.holds() for run in runs), "a group had no lag"
