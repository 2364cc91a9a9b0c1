"""Seeded faults on three real brokers. `make chaos` runs it for 20 minutes."""

import os
import statistics
import time
from collections import Counter
from contextlib import nullcontext

from chaos.faults import Faults
from chaos.guarantees import CLAIM, DECLINE, OUTAGE, RECOVERY, Referee
from chaos.site import Site
from harness.lagwatch import BINARY
from harness.system import eventually

MINUTES = float(os.environ.get("CHAOS_MINUTES", "0.7"))
SEED = int(os.environ.get("CHAOS_SEED", "1"))


def play(site, referee):
    """Returns a scrape from after each fault. A short run goes on until it has proved something."""
    faults, samples = Faults(site, SEED), []
    end = time.monotonic() + 60 * MINUTES
    for name, beside in faults.deal():
        if time.monotonic() < end:
            referee.sicken()
        elif referee.all_outlasted_a_fault():
            return samples
        print(time.strftime("%X"), f"{name}, with {beside}")
        with referee.fault(), referee.blind() if name in faults.blinding else nullcontext():
            with faults.of_outputs(beside):
                (faults.blinding | faults.hindering)[name]()
            site.await_calm()
        referee.mend()
        time.sleep(5)
        referee.verify()
        samples.append(site.watch.metrics())


def assert_no_growth(samples):
    third = max(1, len(samples) // 3)
    slacks = {"process_open_fds": 12}
    # AddressSanitizer holds on to freed memory.
    if b"__asan_init" not in BINARY.read_bytes():
        slacks["process_resident_memory_bytes"] = 4 << 20
    for name, slack in slacks.items():
        early, late = (
            statistics.median(s.value(name) for s in part)
            for part in (samples[:third], samples[-third:])
        )
        print(name, early, late)
        assert late <= early + slack


def test_the_guarantees_hold_with_no_crash_and_no_growth(tmp_path):
    with Site() as site:
        site.start(tmp_path)
        time.sleep(5)
        with Referee(site) as referee:
            samples = play(site, referee)

            def all_closed():
                referee.verify()
                referee.mend(at_once=True)
                return referee.all_closed()

            eventually(all_closed, 300, referee.episodes)
            referee.verify()

        for episode in referee.episodes:
            took = f"fired in {episode.fired - episode.began:.0f} s"
            if episode.closed:
                took += f", resolve heard in {episode.closed - episode.mended:.0f} s"
            print(f"{episode.illness.group}: {took}")
        print(dict(referee.checks))
        assert referee.checks.keys() >= {OUTAGE, DECLINE, CLAIM, RECOVERY}
        assert site.watch.group("stuck-for-good")["verdict"] == "critical"
        assert site.front.refused() > 0
        pages = Counter(
            alert["labels"]["consumergroup"]
            for alert in site.pager.alerts
            if alert["status"] == "firing" and "consumergroup" in alert["labels"]
        )
        assert pages == Counter(episode.illness.group for episode in referee.episodes)
        assert_no_growth(samples)
