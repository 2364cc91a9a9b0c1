"""`make test-peer`: the real kafka_exporter and lagwatch, side by side on a quiet cluster."""

import pytest
from harness.clients import Behaviour, Member
from harness.lagwatch import Lagwatch, Metrics, fetch
from harness.system import Process, eventually, free_port


def series_of(metrics):
    return {
        (name, labels): value
        for name, family in metrics.series.items()
        if name.startswith("kafka_") and name != "kafka_exporter_build_info"
        for labels, value in family.items()
    }


@pytest.mark.parametrize(
    "flags", [[], ["--kafka.labels=env=prod", "--topic.filter=ful", "--group.exclude=some"]]
)
def test_the_same_series_and_values_but_for_the_sentinels(kafka, tmp_path, flags):
    if not flags:
        kafka.create("full", "partly", partitions=3)
        for partition in range(3):
            kafka.produce("full", 10 + partition, partition)
        kafka.purge("full", {0: 2})
        kafka.commit("all", "full", {0: 3, 1: 4, 2: 5})
        kafka.commit("some", "partly", {0: 0})
    flags, port = [f"--kafka.server={kafka.brokers}", *flags], free_port()
    with (
        Member(kafka.brokers, Behaviour("live", ["full"])) as member,
        Process(
            ["kafka_exporter", *flags, f"--web.listen-address=127.0.0.1:{port}"],
            tmp_path / "peer.log",
        ),
        Lagwatch(tmp_path, *flags, "--interval=500ms") as watch,
    ):
        watch.await_value(0, "kafka_consumergroup_lag_sum", consumergroup="live")
        watch.await_value(1, "kafka_consumergroup_members", consumergroup="live")

        def differences():
            theirs = series_of(Metrics(fetch(f"http://127.0.0.1:{port}/metrics").decode()))
            ours = series_of(watch.metrics())
            assert len(ours) > 25
            # kafka_exporter writes -1 for a partition with no commit, and adds those into a sum.
            theirs = {key: max(value, 0) for key, value in theirs.items() if value != -1}
            return set(ours.items()) ^ set(theirs.items())

        eventually(lambda: not differences(), 20, differences)
        member.stop()
