"""Seeded faults on three real brokers. `make chaos` runs it for 20 minutes."""

import os
import random
import signal
import statistics
import time
from contextlib import ExitStack

from harness.clients import Behaviour, Member, Traffic
from harness.kafka import Kafka
from harness.lagwatch import BINARY, FAST, Lagwatch, WallClock
from harness.system import eventually, free_port

MINUTES = float(os.environ.get("CHAOS_MINUTES", "0.7"))
SEED = int(os.environ.get("CHAOS_SEED", "1"))
OF_THE_CLUSTER = {
    "KafkaUnderReplicated",
    "KafkaUnderMinIsr",
    "KafkaPartitionOffline",
    "LagwatchBlind",
}


def pause(processes, seconds):
    for process in processes:
        process.signal(signal.SIGSTOP)
    time.sleep(seconds)
    for process in processes:
        process.signal(signal.SIGCONT)


def slow(process):
    for _ in range(8):
        pause([process], 0.8)
        time.sleep(0.2)


def restart(processes, how, seconds):
    for process in processes:
        getattr(process, how)()
    time.sleep(seconds)
    for process in processes:
        process.start()


def move(kafka, node):
    kafka.ports[node]["PLAINTEXT"] = free_port()
    kafka.configure(node)
    restart([kafka.nodes[node]], "stop", 0)


def test_no_crash_no_false_alert_and_no_growth(tmp_path):
    with ExitStack() as stack:
        kafka = stack.enter_context(Kafka(tmp_path, 3))
        kafka.create("t", partitions=6, replicas=3)
        stack.enter_context(Traffic(kafka.brokers)).rates["t"] = [5] * 6
        # Kafka's own timeouts are not twenty times shorter here, so neither are the clients'.
        patient = {
            "session.timeout.ms": 120_000,
            "reconnect.backoff.max.ms": 1000,
            "socket.timeout.ms": 5000,
        }
        members = [
            stack.enter_context(Member(kafka.brokers, Behaviour(f"g{n}", ["t"], patient)))
            for n in range(5)
        ]
        clock = WallClock(tmp_path)
        watch = stack.enter_context(
            Lagwatch(tmp_path, "--brokers", kafka.brokers, *FAST, env=clock.env)
        )
        watch.await_value(5, "lagwatch_group_info", verdict="healthy")
        time.sleep(5)
        members[0].how.poison = (2, 0)

        nodes, dice = list(kafka.nodes.values()), random.Random(SEED)
        faults = {
            "kill": lambda: restart([dice.choice(nodes)], "kill", dice.uniform(1, 20)),
            "restart": lambda: restart([dice.choice(nodes)], "stop", 0),
            "freeze": lambda: pause([dice.choice(nodes)], dice.uniform(3, 20)),
            "slow": lambda: slow(dice.choice(nodes)),
            # Broker 1 stays where it is, as a bootstrap name would.
            "move": lambda: move(kafka, dice.choice([2, 3])),
            "step the clock": lambda: clock.set_ahead(dice.randrange(-86_400, 86_400)),
            "kill all": lambda: restart(nodes, "kill", dice.uniform(1, 20)),
            "pause lagwatch": lambda: pause([watch], dice.uniform(3, 20)),
        }
        samples, done = [], []
        end = time.monotonic() + 60 * MINUTES
        while time.monotonic() < end:
            done.append(dice.choice(sorted(faults)))
            faults[done[-1]]()
            watch.await_polls(6)
            watch.await_value(None, "lagwatch_blind_spots")
            watch.await_value(3, "kafka_brokers")
            watch.await_value(0, "kafka_topic_partition_under_replicated_partition")
            time.sleep(5)
            samples.append(watch.metrics())

        eventually(lambda: watch.firing() == ["KafkaPartitionStuck"], 120, watch.output)
        blamed = [name for name in watch.fired() if name not in OF_THE_CLUSTER]
        assert blamed == ["KafkaPartitionStuck"], f"{done}\n{watch.output()}"
        assert watch.group("g0")["verdict"] == "critical"
        print({name: done.count(name) for name in faults})
        third = max(1, len(samples) // 3)
        slacks = {"process_open_fds": 12}
        # AddressSanitizer holds on to freed memory.
        if b"__asan_init" not in BINARY.read_bytes():
            slacks["process_resident_memory_bytes"] = 4 << 20
        for name, slack in slacks.items():
            early, late = (
                statistics.median(s.value(name) for s in part)
                for part in (samples[:third], samples[-third:])
            )
            print(name, early, late)
            assert late <= early + slack
