"""The daemon and its journal, on a volume that fails and under a wall clock that is wrong."""

import json
import shutil
import time
from datetime import datetime

import pytest
from harness.browser import Browser
from harness.lagwatch import Lagwatch, WallClock, preloading, run
from harness.system import ROOT, eventually, free_port

UP = "lagwatch_journal_up"
MONTH = 30 * 86_400


@pytest.fixture
def config(kafka, tmp_path):
    """For a group that is over its limit at once, on records that were written just now."""
    name = tmp_path.name
    kafka.create(name)
    kafka.produce(name, 50)
    kafka.commit(name, name, {0: 0})
    return {
        "brokers": kafka.brokers,
        "group": name,
        "interval": "250ms",
        "window": "5s",
        "state_dir": str(tmp_path / "state"),
        "rules": {
            "KafkaLagHigh": {"max_lag": 10, "for": "0"},
            "KafkaGroupStopped": {"enabled": False},
            "KafkaPartitionStuck": {"enabled": False},
            "KafkaLagGrowing": {"enabled": False},
        },
    }


def alert_of(watch):
    def find():
        alerts = watch.api("alerts?state=firing")["alerts"]
        return next((alert for alert in alerts if alert["name"] == "KafkaLagHigh"), None)

    return eventually(find, 60, watch.output)


def fired_at(alert):
    return datetime.fromisoformat(alert["fired_at"]).timestamp()


def test_a_sidecar_watches_whatever_happens_to_its_folder(tmp_path, config):
    state = tmp_path / "state"
    state.write_text("a file")
    env = preloading(ROOT / "build/libfaulty_volume.so")
    with Lagwatch(tmp_path, "--sidecar", config=config, env=env) as watch:
        watch.await_value(50, "kafka_consumergroup_lag")
        assert (watch.value(UP), "Not a directory" in watch.output()) == (0, True)
        state.unlink()
        watch.await_value(1, UP)
        shutil.move(state, tmp_path / "moved")
        eventually(lambda: list(state.glob("*.lwj")))
        watch.await_value(1, UP)
        (tmp_path / "fault").write_text("hang")
        watch.await_value(0, UP)
        watch.await_polls(2)
        assert "is not answering" in watch.output()
        assert watch.stop() == 0


@pytest.mark.parametrize("error", [MONTH, 86_400 - int(time.time())], ids=["ahead", "1970"])
def test_a_run_with_a_wrong_clock_leaves_the_next_one_right(tmp_path, config, error):
    written, clock = time.time(), WallClock(tmp_path)

    def is_right(watch):
        watch.await_value(1, "lagwatch_alert", alert="KafkaLagHigh")

        def has_true_age():
            age = watch.value("lagwatch_group_lag_seconds")
            return age is not None and abs(time.time() - age - written) < 60

        eventually(has_true_age, 60, watch.output)
        assert abs(fired_at(alert_of(watch)) - fired) <= 2

    with Lagwatch(tmp_path, config=config) as watch:
        fired = fired_at(alert_of(watch))
        is_right(watch)
    for corrected in (False, True):
        clock.set_ahead(error)
        with Lagwatch(tmp_path, config=config, env=clock.env) as watch:
            watch.await_polls(4)
            if corrected:
                clock.set_ahead(0)
                watch.await_polls(2)
                is_right(watch)
        with Lagwatch(tmp_path, config=config) as watch:
            is_right(watch)
            assert "KafkaLagHigh" not in watch.fired()

    since = datetime.fromtimestamp(written - 1).astimezone().isoformat(timespec="seconds")
    done = run("replay", tmp_path / "state", "--config", watch.config, "--json", "--from", since)
    alerts = [a for a in json.loads(done.stdout)["alerts"] if a["name"] == "KafkaLagHigh"]
    assert [(abs(fired_at(a) - fired) <= 2, a["state"]) for a in alerts] == [(True, "firing")]
    assert (tmp_path / "state/0000000001.lwj").exists()


def test_after_a_long_stop_an_alert_is_shown_and_not_exported_until_it_is_seen(tmp_path, config):
    clock = WallClock(tmp_path)
    with Lagwatch(tmp_path, config=config) as watch:
        assert alert_of(watch)["unconfirmed"] is False
    clock.set_ahead(3600)
    unreachable = config | {"brokers": f"127.0.0.1:{free_port()}"}
    with Lagwatch(tmp_path, config=unreachable, env=clock.env) as watch:
        watch.await_polls(2)
        assert alert_of(watch)["unconfirmed"] is True
        assert watch.value("lagwatch_alert", alert="KafkaLagHigh") is None
        with Browser(tmp_path) as browser:
            browser.open(f"http://127.0.0.1:{watch.port}/")
            browser.await_text("not seen since lagwatch came back")
    with Lagwatch(tmp_path, config=config, env=clock.env) as watch:
        watch.await_value(1, "lagwatch_alert", alert="KafkaLagHigh")
        assert alert_of(watch)["unconfirmed"] is False
