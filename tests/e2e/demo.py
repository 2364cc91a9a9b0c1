"""`make demo`: a local Kafka, four groups, and lagwatch saying what is wrong with three."""

import signal
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from harness.kafka import Kafka
from harness.lagwatch import FAST, Lagwatch
from harness.tour import HEALTHY, Tour


def narrate(lagwatch: Lagwatch) -> None:
    began = time.monotonic()
    told = set()
    while True:
        for alert in lagwatch.api("alerts?state=firing")["alerts"]:
            if (key := (alert["name"], alert["group"])) in told:
                continue
            told.add(key)
            seconds = time.monotonic() - began
            print(f"\n[{seconds:3.0f}s] {alert['name']} ({alert['severity']}, {alert['cause']})")
            for text in (alert["summary"], alert["evidence"], alert["advice"]):
                print(textwrap.indent(textwrap.fill(text, 90), "  "))
            print(f"  {lagwatch.url}/#/group/{alert['group']}", flush=True)
        time.sleep(1)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    print("Starting Kafka.", flush=True)
    with (
        tempfile.TemporaryDirectory(prefix="lagwatch-demo-") as folder,
        Kafka(Path(folder)) as kafka,
        Lagwatch(Path(folder), "--brokers", kafka.brokers, "--cluster-name=demo", *FAST) as watch,
        Tour(kafka),
    ):
        print(f"Kafka is ready at {kafka.brokers}. Of its four groups, only {HEALTHY} is healthy.")
        print(f"Status page: {watch.url}/\nMetrics:     {watch.url}/metrics")
        print("Three alerts follow in about a minute. Ctrl-C stops everything.", flush=True)
        narrate(watch)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        print("\nStopped.")
