"""Streams and share groups on a real broker, of $KAFKA_VERSION or the usual one."""

import json
import re
import time
from contextlib import ExitStack
from types import SimpleNamespace

import jsonschema
import pytest
import yaml
from harness.apps import BROKER, Apps, lags_by_kafka
from harness.clients import Traffic
from harness.kafka import Kafka
from harness.lagwatch import FAST, WINDOW, Lagwatch, run
from harness.monitoring import Prometheus
from harness.system import ROOT, eventually

LAG = "kafka_consumergroup_lag"
STATE = "__share_group_state"
USERS = ("describer", "tenant")
SETTINGS = BROKER | {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:ANONYMOUS",
    "sasl.enabled.mechanisms": "PLAIN",
    "listener.name.sasl.plain.sasl.jaas.config": "org.apache.kafka.common.security.plain."
    "PlainLoginModule required " + " ".join(f'user_{user}="x"' for user in USERS) + ";",
}
TOOLS = "org.apache.kafka.tools"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """`counts` and `jobs` are at work. `left-streams` and `left-share` have stopped, with a lag."""
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as stack:
        kafka = Kafka(folder, settings=SETTINGS, listeners={"SASL": "SASL_PLAINTEXT"})
        apps = stack.enter_context(Apps(stack.enter_context(kafka), folder))
        traffic = stack.enter_context(Traffic(kafka.brokers))
        names = ("counts", "jobs", "left-streams", "left-share")
        kafka.create(*names, partitions=2)
        traffic.rates = dict.fromkeys(names, (4, 4))
        apps.streams("counts", 0, {"counts": True, "num.stream.threads": 2})
        apps.streams("left-streams", 0, {"counts": True})
        for pod in range(3):
            apps.share("jobs", pod)
        apps.share("left-share")
        eventually(lambda: kafka.has_commits("counts") and kafka.has_commits("left-streams"), 180)
        eventually(lambda: len(lags_by_kafka(kafka, "share", "left-share")) == 2, 120)
        apps.close("left-streams")
        apps.close("left-share")
        time.sleep(4)
        traffic.rates = dict.fromkeys(names[:2], (4, 4))
        yield SimpleNamespace(kafka=kafka, apps=apps, traffic=traffic, folder=folder)


def watching(site, *flags, **options):
    return Lagwatch(site.folder, "--brokers", site.kafka.brokers, *FAST, *flags, **options)


@pytest.fixture(scope="module")
def watch(site):
    """It starts when the groups are stable, so only a replay can tell it their members."""
    with watching(site) as process:
        yield process


def lags(watch, group):
    found = watch.metrics().find(LAG, consumergroup=group)
    return {(labels["topic"], int(labels["partition"])): lag for labels, lag in found}


def await_group(watch, name, holds):
    return eventually(lambda: holds(group := watch.group(name)) and group, 60, watch.output)


def await_healthy(watch, name, protocol):
    info = {"consumergroup": name, "protocol": protocol, "verdict": "healthy"}
    watch.await_value(1, "lagwatch_group_info", **info)


def test_a_streams_groups_lag_is_that_of_kafkas_own_tool(site, watch):
    """The tool shows only partitions that a member has, so this one hangs."""
    site.kafka.create("held", partitions=2)
    site.apps.streams("held", 0, {"counts": True, "max.poll.interval.ms": 300_000})
    for partition in (0, 1):
        site.kafka.produce("held", 200, partition)
    eventually(lambda: list(lags(watch, "held").values()) == [0] * 4, 90, watch.output)
    site.apps.behave("held", hang=True)
    time.sleep(1)
    site.kafka.produce("held", 37, 1)
    expected = lags_by_kafka(site.kafka, "streams", "held")
    assert (len(expected), expected["held", 1]) == (4, 37)
    eventually(lambda: lags(watch, "held") == expected, 30, expected)
    site.apps.behave("held")


def test_a_share_groups_lag_is_that_of_kafkas_own_tool(site, watch):
    site.kafka.produce("left-share", 37, 1)
    expected = lags_by_kafka(site.kafka, "share", "left-share")
    assert len(expected) == 2
    assert expected["left-share", 1] >= 37
    eventually(lambda: lags(watch, "left-share") == expected, 30, expected)


def test_the_api_keeps_to_its_description(watch):
    spec = yaml.safe_load(watch.get("/openapi.yaml"))
    for name in ("counts", "jobs"):
        group = await_group(watch, name, lambda group: group["members"] and group["topics"])
        schema = {"$ref": "#/components/schemas/Group", "components": spec["components"]}
        jsonschema.validate(group, schema)


def test_a_streams_group_shows_its_threads_and_tasks(watch):
    await_healthy(watch, "counts", "streams")
    group = await_group(watch, "counts", lambda group: group["members"])
    assert group["state"] == "Stable"
    assert len({member["process_id"] for member in group["members"]}) == 1
    assert [len(member["tasks"]) for member in group["members"]] == [2, 2]
    assert all(p["owner"] for topic in group["topics"] for p in topic["partitions"])
    assert watch.value("lagwatch_group_lag_seconds", consumergroup="counts") is not None
    assert watch.value("lagwatch_unwatched_groups") == 0


def test_a_share_group_has_only_the_series_that_apply(watch):
    await_healthy(watch, "jobs", "share")
    watch.await_value(3, "kafka_consumergroup_members", consumergroup="jobs")
    page = watch.metrics()
    families = {name for name in page.series if page.find(name, consumergroup="jobs")}
    short = {re.sub("^(kafka_consumergroup|lagwatch_group)_", "", name) for name in families}
    assert {"lag", "lag_seconds", "redeliveries_total", "discarded_records_total"} <= short
    assert [name for name in short if re.search("offset|commit|rebalanc|idle", name)] == []
    assert page.value("lagwatch_group_redeliveries_total", consumergroup="counts") is None
    assert page.value("lagwatch_offsets_topic_skipped_total") == 0


def test_the_dashboard_shows_both_kinds(site, watch):
    dashboard = json.loads((ROOT / "deploy/grafana/lagwatch.json").read_text())
    panels = {panel["title"]: panel for panel in dashboard["panels"]}
    with Prometheus(site.folder, [f"127.0.0.1:{watch.port}"]) as prometheus:

        def shown(title, label):
            query = panels[title]["targets"][0]["expr"].replace("$__rate_interval", "30s")
            query = re.sub(r"\$\w+", ".*", query.replace("$label", "team"))
            return {series["metric"][label] for series in prometheus.query(query)}

        eventually(lambda: shown("Groups by protocol", "protocol") == {"streams", "share"})
        for title in ("Lag in records", "Redeliveries a minute", "Discarded records a minute"):
            eventually(lambda t=title: "jobs" in shown(t, "consumergroup"), 30, title)


@pytest.mark.parametrize(
    ("name", "flags"),
    [("counts", []), ("jobs", []), ("counts", ["--offsets-topic=never", "--for=10s"])],
)
def test_check_passes_one_that_works(site, name, flags):
    done = run("check", "--brokers", site.kafka.brokers, "--group", name, *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{name} ({'streams' if name == 'counts' else 'share'} group" in done.stdout


def test_a_sidecar_finds_a_group_that_starts_after_it(site):
    site.kafka.create("late-streams", "late-share")
    site.traffic.rates |= {"late-streams": [4], "late-share": [4]}
    with ExitStack() as stack:
        sidecars = [
            (stack.enter_context(watching(site, "--sidecar", f"--group=late-{kind}", *more)), kind)
            for kind, more in [
                ("streams", []),
                ("streams", ["--offsets-topic=never"]),
                ("share", []),
            ]
        ]
        site.apps.streams("late-streams")
        site.apps.share("late-share")
        for sidecar, kind in sidecars:
            await_healthy(sidecar, f"late-{kind}", kind)
            assert len(lags(sidecar, f"late-{kind}")) == 1
            assert len(sidecar.api("groups")["groups"]) == 1
            assert sidecar.fired() == []
        sidecars[1][0].await_value(1, "lagwatch_blind_spots", feature="logged_members")
    site.apps.close("late-streams")
    site.apps.close("late-share")
    site.traffic.rates |= {"late-streams": [0], "late-share": [0]}


def test_each_group_is_on_one_shard(site):
    with watching(site, "--shard=0/2") as first, watching(site, "--shard=1/2") as second:
        for name in ("counts", "jobs", "left-streams", "left-share"):
            eventually(lambda n=name: lags(first, n) or lags(second, n), 30, name)
            assert bool(lags(first, name)) != bool(lags(second, name))


def logged_in(site, user):
    login = {"sasl.mechanism": "PLAIN", "sasl.username": user, "sasl.password": "x"}
    config = {"kafka": {"security.protocol": "SASL_PLAINTEXT", **login}}
    return Lagwatch(site.folder, "--brokers", site.kafka.address("SASL"), *FAST, config=config)


def what_is_missing(watch, name):
    def found():
        return [one["missing"] for one in watch.api("status")["unwatched"] if name in one["groups"]]

    return eventually(found, 30, watch.output)[0]


def test_describe_alone_gives_streams_lag_and_names_the_right_that_share_groups_need(site):
    site.kafka.allow("describer", ("DESCRIBE", "TOPIC", "*"), ("DESCRIBE", "GROUP", "*"))
    with logged_in(site, "describer") as watch:
        await_healthy(watch, "counts", "streams")
        assert watch.value("kafka_consumergroup_members", consumergroup="counts") is None
        assert f"lacks Read on {STATE}" in what_is_missing(watch, "jobs")
        assert not any(spot["blinding"] for spot in watch.api("status")["blind_spots"])

        site.kafka.allow("describer", ("READ", "TOPIC", STATE))
        await_healthy(watch, "jobs", "share")
        assert watch.group("jobs")["members"] is None


def test_where_internal_topics_are_hidden_nobody_is_told_to_grant_a_right(site):
    topics = [("DESCRIBE", "TOPIC", name) for name in ("counts", "jobs")]
    site.kafka.allow("tenant", ("DESCRIBE", "GROUP", "*"), *topics)
    with logged_in(site, "tenant") as watch:
        await_healthy(watch, "counts", "streams")
        assert "some providers hide" in what_is_missing(watch, "jobs")
        assert not re.search("lacks (Describe and )?Read", watch.output())


def test_a_record_that_keeps_coming_back_is_shown(site, watch, browser):
    site.kafka.create("retries")
    site.apps.configure("retries", "share.auto.offset.reset", "earliest")
    site.apps.behave("retries", millis=2000)
    site.apps.share("retries")
    site.kafka.producer.produce("retries", b"poison")
    site.kafka.producer.flush(60)
    watch.await_value(1, "lagwatch_partition_problem", topic="retries", problem="redelivered")
    browser.open(f"{watch.url}/#/group/retries")
    browser.await_text("Offset 0 keeps coming back")
    watch.await_value(1, "lagwatch_group_discarded_records_total", consumergroup="retries")
    assert watch.value("lagwatch_group_redeliveries_total", consumergroup="retries") == 4
    (incident,) = eventually(lambda: watch.api("incidents?group=retries")["incidents"])
    assert (incident["protocol"], incident["cause"]) == ("share", "delivery_limit")
    site.apps.close("retries")
    browser.open(f"{watch.url}/#/group/counts")
    browser.await_text("1_1")


def test_a_missing_source_topic_is_named_as_the_cause(site, watch):
    site.apps.streams("unready", 0, {"topic": "not-there", "max.poll.interval.ms": 300_000})
    group = await_group(watch, "unready", lambda group: group["state"] == "NotReady")
    assert group["verdict"] != "healthy"


def test_a_restart_holds_their_alerts(site, tmp_path):
    names = ["--group=left-streams", "--group=left-share", f"--state-dir={tmp_path}"]
    with watching(site, *names) as first:
        eventually(lambda: first.firing() == ["KafkaGroupStopped"] * 2, 4 * WINDOW, first.output)
    for flags in (names, ["--group=/left-.*/", names[-1]]):
        with watching(site, *flags) as again:
            eventually(lambda a=again: lags(a, "left-share") and lags(a, "left-streams"))
            again.await_polls(4)
            assert again.firing() == ["KafkaGroupStopped"] * 2
            assert not re.search("RESOLVED|FIRING", again.output())


def test_a_move_to_the_streams_protocol_loses_no_group(site):
    site.kafka.create("mover")
    site.kafka.produce("mover", 9)
    site.kafka.commit("mover", "mover", {0: 2})
    with watching(site, "--offsets-topic=never") as polled:
        polled.await_value(7, LAG, consumergroup="mover")
        site.apps.streams("mover")
        # It is in every answer on the way.
        deadline = time.monotonic() + 60
        while polled.group("mover")["protocol"] != "streams":
            assert time.monotonic() < deadline
            time.sleep(0.1)
        polled.await_value(0, LAG, consumergroup="mover")
    site.apps.close("mover")


def test_what_retention_takes_from_a_share_group_is_lost_and_no_lag(site, watch):
    site.kafka.produce("left-share", 50)
    end = site.kafka.end_offset("left-share")
    before = eventually(lambda: (lag := lags(watch, "left-share")["left-share", 0]) >= 50 and lag)
    site.kafka.purge("left-share", {0: end - 10})
    watch.await_value(10, LAG, consumergroup="left-share", partition=0)
    lost = "lagwatch_group_lost_records_total"
    watch.await_value(before - 10, lost, consumergroup="left-share")


def test_a_group_that_is_deleted_goes(site, watch):
    with watching(site, "--offsets-topic=never") as polled:
        what_is_missing(polled, "left-share")
        for name, tool in {
            "left-share": "consumer.group.ShareGroupCommand",
            "left-streams": "streams.StreamsGroupCommand",
        }.items():
            flags = ["--bootstrap-server", site.kafka.brokers, "--delete", "--group", name]
            site.kafka.tool(f"{TOOLS}.{tool}", *flags)
        for process in (watch, polled):
            eventually(lambda p=process: "left-" not in str(p.api("status")["unwatched"]))
            eventually(lambda p=process: p.api("groups?search=left-")["total"] == 0)
