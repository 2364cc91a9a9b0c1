"""What a config costs: overrides in every poll, and a bad one to refuse."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import fixture
import yaml
from growth import Growth, cpu_of_a_poll
from harness import bad_configs, wire
from harness.kafka import Kafka
from harness.system import eventually
from monitors import Monitor, lagwatch

GROUPS, TOPICS, TOPICS_EACH = 1000, 100, 10
OVERRIDES = (50, 500)
INTERVAL, POLLS = 0.4, 30


def _override(number: int) -> dict[str, object]:
    """In turn by group, by topic and by both. Each matches something, and most capture."""
    group: dict[str, object] = {
        "group": f"/(group)-[0-9]{number:03}/",
        "labels": {"team": f"$1-{number}"},
    }
    topic: dict[str, object] = {
        "topic": f"/.*{number % TOPICS:03}(-v{number})?/",
        "max_idle": f"{number + 1}h",
    }
    return (group, topic, group | topic)[number % 3]


def _start(kafka: Kafka, count: int) -> Monitor:
    config = kafka.folder / f"overrides-{count}.yaml"
    config.write_text(yaml.safe_dump({"overrides": [_override(n) for n in range(count)]}))
    return lagwatch("", kafka, INTERVAL, f"--config={config}")


def overrides(folder: Path) -> Iterator[Growth]:
    with fixture.broker(folder) as kafka, ExitStack() as stack:
        names = [fixture.topic_of(number) for number in range(TOPICS)]
        kafka.create(*names)
        offsets = [wire.topic_offsets(name, {0: 0}) for name in names] * 2
        groups = {f"group-{n:04}": offsets[n % TOPICS :][:TOPICS_EACH] for n in range(GROUPS)}
        fixture.commit_all(kafka, groups)
        monitors = [stack.enter_context(_start(kafka, count)) for count in OVERRIDES]
        for monitor in monitors:
            monitor.await_lags(GROUPS * TOPICS_EACH)
        eventually(lambda: all(x.value("lagwatch_offsets_topic_up") for x in monitors), every=1)
        costs = dict(zip(OVERRIDES, cpu_of_a_poll(monitors, POLLS * INTERVAL), strict=True))
    yield Growth(f"Regex overrides on {GROUPS * TOPICS_EACH:,} pairs, CPU a poll", "ms", costs)


def bad_input(folder: Path) -> None:
    outcomes = {}
    for name, make in bad_configs.BAD.items():
        outcome = outcomes[name] = bad_configs.check(folder, given := make())
        assert bad_configs.is_refusal(given, outcome), (name, outcome.status, outcome.error[:300])
    largest = max(outcomes, key=lambda name: outcomes[name].peak_mib)
    slowest = max(outcomes, key=lambda name: outcomes[name].cpu_seconds)
    print(
        f"{len(outcomes)} bad inputs refused under a cap of {bad_configs.CAP_MIB} MiB: at most "
        f"{outcomes[largest].peak_mib:.0f} MiB ({largest}) and "
        f"{outcomes[slowest].cpu_seconds:.2f} s of CPU ({slowest})"
    )
    assert outcomes[largest].peak_mib < bad_configs.CAP_MIB, largest
