"""Holds lagwatch to the four guarantees, twice a second, from what was done to each group."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from harness.lagwatch import WINDOW

from chaos.site import Illness, Site

OUTAGE, DECLINE = "no silent outage", "no silent decline"
CLAIM, RECOVERY = "healthy is a claim", "only recovery resolves"
FALSE_PAGE, ABSENT = "no page for a healthy group", "late, never absent"
DUE = {"KafkaPartitionStuck": (OUTAGE, 2.5 * WINDOW), "KafkaLagGrowing": (DECLINE, 3 * WINDOW)}
# A fact is this late at worst on the slowest link, and an alert may be too.
LATENESS = 10
# A delay shows in the verdict once it is no longer usual, and has lasted.
UNHEALTHY_AFTER = WINDOW + LATENESS
# The longest spell of 429s, the longest pause between tries, and room for a busy machine.
DELIVERY = 4 * WINDOW
RESOLVE_WITHIN = 3 * WINDOW + LATENESS
OF_THE_CLUSTER = {
    "KafkaUnderReplicated",
    "KafkaUnderMinIsr",
    "KafkaPartitionOffline",
    "LagwatchBlind",
}


@dataclass
class Episode:
    """One spell of an illness. Times are on the referee's clock."""

    illness: Illness
    began: float
    earlier_pages: int
    fired: float | None = None
    paged: bool = False
    outlasted_a_fault: bool = False
    mended: float | None = None
    resolved: float | None = None
    closed: float | None = None  # When the pager heard of the resolve.


class Referee:
    """Its clock stands still while lagwatch cannot see, since the guarantees hold only then.

    `checks` counts how often each was put to the test, and `breaches` has the first of each for
    each group.
    """

    def __init__(self, site: Site) -> None:
        self.checks: Counter[str] = Counter()
        self.breaches: dict[tuple[str, str], str] = {}
        self.episodes: list[Episode] = []
        self._site = site
        self._latest: dict[str, Episode] = {}
        self._zero = time.monotonic()
        self._blind_at: float | None = None
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def now(self) -> float:
        return time.monotonic() - self._zero if self._blind_at is None else self._blind_at

    @contextmanager
    def blind(self) -> Iterator[None]:
        with self._lock:
            self._blind_at = self.now()
        yield
        with self._lock:
            self._zero, self._blind_at = time.monotonic() - self._blind_at, None

    @contextmanager
    def fault(self) -> Iterator[None]:
        paged = [episode for episode in self._latest.values() if episode.paged]
        yield
        for episode in paged:
            episode.outlasted_a_fault = True

    def sicken(self) -> None:
        """Every group that has an illness, and has been well for a window."""
        with self._lock:
            for illness in self._site.illnesses:
                last = self._latest.get(illness.group)
                if last is None or (last.closed and self.now() > last.closed + WINDOW):
                    illness.begin()
                    pages = len(self._site.pager.of(illness.group))
                    self.episodes.append(Episode(illness, self.now(), pages))
                    self._latest[illness.group] = self.episodes[-1]

    def mend(self, *, at_once: bool = False) -> None:
        """Every group whose page has outlasted a fault, or `at_once`, has arrived."""
        with self._lock:
            for episode in self._latest.values():
                due = episode.paged if at_once else episode.outlasted_a_fault
                if due and episode.illness.end and not episode.mended:
                    episode.illness.end()
                    episode.mended = self.now()

    def all_outlasted_a_fault(self) -> bool:
        proven = {x.illness.group for x in self.episodes if x.outlasted_a_fault}
        return len(proven) == len(self._site.illnesses)

    def all_closed(self) -> bool:
        return all(x.closed if x.illness.end else x.paged for x in self.episodes)

    def _run(self) -> None:
        while not self._stopped.wait(0.5):
            with self._lock:
                try:
                    self._look()
                except OSError as error:
                    self._check(ABSENT, "", self._blind_at is not None, f"no answer: {error}")

    def _look(self) -> None:
        now, watch = self.now(), self._site.watch
        groups = {group["name"]: group for group in watch.api("groups")["groups"]}
        firing = watch.api("alerts?state=firing")["alerts"]
        for name in self._site.groups:
            group, episode = groups.get(name, {}), self._latest.get(name)
            alerts = [alert for alert in firing if alert["group"] == name]
            if self._blind_at is None:
                self._check(ABSENT, name, group.get("lag") is not None, group)
            if episode and not episode.closed:
                self._judge_alerts(episode, now, alerts, group)
                self._judge_pages(episode, now)
            else:
                self._check(FALSE_PAGE, name, not alerts, alerts)
        others = {alert["name"] for alert in firing if alert["group"] is None}
        self._check(FALSE_PAGE, "", others <= OF_THE_CLUSTER, others)

    def _judge_alerts(self, episode: Episode, now: float, alerts: list[Any], group: Any) -> None:
        name, age = episode.illness.group, now - episode.began
        guarantee, due = DUE[episode.illness.alert]
        right = all(alert["name"] == episode.illness.alert for alert in alerts)
        self._check(guarantee, name, right, alerts)
        if episode.mended:
            if not alerts and not episode.resolved:
                episode.resolved = now
            over = not alerts or (not episode.resolved and now < episode.mended + RESOLVE_WITHIN)
            self._check(RECOVERY, name, over, f"it has recovered: {alerts}")
            return
        if age > UNHEALTHY_AFTER or episode.fired:
            self._check(CLAIM, name, group.get("verdict") != "healthy", group)
        if episode.fired:
            self._check(RECOVERY, name, bool(alerts), f"resolved while it is sick: {group}")
        elif alerts:
            episode.fired = now
        else:
            self._check(guarantee, name, age <= due + LATENESS, f"nothing in {age:.0f} s: {group}")

    def _judge_pages(self, episode: Episode, now: float) -> None:
        name = episode.illness.group
        pages = [status for status, _ in self._site.pager.of(name)[episode.earlier_pages :]]
        episode.paged = bool(episode.fired and pages)
        if episode.fired and not pages:
            in_time = now < episode.fired + DELIVERY
            self._check(DUE[episode.illness.alert][0], name, in_time, "the page did not arrive")
        if not episode.mended:
            self._check(RECOVERY, name, "resolved" not in pages, "the pager heard of a resolve")
        if not episode.resolved:
            return
        # Alertmanager also tells the pager of an alert that has only expired.
        sent = any(labels.get("consumergroup") == name for labels in self._site.front.resolved())
        if sent and pages[-1] == "resolved":
            episode.closed = now
        self._check(RECOVERY, name, now < episode.resolved + DELIVERY, "the resolve did not arrive")

    def _check(self, guarantee: str, group: str, holds: bool, detail: object) -> None:
        self.checks[guarantee] += 1
        if not holds:
            self.breaches.setdefault((guarantee, group), f"at {time.strftime('%X')}, {detail}")

    def verify(self) -> None:
        assert self._thread.is_alive()
        lines = [f"{what} ({group}): {how}" for (what, group), how in self.breaches.copy().items()]
        assert not lines, "\n".join([*lines, self._site.watch.output()[-6000:]])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join()
