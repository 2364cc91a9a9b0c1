"""An alert whose subject is gone is resolved, and one that may be over is not sent again."""

import time
import urllib.error
from contextlib import ExitStack
from datetime import datetime

import pytest
from harness.kafka import Kafka
from harness.lagwatch import FAST, Lagwatch, WallClock
from harness.link import LIST_GROUPS
from harness.monitoring import Alertmanager, Pager
from harness.rate_limit import RateLimitedFront
from harness.system import eventually, free_port

HIGH = "KafkaLagHigh"
QUIET = ("KafkaGroupStopped", "KafkaPartitionStuck", "KafkaLagGrowing")


@pytest.fixture
def front(tmp_path):
    """A real Alertmanager, behind a proxy that can tell a resolve from an expiry."""
    with (
        Pager() as pager,
        Alertmanager(tmp_path, pager) as alertmanager,
        RateLimitedFront(None, alertmanager.url) as front,
    ):
        front.active = lambda: groups(alert["labels"] for alert in alertmanager.active())
        yield front


@pytest.fixture
def config(front, tmp_path):
    rules = {HIGH: {"max_lag": 10, "for": "0"}} | {name: {"enabled": False} for name in QUIET}
    state = str(tmp_path / "state")
    return {"alertmanager": front.url, "state_dir": state, "expect": "always", "rules": rules}


def groups(labels):
    return sorted(one["consumergroup"] for one in labels if one["alertname"] == HIGH)


def fall_behind(kafka, names):
    kafka.create("t", replicas=[[1]])
    kafka.produce("t", 50)
    for name in names:
        kafka.commit(name, "t", {0: 0})


def assert_forgotten(watch, name):
    def families():
        lines = watch.get("/metrics").splitlines()
        return {line.partition("{")[0] for line in lines if f'consumergroup="{name}"' in line}

    eventually(lambda: families() <= {"lagwatch_alert_resolved"}, 60, families)
    with pytest.raises(urllib.error.HTTPError, match="404"):
        watch.group(name)
    assert name not in [alert["group"] for alert in watch.api("alerts?state=firing")["alerts"]]


def test_a_deleted_group_resolves_while_another_broker_cannot_be_listed(tmp_path, front, config):
    # One on each partition of the offsets topic.
    names = list("abcde")
    with Kafka(tmp_path, 2, links=["FAR"]) as kafka:
        fall_behind(kafka, names)
        flags = ["--brokers", kafka.address("FAR"), *FAST]

        def delete(name):
            kafka.admin.delete_consumer_groups([name])[name].result()

        with Lagwatch(tmp_path, *flags, config=config) as watch:
            eventually(lambda: front.active() == names, 60, watch.output)
            homes = {name: watch.group(name)["coordinator"] for name in names}
            listed, unlisted = sorted(kafka.ids, key=list(homes.values()).count, reverse=True)
            first, second, *_ = (name for name in names if homes[name] == listed)
            assert unlisted in homes.values()
            link = kafka.links["FAR"][unlisted]
            link.mode.refused.add(LIST_GROUPS)
            eventually(lambda: watch.value("lagwatch_collector_errors_total", collector="groups"))
            delete(first)
            eventually(lambda: groups(front.resolved()) == [first], 60, watch.output)
            assert_forgotten(watch, first)

        # The next lagwatch knows this one only from the journal.
        delete(second)
        with Lagwatch(tmp_path, *flags, config=config) as watch:
            eventually(lambda: groups(front.resolved()) == [first, second], 60, watch.output)
            assert_forgotten(watch, second)
            watch.await_polls(6)
            assert groups(front.resolved()) == [first, second]
            assert front.active() == [name for name in names if name not in (first, second)]


def test_a_new_cluster_at_the_same_address_resolves_the_old_ones_alerts(tmp_path, front, config):
    with ExitStack() as stack:
        old = stack.enter_context(Kafka(tmp_path / "old"))
        new = stack.enter_context(Kafka(tmp_path / "new", start=False))
        new.ports, new.brokers = old.ports, old.brokers
        fall_behind(old, ["a", "b"])
        # Long enough that the alerts cannot expire while the new cluster starts.
        flags = ["--brokers", old.brokers, "--interval=500ms", "--window=5m"]
        watch = stack.enter_context(Lagwatch(tmp_path, *flags, config=config))
        eventually(lambda: front.active() == ["a", "b"], 60, watch.output)
        old.nodes[1].kill()
        watch.await_value(0, "lagwatch_up")
        assert (front.active(), front.resolved()) == (["a", "b"], [])

        new.start()
        eventually(lambda: groups(front.resolved()) == ["a", "b"], 90, watch.output)
        assert front.active() == []
        assert_forgotten(watch, "a")
        fall_behind(new, ["c"])
        eventually(lambda: front.active() == ["c"], 60, watch.output)


def test_after_a_long_stop_an_alert_is_pushed_only_once_it_is_seen(kafka, tmp_path, front, config):
    fall_behind(kafka, ["over", "still"])
    clock, flags = WallClock(tmp_path), ["--interval=250ms", "--window=5s"]
    with Lagwatch(tmp_path, "--brokers", kafka.brokers, *flags, config=config) as watch:
        eventually(lambda: front.active() == ["over", "still"], 60, watch.output)
    kafka.commit("over", "t", {0: 50})
    clock.set_ahead(3600)

    with RateLimitedFront() as later:
        options = {"config": config | {"alertmanager": later.url}, "env": clock.env}
        with Lagwatch(tmp_path, f"--brokers=127.0.0.1:{free_port()}", *flags, **options) as watch:
            # This shows that pushing works.
            eventually(lambda: "LagwatchBlind" in str(later.firing()), 60, watch.output)
            assert groups(alert["labels"] for sent in later.requests for alert in sent.alerts) == []
        with Lagwatch(tmp_path, "--brokers", kafka.brokers, *flags, **options) as watch:
            eventually(lambda: "still" in groups(later.firing()), 60, watch.output)
            eventually(lambda: watch.firing() == [HIGH], 60, watch.output)
    # By lagwatch's clock, which is an hour ahead, none that was sent about "over" was firing.
    for sent in later.requests:
        now = time.time() - (time.monotonic() - sent.at) + 3600
        over = [x for x in sent.alerts if x["labels"].get("consumergroup") == "over"]
        assert all(datetime.fromisoformat(x["endsAt"]).timestamp() <= now + 1 for x in over), over
