"""No bytes that a client chooses may crash or blind lagwatch, or hide that the client is stuck."""

import struct
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from harness import wire
from harness.browser import Browser
from harness.clients import Behaviour, Member, Traffic
from harness.lagwatch import FAST, Lagwatch
from harness.odd_member import NODE_CLIENT, ONE_BYTE, OddMember
from harness.system import eventually

COMMIT = "kafka_consumergroup_current_offset"
MOST = 2**31 - 1
V0, USUAL = b"\0\0", wire.assignment("t", [0])
UP_TO_OWNED = b"\0\3" + wire.subscription("t")[2:]


def count(number):
    return struct.pack(">i", number)


# Each is a group, and the assignment of its only member.
UNREADABLE = {
    "a-byte": ONE_BYTE,
    "a-node-client": NODE_CLIENT,
    "cut-short": USUAL[:-6],
    "huge-topic-count": V0 + count(MOST),
    "huge-partition-count": V0 + count(1) + wire.string("t") + count(MOST),
    "long-name": V0 + count(1) + b"\x7f\xfft",
    "negative-topic-count": V0 + count(-2),
    "negative-partition-count": V0 + count(1) + wire.string("t") + count(-2) + count(0),
    "negative-name-length": V0 + count(1) + b"\xff\xfe" + count(1) + count(0) + count(0),
    "negative-partition": wire.assignment("t", [-1]),
    "nul-in-topic": wire.assignment(b"t\0t", [0]),
    "topic-not-utf8": wire.assignment(b"t\xff\xc0", [0]),
}
# These follow the format, or are odd elsewhere.
READABLE = {
    "empty": {"assignment": b""},
    "future-version": {"assignment": b"\x7f\xff" + USUAL[2:] + b"more"},
    "highest-partition": {"assignment": wire.assignment("t", [0, MOST])},
    "repeated-partition": {"assignment": wire.assignment("t", [0] * 10_000)},
    "no-such-topic": {"assignment": wire.assignment("nowhere", [0])},
    "subscription-empty": {"subscription": b""},
    "subscription-a-byte": {"subscription": ONE_BYTE},
    # A broker refuses such counts of topics, but does not read on to the owned partitions.
    "subscription-huge-count": {"subscription": UP_TO_OWNED + count(MOST)},
    "subscription-negative-count": {"subscription": UP_TO_OWNED + count(-2)},
    "subscription-odd-names": {"subscription": wire.subscription("t", "", b"t\0t", b"\xff")},
    "client-id-odd": {"client_id": b'\0\xff\n"{}%s'},
    "client-id-long": {"client_id": "x" * 32_000},
    "assignor-odd": {"assignor": b'\xff\n"{}\0%s'},
}
ODD = {name: {"assignment": data} for name, data in UNREADABLE.items()}
ODD |= {name: {"assignment": USUAL} | options for name, options in READABLE.items()}
SCOPES = {
    "tail": [],
    "polling": ["--offsets-topic=never"],
    "sidecar": ["--sidecar", "--group=a-byte"],
    "polling-sidecar": ["--sidecar", "--group=a-node-client", "--offsets-topic=never"],
}


@pytest.fixture(scope="module")
def world(kafka, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    kafka.create("t")
    kafka.commit("plain", "t", {0: 0})
    with ExitStack() as stack:
        enter = stack.enter_context
        enter(Traffic(kafka.brokers)).rates["t"] = [50]
        enter(Member(kafka.brokers, Behaviour("plain", ["t"], {"session.timeout.ms": 15_000})))
        flags = ["--brokers", kafka.brokers, *FAST]
        watches = {name: enter(Lagwatch(folder, *flags, *more)) for name, more in SCOPES.items()}
        # So that the tail reads the records of their joining.
        watches["tail"].await_value(1, "lagwatch_offsets_topic_up")
        members = [enter(OddMember(kafka.brokers, name, "t", **ODD[name])) for name in ODD]
        for member in members:
            assert member.joined.wait(60), member.group
        yield SimpleNamespace(watches=watches, members=members)


@pytest.fixture(scope="module")
def stalled(world):
    """The same world from then on, once each lagwatch has had time to learn the commit rhythms."""
    for watch in world.watches.values():
        eventually(lambda watch=watch: watch.api("status")["watched_seconds"] > 10)
    for member in world.members:
        member.stalled = True
    return world


def groups_of(scope):
    named = [flag.removeprefix("--group=") for flag in SCOPES[scope] if "--group" in flag]
    return named or list(ODD)


def await_verdicts(watch, groups, *wanted):
    def others():
        views = {view["name"]: view for view in watch.api("groups")["groups"]}
        return {x: views.get(x) for x in groups if views.get(x, {}).get("verdict") not in wanted}

    eventually(lambda: not others(), 90, lambda: f"{others()}\n{watch.output()[-2000:]}", every=0.5)


def assert_sees(watch):
    assert watch.value("lagwatch_up") == 1
    assert [spot for spot in watch.api("status")["blind_spots"] if spot["blinding"]] == []
    assert "LagwatchBlind" not in watch.fired()


@pytest.mark.parametrize("scope", SCOPES)
def test_while_commits_keep_up_the_groups_are_healthy_and_named(world, scope):
    watch, groups = world.watches[scope], groups_of(scope)
    await_verdicts(watch, groups, "healthy")
    eventually(lambda: all(watch.group(name)["members"] for name in groups))
    flags = {
        name: [x["assignment_unreadable"] for x in watch.group(name)["members"]] for name in groups
    }
    assert flags == {name: [name in UNREADABLE] for name in groups}

    (spot,) = [x for x in watch.api("status")["blind_spots"] if x["feature"] == "assignments"]
    assert (spot["reason"], spot["blinding"]) == ("unreadable", False)
    # A long list is cut after its first few names.
    assert all(name in spot["message"] for name in {"a-byte", "a-node-client"} & set(groups))
    assert "plain" not in spot["message"]
    assert_sees(watch)
    assert watch.fired() == []


def test_the_page_says_that_an_assignment_cannot_be_read(world, tmp_path):
    page = f"http://127.0.0.1:{world.watches['tail'].port}/#/group/"
    with Browser(tmp_path) as browser:
        for name in ("a-byte", "plain"):
            browser.open(page + name)
            browser.await_text(world.watches["tail"].group(name)["members"][0]["client_id"])
            assert ("cannot be read" in browser.text()) == (name in UNREADABLE), browser.text()


def test_the_tail_reads_past_them(world):
    for scope in ("tail", "sidecar"):
        watch = world.watches[scope]
        watch.await_value(1, "lagwatch_offsets_topic_up")
        for name in groups_of(scope):
            eventually(lambda watch=watch, name=name: watch.group(name)["tailed"], what=name)


@pytest.mark.parametrize("scope", SCOPES)
def test_when_commits_stop_the_groups_are_stuck(stalled, scope):
    watch, groups = stalled.watches[scope], groups_of(scope)
    await_verdicts(watch, groups, "warning", "critical")
    alerts = watch.api("alerts?state=firing")["alerts"]
    found = sorted((alert["group"] or "", alert["name"]) for alert in alerts)
    assert found == sorted((name, "KafkaPartitionStuck") for name in groups)
    assert_sees(watch)


@pytest.mark.parametrize("scope", ["tail", "polling"])
def test_a_plain_group_beside_them_is_unharmed(stalled, scope):
    watch = stalled.watches[scope]
    await_verdicts(watch, ["plain"], "healthy")
    group = watch.group("plain")
    assert group["topics"][0]["partitions"][0]["owner"]["id"] == group["members"][0]["id"]
    assert "group=plain" not in watch.output()


@pytest.mark.parametrize("scope", ["tail", "polling"])
def test_a_nul_in_a_groups_name_neither_blinds_nor_harms_its_namesake(kafka, tmp_path, scope):
    """A C string ends at the NUL, so these look like a group that exists and one that does not."""
    stem = f"nul-{scope}"
    kafka.create(stem)
    kafka.produce(stem, 50)
    kafka.commit(stem, stem, {0: 10})
    flags = ["--brokers", kafka.brokers, f"--group=/(?s){stem}.*/", *FAST, *SCOPES[scope]]
    share = wire.assignment(stem, [0])
    with ExitStack() as stack:
        watch = stack.enter_context(Lagwatch(tmp_path, *flags))
        for name in (f"{stem}\0twin", f"{stem}-alone\0"):
            assert stack.enter_context(OddMember(kafka.brokers, name, stem, share)).joined.wait(60)
        for _ in range(10):
            watch.await_polls(2)
            assert_sees(watch)
            assert watch.value(COMMIT, consumergroup=stem) == 10
            assert watch.value("kafka_consumergroup_members", consumergroup=stem) == 0
