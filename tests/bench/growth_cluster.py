"""How the cost of a poll grows with the groups, and with the topics that each reads."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import fixture
from growth import Growth, cpu_of_a_poll
from harness import wire
from harness.kafka import Kafka
from harness.odd_member import OddMember
from harness.system import eventually
from monitors import Monitor, lagwatch

GROUPS, TOPICS_EACH, READERS = (2000, 20_000), (50, 500), 50
MODES = {"auto": "tail on", "never": "tail off"}
# Each measurement spans the 30 polls from one sweep to the next.
INTERVAL, SIDECAR_INTERVAL, SWEEP = 0.4, 0.1, 30


def _polls(kafka: Kafka, lags: int) -> dict[str, tuple[float, float]]:
    """By mode, milliseconds of CPU for a poll, and peak MiB."""
    with ExitStack() as stack:
        monitors = [
            stack.enter_context(lagwatch("", kafka, INTERVAL, f"--offsets-topic={mode}"))
            for mode in MODES
        ]
        for monitor in monitors:
            monitor.await_lags(lags)
        eventually(lambda: monitors[0].value("lagwatch_offsets_topic_up"), 60, every=1)
        costs = cpu_of_a_poll(monitors, SWEEP * INTERVAL)
        peaks = [monitor.mib() for monitor in monitors]
        return dict(zip(MODES.values(), zip(costs, peaks, strict=True), strict=True))


def _growths(what: str, by_size: dict[int, dict[str, tuple[float, float]]]) -> Iterator[Growth]:
    for mode in MODES.values():
        for index, (cost, unit) in enumerate([("CPU a poll", "ms"), ("peak memory", "MiB")]):
            figures = {size: costs[mode][index] for size, costs in by_size.items()}
            yield Growth(f"{what}, {mode}, {cost}", unit, figures)


def _mean_poll(sidecar: Monitor) -> float:
    names = [f"lagwatch_poll_duration_seconds_{name}" for name in ("sum", "count")]
    before = [sidecar.value(name) for name in names]
    time.sleep(SWEEP * SIDECAR_INTERVAL)
    seconds, polls = (sidecar.value(x) - then for x, then in zip(names, before, strict=True))
    return 1000 * seconds / polls


def _poll_of_a_sidecar(kafka: Kafka, mode: str) -> float:
    """Its mean duration in milliseconds, most of which is the broker's."""
    flags = ["--group=app", f"--offsets-topic={mode}"]
    with lagwatch("", kafka, SIDECAR_INTERVAL, *flags) as monitor:
        ready = "lagwatch_offsets_topic_up" if mode == "auto" else "kafka_consumergroup_members"
        eventually(lambda: monitor.value(ready), 60, monitor.output)
        # The least, since a broker that has yet to warm up would hide any growth.
        return min(_mean_poll(monitor) for _ in range(5))


def more_groups(folder: Path) -> Iterator[Growth]:
    polls = {}
    sidecars: dict[str, dict[int, float]] = defaultdict(dict)
    with fixture.broker(folder) as kafka:
        kafka.create("t")
        kafka.produce("t", 50)
        offsets = [wire.topic_offsets("t", {0: 0})]
        with OddMember(kafka.brokers, "app", "t", wire.assignment("t", [0])):
            for first, count in zip((0, *GROUPS), GROUPS, strict=False):
                fixture.commit_all(kafka, {f"group-{n}": offsets for n in range(first, count)})
                polls[count] = _polls(kafka, count)
                for mode in MODES:
                    sidecars[mode][count] = _poll_of_a_sidecar(kafka, mode)
    yield from _growths("Groups", polls)
    for mode, name in MODES.items():
        # Without the tail it has to describe its group, which lists all others.
        yield Growth(
            f"A sidecar's poll beside other groups, {name}", "ms", sidecars[mode], mode == "auto"
        )


def topics_per_group(folder: Path) -> Iterator[Growth]:
    polls = {}
    with fixture.broker(folder) as kafka:
        for first, count in zip((0, *TOPICS_EACH), TOPICS_EACH, strict=False):
            names = [fixture.topic_of(number) for number in range(first, count)]
            kafka.create(*names)
            for name in names:
                kafka.producer.produce(name, b"x")
            assert kafka.producer.flush(60) == 0
            offsets = [wire.topic_offsets(name, {0: 0}) for name in names]
            fixture.commit_all(kafka, {f"group-{number}": offsets for number in range(READERS)})
            polls[count] = _polls(kafka, READERS * count)
    yield from _growths(f"Topics of each of {READERS} groups", polls)
