"""Faults. Those that do not call `settle` are there before lagwatch starts."""

import time

from confluent_kafka.admin import NewPartitions
from harness.clients import Traffic, slow_record
from harness.lagwatch import WINDOW

from scenarios.stage import PROTOCOLS, Expected, Stage, scenario

# The guarantees, in windows: for records that wait with no progress, and for a rising delay.
OUTAGE = 2.5
DECLINE = 3
INFO, WARNING, CRITICAL = ("info",), ("warning",), ("critical",)
ALL = list(PROTOCOLS)
AWAY = {"expect": "intermittent"}
STOPPED = Expected("KafkaGroupStopped", "no_members", OUTAGE)
# Longer than the poll interval and a session together, so that even a static member is evicted,
# and is away for long enough that polling sees it.
OVERRUN = slow_record(WINDOW + 5)


def growing(cause: str) -> Expected:
    return Expected("KafkaLagGrowing", cause, DECLINE)


def hot(cause: str) -> Expected:
    return Expected("KafkaHotPartition", cause, DECLINE)


def stuck(cause: str) -> Expected:
    return Expected("KafkaPartitionStuck", cause, OUTAGE, CRITICAL)


def loop(cause: str, within: float) -> Expected:
    """One that stops no partition is due at its fourth departure, and gets half a window more."""
    return Expected("KafkaConsumerRebalanceLoop", cause, within)


@scenario(growing("slow_consumers"))
def slow_at_85_percent(stage: Stage) -> None:
    # On a busy machine the shared producer falls behind by more than this margin.
    stage.traffic = stage.enter_context(Traffic(stage.kafka.brokers))
    stage.rate(50)
    member = stage.join()
    stage.settle(2)
    member.how.speed = 170


@scenario(growing("slow_consumers"), ["kip848"])
def slow_from_the_start(stage: Stage) -> None:
    stage.rate(20)
    stage.join(0, speed=20)
    stage.join(1, speed=20)


@scenario(growing("input_surge"))
def input_surge(stage: Stage) -> None:
    stage.rate(10)
    stage.join(speed=80)
    stage.settle(2)
    stage.rate(40)


@scenario(growing("fewer_members"))
def members_lost(stage: Stage) -> None:
    stage.rate(20)
    members = [stage.join(pod, speed=55) for pod in (0, 1)]
    stage.settle(2)
    members[1].stop()


@scenario(hot("skewed_input"), partitions=2)
def hot_key(stage: Stage) -> None:
    stage.rate(10)
    stage.join(0, speed=40)
    stage.join(1, speed=40)
    stage.settle()
    stage.rate(10, 80)


@scenario(hot("slow_member"))
def slow_member(stage: Stage) -> None:
    stage.rate(20)
    stage.join(0)
    stage.join(1, speed=16)


@scenario(stuck("poison_record"))
def poison_record(stage: Stage) -> None:
    stage.rate(10)
    stage.join(poison=(2, 20))


@scenario(stuck("no_commit"), ["kip848"])
def poison_first_record(stage: Stage) -> None:
    stage.rate(10)
    stage.join(poison=(1, 0))


@scenario(stuck("hung_handler"))
def never_acknowledges(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join()
    stage.settle()
    member.how.stalled = True


@scenario(stuck("member_stalled"))
def one_member_stalls(stage: Stage) -> None:
    stage.rate(10)
    stage.join(0)
    member = stage.join(1)
    stage.settle()
    member.how.stalled = True


@scenario(stuck("poll_timeout"), ["eager", "kip848"])
def only_member_hangs(stage: Stage) -> None:
    """It is evicted after a window, and nobody is there to take over."""
    stage.rate(10)
    member = stage.join()
    stage.settle()
    member.how.hung = True


@scenario(
    Expected("KafkaMemberHung", "poll_timeout", OUTAGE, WARNING, holds=False), ["eager", "kip848"]
)
def one_member_hangs(stage: Stage) -> None:
    """It is evicted after a window, and the other takes over and catches up."""
    stage.join(1)
    only_member_hangs(stage)


@scenario(stuck("no_owner"))
def one_topics_reader_exits(stage: Stage) -> None:
    other = stage.name + "-too"
    stage.kafka.create(other, partitions=4)
    stage.rate(10)
    stage.rate(10, topic=other)
    stage.join(0, topics=[other])
    member = stage.join(1)
    stage.settle()
    member.stop()


@scenario(stuck("no_owner"), partitions=2)
def new_partitions_go_unnoticed(stage: Stage) -> None:
    """The consumer does not refresh its metadata within the run."""
    stage.rate(10)
    stage.join()
    stage.settle()
    for added in stage.kafka.admin.create_partitions([NewPartitions(stage.name, 4)]).values():
        added.result()
    stage.wait(1)
    # Only a new producer knows of them.
    stage.enter_context(Traffic(stage.kafka.brokers)).rates[stage.name] = [0, 0, 10, 10]
    stage.fault_at = time.time()


@scenario(stuck("rewind_loop"), partitions=1, true_info=["KafkaOffsetsRewound"])
def rewinds_to_a_checkpoint(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join(speed=40)
    stage.settle()
    end = stage.kafka.end_offset(stage.name)
    member.how.rewind = (end + 5, end - 150)


@scenario(STOPPED, ["eager", "kip848"])
def every_member_dies(stage: Stage) -> None:
    stage.rate(10)
    victim = stage.spawn(0)
    stage.settle()
    victim.kill()


@scenario(STOPPED, override={"expect": "always"})
def stopped_before_the_start(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join()
    stage.await_commit()
    member.stop()


@scenario(loop("poll_timeout", OUTAGE), ALL)
def poll_overrun(stage: Stage) -> None:
    stage.rate(10)
    members = [stage.spawn(pod) for pod in (0, 1)]
    stage.settle()
    stage.send(OVERRUN)
    stage.supervise(members, 0)


@scenario(loop("poll_timeout", OUTAGE), name="java-poll-overrun-eager", java="classic")
@scenario(loop("poll_timeout", OUTAGE), name="java-poll-overrun-kip848", java="consumer")
def java_poll_overrun(stage: Stage) -> None:
    stage.rate(10)
    stage.settle()
    stage.send(OVERRUN)


@scenario(loop("session_timeout", 3.1), ["eager", "cooperative", "kip848"])
@scenario(loop("session_timeout", 4.1), ["static"])
def crash_loop(stage: Stage) -> None:
    stage.rate(10)
    stage.join(0)
    victim = stage.spawn(1)
    stage.settle()
    while True:
        victim.kill()
        # A static member that is back within its session causes no rebalance.
        stage.wait(6 if stage.case.protocol == "static" else 1)
        victim = stage.spawn(1)
        stage.wait(11)


@scenario(loop("member_restarts", 3.5), ALL)
def restart_loop(stage: Stage) -> None:
    stage.rate(10)
    # Static members are given a session that outlasts a restart. The rest commit more slowly than
    # the clients' own delays vary, or polling could take such a delay for a lost session.
    session, commit_every = (12, 0.5) if stage.case.protocol == "static" else (0, 1.5)
    stage.join(0, commit_every=commit_every)
    while True:
        member = stage.join(1, session=session, commit_every=commit_every)
        stage.wait(7)
        member.stop()
        stage.wait(4)


@scenario(loop("same_members", OUTAGE), ALL)
def resubscribes(stage: Stage) -> None:
    """To a second topic and back, again and again. Polling sees its assignment change."""
    other = stage.name + "-too"
    stage.kafka.create(other)
    stage.rate(10)
    stage.join(0, topics=[stage.name, other], resubscribe_every=3)


@scenario(loop("duplicate_instance_id", OUTAGE), ["static"])
def shared_instance_id(stage: Stage) -> None:
    stage.rate(10)
    stage.supervise([stage.spawn(0, commit_every=0.2) for _ in range(2)], 4)


@scenario(
    Expected("KafkaConsumerRebalanceStuck", "busy_member", OUTAGE, CRITICAL),
    ["eager", "cooperative", "kip848"],
)
def endless_rebalance(stage: Stage) -> None:
    """The application has raised its poll interval to an hour, so the hung member stays."""
    stage.rate(10)
    member = stage.join(0, poll_timeout=12 * WINDOW)
    stage.settle()
    member.how.hung = True
    stage.wait(1)
    stage.join(1, poll_timeout=12 * WINDOW)


@scenario(
    Expected("KafkaLagHigh", "max_delay", 1.5),
    override={"rules": {"KafkaLagHigh": {"max_delay": "5s"}}},
)
def over_the_users_limit(stage: Stage) -> None:
    stage.rate(10)
    stage.commit(0)
    stage.join(commit_every=1000)


# Half the retention, and then a window.
@scenario(
    Expected("KafkaRetentionRisk", "retention", 5.5),
    override=AWAY,
    topic_config={"retention.ms": "130000"},
)
def retention_closes_in(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join()
    stage.settle(0.2)
    member.stop()


@scenario(
    Expected("KafkaRecordsLost", "retention", 1, CRITICAL, holds=False),
    override={"expect": "always", "max_commit_gap": "1h"},
)
def records_lost(stage: Stage) -> None:
    stage.fill(1000)
    stage.commit(10)
    stage.settle()
    stage.kafka.purge(stage.name, {0: 900})


@scenario(
    Expected("KafkaOffsetsExpiring", "offsets_retention", 2.5),
    override=AWAY | {"rules": {"KafkaOffsetsExpiring": {"horizon": "6d23h59m45s"}}},
)
def offsets_expiring(stage: Stage) -> None:
    stage.fill(10)
    member = stage.join()
    stage.settle()
    member.stop()


@scenario(
    Expected("KafkaTransactionHanging", "open_transaction", OUTAGE, on_topic_too=True), partitions=1
)
def open_transaction(stage: Stage) -> None:
    stage.rate(10)
    stage.join()
    producer = stage.transactional()
    stage.settle()
    producer.begin_transaction()
    producer.produce(stage.name, b"x")
    producer.flush()
    stage.wait(1000)


@scenario(Expected("KafkaOffsetsRewound", "reset", 1, INFO), override=AWAY)
def rewound(stage: Stage) -> None:
    stage.fill(500)
    member = stage.join()
    stage.settle()
    member.stop()
    stage.commit(0)


@scenario(Expected("KafkaOffsetsSkipped", "reset", 1, INFO, holds=False))
def skipped(stage: Stage) -> None:
    stage.fill(10)
    member = stage.join()
    stage.settle()
    member.stop()
    stage.fill(500)
    stage.wait(4)
    stage.commit(510)


@scenario(Expected("KafkaIdleMembers", "too_few_partitions", 1.5, INFO), partitions=1)
def idle_members(stage: Stage) -> None:
    stage.rate(10)
    stage.join(0)
    stage.join(1)


@scenario(
    Expected("KafkaDeadLettersGrowing", "dead_letters", 3, INFO), name="orders.DLT", partitions=1
)
def dead_letters(stage: Stage) -> None:
    stage.rate(1)


@scenario(
    Expected("KafkaDeadLettersGrowing", "diverted", 3, WARNING),
    true_info=["KafkaDeadLettersGrowing"],
)
def everything_diverted(stage: Stage) -> None:
    """The group keeps up, and its dead-letter topic gets as many records as it reads."""
    stage.kafka.create(stage.case.dead_letter_topic, partitions=4)
    stage.rate(10)
    stage.join()
    stage.settle()
    stage.rate(10, topic=stage.case.dead_letter_topic)
