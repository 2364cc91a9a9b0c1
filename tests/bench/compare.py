"""`make bench`: the cost of one refresh, for lagwatch and for the peers that are on PATH."""

import argparse
import http.client
import re
import shutil
import statistics
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from fixture import GROUPS, PARTITIONS, TOPICS, keep_busy, large_cluster
from harness.kafka import Kafka
from harness.lagwatch import BINARY, Metrics, fetch, run
from harness.system import Process, eventually, free_port

COMMITS = len(GROUPS) * len(PARTITIONS)
SIDECAR = "lagwatch, sidecar"
JOURNAL = ["lagwatch, journal", "lagwatch, beside it"]


def cpu_of(process: Process) -> float:
    # The clock that clock_getcpuclockid() gives for a process.
    return time.clock_gettime((~process.child.pid << 3) | 2)


class Monitor(Process):
    def __init__(self, name: str, kafka: Kafka, interval: float) -> None:
        self.name, self.port = name, free_port()
        self.state = kafka.folder / f"state-{self.port}"
        address, env = f"127.0.0.1:{self.port}", {}
        command: list[object] = [name]
        if name == "kminion":
            env = {
                "KAFKA_BROKERS": kafka.brokers,
                "EXPORTER_HOST": "127.0.0.1",
                "EXPORTER_PORT": str(self.port),
                "MINION_LOGDIRS_ENABLED": "false",
            }
        elif name == "kafka_exporter":
            command += [f"--kafka.server={kafka.brokers}", f"--web.listen-address={address}"]
        else:
            command = [BINARY, f"--brokers={kafka.brokers}", f"--listen={address}"]
            command += [f"--interval={interval}s", f"--window={30 * interval}s"]
            command += ["--offsets-topic=never"] * ("no tail" in name)
            command += [f"--state-dir={self.state}"] * ("journal" in name)
            command += ["--group=group-0007"] * (name == SIDECAR)
        super().__init__(command, kafka.folder / f"monitor-{self.port}.log", env)
        eventually(lambda: self.metrics().series.get(self.lag_family()), 300, self.output)

    def lag_family(self) -> str:
        theirs = "kminion_kafka_consumer_group_topic_partition_lag"
        return theirs if self.name == "kminion" else "kafka_consumergroup_lag"

    def metrics(self) -> Metrics:
        return Metrics(fetch(f"http://127.0.0.1:{self.port}/metrics", 300).decode())

    def scrape(self) -> float:
        began = time.perf_counter()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        connection.request("GET", "/metrics", headers={"Accept-Encoding": "gzip"})
        reply = connection.getresponse()
        assert reply.read() and reply.status == 200
        return time.perf_counter() - began

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def measure(kafka: Kafka, names: Sequence[str], interval: float, cycles: int, rest: float) -> None:
    """Prints a row for each. The broker's share can be told only for one monitor at a time."""
    with ExitStack() as stack:
        monitors = [stack.enter_context(Monitor(name, kafka, interval)) for name in names]
        time.sleep(3 * interval)
        processes = [kafka.nodes[1], *monitors]
        began, before = time.monotonic(), [cpu_of(process) for process in processes]
        scrapes = []
        for cycle in range(1, cycles + 1):
            scrapes.append([monitor.scrape() for monitor in monitors])
            time.sleep(max(0, began + cycle * interval - time.monotonic()))
        broker, *own = (cpu_of(p) - cpu for p, cpu in zip(processes, before, strict=True))
        broker = (broker - rest * (time.monotonic() - began)) / cycles
        for monitor, cpu, times in zip(monitors, own, zip(*scrapes, strict=True), strict=True):
            metrics = monitor.metrics()
            assert len(metrics.series[monitor.lag_family()]) == (
                50 if monitor.name == SIDECAR else COMMITS
            )
            figures = [f"{cpu / cycles:.3f} s", f"{monitor.peak_mib():.0f} MiB"]
            figures += [
                f"{1000 * statistics.median(times):.1f} ms",
                f"{broker:.2f} s" * (len(names) == 1),
            ]
            print(f"| {monitor.name} | {' | '.join(figures)} |", flush=True)
            if overruns := metrics.value("lagwatch_poll_overruns_total"):
                print(f"{monitor.name} overran {overruns:.0f} cycles")
        for monitor in monitors:
            if "journal" in monitor.name:
                measure_journal(monitor, interval)


def measure_journal(monitor: Monitor, interval: float) -> None:
    metrics = monitor.metrics()
    cycles = metrics.value("lagwatch_poll_duration_seconds_count") or 0
    written = metrics.value("lagwatch_journal_written_bytes_total") or 0
    commits = metrics.value("lagwatch_group_commits_total") or 0
    changed = min(commits, cycles * COMMITS) + cycles * len(TOPICS) * len(PARTITIONS)
    monitor.kill()
    began = time.monotonic()
    assert run("replay", monitor.state).returncode == 0
    replayed = time.monotonic()
    monitor.start()
    eventually(lambda: fetch(f"http://127.0.0.1:{monitor.port}/-/ready"))
    print(
        f"Journal of {cycles:.0f} cycles and {changed:.0f} changes: {written / changed:.2f} bytes per changed offset, "
        f"replay at {cycles * interval / (replayed - began):.0f} times real time, "
        f"ready {time.monotonic() - replayed:.1f} s after a restart."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idle-interval", type=float, default=10)
    parser.add_argument("--busy-interval", type=float, default=10)
    parser.add_argument("--cycles", type=int, default=60, help="60 are two of the slowest sweeps")
    parser.add_argument("--journal", action="store_true", help="measure only the journal")
    arguments = parser.parse_args()
    peers = [name for name in ("kminion", "kafka_exporter") if shutil.which(name)]
    with tempfile.TemporaryDirectory() as folder, large_cluster(Path(folder)) as kafka:
        if arguments.journal:
            keep_busy(kafka.brokers, arguments.busy_interval)
            time.sleep(30)
            measure(kafka, JOURNAL, arguments.busy_interval, arguments.cycles, 0)
            return
        for fixture, interval in [
            ("Idle", arguments.idle_interval),
            ("Busy", arguments.busy_interval),
        ]:
            if fixture == "Busy":
                keep_busy(kafka.brokers, interval)
            time.sleep(30)
            before = cpu_of(kafka.nodes[1])
            time.sleep(6 * interval)
            rest = (cpu_of(kafka.nodes[1]) - before) / (6 * interval)
            print(
                f"\n| {fixture} | Own CPU | Peak memory | Scrape | Broker CPU |\n|---|---|---|---|---|"
            )
            measure(kafka, ["lagwatch"], interval, arguments.cycles, rest)
            for peer in peers:
                measure(kafka, [peer], interval, 8, rest)
            variants = ["lagwatch, no tail", SIDECAR]
            variants += JOURNAL * (fixture == "Busy")
            measure(kafka, variants, interval, arguments.cycles, rest)


if __name__ == "__main__":
    main()
