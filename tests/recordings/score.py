#!/usr/bin/env python3
"""Replays a folder's recordings at default settings and scores the alerts: LAGWATCH FOLDER

README.md, beside this file, describes the labels and what passes.
"""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

NEVER = datetime.max.replace(tzinfo=UTC)


def time_of(text: str | None) -> datetime:
    return datetime.fromisoformat(text) if text else NEVER


@dataclass(frozen=True)
class Alert:
    name: str
    severity: str
    group: str | None
    topic: str | None
    last_cause: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Case:
    """One labelled group in one recording, with its warnings and critical alerts, oldest first."""

    recording: str
    label: dict[str, Any]
    alerts: list[Alert]

    @property
    def sick(self) -> bool:
        return "onset" in self.label

    def minutes_to(self, moment: datetime) -> float:
        return (moment - time_of(self.label["onset"])).total_seconds() / 60

    def since_onset(self) -> list[Alert]:
        return [alert for alert in self.alerts if alert.start >= time_of(self.label["onset"])]

    def minutes_to_alert(self) -> float | None:
        alerts = self.since_onset() if self.sick else []
        return self.minutes_to(alerts[0].start) if alerts else None

    def faults(self) -> list[str]:
        return list(self._sick_faults() if self.sick else self._false_alarms())

    def _false_alarms(self) -> Iterator[str]:
        raised = {f"{alert.name}:{alert.severity}" for alert in self.alerts}
        for alarm in sorted(raised - set(self.label.get("tolerate", []))):
            yield f"false alarm: {alarm}"

    def _sick_faults(self) -> Iterator[str]:
        alerts, minutes = self.since_onset(), self.minutes_to_alert()
        if minutes is None:
            yield "missed"
            return
        if minutes > self.label["within_minutes"]:
            yield f"later than {self.label['within_minutes']} min"
        causes = {alert.last_cause for alert in alerts}
        if causes.isdisjoint(self.label["causes"]):
            yield f"wrong cause: {', '.join(sorted(causes))}"
        silences = [
            end
            for end in (alert.end for alert in alerts)
            if end < time_of(self.label.get("until"))
            and not any(alert.start <= end < alert.end for alert in alerts)
        ]
        if silences:
            yield f"resolved while sick, after {self.minutes_to(min(silences)):.0f} min"


def replay(lagwatch: Path, recording: Path) -> list[Alert]:
    output = subprocess.check_output([lagwatch, "replay", recording, "--json"])
    alerts = [
        Alert(
            name=item["name"],
            severity=item["severity"],
            group=item["group"],
            topic=item["topic"],
            last_cause=(item.get("causes") or [item["cause"]])[-1],
            start=time_of(item["fired_at"]),
            end=time_of(item["resolved_at"]),
        )
        for item in json.loads(output)["alerts"]
        if item["severity"] != "info"
    ]
    return sorted(alerts, key=lambda alert: alert.start)


def cases_in(lagwatch: Path, folder: Path) -> Iterator[Case]:
    for run, labels in json.loads((folder / "labels.json").read_text()).items():
        recordings = sorted(folder.glob(f"{run}.*.lwj"))
        if not recordings:
            sys.exit(f"{folder} has labels for {run}, and no {run}.*.lwj")
        for recording in recordings:
            alerts = replay(lagwatch, recording)
            for label in labels:
                group, topic = label["group"], label.get("topic", "")
                own = [alert for alert in alerts if alert.group == group or alert.topic == topic]
                yield Case(recording.stem, label, own)


def report(cases: list[Case]) -> Iterator[str]:
    for case in cases:
        if case.sick or case.faults():
            minutes = case.minutes_to_alert()
            took = "" if minutes is None else f"{minutes:.1f} min"
            outcome = "FAILED: " + "; ".join(case.faults()) if case.faults() else "right"
            yield f"{case.recording:18} {case.label['group']:30} {took:>9}  {outcome}"
    sick = [not case.faults() for case in cases if case.sick]
    healthy = [not case.faults() for case in cases if not case.sick]
    yield (
        f"{sum(sick)}/{len(sick)} faults in time, rightly named and held; "
        f"{sum(healthy)}/{len(healthy)} healthy groups silent"
    )
    if times := [m for m in map(Case.minutes_to_alert, cases) if m is not None]:
        yield (
            f"Time to alert, of the {len(times)} that alerted: "
            f"median {statistics.median(times):.1f} min, worst {max(times):.1f} min"
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: score.py LAGWATCH FOLDER")
    scored = list(cases_in(Path(sys.argv[1]).absolute(), Path(sys.argv[2])))
    print(*report(scored), sep="\n")
    sys.exit(any(case.faults() for case in scored))
