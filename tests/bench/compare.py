"""`make bench`: the cost of one refresh, for lagwatch and for the peers that are on PATH."""

import argparse
import json
import math
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import fixture
from harness.kafka import Kafka
from harness.lagwatch import run
from harness.system import eventually
from monitors import PEERS, Cost, Monitor, cpu_of, lagwatch, refresh

TOPICS = 200
PARTITIONS = TOPICS * len(fixture.PARTITIONS)
COMMITS = PARTITIONS * fixture.READERS
PEER_CYCLES = 10  # They have no slow sweeps.
CYCLES_TO_FILL_HISTORY = 104  # With a window of eight intervals, which keeps a sample from each.


def figures_of(monitor: Monitor, cost: Cost) -> str:
    figures = f"{cost.cpu:.3f} s | {monitor.mib():.0f} MiB | {1000 * cost.scrape:.1f} ms"
    assert monitor.lags() == COMMITS
    overruns = monitor.value("lagwatch_poll_overruns_total")
    return f"| {monitor.name}{f' ({overruns:.0f} overruns)' * (overruns > 0)} | {figures} |"


def broker_rate(kafka: Kafka, seconds: float) -> float:
    before = cpu_of(kafka.nodes[1])
    time.sleep(seconds)
    return (cpu_of(kafka.nodes[1]) - before) / seconds


def alone(
    kafka: Kafka, start: Callable[[], Monitor], interval: float, cycles: int, rest: float
) -> float:
    """The broker's share is its rise over its rate before and after. Returns the rate after."""
    with start() as monitor:
        monitor.await_lags(COMMITS)
        refresh([monitor], interval, 4)
        began, before = time.monotonic(), cpu_of(kafka.nodes[1])
        (cost,) = refresh([monitor], interval, cycles)
        # Whole intervals, since the load comes in waves.
        seconds = math.ceil((time.monotonic() - began) / interval - 0.05) * interval
        time.sleep(max(0, began + seconds - time.monotonic()))
        used = cpu_of(kafka.nodes[1]) - before
        figures = figures_of(monitor, cost)
    after = broker_rate(kafka, 10 * interval)
    share = (used - seconds * (rest + after) / 2) / cycles
    print(f"{figures} {share:.2f} ± {seconds * abs(rest - after) / 2 / cycles:.2f} s |")
    return after


def side_by_side(kafka: Kafka, interval: float, cycles: int, busy: bool) -> None:
    """Other settings, for which the broker's share is not told apart."""
    state = kafka.folder / "state"
    variants = {"lagwatch without the tail": ["--offsets-topic=never"]}
    if busy:
        variants |= {
            "lagwatch with a day's history": [f"--window={8 * interval}s"],
            "lagwatch with a journal": [f"--state-dir={state}"],
            "lagwatch beside it": [],
        }
    with ExitStack() as stack:
        monitors = [
            stack.enter_context(lagwatch(name, kafka, interval, *flags))
            for name, flags in variants.items()
        ]
        for monitor in monitors:
            monitor.await_lags(COMMITS)
        refresh(monitors, interval, 4)
        costs = refresh(monitors, interval, max(cycles, CYCLES_TO_FILL_HISTORY) if busy else cycles)
        for monitor, cost in zip(monitors, costs, strict=True):
            print(f"{figures_of(monitor, cost)} |")
        if busy:
            _, aged, journalled, _ = monitors
            (topic,) = json.loads(aged.get("/api/v1/groups/group-0001"))["topics"]
            print(f"\nA day's history has {len(topic['history'])} samples.")
            for monitor in monitors:
                if monitor is not journalled:
                    monitor.kill()
            measure_journal(journalled, state, interval)


def measure_journal(monitor: Monitor, state: Path, interval: float) -> None:
    cycles = monitor.value("lagwatch_poll_duration_seconds_count")
    written = monitor.value("lagwatch_journal_written_bytes_total")
    share = monitor.value("lagwatch_group_commits_total") / (cycles * COMMITS)
    changed = min(share, 1) * cycles * (COMMITS + PARTITIONS)
    monitor.kill()
    began = time.monotonic()
    assert run("replay", state).returncode == 0
    replayed = time.monotonic()
    monitor.start()
    eventually(lambda: monitor.get("/-/ready"))
    print(
        f"The load made {share:.0%} of its commits. Journal of {cycles:.0f} cycles: "
        f"{written / changed:.2f} bytes for each changed offset, "
        f"replayed in {1000 * (replayed - began) / cycles:.0f} ms a cycle, "
        f"and ready {time.monotonic() - replayed:.1f} s after a restart."
    )


def table(kafka: Kafka, interval: float, cycles: int, *, busy: bool) -> None:
    title = "Busy" if busy else "Idle"
    print(f"\n| {title} | Own CPU | Peak memory | Scrape | Broker CPU |\n|---|---|---|---|---|")
    # The broker's compiler would otherwise be charged to whoever comes first.
    with lagwatch("warm-up", kafka, 2, "--offsets-topic=never"):
        time.sleep(45)
    rest = broker_rate(kafka, 10 * interval)
    rest = alone(kafka, partial(lagwatch, "lagwatch", kafka, interval), interval, cycles, rest)
    for program, start in PEERS.items():
        if shutil.which(program):
            peer = partial(start, kafka, interval, busy)
            rest = alone(kafka, peer, interval, PEER_CYCLES, rest)
    side_by_side(kafka, interval, cycles, busy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idle-interval", type=float, default=10, help="0 leaves it out")
    parser.add_argument("--busy-interval", type=float, default=10, help="0 leaves it out")
    parser.add_argument("--cycles", type=int, default=60, help="60 are two of the slowest sweeps")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, fixture.broker(Path(folder)) as kafka:
        fixture.fill(kafka, range(TOPICS))
        if arguments.idle_interval:
            table(kafka, arguments.idle_interval, arguments.cycles, busy=False)
        if arguments.busy_interval:
            with fixture.beside(
                fixture.busy, fixture.port_of(kafka), TOPICS, arguments.busy_interval
            ):
                table(kafka, arguments.busy_interval, arguments.cycles, busy=True)


if __name__ == "__main__":
    main()
