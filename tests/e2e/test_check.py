"""`lagwatch check` at its defaults, on consumers that commit as often as Kafka's do by default."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from harness.clients import Behaviour, Member, Traffic
from harness.lagwatch import BINARY, FAST, WINDOW, Lagwatch, run

BUSY = ["healthy", "hung", "looping", "stopped", "deployed", "hangs-later", "rare"]


class World:
    def __init__(self, stack, kafka, folder):
        self.enter, self.kafka = stack.enter_context, kafka
        kafka.create(*BUSY, "idle", "dead", partitions=2)
        self.enter(Traffic(kafka.brokers)).rates = dict.fromkeys(BUSY, (10, 10))
        kafka.commit("dead", "dead", {0: 0})
        self.members = {name: self.join(name) for name in [*BUSY, "idle"]}
        self.members["rare"].how.commit_every = 40
        flags = ["--brokers", kafka.brokers, "--interval=1s", "--exclude-group=rare"]
        self.watch = self.enter(Lagwatch(folder, *flags))
        time.sleep(30)
        self.members["stopped"].stop()
        self.members["hung"].how.stalled = True
        self.members["looping"].how.heavy = (0, kafka.end_offset("looping") + 10, WINDOW + 3)
        time.sleep(45)

    def join(self, group):
        return self.enter(Member(self.kafka.brokers, Behaviour(group, [group], commit_every=5)))

    def check(self, *flags, url=False):
        where = ["--url", self.watch.url] if url else ["--brokers", self.kafka.brokers]
        done = run("check", *where, "--json", *flags)
        document = json.loads(done.stdout)
        assert document["exit_code"] == done.returncode
        return document


@pytest.fixture(scope="module")
def world(kafka, tmp_path_factory):
    with ExitStack() as stack:
        yield World(stack, kafka, tmp_path_factory.mktemp("check"))


def side_by_side(world, *looks, **options):
    with ThreadPoolExecutor(len(looks)) as pool:
        return list(pool.map(lambda flags: world.check(*flags.split(), **options), looks))


def test_it_names_what_is_under_way_from_the_past_alone(world):
    found = world.check()
    alerts = {
        a["group"]: (a["name"], a["cause"]) for a in found["alerts"] if a["state"] == "firing"
    }
    assert alerts == {
        "hung": ("KafkaPartitionStuck", "hung_handler"),
        "looping": ("KafkaConsumerRebalanceLoop", "poll_timeout"),
        "stopped": ("KafkaGroupStopped", "no_members"),
    }, found
    assert found["status"] == "critical"
    # No rule could have fired on what it watched for itself.
    assert found["watched_seconds"] < 15


def test_a_named_group_has_a_past_too(world):
    found = side_by_side(world, "--group hung", "--group looping")
    firing = [{a["name"] for a in one["alerts"] if a["state"] == "firing"} for one in found]
    assert firing == [{"KafkaPartitionStuck"}, {"KafkaConsumerRebalanceLoop"}], found
    # A loop is a warning until its partition has stood for long enough.
    assert [one["exit_code"] for one in found] in ([2, 1], [2, 2])
    assert all(one["watched_seconds"] < 15 for one in found)


def test_a_named_group_passes_only_with_proof(world):
    looks = ["healthy", "idle", "rare", "healthy --group dead", "healthy --group misspelt"]
    looks.append("healthy --group idle --exclude-group idle")
    found = side_by_side(world, *(f"--group {look}" for look in looks))
    assert [one["exit_code"] for one in found] == [0, 0, 0, 3, 3, 3], found


def test_a_running_lagwatch_is_asked_for_proof_too(world):
    looks = ["healthy", "idle", "hung --for 8s", "stopped", "healthy --group dead"]
    looks += ["healthy --group misspelt", "healthy --group rare"]
    found = side_by_side(world, *(f"--group {look}" for look in looks), url=True)
    assert [one["exit_code"] for one in found] == [0, 0, 3, 3, 3, 3, 3], found
    assert "rare is not watched" in str(found[-1]["not_judged"])


def test_for_watches_from_now(world):
    assert world.check("--group=hangs-later", url=True)["exit_code"] == 0
    world.members["hangs-later"].how.stalled = True
    time.sleep(5.5)  # Its last commit.
    found = world.check("--group=hangs-later", "--for=8s", url=True)
    assert (found["exit_code"], found["groups"][0]["verdict"]) == (3, "healthy"), found
    assert "no commit moved" in str(found["not_judged"])


def test_two_healthy_rollouts_in_a_row_pass(world):
    for _ in range(2):
        with ThreadPoolExecutor() as pool:
            looks = [
                pool.submit(world.check, "--group=deployed", "--for=20s", url=url)
                for url in (False, True)
            ]
            old, world.members["deployed"] = world.members["deployed"], world.join("deployed")
            time.sleep(4)
            old.stop()
        assert [look.result()["exit_code"] for look in looks] == [0, 0], [x.result() for x in looks]
    found = world.check("--group=deployed")
    assert (found["exit_code"], found["not_judged"]) == (0, [])


def test_url_honours_topic_and_says_that_it_has_reached_a_shard(world, kafka, tmp_path):
    with Lagwatch(tmp_path, "--brokers", kafka.brokers, *FAST) as watch:
        watch.await_value(1, "lagwatch_alert", consumergroup="hung")
        watch.await_polls(12)
        for topic, status in [("hung", 2), ("healthy", 0)]:
            done = run("check", "--url", watch.url, "--topic", topic, "--json")
            assert [group["name"] for group in json.loads(done.stdout)["groups"]] == [topic]
            assert done.returncode == status, done.stdout
    with Lagwatch(tmp_path, "--brokers", kafka.brokers, "--shard=1/2") as shard:
        assert "only shard 1/2" in run("check", "--url", shard.url).stdout


@pytest.mark.parametrize(
    ("command", "shown", "hidden"),
    [
        (
            "check",
            ["--for", "--brokers", "--look-back", "500ms"],
            ["--listen", "--state-dir", "10s"],
        ),
        ("replay", ["--compare", "the recording's"], ["--brokers", "--interval", "--listen", "5m"]),
        ("serve", ["--listen", "--state-dir", "10s"], ["--for", "--compare"]),
    ],
)
def test_each_command_s_help_has_its_own_flags_and_defaults(command, shown, hidden):
    text = " ".join(subprocess.check_output([BINARY, command, "--help"], text=True).split())
    assert [word for word in shown if word not in text] == []
    assert [word for word in hidden if f" {word}" in text] == []
