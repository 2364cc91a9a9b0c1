"""A new process with no journal, in the middle of incidents that are being notified."""

import signal
import time
from contextlib import ExitStack

import pytest
import yaml
from harness.clients import Behaviour, Member, Traffic
from harness.lagwatch import FAST, WINDOW, Lagwatch
from harness.monitoring import Alertmanager, Pager, Prometheus
from harness.system import ROOT, eventually, free_port

ALERTS = {
    "stopped": "KafkaGroupStopped",
    "stuck": "KafkaPartitionStuck",
    "looping": "KafkaConsumerRebalanceLoop",
}
PAGED_ONCE = {group: [("firing", alert)] for group, alert in ALERTS.items()}


class Site:
    """Three incidents. One lagwatch pushes them, and Prometheus alerts on another's metrics."""

    def __init__(self, stack, kafka, folder):
        self.enter, self.kafka, self.folder = stack.enter_context, kafka, folder
        self.pushed, self.ruled = self.enter(Pager()), self.enter(Pager())
        self.alertmanager = self.enter(Alertmanager(folder, self.pushed))
        behind_rules = self.enter(Alertmanager(folder, self.ruled))
        self.ports = [free_port() for _ in range(6)]
        rules = [ROOT / "deploy/prometheus/alerts.rules.yml"]
        targets = [f"127.0.0.1:{port}" for port in self.ports]
        self.enter(Prometheus(folder, targets, rules, behind_rules.address))

        kafka.create(*ALERTS, partitions=2)
        traffic = self.enter(Traffic(kafka.brokers))
        traffic.rates = dict.fromkeys(ALERTS, (10, 10))
        self.members = {group: self.join(group) for group in ALERTS}
        self.pair = self.start_pair()
        time.sleep(WINDOW / 2)
        self.members["stopped"].stop()
        self.members["stuck"].how.poison = (1, 0)
        self.members["looping"].how.heavy = (0, kafka.end_offset("looping") + 10, WINDOW + 3)
        eventually(lambda: self.notified() == [PAGED_ONCE] * 2, 120, self.notified)

    def join(self, group):
        return self.enter(Member(self.kafka.brokers, Behaviour(group, [group])))

    def start_pair(self, *flags, **options):
        flags = ["--brokers", self.kafka.brokers, *FAST, *flags]
        push = f"--alertmanager={self.alertmanager.url}"
        return [
            self.enter(Lagwatch(self.folder, *flags, push, **options)),
            self.enter(Lagwatch(self.folder, *flags, port=self.ports.pop(), **options)),
        ]

    def kill(self):
        for process in self.pair:
            process.kill()

    def replace(self, *flags, **options):
        self.kill()
        time.sleep(3)
        self.pair = self.start_pair(*flags, **options)

    def await_all_alerts(self):
        for process in self.pair:
            eventually(lambda p=process: p.value("lagwatch_alert") == 3, WINDOW, process.output)

    def notified(self):
        return [{group: pager.of(group) for group in ALERTS} for pager in (self.pushed, self.ruled)]


@pytest.fixture(scope="module")
def site(kafka, tmp_path_factory):
    with ExitStack() as stack:
        yield Site(stack, kafka, tmp_path_factory.mktemp("site"))


def reload(processes, config):
    for process in processes:
        process.config.write_text(yaml.safe_dump(config))
        process.child.send_signal(signal.SIGHUP)


def test_a_replacement_finds_each_incident_at_once_and_notifies_nobody(site):
    site.replace()
    site.await_all_alerts()
    time.sleep(WINDOW)
    assert [process.firing() for process in site.pair] == [sorted(ALERTS.values())] * 2
    assert site.notified() == [PAGED_ONCE] * 2


def test_a_group_that_a_reload_moves_to_another_process_keeps_its_alert(site):
    site.replace(config={})
    others = site.start_pair(config={"group": ["nothing"]})
    site.await_all_alerts()
    reload(site.pair, {"exclude_group": ["stuck"]})
    time.sleep(3)
    reload(others, {"group": ["stuck"]})
    time.sleep(2.5 * WINDOW)
    assert "RELEASED" in site.pair[0].output()
    assert [process.firing() for process in others] == [["KafkaPartitionStuck"]] * 2
    assert site.notified() == [PAGED_ONCE] * 2
    for process in others:
        process.kill()


def test_incidents_older_than_the_look_back_are_adopted_or_held(site):
    """For longer than Alertmanager keeps an alert that nobody pushes."""
    site.replace("--look-back=3s", config={})
    time.sleep(6.5 * WINDOW)
    pushing, scraped = site.pair
    assert pushing.firing() == sorted(ALERTS.values())
    assert scraped.group("stopped")["verdict"] == "dormant"
    assert site.notified() == [PAGED_ONCE] * 2


def test_a_recovery_between_two_processes_resolves(site):
    site.kill()
    site.join("stopped")
    time.sleep(3)
    site.pair = site.start_pair(config={})
    over = [("firing", ALERTS["stopped"]), ("resolved", ALERTS["stopped"])]
    eventually(
        lambda: [pagers["stopped"] for pagers in site.notified()] == [over] * 2,
        2 * WINDOW,
        site.notified,
    )


def test_the_alert_of_a_group_that_nobody_takes_up_ends(site):
    reload(site.pair, {"exclude_group": ["stuck"]})
    eventually(
        lambda: [len(pagers["stuck"]) for pagers in site.notified()] == [2, 2],
        6 * WINDOW,
        site.notified,
    )
