"""Runs every scenario with the tail, without it, and started late. `make score` prints it."""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from harness.apps import BROKER, Apps
from harness.clients import SESSION_MS, Traffic
from harness.kafka import Kafka, java_program
from harness.lagwatch import FAST, WINDOW, Lagwatch
from harness.system import Process

import scenarios.healthy
import scenarios.sick  # noqa: F401
from scenarios.kinds import KINDS
from scenarios.stage import SCENARIOS, Expected, Over, Scenario, Stage

MODES = ("auto", "never")
SECONDS = 125
# Producing, fetching and committing each take half a second, however short the window is. So a
# fault shows in the offsets up to this many seconds after it is made.
CLIENT_DELAY = 2
# Other lagwatches start this long into the run, with no state. The first stays to the end.
LATE_STARTS = (75, SECONDS - 6)
# Alerts about a topic rest on no group's past, so a late one takes its usual time over them.
WITHOUT_A_PAST = ("KafkaDeadLettersGrowing",)


@dataclass
class LateStart:
    """What fired for the lagwatch that watched throughout, and for one that has just started."""

    before: list[Any]
    after: list[Any]  # A fifth of a window later, as is the next.
    found: list[Any]

    def mistake(self, case: Scenario) -> str:
        owed = [
            alert
            for alert in self.after
            if case.is_subject_of(alert)
            and alert["name"] not in (*WITHOUT_A_PAST, *case.true_info)
            and _identity(alert) in map(_identity, self.before)
        ]
        found = [alert for alert in self.found if case.is_subject_of(alert)]
        tags = [(alert["labels"], alert["cause"]) for alert in found]
        if all((alert["labels"], alert["cause"]) in tags for alert in owed):
            return ""
        return ", ".join(f"{a['severity']} {a['name']}:{a['cause']}" for a in found) or "missed"


@dataclass
class Outcome:
    folder: Path
    began: float = 0
    # By mode: each alert as it was first seen firing, but with all the causes that it was given;
    # the alerts that fired at the end; and each group as it ended.
    alerts: dict[str, list[Any]] = field(default_factory=dict)
    firing: dict[str, list[Any]] = field(default_factory=dict)
    groups: dict[str, dict[str, Any]] = field(default_factory=dict)
    fault_at: dict[str, float | None] = field(default_factory=dict)
    late: list[LateStart] = field(default_factory=list)
    # Each alert that a late lagwatch has raised.
    raised_late: list[Any] = field(default_factory=list)

    def late_mistake(self, case: Scenario) -> str:
        if case.expected:
            return ", ".join(filter(None, (start.mistake(case) for start in self.late)))
        names = {a["name"] for a in self.raised_late if case.is_subject_of(a)}
        return ", ".join(sorted(names - set(case.true_info)))

    def take(self, mode: str, firing: list[Any]) -> None:
        self.firing[mode] = []
        for alert in firing:
            same = (a for a in self.alerts[mode] if _identity(a) == _identity(alert))
            first = next(same, alert)
            if first is alert:
                self.alerts[mode].append(alert)
            given = [*first.get("causes", []), *alert.get("causes", [alert["cause"]])]
            first["causes"] = list(dict.fromkeys(given))
            self.firing[mode].append(first)

    def about(self, case: Scenario, mode: str) -> list[Any]:
        return [
            alert
            for alert in self.alerts[mode]
            if case.is_subject_of(alert)
            and not (alert["severity"] == "info" and alert["name"] in case.true_info)
        ]

    def seconds_to(self, alert: Any, case: Scenario) -> float:
        return _fired_at(alert) - (self.fault_at[case.name] or self.began)

    def mistake(self, case: Scenario, mode: str) -> str:
        """What lagwatch got wrong, or nothing."""
        alerts = self.about(case, mode)
        expected = case.polled if mode == "never" and case.polled else case.expected
        if mode == "never" and case.kind == "share":
            return "watched" if case.name in self.groups[mode] else ""
        named = [f"{alert['name']}:{'+'.join(alert['causes'])}" for alert in alerts]
        if not expected:
            return ", ".join(named) if case.name in self.groups[mode] else "not watched"
        if alerts and set(named) != {str(expected)}:
            return ", ".join(named)
        scopes = [alerts]
        if expected.on_topic_too:
            scopes = [[a for a in alerts if bool(a["group"]) == own] for own in (True, False)]
        return ", ".join(filter(None, (self._mistimed(case, expected, mode, s) for s in scopes)))

    def _mistimed(self, case: Scenario, expected: Expected, mode: str, alerts: list[Any]) -> str:
        if not alerts:
            return "missed"
        if len(alerts) > 1 and not _is_later_step_up(alerts):
            return f"notified {len(alerts)} times"
        if alerts[0]["severity"] not in expected.severities:
            return f"as {alerts[0]['severity']}"
        seconds = self.seconds_to(alerts[0], case)
        if self.fault_at[case.name] and seconds < 0:
            return "before the fault"
        if seconds > expected.within * WINDOW + CLIENT_DELAY:
            return f"late, at {seconds / WINDOW:.1f}"
        if expected.holds and alerts[-1] not in self.firing[mode]:
            return "resolved while sick"
        return ""

    def cell(self, case: Scenario, mode: str) -> str:
        if mistake := self.mistake(case, mode):
            return f"**{mistake}**"
        if alerts := self.about(case, mode):
            return f"{self.seconds_to(alerts[0], case) / WINDOW:.1f}"
        return "silent" if case.name in self.groups[mode] else "not watched"


def _identity(alert: Any) -> tuple[Any, str]:
    return alert["labels"], alert["fired_at"]


def _fired_at(alert: Any) -> float:
    return datetime.fromisoformat(alert["fired_at"]).timestamp()


def _is_later_step_up(alerts: list[Any]) -> bool:
    """A warning may turn critical when things get worse, but not within a window."""
    severities = [alert["severity"] for alert in alerts]
    apart = _fired_at(alerts[-1]) - _fired_at(alerts[0])
    return severities == ["warning", "critical"] and apart >= WINDOW


def _play(stage: Stage) -> None:
    with suppress(Over):
        stage.case.play(stage)


def _firing(watch: Lagwatch) -> list[Any]:
    return list(watch.api("alerts?state=firing")["alerts"])


def _start_late(start: Callable[[], Lagwatch], throughout: Lagwatch) -> tuple[Lagwatch, LateStart]:
    before = _firing(throughout)
    late = start()
    time.sleep(WINDOW / 5)
    return late, LateStart(before, _firing(throughout), _firing(late))


def run_suite(folder: Path, cases: Sequence[Scenario] = SCENARIOS) -> Outcome:
    outcome = Outcome(folder, alerts={mode: [] for mode in MODES})
    with ExitStack() as stack:
        kinds = any(case.kind for case in cases)
        settings = {"group.consumer.session.timeout.ms": SESSION_MS, **(BROKER if kinds else {})}
        kafka = stack.enter_context(Kafka(folder, settings=settings))
        for case in cases:
            kafka.create(case.name, partitions=case.partitions, config=case.topic_config)
        kafka.commit("warm-up", cases[0].name, {0: 0})
        if jobs := [f"{case.java}:{case.name}" for case in cases if case.java]:
            java = java_program("Clients", kafka.brokers, folder, *jobs)
            stack.enter_context(Process(java, folder / "java.log"))
        traffic = stack.enter_context(Traffic(kafka.brokers))
        stages = [stack.enter_context(Stage(case, kafka, traffic, folder)) for case in cases]
        if kinds:
            apps = stack.enter_context(Apps(kafka, folder))
            for stage in stages:
                stage.apps = apps
        pool = stack.enter_context(ThreadPoolExecutor(len(stages)))
        for stage in stages:
            stack.callback(stage.over.set)
            stack.callback(stage.watched.set)
        plays = [pool.submit(_play, stage) for stage in stages]

        # By the time that the Java clients run, the rush of the start is over.
        for stage in stages:
            if stage.case.java or stage.case.kind == "streams":
                stage.await_commit()
        time.sleep(5)
        config = {"overrides": [{"group": c.name, **c.override} for c in cases if c.override]}

        def start(mode: str, name: str) -> Lagwatch:
            flags = ["--offsets-topic", mode, "--state-dir", folder / f"state-{name}", *FAST]
            return stack.enter_context(
                Lagwatch(folder, "--brokers", kafka.brokers, *flags, config=config)
            )

        watches = {mode: start(mode, mode) for mode in MODES}
        watches["auto"].await_value(1, "lagwatch_offsets_topic_up")
        (folder / "lagwatch.yaml").write_text(watches["auto"].config.read_text())
        outcome.began = time.time()
        for stage in stages:
            stage.watched.set()
        lates: list[Lagwatch] = []
        due = list(LATE_STARTS)
        while time.time() < outcome.began + SECONDS:
            time.sleep(0.5)
            if due and time.time() >= outcome.began + due[0]:
                name = f"late-{due.pop(0)}"
                late, result = _start_late(partial(start, "auto", name), watches["auto"])
                lates.append(late)
                outcome.late.append(result)
            for mode, watch in watches.items():
                outcome.take(mode, _firing(watch))
            for alert in (alert for late in lates for alert in _firing(late)):
                if _identity(alert) not in map(_identity, outcome.raised_late):
                    outcome.raised_late.append(alert)
        assert all(late.stop() == 0 for late in lates)

        for mode, watch in watches.items():
            names = [group["name"] for group in watch.api("groups?limit=1000")["groups"]]
            outcome.groups[mode] = {name: watch.group(name) for name in names}
            assert watch.stop() == 0
        outcome.fault_at = {stage.name: stage.fault_at for stage in stages}
        for play in plays:
            if play.done():
                play.result()
    return outcome


def table(outcome: Outcome, cases: Sequence[Scenario]) -> str:
    rows = [
        "| Scenario | Expected | Due | With the tail | Polling alone | Started late |",
        "|---|---|---|---|---|---|",
    ]
    for case in cases:
        cells = " | ".join(outcome.cell(case, mode) for mode in MODES)
        expected = f"`{case.expected}` | {case.expected.within}" if case.expected else "nothing |"
        late = f"**{mistake}**" if (mistake := outcome.late_mistake(case)) else "the same"
        rows.append(f"| {case.name} | {expected} | {cells} | {late} |")
    return "\n".join(rows)


def score(folder: Path, cases: Sequence[Scenario]) -> bool:
    result = run_suite(folder, cases)
    print(table(result, cases), end="\n\n")
    mistakes = [result.mistake(case, mode) for case in cases for mode in MODES]
    return not any([*mistakes, *map(result.late_mistake, cases)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        passed = [score(root, SCENARIOS), score(root / "kinds", KINDS)]
    sys.exit(not all(passed))
