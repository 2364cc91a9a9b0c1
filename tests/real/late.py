"""Starts other lagwatches in the middle of the run, and compares them with one that saw it all."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from harness import lagwatch

from real.service import Clock

MINUTES = (25, 37, 49)
STAY_MINUTES = 10
# A group's alerts, as name, severity and cause.
type Alerts = dict[str, list[str]]


def by_group(alerts: list[Any]) -> Alerts:
    found: Alerts = {}
    for alert in alerts:
        if alert["group"] and alert["state"] == "firing" and alert["severity"] != "info":
            tag = f"{alert['name']}:{alert['severity']}:{alert['cause']}"
            found.setdefault(alert["group"], []).append(tag)
    return found


def firing(watch: lagwatch.Lagwatch) -> Alerts:
    return by_group(watch.api("alerts")["alerts"])


def start_late(brokers: str, throughout: lagwatch.Lagwatch, clock: Clock, out: Path) -> None:
    starts: list[dict[str, Any]] = []
    for minute in MINUTES:
        clock.over.wait(max(0, minute - clock.minute()) * 60)
        before, began = firing(throughout), time.monotonic()
        check = json.loads(lagwatch.run("check", "--brokers", brokers, "--json").stdout)
        start = {"minute": minute, "before": before, "check": by_group(check["alerts"])}
        start["check_seconds"] = round(time.monotonic() - began, 1)
        flags = ["--brokers", brokers, "--state-dir", out / "work" / f"late-{minute}"]
        with lagwatch.Lagwatch(out / "work", *flags) as late:
            clock.over.wait(60)
            start |= {"after": firing(throughout), "found": firing(late)}
            extra: Alerts = {}
            while clock.minute() < minute + STAY_MINUTES and not clock.over.wait(10):
                extra |= firing(late)
            start["later"] = extra
        starts.append(start)
        (out / "late.json").write_text(json.dumps(starts, indent=1))


def mistakes(start: dict[str, Any], healthy: set[str]) -> list[str]:
    """A group's gravest alert counts, if it fired before the start and still does."""
    wrong = []
    for group, (owed, *_) in start["after"].items():
        if group in start["before"] and owed not in start["found"].get(group, []):
            wrong.append(f"{group}: {start['found'].get(group, 'nothing')} for {owed}")
    for source in ("found", "later", "check"):
        alarms = healthy & start[source].keys()
        wrong += [f"{group}: a false {start[source][group]} ({source})" for group in sorted(alarms)]
    return wrong + [f"{g}: check is silent" for g in start["before"] if g not in start["check"]]


def main(out: Path) -> bool:
    labels = json.loads((out / "labels.json").read_text())["real"]
    healthy = {label["group"] for label in labels if not {"onset", "tolerate"} & label.keys()}
    starts = json.loads((out / "late.json").read_text())
    for start in starts:
        owed = len(start["before"].keys() & start["after"].keys())
        print(f"Minute {start['minute']}: {owed} incidents. check took {start['check_seconds']} s.")
        for line in mistakes(start, healthy):
            print(f"  {line}")
    return len(starts) == len(MINUTES) and not any(mistakes(start, healthy) for start in starts)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1])))
