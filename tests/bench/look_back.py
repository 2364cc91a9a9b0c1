"""`make bench-look-back`: what looking back costs with ten million records in the offsets topic."""

import re
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import fixture
from harness import wire
from harness.kafka import Kafka
from harness.system import eventually
from monitors import cpu_of, lagwatch

TOPICS = 200
ROUNDS = 100  # Of 100,000 commits each.
INTERVAL = 10
SECONDS = 180  # For which each lagwatch runs. A poll takes in only so much of the past.
STUCK = 10  # Of the groups, each on another topic.
SIDECAR_LIMIT = 96  # In MiB, as in the chart.
MOST_MEMORY = 1.2


def write_round(kafka: Kafka, number: int) -> None:
    """Every end moves, and every group commits it but for those that are stuck after half-time."""
    batches = [wire.record_batch(2)] * len(fixture.PARTITIONS)
    topics = [fixture.topic_of(topic) for topic in range(TOPICS)]
    fixture.send(fixture.port_of(kafka), [wire.produce(topic, batches) for topic in topics])
    requests = []
    for topic, name in enumerate(topics):
        for reader, group in enumerate(fixture.groups_of(topic)):
            done = min(number, ROUNDS // 2) if reader == 0 and topic < STUCK else number
            offsets = wire.topic_offsets(name, dict.fromkeys(fixture.PARTITIONS, 1 + 2 * done))
            requests.append(wire.commit(group, [offsets]))
    fixture.send(fixture.port_of(kafka), requests)


@dataclass
class Run:
    whole_after: float
    mib: float
    cpu: float
    broker_cpu: float
    look_back: str


def run(kafka: Kafka, lags: int, seconds: float, *flags: str) -> Run:
    broker, began = kafka.nodes[1], time.monotonic()
    before = cpu_of(broker)
    with lagwatch("", kafka, INTERVAL, *flags) as monitor:
        eventually(lambda: monitor.lags() == lags, 300, monitor.output, every=0.1)
        whole_after = time.monotonic() - began
        time.sleep(max(0, seconds - whole_after))
        if not seconds:
            return Run(whole_after, 0, 0, 0, "")
        (state,) = re.findall(r'\nlagwatch_look_back_state{state="(\w+)"', monitor.get("/metrics"))
        read = monitor.value("lagwatch_look_back_bytes_total")
        assert state == "off" or (state in ("done", "partial") and read > 2**20), (state, read)
        look_back = (
            f"{state}, {monitor.value('lagwatch_look_back_seconds_total'):.1f} s, "
            f"{read / 2**20:.0f} MiB, "
            f"{monitor.value('lagwatch_look_back_end_offsets_total'):.0f} past ends"
        )
        return Run(whole_after, monitor.mib(), cpu_of(monitor), cpu_of(broker) - before, look_back)


def compare(name: str, kafka: Kafka, lags: int, seconds: float, *flags: str) -> list[Run]:
    """Without looking back, and with. The first page is timed in turn, five times each."""
    modes = [(*flags, "--look-back=0"), flags]
    firsts = [[run(kafka, lags, 0, *mode).whole_after for mode in modes] for _ in range(5)]
    runs = [run(kafka, lags, seconds, *mode) for mode in modes]
    for one, times in zip(runs, zip(*firsts, strict=True), strict=True):
        one.whole_after = statistics.median(times)
        print(
            f"{name}: first whole page {one.whole_after:.2f} s ({min(times):.2f} to "
            f"{max(times):.2f}), {one.mib:.1f} MiB, {one.cpu:.1f} s of CPU, broker "
            f"{one.broker_cpu:.1f} s; look back {one.look_back}"
        )
    return runs


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        fixture.broker(Path(folder), compacts=False) as kafka,
    ):
        fixture.fill(kafka, range(TOPICS))
        for number in range(1, ROUNDS):
            write_round(kafka, number)
        lags = TOPICS * fixture.READERS * len(fixture.PARTITIONS)
        without, looking = compare("The cluster", kafka, lags, SECONDS)
        _, sidecar = compare("A sidecar", kafka, len(fixture.PARTITIONS), 35, "--group=group-0000")
    if looking.mib > MOST_MEMORY * without.mib or sidecar.mib > SIDECAR_LIMIT:
        sys.exit("Looking back takes too much memory.")


if __name__ == "__main__":
    main()
