"""The scenario suite, and what else its one run can show."""

import json
import re

import pytest
from harness.lagwatch import run
from scenarios.stage import SCENARIOS
from scenarios.suite import LATE_STARTS, MODES, run_suite


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    return run_suite(tmp_path_factory.mktemp("suite"))


def replay(outcome, *flags, path=None):
    config = outcome.folder / "lagwatch.yaml"
    done = run("replay", path or outcome.folder / "state-auto", "--config", config, *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if "--json" in flags else done.stdout


def moments(alerts):
    return sorted((a["fired_at"], sorted(a["labels"].items())) for a in alerts)


@pytest.mark.parametrize("case", SCENARIOS, ids=lambda case: case.name)
def test_with_the_tail(outcome, case):
    assert outcome.mistake(case, "auto") == "", outcome.about(case, "auto")


@pytest.mark.parametrize("case", SCENARIOS, ids=lambda case: case.name)
def test_polling_alone(outcome, case):
    assert outcome.mistake(case, "never") == "", outcome.about(case, "never")


@pytest.mark.parametrize("case", SCENARIOS, ids=lambda case: case.name)
def test_started_in_the_middle(outcome, case):
    assert outcome.late_mistake(case) == ""


def test_the_late_starts_had_incidents_to_find(outcome):
    assert [len(start.before) > 35 for start in outcome.late] == [True] * len(LATE_STARTS)


def test_a_run_with_a_look_back_replays_to_the_same_alerts(outcome):
    replayed = []
    for seconds in LATE_STARTS:
        replayed += replay(outcome, "--json", path=outcome.folder / f"state-late-{seconds}")[
            "alerts"
        ]
    assert len(outcome.raised_late) > 70
    assert [alert for alert in moments(outcome.raised_late) if alert not in moments(replayed)] == []
    # Anything more fired after the last look, or was over between two.
    last = moments(outcome.raised_late)[-1][0]
    more = [alert for alert in replayed if moments([alert])[0] not in moments(outcome.raised_late)]
    assert all(alert["fired_at"] >= last or alert["resolved_at"] for alert in more), more


def test_nothing_else_fired(outcome):
    for mode in MODES:
        for alert in outcome.alerts[mode]:
            assert any(case.is_subject_of(alert) for case in SCENARIOS), alert


def test_the_table_times_an_alert_that_names_no_group(outcome):
    (case,) = (case for case in SCENARIOS if case.name == "orders.DLT")
    assert 1 < float(outcome.cell(case, "auto")) < 4


def test_the_look_alikes_really_ran(outcome):
    groups = outcome.groups["auto"]
    assert groups["kafka-streams"]["assignor"] == "stream"
    assert groups["kafka-streams"]["rebalances"] >= 2
    assert groups["java-kip848"]["protocol"] == "consumer"
    assert groups["slow-rollout"]["departures"] == 3
    assert groups["one-slow-batch"]["departures"] == 0
    assert groups["one-eviction"]["departures"] == 1
    assert groups["hourly-sink"]["lag"] > 2000
    assert groups["long-dead"]["verdict"] == "dormant"
    assert groups["console-consumer-4711"]["verdict"] == "ignored"
    assert groups["mirrored-offsets"]["verdict"] == "healthy"


@pytest.mark.parametrize("mode", MODES)
def test_harmless_churn_ends_healthy(outcome, mode):
    churn = re.compile(r"rolling-restart-.*|slow-rollout|one-crash|one-slow-batch|one-eviction")
    verdicts = {n: g["verdict"] for n, g in outcome.groups[mode].items() if churn.fullmatch(n)}
    assert set(verdicts.values()) == {"healthy"}, verdicts


def test_a_transaction_marker_is_no_backlog(outcome):
    group = outcome.groups["auto"]["transaction-marker"]
    assert (group["lag"], group["lag_seconds"]) == (1, 0)


def test_an_open_transaction_is_blamed(outcome):
    (partition,) = outcome.groups["auto"]["open-transaction"]["topics"][0]["partitions"]
    assert partition["problem"] == "open_transaction"
    assert partition["stable_offset"] < partition["end_offset"]


def test_a_topic_that_was_left_is_abandoned(outcome):
    topics = outcome.groups["auto"]["moved-to-another-topic"]["topics"]
    assert [(topic["abandoned"], topic["lag"] > 1000) for topic in topics] == [
        (True, True),
        (False, False),
    ]


def test_a_rewind_is_reported_by_size(outcome):
    assert outcome.groups["auto"]["rewound"]["topics"][0]["rewound_records"] == 2000


def test_the_culprit_is_named(outcome):
    def evidence(mode):
        return next(a for a in outcome.alerts[mode] if a["group"] == "poll-overrun-eager")[
            "evidence"
        ]

    assert re.search(r"max.poll.interval.ms \(15s\): pod-\d on 127.0.0.1", evidence("auto"))
    assert "partition 0 has not moved" in evidence("auto")
    assert "thinner" in evidence("never")
    timeline = outcome.groups["auto"]["poll-overrun-eager"]["timeline"]
    assert {"joined", "left", "generation", "state", "assigned"} == {e["kind"] for e in timeline}


def test_replay_gives_the_same_alerts_at_the_same_times(outcome):
    live = moments(outcome.alerts["auto"])
    replayed = [m for m in moments(replay(outcome, "--json")["alerts"]) if m[0] <= live[-1][0]]
    assert replayed == live


def test_replay_compares_configs(outcome, tmp_path):
    other = tmp_path / "other.yaml"
    text = (outcome.folder / "lagwatch.yaml").read_text()
    other.write_text(text + "rules: {KafkaHotPartition: {enabled: false}}\n")
    change = replay(outcome, "--compare", other, "--json")
    assert {a["name"] for a in change["removed"]} == {"KafkaHotPartition"}
    assert {(a["name"], a["group"]) for a in change["added"]} == {
        ("KafkaLagGrowing", "hot-key"),
        ("KafkaLagGrowing", "slow-member"),
    }


def test_an_export_holds_only_its_groups_and_replays_alike(outcome, tmp_path):
    export = tmp_path / "bug.lwj"
    replay(outcome, "--group", "hot-key", "--from", "110s", "--export", export)
    whole = replay(outcome, "--group", "hot-key", "--json")["alerts"]
    assert len(whole) == 1
    assert replay(outcome, "--json", path=export)["alerts"] == whole
    assert export.stat().st_size < 150_000
    assert "0 alerts" in replay(outcome, "--to", "100s", path=export)
