"""Runs every workload for an hour, and leaves labels and journals for tests/recordings/score.py."""

import argparse
import contextlib
import json
import math
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import lagwatch
from harness.kafka import SETTINGS, Kafka

from real import healthy, late, sick
from real.pods import Launcher
from real.service import MINUTES, Clock, Service

type Label = dict[str, Any]

SOURCES = {"tail": [], "polled": ["--offsets-topic", "never"]}
# The harness shortens these for the fast tests. None leaves a setting to the broker.
BROKER_DEFAULTS = {
    key: None for key in SETTINGS if key.startswith(("group.", "offsets.", "replica."))
}
GROUP_TOOL = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
SECONDS_BETWEEN_DESCRIPTIONS = 120


def workload(label: Label) -> Callable[[Service], None]:
    module = sick if "onset_minute" in label else healthy
    found: Callable[[Service], None] = getattr(module, label["group"].replace("-", "_"))
    return found


def service_for(label: Label, kafka: Kafka, launcher: Launcher, clock: Clock) -> Service:
    client, _, _version = label["client"].rpartition(" ")
    made = Service(label["group"], client, kafka, launcher, clock)
    made.onset = label.get("onset_minute", math.inf)
    made.until = label.get("until_minute", math.inf)
    return made


def resolve(label: Label, clock: Clock) -> Label:
    """Turns minutes of the run into times."""
    return {
        key.removesuffix("_minute"): clock.timestamp(value) if key.endswith("_minute") else value
        for key, value in label.items()
    }


def describe_groups(kafka: Kafka, clock: Clock, path: Path) -> None:
    """Logs what Kafka's own tool says, against which the labels can be checked."""
    while not clock.over.wait(SECONDS_BETWEEN_DESCRIPTIONS):
        heading = f"minute {clock.minute():.1f}"
        try:
            table = kafka.tool(
                GROUP_TOOL, "--bootstrap-server", kafka.brokers, "--describe", "--all-groups"
            )
        except AssertionError as error:
            table = str(error)
        with path.open("a") as log:
            print(heading, table, sep="\n", file=log)


def await_coordinator(kafka: Kafka) -> None:
    """A new cluster has none, and kafkajs gives up on one that is slow to appear."""
    kafka.create("warm-up")
    kafka.commit("warm-up", "warm-up", {0: 0})


def start(label: Label, service: Service, minute: float) -> None:
    service.at(minute)
    workload(label)(service)


def play(labels: Sequence[Label], kafka: Kafka, launcher: Launcher, clock: Clock) -> None:
    services = [service_for(label, kafka, launcher, clock) for label in labels]
    with ThreadPoolExecutor(len(labels) + 1) as pool:
        # The starts are spread over the first minute, to spare a small machine.
        tasks = [
            pool.submit(start, label, services[index], index / len(labels))
            for index, label in enumerate(labels)
        ]
        tasks.append(pool.submit(describe_groups, kafka, clock, launcher.folder / "groups.log"))
        try:
            fed = time.monotonic()
            while clock.minute() < MINUTES:
                time.sleep(0.5)
                before, fed = fed, time.monotonic()
                for feed in [feed for each in services for feed in each.feeds]:
                    feed.advance(fed - before)
                kafka.producer.poll(0)
                for task in tasks:
                    if task.done():
                        task.result()
                for jvm in launcher.jvms.values():
                    assert jvm.running(), jvm.output()[-3000:]
        finally:
            clock.over.set()


def record(programs: Path, out: Path, seconds_per_minute: float) -> None:
    labels = json.loads(Path(__file__).with_name("labels.json").read_text())
    work = out / "work"
    shutil.rmtree(work, ignore_errors=True)
    with contextlib.ExitStack() as stack:
        kafka = stack.enter_context(Kafka(work / "kafka", settings=BROKER_DEFAULTS))
        await_coordinator(kafka)
        launcher = Launcher(programs, kafka.brokers, work / "pods")
        stack.callback(launcher.close)
        watches = {}
        for source, flags in SOURCES.items():
            arguments = ["--brokers", kafka.brokers, "--state-dir", work / source, *flags]
            watches[source] = stack.enter_context(lagwatch.Lagwatch(work, *arguments))
        clock = Clock(seconds_per_minute)
        lines = ",\n".join(f"  {json.dumps(resolve(label, clock))}" for label in labels)
        (out / "labels.json").write_text(f'{{\n"real": [\n{lines}\n]\n}}\n')
        print(f"Recording from {clock.timestamp(0)} to {clock.timestamp(MINUTES)}.", flush=True)
        pool = stack.enter_context(ThreadPoolExecutor(1))
        starts = pool.submit(late.start_late, kafka.brokers, watches["tail"], clock, out)
        play(labels, kafka, launcher, clock)
        starts.result()
    for source in SOURCES:
        journal = out / f"real.{source}.lwj"
        journal.unlink(missing_ok=True)
        exported = lagwatch.run("replay", work / source, "--export", journal)
        assert exported.returncode == 0, exported.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="what scripts/build-real.sh built")
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--seconds-per-minute",
        type=float,
        default=60,
        help="hurries the workloads, to try them out; no timeout shrinks, so do not score the run",
    )
    options = parser.parse_args()
    record(options.programs.resolve(), options.out.resolve(), options.seconds_per_minute)


if __name__ == "__main__":
    main()
