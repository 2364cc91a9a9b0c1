"""Faults. Those that do not call `settle` are there before lagwatch starts."""

import time

from harness.clients import Traffic

from scenarios.stage import PROTOCOLS, Stage, scenario

LOOP = "KafkaConsumerRebalanceLoop:"
ALL = list(PROTOCOLS)
AWAY = {"expect": "intermittent"}


@scenario("KafkaLagGrowing:slow_consumers")
def slow_at_85_percent(stage: Stage) -> None:
    # On a busy machine the shared producer falls behind by more than this margin.
    stage.traffic = stage.enter_context(Traffic(stage.kafka.brokers))
    stage.rate(50)
    member = stage.join()
    stage.settle()
    member.how.speed = 170


@scenario("KafkaLagGrowing:slow_consumers", ["kip848"])
def slow_from_the_start(stage: Stage) -> None:
    stage.rate(20)
    stage.join(0, speed=20)
    stage.join(1, speed=20)


@scenario("KafkaHotPartition:skewed_input", partitions=2)
def hot_key(stage: Stage) -> None:
    stage.rate(10)
    stage.join(0, speed=40)
    stage.join(1, speed=40)
    stage.settle()
    stage.rate(10, 80)


@scenario("KafkaHotPartition:slow_member")
def slow_member(stage: Stage) -> None:
    stage.rate(20)
    stage.join(0)
    stage.join(1, speed=16)


@scenario("KafkaPartitionStuck:poison_record")
def poison_record(stage: Stage) -> None:
    stage.rate(10)
    stage.join(poison=(2, 20))


@scenario("KafkaPartitionStuck:no_commit", ["kip848"])
def poison_first_record(stage: Stage) -> None:
    stage.rate(10)
    stage.join(poison=(1, 0))


@scenario("KafkaPartitionStuck:hung_handler")
def hung_handler(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join()
    stage.settle()
    member.how.hung = True


@scenario("KafkaGroupStopped:no_members", ["eager", "kip848"])
def every_member_dies(stage: Stage) -> None:
    stage.rate(10)
    victim = stage.spawn(0)
    stage.settle()
    victim.kill()


@scenario("KafkaGroupStopped:no_members", override={"expect": "always"})
def stopped_before_the_start(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join()
    stage.await_commit()
    member.stop()


@scenario(LOOP + "poll_timeout", ALL)
def poll_overrun(stage: Stage) -> None:
    stage.rate(10)
    stage.supervise([stage.spawn(pod, poll_timeout=9, heavy=(0, 400, 11)) for pod in (0, 1)], 0)


@scenario(LOOP + "poll_timeout", name="java-poll-overrun-eager", java="classic")
@scenario(LOOP + "poll_timeout", name="java-poll-overrun-kip848", java="consumer")
def java_poll_overrun(stage: Stage) -> None:
    stage.rate(10)


@scenario(LOOP + "session_timeout", ALL)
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


@scenario(LOOP + "member_restarts", ALL)
def restart_loop(stage: Stage) -> None:
    stage.rate(10)
    stage.join(0)
    while True:
        member = stage.join(1, session=12)
        stage.wait(7)
        member.stop()
        stage.wait(4)


@scenario(LOOP + "same_members", ALL)
def resubscribes(stage: Stage) -> None:
    """To a second topic and back, again and again."""
    other = stage.name + "-too"
    stage.kafka.create(other)
    stage.rate(10)
    stage.join(0, topics=[stage.name, other], resubscribe_every=3)


@scenario(LOOP + "duplicate_instance_id", ["static"])
def shared_instance_id(stage: Stage) -> None:
    stage.rate(10)
    stage.supervise([stage.spawn(0, commit_every=0.2) for _ in range(2)], 4)


@scenario("KafkaConsumerRebalanceStuck:busy_member", ["eager", "cooperative", "kip848"])
def endless_rebalance(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join(0)
    stage.settle()
    member.how.hung = True
    stage.wait(1)
    stage.join(1)


@scenario("KafkaLagHigh:max_delay", override={"rules": {"KafkaLagHigh": {"max_delay": "5s"}}})
def over_the_users_limit(stage: Stage) -> None:
    stage.rate(10)
    stage.commit(0)
    stage.join(commit_every=1000)


@scenario("KafkaRetentionRisk:retention", override=AWAY, topic_config={"retention.ms": "130000"})
def retention_closes_in(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join()
    stage.watched.wait()
    stage.wait(3)
    stage.fault_at = time.time()
    member.stop()


@scenario("KafkaRecordsLost:retention", override={"expect": "always", "max_commit_gap": "1h"})
def records_lost(stage: Stage) -> None:
    stage.fill(1000)
    stage.commit(10)
    stage.settle()
    stage.kafka.purge(stage.name, {0: 900})


@scenario(
    "KafkaOffsetsExpiring:offsets_retention",
    override=AWAY | {"rules": {"KafkaOffsetsExpiring": {"horizon": "6d23h59m45s"}}},
)
def offsets_expiring(stage: Stage) -> None:
    stage.fill(10)
    member = stage.join()
    stage.settle()
    member.stop()


@scenario("KafkaTransactionHanging:open_transaction", partitions=1)
def open_transaction(stage: Stage) -> None:
    stage.rate(10)
    stage.join()
    producer = stage.transactional()
    stage.settle()
    producer.begin_transaction()
    producer.produce(stage.name, b"x")
    producer.flush()
    stage.wait(1000)


@scenario("KafkaOffsetsRewound:reset", override=AWAY)
def rewound(stage: Stage) -> None:
    stage.fill(500)
    member = stage.join()
    stage.settle()
    member.stop()
    stage.commit(0)


@scenario("KafkaOffsetsSkipped:reset")
def skipped(stage: Stage) -> None:
    stage.fill(10)
    member = stage.join()
    stage.settle()
    member.stop()
    stage.fill(500)
    stage.wait(4)
    stage.commit(510)


@scenario("KafkaIdleMembers:too_few_partitions", partitions=1)
def idle_members(stage: Stage) -> None:
    stage.rate(10)
    stage.join(0)
    stage.join(1)


@scenario("KafkaDeadLettersGrowing:dead_letters", name="orders.DLT", partitions=1)
def dead_letters(stage: Stage) -> None:
    stage.rate(1)
