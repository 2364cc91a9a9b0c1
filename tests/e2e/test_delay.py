"""The two delays on real consumers, and the KEDA example's queries on a real Prometheus."""

import time
from collections import defaultdict
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import yaml
from harness.clients import Behaviour, Member, Traffic
from harness.lagwatch import FAST, WINDOW, Lagwatch
from harness.monitoring import Prometheus
from harness.system import ROOT, eventually

# A minute, and a commit every 90 s, at this window's scale.
OBJECTIVE = 60 * WINDOW / 300
RARE = 90 * WINDOW / 300
SICK = ("stuck", "hot", "looping", "slow")


@pytest.fixture(scope="module")
def run(kafka, tmp_path_factory):
    """Each group has two members on six partitions, so there is room for more."""
    folder = tmp_path_factory.mktemp("delay")
    with ExitStack() as stack:
        kafka.create("rare", *SICK, partitions=6)
        traffic = stack.enter_context(Traffic(kafka.brokers))
        traffic.rates = {name: [10] * 6 for name in ("rare", *SICK)}
        how = {name: Behaviour(name, [name]) for name in SICK}
        how["rare"] = Behaviour("rare", ["rare"], commit_every=RARE)
        for behaviour in [*how.values()] * 2:
            stack.enter_context(Member(kafka.brokers, behaviour))
        config = {"brokers": kafka.brokers, "cluster_name": "prod", "labels": {"team": "shop"}}
        watch = stack.enter_context(Lagwatch(folder, *FAST, config=config))
        prometheus = stack.enter_context(Prometheus(folder, [watch.url]))
        time.sleep(2 * WINDOW)
        how["stuck"].poison = (1, 0)
        how["hot"].partition_speed = 30
        traffic.rates["hot"] = [10, 90, 10, 10, 10, 10]
        how["looping"].heavy = (0, kafka.end_offset("looping") + 10, WINDOW + 3)
        how["slow"].speed = 15
        seen = defaultdict(list)
        for _ in range(8 * WINDOW):
            time.sleep(0.5)
            metrics = watch.metrics()
            for name in ("lag", "delay", "scalable_delay"):
                for labels, value in metrics.find(f"lagwatch_group_{name}_seconds"):
                    seen[labels["consumergroup"], name].append(value)
        for key, values in sorted(seen.items()):
            print(key, f"{len(values)} readings, most {max(values):.1f}, last {values[-1]:.1f}")
        yield SimpleNamespace(watch=watch, prometheus=prometheus, seen=seen)


def test_a_rare_committer_meets_an_objective_that_its_lag_misses(run):
    assert len(run.seen["rare", "delay"]) == 8 * WINDOW
    assert max(run.seen["rare", "lag"]) > OBJECTIVE
    assert max(run.seen["rare", "delay"]) < OBJECTIVE / 2


@pytest.mark.parametrize("group", ["stuck", "hot", "looping"])
def test_more_members_would_not_help(run, group):
    assert run.seen[group, "delay"][-1] > WINDOW
    scalable = run.seen[group, "scalable_delay"]
    assert max(scalable) < OBJECTIVE
    assert set(scalable[-4 * WINDOW :]) == {0}


def test_more_members_would_help_a_slow_group(run):
    scalable = run.seen["slow", "scalable_delay"]
    assert scalable[-1] > scalable[len(scalable) // 2] > OBJECTIVE
    assert scalable[-1] > run.seen["slow", "delay"][-1] / 2


def test_the_keda_example_scales_on_that_in_its_own_cluster(run):
    triggers = yaml.safe_load((ROOT / "deploy/keda.yaml").read_text())["spec"]["triggers"]

    def values(group, cluster="prod"):
        queries = [one["metadata"]["query"].replace("> 60", f"> {OBJECTIVE}") for one in triggers]
        results = [
            run.prometheus.query(q.replace("billing", group).replace("prod", cluster))
            for q in queries
        ]
        return [float(result[0]["value"][1]) if result else None for result in results]

    eventually(lambda: values("slow")[0] > OBJECTIVE)
    assert values("stuck") == [0, 2]
    assert values("rare")[1] == 0
    assert values("slow", "staging") == [None, 0]
    assert run.watch.value("lagwatch_group_labels", kafka_cluster="prod", team="shop") == 5
