"""Real streams-protocol applications and share consumers. They have a run of their own."""

import itertools
from collections.abc import Callable
from functools import partial

from harness.lagwatch import WINDOW

from scenarios.sick import CRITICAL, INFO, OUTAGE, STOPPED, WARNING, growing, loop, stuck
from scenarios.stage import Expected, Scenario, Stage, scenario

KINDS: list[Scenario] = []
streams = partial(scenario, suite=KINDS, kind="streams")
share = partial(scenario, suite=KINDS, kind="share")

COUNTS = {"counts": True}
TWO_THREADS = {"num.stream.threads": 2}


def discarded(cause: str, severities: tuple[str, ...], holds: bool = True) -> Expected:
    return Expected("KafkaRecordsDiscarded", cause, 1, severities, holds)


def roll_out_twice(stage: Stage, start: Callable[[str, int], None]) -> None:
    stage.rate(5)
    pods = [0, 1]
    for pod in pods:
        start(stage.name, pod)
    stage.settle()
    for pod in range(2, 6):
        stage.apps.close(stage.name, pods.pop(0))
        stage.wait(1)
        start(stage.name, pod)
        pods.append(pod)
        stage.wait(WINDOW / 2 if pod % 2 == 0 else 2 * WINDOW)


@streams()
def streams_rolling_restart(stage: Stage) -> None:
    roll_out_twice(stage, partial(stage.apps.streams, options=TWO_THREADS))


@streams()
def streams_scale_out_with_state(stage: Stage) -> None:
    stage.rate(5)
    stage.apps.configure(stage.name, "streams.num.standby.replicas", 1)
    stage.apps.streams(stage.name, 0, COUNTS)
    stage.settle()
    for pod in (1, 2):
        stage.apps.streams(stage.name, pod, COUNTS)
        stage.wait(WINDOW)


@streams()
def streams_exactly_once(stage: Stage) -> None:
    stage.rate(5)
    stage.apps.streams(stage.name, 0, COUNTS | {"processing.guarantee": "exactly_once_v2"})


@streams(STOPPED)
def streams_stopped(stage: Stage) -> None:
    stage.rate(5)
    stage.apps.streams(stage.name, 0, TWO_THREADS)
    stage.settle(2)
    stage.apps.close(stage.name)


@streams(growing("slow_consumers"))
def streams_too_slow(stage: Stage) -> None:
    stage.rate(10)
    # It takes its partitions in turn, a fetch at a time, so a fetch is scaled with the window.
    stage.apps.streams(stage.name, 0, {"max.poll.records": 20, "max.partition.fetch.bytes": 1000})
    stage.settle(2)
    stage.apps.behave(stage.name, millis=50)


# With its members hidden, a group that hangs or loops looks like one that has stopped.
@streams(stuck("poll_timeout"), polled=STOPPED)
def streams_hung_handler(stage: Stage) -> None:
    stage.rate(5)
    stage.apps.streams(stage.name)
    stage.settle(2)
    stage.apps.behave(stage.name, hang=True)


@streams(loop("member_restarts", OUTAGE), polled=STOPPED, partitions=1)
def streams_thread_keeps_dying(stage: Stage) -> None:
    stage.rate(5)
    stage.apps.streams(stage.name)
    stage.settle(2)
    stage.send(b"poison")


@share()
def share_rolling_restart(stage: Stage) -> None:
    roll_out_twice(stage, stage.apps.share)


@share(partitions=2)
def share_more_members_than_partitions(stage: Stage) -> None:
    stage.rate(10)
    for pod in range(5):
        stage.apps.share(stage.name, pod)


@share(partitions=1)
def share_exactly_once_input(stage: Stage) -> None:
    """Kafka archives each marker, so half of all offsets look rejected."""
    stage.apps.share(stage.name, 0)
    producer = stage.transactional()
    for _ in itertools.count():
        producer.begin_transaction()
        producer.produce(stage.name, b"x")
        producer.commit_transaction(60)
        stage.wait(0.5)


@share(partitions=2)
def share_starts_at_the_end(stage: Stage) -> None:
    stage.fill(500)
    stage.rate(5, 0)
    stage.apps.share(stage.name)


@share(STOPPED)
def share_stopped(stage: Stage) -> None:
    stage.rate(5)
    stage.apps.share(stage.name)
    stage.settle(2)
    stage.apps.close(stage.name)


@share(growing("slow_consumers"), partitions=2)
def share_too_slow(stage: Stage) -> None:
    stage.rate(20)
    stage.apps.configure(stage.name, "share.record.lock.duration.ms", WINDOW * 1000)
    stage.apps.share(stage.name, 0, {"max.poll.records": 10})
    stage.settle(2)
    stage.apps.behave(stage.name, millis=50)


@share(Expected("KafkaPartitionStuck", "poll_timeout", OUTAGE, CRITICAL))
def share_hung_handler(stage: Stage) -> None:
    stage.rate(5)
    stage.apps.share(stage.name)
    stage.settle(2)
    stage.apps.behave(stage.name, hang=True)


@share(discarded("delivery_limit", INFO, holds=False))
def share_one_record_to_its_limit(stage: Stage) -> None:
    stage.rate(5)
    stage.apps.share(stage.name)
    stage.settle(2)
    stage.send(b"poison")


@share(discarded("rejected", WARNING))
def share_every_record_rejected(stage: Stage) -> None:
    stage.rate(5)
    stage.apps.share(stage.name)
    stage.settle(2)
    stage.apps.behave(stage.name, reject=True)
