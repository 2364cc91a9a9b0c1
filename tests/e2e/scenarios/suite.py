"""Runs every scenario under two lagwatches, with the tail and without. `make score` prints it."""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from harness.clients import Traffic
from harness.kafka import Kafka, java_program
from harness.lagwatch import FAST, WINDOW, Lagwatch
from harness.system import Process

import scenarios.healthy
import scenarios.sick  # noqa: F401
from scenarios.stage import SCENARIOS, Over, Scenario, Stage

MODES = ("auto", "never")
SECONDS = 125


@dataclass
class Outcome:
    folder: Path
    # By mode: each alert as it was first seen firing, and each group as it ended.
    alerts: dict[str, list[Any]] = field(default_factory=dict)
    groups: dict[str, dict[str, Any]] = field(default_factory=dict)
    fault_at: dict[str, float] = field(default_factory=dict)

    def about(self, case: Scenario, mode: str) -> list[Any]:
        """The alerts that count: those that page, and those that it is meant to raise."""
        return [
            alert
            for alert in self.alerts[mode]
            if case.name == (alert["group"] or alert["topic"])
            and (alert["severity"] != "info" or case.expected.startswith(alert["name"]))
        ]

    def named(self, case: Scenario, mode: str) -> list[str]:
        """As "Alert:cause". A step up to critical is the same incident."""
        alerts = self.about(case, mode)
        if len({a["name"] for a in alerts}) == 1 and [a["severity"] for a in alerts] == [
            "warning",
            "critical",
        ]:
            alerts = alerts[:1]
        return [f"{alert['name']}:{alert['cause']}" for alert in alerts]

    def is_right(self, case: Scenario, mode: str) -> bool:
        return self.named(case, mode) == ([case.expected] if case.expected else [])

    def cell(self, case: Scenario, mode: str) -> str:
        if not self.is_right(case, mode):
            return "**" + (", ".join(self.named(case, mode)) or "missed") + "**"
        if not case.expected:
            return "silent"
        fired_at = datetime.fromisoformat(self.about(case, mode)[0]["fired_at"]).timestamp()
        return f"{(fired_at - self.fault_at[case.name]) / WINDOW:.1f}"


def _play(stage: Stage) -> None:
    with suppress(Over):
        stage.case.play(stage)


def run_suite(folder: Path) -> Outcome:
    outcome = Outcome(folder, {mode: [] for mode in MODES})
    with ExitStack() as stack:
        kafka = stack.enter_context(Kafka(folder))
        for case in SCENARIOS:
            kafka.create(case.name, partitions=case.partitions, config=case.topic_config)
        kafka.commit("warm-up", SCENARIOS[0].name, {0: 0})
        jobs = [f"{case.java}:{case.name}" for case in SCENARIOS if case.java]
        java = java_program("Clients", kafka.brokers, folder, *jobs)
        stack.enter_context(Process(java, folder / "java.log"))
        traffic = stack.enter_context(Traffic(kafka.brokers))
        stages = [stack.enter_context(Stage(case, kafka, traffic, folder)) for case in SCENARIOS]
        pool = stack.enter_context(ThreadPoolExecutor(len(stages)))
        for stage in stages:
            stack.callback(stage.over.set)
            stack.callback(stage.watched.set)
        plays = [pool.submit(_play, stage) for stage in stages]

        # By the time that the Java clients run, the rush of the start is over.
        for stage in stages:
            if stage.case.java:
                stage.await_commit()
        time.sleep(5)
        config = {"overrides": [{"group": c.name, **c.override} for c in SCENARIOS if c.override]}
        watches = {}
        for mode in MODES:
            flags = ["--offsets-topic", mode, "--state-dir", folder / f"state-{mode}", *FAST]
            watches[mode] = stack.enter_context(
                Lagwatch(folder, "--brokers", kafka.brokers, *flags, config=config)
            )
        watches["auto"].await_value(1, "lagwatch_offsets_topic_up")
        (folder / "lagwatch.yaml").write_text(watches["auto"].config.read_text())
        began = time.time()
        for stage in stages:
            stage.watched.set()
        while time.time() < began + SECONDS:
            time.sleep(0.5)
            for mode, watch in watches.items():
                seen = [(alert["labels"], alert["fired_at"]) for alert in outcome.alerts[mode]]
                for alert in watch.api("alerts?state=firing")["alerts"]:
                    if (alert["labels"], alert["fired_at"]) not in seen:
                        outcome.alerts[mode].append(alert)

        for mode, watch in watches.items():
            names = [group["name"] for group in watch.api("groups?limit=1000")["groups"]]
            outcome.groups[mode] = {name: watch.group(name) for name in names}
            assert watch.stop() == 0
        outcome.fault_at = {stage.name: stage.fault_at or began for stage in stages}
        for play in plays:
            if play.done():
                play.result()
    return outcome


def table(outcome: Outcome) -> str:
    rows = ["| Scenario | Expected | With the tail | Polling alone |", "|---|---|---|---|"]
    for case in SCENARIOS:
        cells = " | ".join(outcome.cell(case, mode) for mode in MODES)
        expected = f"`{case.expected}`" if case.expected else "nothing"
        rows.append(f"| {case.name} | {expected} | {cells} |")
    return "\n".join(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        result = run_suite(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
    print(table(result))
    sys.exit(not all(result.is_right(case, "auto") for case in SCENARIOS))
