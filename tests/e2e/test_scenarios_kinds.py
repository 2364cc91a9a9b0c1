"""The scenarios of streams and share groups, and what else their one run can show."""

import json

import pytest
from harness.lagwatch import run
from scenarios.kinds import KINDS
from scenarios.suite import run_suite


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    return run_suite(tmp_path_factory.mktemp("suite"), KINDS)


def each(kind=""):
    cases = [case for case in KINDS if kind in case.kind]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


@each()
def test_with_the_tails(outcome, case):
    assert outcome.mistake(case, "auto") == "", outcome.about(case, "auto")
    assert outcome.groups["auto"][case.name]["protocol"] == case.kind


@each("streams")
def test_polling_alone(outcome, case):
    assert outcome.mistake(case, "never") == "", outcome.about(case, "never")
    group = outcome.groups["never"][case.name]
    assert (group["protocol"], group["members"]) == ("streams", None)


@each()
def test_started_in_the_middle(outcome, case):
    assert outcome.late_mistake(case) == ""


def test_nothing_else_fired(outcome):
    for alerts in outcome.alerts.values():
        assert [a for a in alerts if not any(case.is_subject_of(a) for case in KINDS)] == []


def test_the_healthy_ones_really_ran_and_end_healthy(outcome):
    groups = outcome.groups["auto"]
    assert {groups[case.name]["verdict"] for case in KINDS if not case.expected} == {"healthy"}
    assert groups["streams-rolling-restart"]["departures"] == 8
    assert groups["share-rolling-restart"]["departures"] == 4
    assert len(groups["share-more-members-than-partitions"]["members"]) == 5
    scaled = groups["streams-scale-out-with-state"]
    roles = [task["role"] for member in scaled["members"] for task in member["tasks"]]
    assert (len(scaled["members"]), roles.count("active"), roles.count("standby")) == (3, 8, 4)
    repartitioned = groups["streams-exactly-once"]["topics"][1]
    assert max(p["start_offset"] for p in repartitioned["partitions"]) > 0
    assert repartitioned["lost_records"] == 0


def test_the_record_that_reached_its_limit_is_counted_and_named(outcome):
    name = "share-one-record-to-its-limit"
    (topic,) = outcome.groups["auto"][name]["topics"]
    assert (topic["redeliveries"], topic["discarded_records"]) == (4, 1)
    (alert,) = (alert for alert in outcome.alerts["auto"] if alert["group"] == name)
    assert "of partition 0, which was delivered 5 times" in alert["evidence"]


def test_replay_gives_the_same_alerts_at_the_same_times(outcome):
    config = outcome.folder / "lagwatch.yaml"
    done = run("replay", outcome.folder / "state-auto", "--config", config, "--json")
    replayed, live = (
        sorted((a["fired_at"], sorted(a["labels"].items())) for a in alerts)
        for alerts in (json.loads(done.stdout)["alerts"], outcome.alerts["auto"])
    )
    assert replayed == live
