"""Groups that look like trouble, and must raise no warning."""

from harness.lagwatch import WINDOW

from scenarios.stage import PROTOCOLS, Stage, scenario


@scenario(protocols=list(PROTOCOLS))
def rolling_restart(stage: Stage, pace: float = 3) -> None:
    stage.rate(10)
    members = [stage.join(pod) for pod in range(3)]
    stage.settle()
    for pod, member in enumerate(members):
        member.stop()
        stage.wait(1)
        stage.join(pod)
        stage.wait(pace)


@scenario()
def slow_rollout(stage: Stage) -> None:
    rolling_restart(stage, pace=30)


@scenario(protocols=["cooperative", "kip848"])
def autoscaler(stage: Stage) -> None:
    stage.rate(10)
    stage.join()
    stage.settle()
    while True:
        extra = []
        for pod in (1, 2, 3):
            extra.append(stage.join(pod))
            stage.wait(4)
        for member in reversed(extra):
            stage.wait(12)
            member.stop()
        stage.wait(10)


@scenario()
def one_crash(stage: Stage) -> None:
    stage.rate(10)
    stage.join()
    victim = stage.spawn(1)
    stage.settle()
    victim.kill()
    stage.spawn(1)


@scenario()
def per_record_commits(stage: Stage) -> None:
    stage.rate(1)
    stage.join(commit_after=1)


@scenario()
def batched_commits(stage: Stage) -> None:
    stage.rate(15)
    stage.join(commit_after=400)


@scenario()
def timed_commits(stage: Stage) -> None:
    stage.rate(15)
    stage.join(commit_every=9)


@scenario()
def hourly_sink(stage: Stage) -> None:
    stage.rate(10)
    stage.commit(0)
    member = stage.join(commit_every=30)
    stage.wait(45)
    member.how.commit_every = 180


@scenario()
def one_slow_batch(stage: Stage, windows: float = 0.8) -> None:
    stage.rate(10)
    member = stage.join()
    stage.settle()
    member.how.hung = True
    stage.wait(windows * WINDOW)
    member.how.hung = False


@scenario()
def one_eviction(stage: Stage) -> None:
    """It overruns its poll interval once, returns and catches up."""
    one_slow_batch(stage, windows=1.2)


@scenario()
def drained_burst(stage: Stage) -> None:
    stage.rate(5)
    stage.join(speed=100)
    stage.settle()
    stage.fill(1200)


@scenario()
def backlog_at_start(stage: Stage) -> None:
    stage.fill(2500)
    stage.commit(0)
    stage.rate(5)
    stage.join(speed=120)


@scenario()
def quiet_topic(stage: Stage) -> None:
    stage.fill(10)
    stage.join()
    stage.wait(70)
    stage.kafka.produce(stage.name, 1)
    stage.wait(10)
    stage.kafka.produce(stage.name, 2000)


@scenario(partitions=1, true_info=["KafkaTopicSilent"])
def transaction_marker(stage: Stage) -> None:
    stage.join()
    producer = stage.transactional()
    for _ in range(20):
        producer.begin_transaction()
        producer.produce(stage.name, b"x")
        producer.commit_transaction()
        stage.wait(1)


@scenario()
def long_dead(stage: Stage) -> None:
    stage.commit(0)
    stage.rate(10)


@scenario(name="console-consumer-4711")
def console_consumer(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join()
    stage.settle()
    member.stop()


@scenario()
def mirrored_offsets(stage: Stage) -> None:
    """As MirrorMaker writes them: from outside the group, now and then, and a little behind."""
    stage.rate(10)
    while True:
        stage.commit(max(0, stage.kafka.end_offset(stage.name) - 10))
        stage.wait(3)


@scenario()
def commits_without_joining(stage: Stage) -> None:
    stage.rate(10)
    stage.join(assign=4, commit_every=6)


@scenario(override={"expect": "intermittent"})
def nightly_job(stage: Stage) -> None:
    stage.rate(10)
    member = stage.join()
    stage.settle()
    member.stop()


@scenario(override={"expect": "intermittent"})
def scale_to_zero(stage: Stage) -> None:
    stage.rate(5)
    while True:
        member = stage.join()
        stage.wait(7)
        member.stop()
        stage.wait(18)


@scenario()
def moved_to_another_topic(stage: Stage) -> None:
    new = stage.name + "-v2"
    stage.kafka.create(new, partitions=4)
    stage.rate(10)
    stage.rate(10, topic=new)
    member = stage.join()
    stage.settle()
    member.how.topics = [new]


@scenario(name="kafka-streams", java="streams")
@scenario(name="java-eager", java="classic")
@scenario(name="java-kip848", java="consumer")
def java_client(stage: Stage) -> None:
    stage.rate(10)
