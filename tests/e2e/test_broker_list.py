"""The list of brokers, as they leave, join and move. A sidecar reads it in a way of its own."""

from contextlib import ExitStack

from harness.kafka import Kafka
from harness.lagwatch import FAST, Lagwatch
from harness.link import Mode
from harness.system import eventually, free_port

LAG = "kafka_consumergroup_lag"


def test_a_reply_that_lists_no_broker_is_outlived(tmp_path):
    groups = ("/g/", "g", "later")
    with ExitStack() as stack:
        kafka = stack.enter_context(Kafka(tmp_path, 3, links=["LINK"]))
        kafka.create("t")
        kafka.produce("t", 5)
        kafka.commit("g", "t", {0: 1})
        flags = ["--brokers", kafka.address("LINK"), *FAST]
        # So that the tail's client, too, asks for metadata often.
        flags += ["-X", "topic.metadata.refresh.interval.ms=500"]
        watches = [stack.enter_context(Lagwatch(tmp_path, *flags, "--group", x)) for x in groups]
        for watch in watches:
            watch.await_value(1, "lagwatch_up")
            watch.await_polls(3)

        # Whether librdkafka recovers by itself depends on which of its connections are up.
        for offset in range(2, 5):
            for link in kafka.links["LINK"].values():
                link.mode = Mode(brokerless=True)
            for watch in watches:
                watch.await_value(0, "lagwatch_up")
            for link in kafka.links["LINK"].values():
                link.mode = Mode()
            for group in ("g", "later"):
                kafka.commit(group, "t", {0: offset})
            for watch in watches:
                watch.await_value(5 - offset, LAG)
                watch.await_value(1, "lagwatch_up")
                watch.await_value(1, "lagwatch_offsets_topic_up")


def test_a_sidecar_follows_brokers_that_join_leave_and_move(tmp_path):
    with Kafka(tmp_path, 3, settings={"offsets.topic.replication.factor": 1}) as kafka:

        def await_listed(*nodes):
            def listed():
                return {x["id"]: x["address"] for x, _ in watch.metrics().find("kafka_broker_info")}

            true = {str(node): f"127.0.0.1:{kafka.ports[node]['PLAINTEXT']}" for node in nodes}
            eventually(lambda: listed() == true, 90, lambda: f"{listed()} is not {true}")

        def move(node):
            kafka.ports[node]["PLAINTEXT"] = free_port()
            kafka.launch(node)

        kafka.create("t", replicas=[[1]])
        # So that it holds no part of any topic.
        kafka.nodes[3].stop()
        kafka.ids = range(1, 3)
        kafka.commit("g", "t", {0: 0})
        kafka.ids = range(1, 4)
        with Lagwatch(tmp_path, "--brokers", kafka.brokers, "--group=g", *FAST) as watch:
            watch.await_value(0, LAG)
            await_listed(1, 2)
            move(3)
            await_listed(1, 2, 3)
            kafka.nodes[2].stop()
            await_listed(1, 3)
            move(2)
            await_listed(1, 2, 3)
            kafka.produce("t", 4)
            watch.await_value(4, LAG)
