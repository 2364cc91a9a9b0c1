"""Receivers that limit, log readers that stall and scrapers that dawdle."""

import json
import re
import signal
import subprocess
from contextlib import ExitStack
from itertools import pairwise

import pytest
from harness import wire
from harness.lagwatch import Lagwatch, Metrics, WallClock
from harness.log_pipe import LogPipe
from harness.monitoring import Alertmanager, Endpoint, Pager
from harness.rate_limit import RateLimitedFront
from harness.scrapers import begin_reading
from harness.system import eventually, free_port

DROPPED_LINES = "lagwatch_log_dropped_lines_total"


def lagging(kafka, stem, count, window="15s"):
    """The settings under which `count` new groups fire at once, until they commit offset 50."""
    kafka.create(stem)
    kafka.produce(stem, 50)
    kafka.commit(f"{stem}-0", stem, {0: 0})
    commit(kafka, stem, count, 0)
    return {
        "brokers": kafka.brokers,
        "interval": "500ms",
        "window": window,
        "group": f"/{stem}-.*/",
        "expect": "always",
        "rules": {"KafkaLagHigh": {"max_lag": 10, "for": "0"}}
        | {name: {"enabled": False} for name in ("KafkaGroupStopped", "KafkaPartitionStuck")},
    }


def commit(kafka, stem, count, offset):
    offsets = [wire.topic_offsets(stem, {0: offset})]
    commits = [wire.commit(f"{stem}-{number}", offsets) for number in range(count)]
    replies = wire.exchange(kafka.ports[1]["PLAINTEXT"], commits)
    assert all(reply.endswith(b"\0\0") for reply in replies)


def groups(labels):
    return sorted(one.get("consumergroup", "") for one in labels)


@pytest.fixture
def blind():
    """Settings under which LagwatchBlind fires within seconds."""
    return {"brokers": f"127.0.0.1:{free_port()}", "interval": "500ms", "window": "3s"}


def test_a_thousand_alerts_and_resolves_arrive_at_five_requests_a_second(kafka, tmp_path):
    config = lagging(kafka, "limited", 1000, window="5m")
    with ExitStack() as stack:
        pager = stack.enter_context(Pager())
        alertmanager = stack.enter_context(Alertmanager(tmp_path, pager))
        front = stack.enter_context(RateLimitedFront(5, alertmanager.url))
        watch = stack.enter_context(Lagwatch(tmp_path, config=config | {"alertmanager": front.url}))
        eventually(lambda: len(front.firing()) == 1000, 90, lambda: len(front.firing()))
        assert len(alertmanager.active()) == 1000
        assert front.refused() > 0
        commit(kafka, "limited", 1000, 50)
        eventually(lambda: len(front.resolved()) == 1000, 90, lambda: len(front.resolved()))
        assert alertmanager.active() == []
        assert watch.value("lagwatch_alertmanager_alerts_dropped_total") == 0
        watch.await_value(0, "lagwatch_alertmanager_queue_length")


def test_with_three_thousand_firing_a_change_is_in_the_next_request(kafka, tmp_path):
    config = lagging(kafka, "many", 3000, window="30s")
    with (
        RateLimitedFront() as front,
        Lagwatch(tmp_path, config=config | {"alertmanager": front.url}) as watch,
    ):
        eventually(lambda: len(front.firing()) == 3000, 90, lambda: len(front.firing()))
        front.per_second = 0
        eventually(lambda: watch.value("lagwatch_alertmanager_queue_length") == 3000)
        kafka.commit("many-new", "many", {0: 0})
        kafka.commit("many-2999", "many", {0: 50})
        eventually(lambda: watch.value("lagwatch_alertmanager_queue_length") == 3001)
        eventually(lambda: watch.output().count("RESOLVED") == 1 and len(watch.fired()) == 3001)
        watch.await_polls(4)
        front.requests.clear()
        eventually(lambda: len(front.requests) > 1)
        front.per_second = 1
        first = eventually(lambda: next((r for r in front.requests if r.status == 200), None))
        assert groups(alert["labels"] for alert in first.alerts[:2]) == ["many-2999", "many-new"]
        assert groups(front.resolved()) == ["many-2999"]


@pytest.mark.parametrize("error", [86_400, -86_400], ids=["ahead", "behind"])
def test_alerts_fire_and_resolve_in_alertmanager_though_the_clock_is_wrong(kafka, tmp_path, error):
    stem, clock = f"clock{error}", WallClock(tmp_path)
    config = lagging(kafka, stem, 1, window="5m")
    clock.set_ahead(error)
    with Pager() as pager, Alertmanager(tmp_path, pager) as alertmanager:
        config["alertmanager"] = alertmanager.url
        with Lagwatch(tmp_path, config=config, env=clock.env) as watch:
            eventually(alertmanager.active, 60, watch.output)
            commit(kafka, stem, 1, 50)
            eventually(lambda: not alertmanager.active(), 60, watch.output)
            assert "clock and this machine's disagree" in watch.output()


def test_retry_after_is_honoured(tmp_path, blind):
    with RateLimitedFront(0) as front:
        front.retry_after = 2
        with Lagwatch(tmp_path, config=blind | {"alertmanager": front.url}) as watch:
            eventually(lambda: front.refused() >= 3)
            assert watch.value("lagwatch_alertmanager_up") == 0
            front.per_second = None
            eventually(front.firing)
    assert all(b.at - a.at >= 2 for a, b in pairwise(front.requests) if a.status == 429)


def test_requests_shrink_to_what_the_receiver_takes(kafka, tmp_path):
    config, taken = lagging(kafka, "large", 100), set()

    def take(_path, _headers, body):
        if len(alerts := json.loads(body)) > 10:
            return 413, {}
        taken.update(groups(alert["labels"] for alert in alerts))
        return 200, {}

    with (
        Endpoint(take) as endpoint,
        Lagwatch(tmp_path, config=config | {"alertmanager": endpoint.url}) as watch,
    ):
        eventually(lambda: len(taken) == 100)
        assert watch.value("lagwatch_alertmanager_alerts_dropped_total") == 0


def test_a_stop_delivers_a_resolve_that_was_held_back(kafka, tmp_path):
    config = lagging(kafka, "stop", 2) | {"interval": "2s", "window": "60s"}
    with (
        RateLimitedFront() as front,
        Lagwatch(tmp_path, config=config | {"alertmanager": front.url}) as watch,
    ):
        eventually(lambda: len(front.firing()) == 2)
        kafka.commit("stop-0", "stop", {0: 50})
        eventually(lambda: "RESOLVED" in watch.output(), 90, watch.output)
        assert watch.stop() == 0
        eventually(lambda: groups(front.resolved()) == ["stop-0"], 10)
        assert groups(front.firing()) == ["stop-1"]


def test_a_full_log_pipe_stops_neither_polls_nor_pushes_nor_a_stop(tmp_path, blind):
    with RateLimitedFront() as front, LogPipe(tmp_path) as pipe:
        pipe.block()
        config = blind | {"alertmanager": front.url}
        with Lagwatch(tmp_path, config=config, **pipe.options()) as watch:
            watch.signal(signal.SIGHUP)
            eventually(front.firing)
            watch.await_polls(2)
            assert watch.output() == ""
            pipe.unblock()
            eventually(lambda: re.search("Listening.*FIRING", watch.output(), re.DOTALL))
            assert watch.value(DROPPED_LINES) == 0
            pipe.block()
            assert watch.stop(timeout=10) == 0


def test_dropped_lines_are_counted_and_the_last_line_comes_out(kafka, tmp_path):
    config = lagging(kafka, "loud", 500) | {"log_level": "debug", "log_format": "json"}
    config |= {"offsets_topic": "never", "kafka": {"debug": "all"}}
    with (
        LogPipe(tmp_path) as pipe,
        Lagwatch(tmp_path, config=config, **pipe.options()) as watch,
    ):
        pipe.block()
        counted = eventually(lambda: watch.value(DROPPED_LINES), 90)
        watch.config.write_text(watch.config.read_text().replace("level: debug", "level: info"))
        pipe.unblock()
        eventually(lambda: "dropped here" in watch.output())
        watch.signal(signal.SIGHUP)
        eventually(lambda: "Reloaded" in watch.output().rpartition("dropped here")[2])
        assert watch.stop() == 0
    entries = [json.loads(line) for line in watch.output().splitlines()]
    assert sum(int(entry.get("lines", 0)) for entry in entries) >= counted
    assert "Stopping." in [entry["msg"] for entry in entries]


def test_a_fatal_error_is_the_last_line_and_waits_for_no_full_pipe(tmp_path, blind):
    flags = [f"--brokers={blind['brokers']}", "--listen=127.0.0.1:0"]
    with Lagwatch(tmp_path, config=blind | {"state_dir": str(tmp_path / "state")}):
        for blocked in (False, True):
            with LogPipe(tmp_path) as pipe:
                if blocked:
                    pipe.block()
                options = pipe.options()
                command = [*options["program"], *flags, f"--state-dir={tmp_path}/state"]
                assert subprocess.run(command, timeout=30).returncode == 1
            lines = (tmp_path / f"lagwatch-{options['port']}.log").read_text().splitlines()
            if not blocked:
                assert "Listening." in lines[0]
                assert re.match("lagwatch: .*another lagwatch is using", lines[-1])


def test_twenty_slow_scrapers_without_gzip_each_get_a_whole_page(kafka, tmp_path):
    config = lagging(kafka, "slow", 1000)
    with Lagwatch(tmp_path, config=config) as watch, ExitStack() as stack:
        watch.await_value(1000, "lagwatch_alert")
        scrapes = [begin_reading(stack, watch.port) for _ in range(20)]
        listing = begin_reading(stack, watch.port, "/api/v1/groups?limit=10000")
        watch.await_polls(2)
        for page in {scrape.read() for scrape in scrapes}:
            assert len(page) > 1_000_000
            assert Metrics(page.decode()).value("kafka_consumergroup_lag") == 50_000
        assert len(json.load(listing)["groups"]) == 1000
        assert watch.value("lagwatch_http_dropped_responses_total") == 0
