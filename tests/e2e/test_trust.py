"""The tail of the offsets topic is believed only as far as it has seen."""

import statistics
import threading
import time
from contextlib import ExitStack
from datetime import datetime
from itertools import count, product

import pytest
from confluent_kafka.admin import NewPartitions
from harness import wire
from harness.clients import Behaviour, Member, Traffic
from harness.kafka import Kafka
from harness.lagwatch import FAST, Lagwatch
from harness.system import eventually

COMMIT, UP = "kafka_consumergroup_current_offset", "lagwatch_offsets_topic_up"
POLLS = "lagwatch_poll_duration_seconds_count"
OFFSETS = "__consumer_offsets"
# Java's hash of a letter is its code. None of these is on the same partition of 5 as of 16.
GROUPS = ["a", "b", "c", "d", "e", "f"]
# It takes a few polls to notice silence, to ask the coordinator, and to wait for the tail's answer.
MOST_POLLS_LATE = 10
SWEEP_POLLS = 30


def assert_no_lasting_false_lag(kafka, watches, polls):
    """For so many polls, each shows what had been committed MOST_POLLS_LATE polls before."""
    truths = {name: {} for name in watches}
    first = {}
    while any(max(truths[name], default=0) < first.get(name, 1) + polls for name in watches):
        truth = committed(kafka)
        for name, watch in watches.items():
            metrics = watch.metrics()
            poll = metrics.value(POLLS)
            first.setdefault(name, poll)
            truths[name].setdefault(poll, truth)
            old = [x for at, x in truths[name].items() if at <= poll - MOST_POLLS_LATE]
            for labels, shown in metrics.find(COMMIT) if old else []:
                assert shown >= old[-1][labels["consumergroup"]], (name, labels, watch.output())
        time.sleep(0.25)
    for name, by_poll in truths.items():
        before, *_, after = by_poll.values()
        assert all(after[group] > before[group] for group in GROUPS), name


def committed(kafka):
    """What the coordinator says of each group. It is -1 while that is loading."""
    topics = wire.array([wire.string("t") + wire.array([bytes(4)])])
    asks = [wire.request(wire.OFFSET_FETCH, 1, wire.string(group) + topics) for group in GROUPS]
    replies = wire.exchange(kafka.ports[1]["PLAINTEXT"], asks)
    offsets = (int.from_bytes(reply[-12:-4], signed=True) for reply in replies)
    return dict(zip(GROUPS, offsets, strict=True))


def shown_groups(*watches):
    found = (series for watch in watches for series in watch.metrics().find(COMMIT))
    return sorted(labels["consumergroup"] for labels, _ in found)


def assert_all_is_covered(watches):
    shards = [watch for name, watch in watches.items() if name.startswith("shard")]
    eventually(lambda: shown_groups(*shards) == GROUPS, 30, lambda: list(map(shown_groups, shards)))
    assert sum(bool(shown_groups(shard)) for shard in shards) > 1
    expected = {"whole": GROUPS, "old sidecar": ["a"], "new sidecar": ["b"]}
    assert {name: shown_groups(watches[name]) for name in expected} == expected
    assert {name: watch.fired() for name, watch in watches.items() if watch.fired()} == {}


def test_an_offsets_topic_that_grows_from_5_to_16_partitions(tmp_path):
    """A broker keeps to the old count until it restarts. Then each group moves."""
    assert all(ord(group) % 5 != ord(group) % 16 for group in GROUPS)
    with ExitStack() as stack:
        enter = stack.enter_context
        kafka = enter(Kafka(tmp_path))
        kafka.create("t")
        enter(Traffic(kafka.brokers)).rates["t"] = [50]
        for group in GROUPS:
            enter(Member(kafka.brokers, Behaviour(group, ["t"], {"session.timeout.ms": 10_000})))

        def start(*flags):
            usual = ["--brokers", kafka.brokers, "--interval=250ms", "--window=60s"]
            return enter(Lagwatch(tmp_path, *usual, *flags))

        watches = {"whole": start(), "old sidecar": start("--sidecar", "--group=a")}
        watches |= {f"shard {n}": start(f"--shard={n}/3") for n in range(2)}
        for watch in watches.values():
            watch.await_value(1, UP)
        eventually(lambda: watches["old sidecar"].group("a")["tailed"])

        kafka.admin.create_partitions([NewPartitions(OFFSETS, 16)])[OFFSETS].result()
        eventually(
            lambda: len(kafka.admin.list_topics(timeout=30).topics[OFFSETS].partitions) == 16
        )
        watches["shard 2"] = start("--shard=2/3")
        misled = watches["new sidecar"] = start("--sidecar", "--group=b")
        assert_no_lasting_false_lag(kafka, watches, SWEEP_POLLS + MOST_POLLS_LATE)
        assert_all_is_covered(watches)
        # It may find the right partition or give up, but it may not claim what it does not see.
        metrics = misled.metrics()
        if not metrics.value("lagwatch_offsets_topic_records_total"):
            assert (metrics.value(UP), misled.group("b")["tailed"]) == (0, False)
            (spot,) = misled.api("status")["blind_spots"]
            assert (spot["feature"], spot["blinding"]) == ("offsets_topic", False)
            assert "commits of b " in spot["message"]
        assert watches["whole"].value(UP) == 1

        before = committed(kafka)
        kafka.nodes[1].stop()
        kafka.start()
        eventually(lambda: all(new > before[group] for group, new in committed(kafka).items()), 90)
        # The broker also keeps each group on its old partition, where its member now expires.
        eventually(lambda: kafka.nodes[1].output().count("is now empty") >= len(GROUPS))
        for watch in watches.values():
            watch.await_value(1, "lagwatch_up")
        assert_no_lasting_false_lag(kafka, watches, SWEEP_POLLS + MOST_POLLS_LATE)
        assert_all_is_covered(watches)
        misled.await_value(1, UP)


# Seconds between commits. The first group outruns the tail, and is polled too. The second does not.
PACES = {"quick": 0.01, "steady": 0.6}


@pytest.fixture(scope="module")
def lockstep(kafka, tmp_path_factory):
    """Groups that commit each record before the next is written, so their lag is never over 1.

    Gives, by group, when each commit was sent and answered, and how two kinds of lagwatch showed it.
    """
    folder = tmp_path_factory.mktemp("lockstep")
    kafka.create(*PACES)
    for name in PACES:
        kafka.commit(name, name, {0: 0})
    times, stopped = {name: {} for name in PACES}, threading.Event()
    views = {(name, mode): {} for name in PACES for mode in ("auto", "never")}

    def work(name):
        port = kafka.ports[1]["PLAINTEXT"]
        for offset in count(1):
            wire.exchange(port, [wire.produce(name, [wire.record_batch(1)])])
            sent = time.time()
            wire.exchange(port, [wire.commit(name, [wire.topic_offsets(name, {0: offset})])])
            times[name][offset] = (sent, time.time())
            if stopped.wait(PACES[name]):
                return

    def sample():
        for (mode, watch), name in product(watches, PACES):
            view = watch.group(name)
            if view["topics"] and view["tailed"] == (mode == "auto"):
                views[name, mode][watch.port, view["at"]] = view
        return min(map(len, views.values())) >= 32

    with ExitStack() as stack:
        for name in PACES:
            writer = threading.Thread(target=work, args=[name])
            writer.start()
            stack.callback(writer.join)
        stack.callback(stopped.set)
        # The tail's fetches wait for a twentieth of the interval.
        flags = ["--brokers", kafka.brokers, "--group=/quick|steady/", "--interval=5s"]
        watches = [
            (mode, stack.enter_context(Lagwatch(folder, *flags, f"--offsets-topic={mode}")))
            for mode in ["auto", "never"] * 4
        ]
        eventually(sample, 120, every=1)
    return times, {key: list(by_poll.values()) for key, by_poll in views.items()}


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


def test_the_tail_gives_each_commit_its_true_time(lockstep):
    times, views = lockstep
    errors = []
    for view in views["steady", "auto"]:
        partition = view["topics"][0]["partitions"][0]
        if partition["committed_at"]:
            sent, answered = times["steady"][partition["committed_offset"]]
            at = seconds_of(partition["committed_at"])
            errors.append(max(0, sent - at, at - answered))
    assert statistics.median(errors) < 0.005, errors


@pytest.mark.parametrize("name", PACES)
def test_no_commit_is_missing_from_before_the_time_of_reading(lockstep, name):
    times, views = lockstep
    missed = []
    for view in views[name, "auto"]:
        offset = view["topics"][0]["partitions"][0]["committed_offset"]
        read_at = seconds_of(view["commits_read_at"])
        missed.append(any(n > offset and done < read_at for n, (_, done) in times[name].items()))
    # A busy machine can hold a fetch up for longer than any allowance. Stamping the steady group's
    # commits with the time of the poll would miss one in a fifth of them.
    assert statistics.mean(missed) < 0.1, missed


def test_the_tail_shows_no_more_lag_than_there_was(lockstep):
    """Polling is the yardstick, since records also arrive between its two readings."""
    lags = {
        mode: sorted(view["lag"] for view in lockstep[1]["quick", mode])
        for mode in ("auto", "never")
    }
    # The upper quartile, since the commits of a tail's first polls are still from polling.
    tailed, polled = (statistics.quantiles(lags[mode])[-1] for mode in ("auto", "never"))
    assert tailed <= polled + 3, str(lags)


def test_a_tail_that_cannot_start_says_why_and_polling_carries_on(kafka, tmp_path):
    kafka.create("small")
    kafka.produce("small", 9)
    kafka.commit("small", "small", {0: 2})
    # Too small for the tail's fetches, and enough for all else.
    limits = {"receive.message.max.bytes": "200000", "fetch.max.bytes": "100000"}
    config = {"group": "small", "kafka": limits | {"message.max.bytes": "100000"}}
    with Lagwatch(tmp_path, "--brokers", kafka.brokers, *FAST, config=config) as watch:
        watch.await_value(1, "lagwatch_offsets_topic_state", state="failing")
        (spot,) = watch.api("status")["blind_spots"]
        assert (spot["feature"], spot["blinding"]) == ("offsets_topic", False)
        assert "receive.message.max.bytes" in spot["message"]
        eventually(lambda: "receive.message.max.bytes" in watch.output())
        kafka.commit("small", "small", {0: 5})
        watch.await_value(4, "kafka_consumergroup_lag")
