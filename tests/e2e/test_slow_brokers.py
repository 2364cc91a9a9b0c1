"""A slow broker makes facts late, never absent.

Default settings take minutes, so the cases run side by side against one broker. Each has a link,
a topic and a lagwatch of its own.
"""

import functools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from harness.clients import Behaviour, Member
from harness.kafka import Kafka
from harness.lagwatch import FAST, Lagwatch
from harness.link import LIST_OFFSETS, METADATA, OFFSET_FETCH, Counts, Mode
from harness.system import eventually

LAG, AGE = "kafka_consumergroup_lag", "lagwatch_fact_age_seconds"
FACTS = {"metadata", "commits", "members", "end_offsets"}
CROWD = 1000
# Longer than the 3.5 default intervals for which a fact is carried, whatever its broker does.
HOLD = 45
PATIENCE = 240
CASES = {}


def case(*variants):
    """A variant is one of tail, polling and sidecar, and then maybe `fast` and `cold`."""

    def register(play):
        for variant in variants:
            CASES[f"{play.__name__}-{variant}".replace("_", "-")] = play, variant.split("-")
        return play

    return register


def slow_spots(watch):
    spots = watch.api("status")["blind_spots"]
    return [spot for spot in spots if (spot["feature"], spot["reason"]) == ("broker", "slow")]


class Run(ExitStack):
    def __init__(self, kafka, folder, name, listener):
        super().__init__()
        self.kafka, self.folder, self.name = kafka, folder, name
        self.link, self.variant = kafka.links[listener][1], CASES[name][1]
        self.ages = {}  # The greatest of each fact.

    def play(self):
        with self:
            CASES[self.name][0](self)

    def start(self, pattern, one_group):
        flags = ["--brokers", self.link.address, *FAST * ("fast" in self.variant)]
        flags += {
            "tail": ["--group", pattern],
            "polling": ["--group", pattern, "--offsets-topic", "never"],
            "sidecar": ["--group", one_group, "--sidecar"],
        }[self.variant[0]]
        self.watch = self.enter_context(Lagwatch(self.folder, *flags))

    def start_with_lag_of_7(self, mode):
        """A cold lagwatch never sees the link in any other mode."""
        self.kafka.create(self.name)
        self.kafka.produce(self.name, 3)
        self.how = Behaviour(self.name, [self.name], {"session.timeout.ms": 60_000})
        self.how.poison = (0, 3)
        self.enter_context(Member(self.kafka.brokers, self.how))
        eventually(lambda: self.kafka.has_commits(self.name), PATIENCE)
        self.kafka.produce(self.name, 7)
        if "cold" in self.variant:
            self.link.mode = mode
        self.start(f"/({self.name})/", self.name)
        self.until(lambda seen: seen.value(LAG) == 7 and self.has_tail(seen))
        self.link.mode, self.link.counts = mode, Counts()

    def has_tail(self, seen):
        return seen.value("lagwatch_offsets_topic_up") == ("polling" not in self.variant)

    def until(self, done, always=lambda seen: True):
        def probe():
            seen = self.watch.metrics()
            for labels, age in seen.find(AGE):
                self.ages[labels["fact"]] = max(age, self.ages.get(labels["fact"], 0))
            assert always(seen), self.story(seen)
            return done(seen)

        eventually(probe, PATIENCE, lambda: self.story(self.watch.metrics()), every=1)

    def story(self, seen):
        names = ["lagwatch_up", AGE, "lagwatch_blind_spots", "lagwatch_collector_errors_total"]
        lags = [lag for _, lag in seen.find(LAG)]
        lines = [f"{len(lags)} lags: {set(lags)}", *(f"{x} {seen.find(x)}" for x in names)]
        return "\n".join([*lines, str(self.link.counts), self.watch.output()[-3000:]])

    def follow_lag(self):
        """The lag is never absent or wrong while the end moves, and then the commit."""

        def one_of(*lags):
            return lambda seen: seen.value("lagwatch_up") == 1 and seen.value(LAG) in lags

        end = time.monotonic() + HOLD
        self.kafka.produce(self.name, 5)
        # A late commit is set against the end at its own time, which is interpolated.
        self.until(one_of(12), always=one_of(*range(7, 13)))
        self.how.poison = (0, 16)
        self.kafka.produce(self.name, 1)
        self.until(one_of(0), always=one_of(12, 13, 0))
        self.until(lambda _: time.monotonic() > end, always=one_of(0))
        assert self.watch.value("kafka_consumergroup_members") == 1
        assert self.ages.keys() == FACTS
        assert "LagwatchBlind" not in self.watch.fired(), self.watch.output()

    def says_slow(self):
        (spot,) = eventually(lambda: slow_spots(self.watch), PATIENCE, self.watch.output)
        assert spot["subject"] == "broker 1"
        assert "Broker 1 " in spot["message"] and "late" in spot["message"]
        assert not spot["blinding"] or "fast" in self.variant

    def asked_sparingly(self):
        counts = self.link.counts
        # At 40 ms each, 64 requests hold up the next for a quarter of a default interval.
        assert 0 < counts.most_outstanding <= 64, counts
        # On a new connection, librdkafka asks for metadata by itself.
        assert counts.repeats <= Counter({METADATA: counts.connections}), counts


@case("tail", "polling", "sidecar")
def a_crowd_at_40_ms_a_request(run):
    run.kafka.create(run.name)
    run.kafka.produce(run.name, 10)
    groups = [f"{run.name}-{n}" for n in range(1 if "sidecar" in run.variant else CROWD)]
    run.kafka.commit_many(groups, run.name, {0: 3})
    run.link.mode, began = Mode(service=0.04), time.monotonic()
    run.start(f"/{run.name}-.*/", groups[0])

    def all_have(*lags):
        return lambda seen: sum(lag in lags for _, lag in seen.find(LAG)) == len(groups)

    # The first to be read is the first to be read again.
    first = eventually(lambda: run.watch.metrics().find(LAG), PATIENCE, run.watch.output)
    mover = first[0][0]["consumergroup"]
    run.kafka.commit(mover, run.name, {0: 9})
    run.kafka.produce(run.name, 5)
    run.until(all_have(*range(1, 13)))
    end = time.monotonic() + HOLD
    run.until(
        lambda seen: (
            all_have(12, 6)(seen)
            and seen.value(LAG, consumergroup=mover) == 6
            and run.has_tail(seen)
            and time.monotonic() > end
        ),
        always=all_have(*range(1, 13)),
    )
    run.asked_sparingly()
    if "polling" in run.variant:
        run.says_slow()
        assert run.ages["commits"] >= 0.04 * (CROWD - 1)
        # It leaves the broker some rest.
        assert 0.04 * run.link.counts.requests[OFFSET_FETCH] < 0.8 * (time.monotonic() - began)


@case("tail", "polling", "sidecar", "tail-cold", "sidecar-cold", "polling-fast-cold")
def every_reply_3_s_late(run):
    run.start_with_lag_of_7(Mode(delay=3))
    run.follow_lag()
    run.until(run.has_tail)
    run.says_slow()
    assert run.ages["end_offsets"] >= 3
    run.asked_sparingly()
    run.link.mode = Mode()
    run.until(lambda seen: not seen.find("lagwatch_blind_spots"))


@case("tail", "polling", "sidecar")
def one_metadata_reply_takes_2_1_s(run):
    run.start_with_lag_of_7(Mode(service_of_next={METADATA: 2.1}))
    run.follow_lag()
    assert not run.link.mode.service_of_next
    run.until(lambda seen: not seen.find("lagwatch_blind_spots"))
    run.asked_sparingly()


@case("tail", "polling", "sidecar", "tail-cold", "tail-fast-cold")
def every_metadata_reply_takes_2_1_s(run):
    run.start_with_lag_of_7(Mode(service_of={METADATA: 2.1}))
    run.follow_lag()
    assert run.link.counts.requests[METADATA] > 1
    run.asked_sparingly()


@case("tail-fast")
def slowness_comes_and_goes(run):
    """A quick answer about one fact does not outdate another that came slowly."""
    run.start_with_lag_of_7(Mode())
    for mode in [Mode(delay=3), Mode()] * 4:
        run.link.mode, end = mode, time.monotonic() + (4 if mode == Mode() else 11)
        while time.monotonic() < end:
            seen = run.watch.metrics()
            assert seen.value(LAG) == 7, run.story(seen)
            assert seen.value("kafka_consumergroup_members") == 1, run.story(seen)
            time.sleep(0.25)


@case("tail", "sidecar")
def a_narrow_link(run):
    # The list of the crowds' groups alone takes more than an interval.
    run.start_with_lag_of_7(Mode(bytes_per_second=10_000))
    run.follow_lag()
    run.asked_sparingly()


@case("tail-fast", "polling-fast", "sidecar-fast")
def a_half_open_link_heals(run):
    run.start_with_lag_of_7(Mode(half_open=True))
    run.until(lambda seen: seen.value("lagwatch_up") == 0 and seen.value(LAG) is None)
    assert any(spot["blinding"] for spot in run.watch.api("status")["blind_spots"])
    run.kafka.produce(run.name, 5)
    run.link.mode = Mode()
    run.until(
        lambda seen: (
            seen.value(LAG) == 12 and run.has_tail(seen) and not seen.find("lagwatch_blind_spots")
        ),
        always=lambda seen: seen.value(LAG) in (None, 12),
    )
    assert run.link.counts.most_outstanding <= 64


@pytest.fixture(scope="class")
def runs(request, tmp_path_factory):
    """Starts all of the cases that were selected."""
    items = [item for item in request.session.items if item.cls is request.cls]
    listeners = {item.callspec.params["name"]: f"LINK{n}" for n, item in enumerate(items)}
    folder = tmp_path_factory.mktemp("slow")
    with (
        Kafka(folder, links=[*listeners.values()], settings={"num.network.threads": 1}) as kafka,
        ThreadPoolExecutor(len(listeners)) as pool,
    ):
        yield {x: pool.submit(Run(kafka, folder, x, link).play) for x, link in listeners.items()}


class TestOneBroker:
    @pytest.mark.parametrize("name", CASES)
    def test_facts_are_late_and_never_absent(self, runs, name):
        runs[name].result()


def test_one_slow_broker_of_three_holds_back_only_its_own(tmp_path):
    with ExitStack() as stack:
        kafka = stack.enter_context(Kafka(tmp_path, 3, links=["TAIL", "POLLING"]))
        kafka.create("t", partitions=3, replicas=[[1], [2], [3]])
        # By Kafka's hash, these are one to each of the five offsets partitions.
        groups = [f"g{number}" for number in range(5)]
        kafka.commit_many(groups, "t", {0: 0, 1: 0, 2: 0})
        watches = [
            stack.enter_context(Lagwatch(tmp_path, "--brokers", kafka.address(link), *FAST, *more))
            for link, more in [("TAIL", []), ("POLLING", ["--offsets-topic", "never"])]
        ]
        for watch in watches:
            eventually(lambda watch=watch: len(watch.metrics().find(LAG)) == 15)
        quick = next(group for group in groups if watches[0].group(group)["coordinator"] != 3)
        slow = [links[3] for links in kafka.links.values()]
        for link in slow:
            link.mode = Mode(service=1.5)
        for watch in watches:
            eventually(functools.partial(slow_spots, watch), 120, watch.output)

        def shows(watch, step):
            seen = watch.metrics()
            assert len(seen.find(LAG)) == 15, watch.output()
            own = {"consumergroup": quick, "partition": 0}
            commit = seen.value("kafka_consumergroup_current_offset", **own)
            return (commit, seen.value(LAG, **own)) == (step, step)

        # Each step takes a new reading of a commit and of an end, both from quick brokers.
        steps = 12
        for link in slow:
            link.counts = Counts()
        for step in range(1, steps + 1):
            kafka.produce("t", 2)
            kafka.commit(quick, "t", {0: step})
            for watch in watches:
                eventually(functools.partial(shows, watch, step), 120, watch.output, every=0.1)
        for link, watch in zip(slow, watches, strict=True):
            # Had the polls waited for the slow broker, it would have been asked in every step.
            assert link.counts.requests[LIST_OFFSETS] < steps, link.counts
            assert [spot["subject"] for spot in slow_spots(watch)] == ["broker 3"]
        kafka.produce("t", 4, partition=2)
        for watch in watches:
            watch.await_value(4, LAG, consumergroup=quick, partition=2)
