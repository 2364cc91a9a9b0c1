"""How the cost of pushing alerts and of serving slow scrapers grows, from 1x to 10x."""

import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import fixture
import yaml
from growth import Growth, cpu_of_a_poll
from harness import wire
from harness.kafka import Kafka
from harness.rate_limit import RateLimitedFront
from harness.scrapers import begin_reading
from harness.system import eventually
from monitors import cpu_of, lagwatch

ALERTS, SCRAPERS, GROUPS_ON_PAGE = (300, 3000), (2, 20), 2000


def push(kafka: Kafka, count: int) -> tuple[float, float]:
    """Milliseconds of CPU for a poll, and seconds from a commit until its alert has arrived."""
    offsets = [wire.topic_offsets("t", {0: 0})]
    fixture.commit_all(kafka, {f"group-{count}-{number}": offsets for number in range(count)})
    rules = {"KafkaLagHigh": {"max_lag": 10, "for": "0"}}
    off = {name: {"enabled": False} for name in ("KafkaGroupStopped", "KafkaPartitionStuck")}
    config = kafka.folder / "alerts.yaml"
    config.write_text(yaml.safe_dump({"expect": "always", "rules": rules | off}))
    with RateLimitedFront() as front:
        flags = [f"--config={config}", f"--alertmanager={front.url}", f"--group=/group-{count}-.*/"]
        with lagwatch("", kafka, 0.5, *flags) as monitor:
            eventually(lambda: len(front.firing()) == count, 90, monitor.output)
            (cost,) = cpu_of_a_poll([monitor], 8)
            # At this pace, resending 3,000 alerts takes three times as long as it should.
            front.delay, waits = 0.2, []
            for number in range(6):
                # At every phase of a poll, in turn.
                time.sleep(0.5 + number / 12)
                group, began = f"group-{count}-new-{number}", time.monotonic()
                kafka.commit(group, "t", {0: 0})
                waits.append(arrival(front, group) - began)
            # So that no request is cut off while the receiver holds it.
            front.delay = 0
            time.sleep(0.5)
            monitor.stop()
            return cost, statistics.mean(waits)


def arrival(front: RateLimitedFront, group: str) -> float:
    def when() -> float | None:
        for request in front.requests[-20:]:
            if any(alert["labels"].get("consumergroup") == group for alert in request.alerts):
                return request.at
        return None

    return eventually(when, 30, group, every=0.05)


def alerts(folder: Path) -> Iterator[Growth]:
    with fixture.broker(folder) as kafka:
        kafka.create("t")
        kafka.produce("t", 50)
        figures = {count: push(kafka, count) for count in ALERTS}
    yield Growth("Firing alerts, CPU a poll", "ms", {n: cpu for n, (cpu, _) in figures.items()})
    waits = {n: wait for n, (_, wait) in figures.items()}
    yield Growth("Firing alerts, until a new one reaches a slow receiver", "s", waits)


def scrape_slowly(kafka: Kafka, count: int, lags: int) -> tuple[float, float]:
    """Peak MiB, and milliseconds of CPU for all of the scrapes."""
    with lagwatch("", kafka, 5, "--offsets-topic=never") as monitor:
        monitor.await_lags(lags)
        # From here on, the peak is that of the scrapes.
        Path(f"/proc/{monitor.child.pid}/clear_refs").write_text("5")
        costs = []
        for _ in range(5):
            before = cpu_of(monitor)
            with ExitStack() as stack:
                pages = [begin_reading(stack, monitor.port) for _ in range(count)]
                size = int(pages[0].headers["Content-Length"])
                while sum(len(page.read(1 << 18)) for page in pages):
                    time.sleep(0.005)
                assert all(page.length == 0 for page in pages)
            costs.append(1000 * (cpu_of(monitor) - before))
        print(f"{count} slow scrapers each read {size / 2**20:.0f} MiB without gzip")
        # The least, since a poll may fall into some of the rounds.
        return monitor.mib(), min(costs)


def scrapers(folder: Path) -> Iterator[Growth]:
    with fixture.broker(folder) as kafka:
        # A page as large as that of 10,000 partitions and 2,000 groups, and quicker to set up.
        kafka.create("t", partitions=len(fixture.PARTITIONS))
        offsets = [wire.topic_offsets("t", dict.fromkeys(fixture.PARTITIONS, 0))]
        fixture.commit_all(kafka, {f"group-{n:04}": offsets for n in range(GROUPS_ON_PAGE)})
        lags = GROUPS_ON_PAGE * len(fixture.PARTITIONS)
        figures = {count: scrape_slowly(kafka, count, lags) for count in SCRAPERS}
    peaks = {n: mib for n, (mib, _) in figures.items()}
    yield Growth("Slow scrapers, peak memory", "MiB", peaks, flat=True)
    yield Growth("Slow scrapers, CPU", "ms", {n: cpu for n, (_, cpu) in figures.items()})
