"""Saves a state folder in mid-incident, and the segment that a restart then adds to it: NAME

LAGWATCH_BINARY chooses the lagwatch that writes them. It prints what that lagwatch was showing.
"""

import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness.clients import Behaviour, Member, Traffic
from harness.kafka import Kafka
from harness.lagwatch import Lagwatch
from harness.system import ROOT, eventually

WINDOW = 30
GROUPS = ("healthy", "looping", "stopped", "stuck")
ALERTS = ["KafkaConsumerRebalanceLoop", "KafkaGroupStopped", "KafkaPartitionStuck"]


def show(watch: Lagwatch) -> None:
    for alert in watch.api("alerts")["alerts"]:
        print(*(alert[key] for key in ("group", "name", "severity", "cause", "state", "fired_at")))
    for group in map(watch.group, GROUPS):
        history = group["topics"][0]["history"]
        print(group["name"], group["verdict"], group["rebalances"], len(history), history[0]["at"])


def capture(sample: Path) -> None:
    with ExitStack() as stack:
        enter = stack.enter_context
        folder = Path(enter(tempfile.TemporaryDirectory()))
        state = folder / "state"
        kafka = enter(Kafka(folder))
        kafka.create(*GROUPS, partitions=2)
        kafka.commit("healthy", "healthy", {0: 0})
        enter(Traffic(kafka.brokers)).rates.update(dict.fromkeys(GROUPS, (10, 10)))
        settings = {"client.id": "pod-0", "max.poll.interval.ms": WINDOW * 1000}
        members = {g: enter(Member(kafka.brokers, Behaviour(g, [g], settings))) for g in GROUPS}
        eventually(lambda: all(map(kafka.has_commits, GROUPS)), 120)

        flags = ["--brokers", kafka.brokers, "--state-dir", state, "--interval", "1s"]
        flags += ["--window", f"{WINDOW}s"]
        with Lagwatch(folder, *flags) as watch:
            time.sleep(2 * WINDOW)
            members["stuck"].how.poison = (0, kafka.end_offset("stuck") + 20)
            members["looping"].how.heavy = (0, kafka.end_offset("looping") + 20, 1.2 * WINDOW)
            members["stopped"].stop()
            eventually(lambda: watch.firing() == ALERTS, 20 * WINDOW, watch.output)
            # The last checkpoint has to hold the alerts, and some snapshots have to follow it.
            time.sleep(WINDOW)
            segments = set(state.iterdir())
            eventually(lambda: set(state.iterdir()) != segments, 20 * WINDOW)
            time.sleep(WINDOW / 2)
            show(watch)
        shutil.copytree(state, sample)
        with Lagwatch(folder, *flags) as watch:
            watch.await_polls(55)
            watch.await_polls(55)
            show(watch)
        shutil.copy(max(state.iterdir()), sample.with_name(f"{sample.name}-sequel.lwj"))


if __name__ == "__main__":
    capture(ROOT / "tests/samples" / sys.argv[1])
