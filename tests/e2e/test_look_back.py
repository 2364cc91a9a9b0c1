"""Looking back where Kafka tells less than all. The scenario suite has the usual cases."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from confluent_kafka import Consumer, TopicPartition
from harness.clients import Behaviour, Member, Traffic
from harness.kafka import Kafka
from harness.lagwatch import FAST, WINDOW, Lagwatch
from harness.system import eventually

OFFSETS = "__consumer_offsets"
EAGER_CLEANER = {
    "offsets.topic.num.partitions": 1,
    "log.roll.ms": 1000,
    "log.cleaner.backoff.ms": 500,
    "log.cleaner.min.cleanable.ratio": 0.0001,
}


def commit_records(kafka, group):
    consumer = Consumer({"bootstrap.servers": kafka.brokers, "group.id": "never-joins"})
    consumer.assign([TopicPartition(OFFSETS, 0, 0)])
    keys = [message.key() or b"" for message in consumer.consume(100_000, 2)]
    consumer.close()
    return sum(key[:2] == b"\0\1" and group.encode() in key for key in keys)


@pytest.fixture(scope="module")
def compacted(tmp_path_factory):
    """One group is at work, and one has stopped, of whose commits only the last is left."""
    with (
        Kafka(tmp_path_factory.mktemp("kafka"), settings=EAGER_CLEANER) as kafka,
        Traffic(kafka.brokers) as traffic,
    ):
        kafka.create("orders")
        traffic.rates["orders"] = [10]
        with Member(kafka.brokers, Behaviour("working", ["orders"])):
            with Member(kafka.brokers, Behaviour("stopped", ["orders"])) as member:
                time.sleep(10)
                member.stop()
            eventually(lambda: commit_records(kafka, "stopped") == 1)
            time.sleep(WINDOW)
            yield kafka


@pytest.mark.parametrize(
    ("flags", "state"),
    [
        ([], "done"),
        (["--sidecar", "--group=stopped", "--group=working"], "done"),
        (["--offsets-topic=never"], "unread"),
    ],
    ids=["cluster", "sidecar", "polling"],
)
def test_a_stop_is_found_with_no_history_of_commits(compacted, tmp_path, flags, state):
    with Lagwatch(tmp_path, "--brokers", compacted.brokers, *FAST, *flags) as watch:
        watch.await_value(1, "lagwatch_alert", alert="KafkaGroupStopped", consumergroup="stopped")
        status = watch.api("status")
        assert status["watched_seconds"] < WINDOW / 2
        assert status["look_back"] == state
        watch.await_value(1, "lagwatch_group_info", consumergroup="working", verdict="healthy")
        assert watch.fired() == ["KafkaGroupStopped"]
        assert ("Rhythms, past rebalances" in watch.output()) == (state == "unread")


@pytest.mark.parametrize(("look_back", "state"), [("0", "off"), ("5s", "done")])
def test_a_group_that_stopped_before_the_look_back_is_dormant(
    compacted, tmp_path, look_back, state
):
    flags = ["--brokers", compacted.brokers, *FAST, f"--look-back={look_back}"]
    with Lagwatch(tmp_path, *flags) as watch:
        watch.await_value(1, "lagwatch_look_back_state", state=state)
        watch.await_polls(8)
        assert watch.group("stopped")["verdict"] == "dormant"
        assert (watch.value("lagwatch_look_back_bytes_total") > 0) == (state == "done")


def test_it_ends_though_groups_are_born_all_the_time(compacted, tmp_path):
    over = threading.Event()

    def give_birth():
        for number in itertools.count():
            compacted.commit_many([f"born-{number}"], "orders", {0: 0})
            if over.wait(0.1):
                return

    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        births = pool.submit(give_birth)
        stack.callback(over.set)
        watch = stack.enter_context(Lagwatch(tmp_path, "--brokers", compacted.brokers, *FAST))
        watch.await_polls(12)
        for _ in range(5):
            assert watch.api("status")["look_back"] == "done"
            watch.await_polls(1)
        assert not births.done()
