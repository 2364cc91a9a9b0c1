"""Apache Kafka in KRaft mode, from its Maven jars."""

import base64
import functools
import struct
import subprocess
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from confluent_kafka import KafkaException, Producer
from confluent_kafka.admin import AclBinding, AdminClient, NewTopic

from harness import wire
from harness.link import Link
from harness.system import CACHE, ROOT, Process, eventually, free_port

QUIET = {"log_level": 0}
JAVA = ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]

SETTINGS = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "offsets.topic.num.partitions": 5,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.min.isr": 1,
    "log.cleaner.dedupe.buffer.size": 8388608,
    "log.index.size.max.bytes": 65536,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "group.consumer.session.timeout.ms": 4000,
    "group.consumer.min.session.timeout.ms": 1000,
    "group.consumer.heartbeat.interval.ms": 500,
    "group.consumer.min.heartbeat.interval.ms": 100,
    "group.coordinator.rebalance.protocols": "classic,consumer",
    "replica.lag.time.max.ms": 6000,
}


@functools.cache
def jars(version: str = "") -> str:
    """The class path of that version, or of $KAFKA_VERSION, or of the usual one."""
    script = ROOT / "scripts/fetch-kafka.sh"
    return subprocess.check_output([script, version], text=True).strip() + "/*"


def java_classes(name: str) -> Path:
    """Compiles tests/e2e/java/<name>.java, once."""
    source = ROOT / "tests/e2e/java" / f"{name}.java"
    classes = CACHE / "classes" / f"{name}-{source.stat().st_mtime_ns}"
    if not classes.exists():
        partial = classes.with_name(uuid.uuid4().hex)
        subprocess.run(["javac", "-proc:none", "-cp", jars(), "-d", partial, source], check=True)
        subprocess.run(["mv", "-nT", partial, classes], check=False)
    return classes


def java_program(
    name: str, *arguments: object, version: str = "", heap: str = "128m"
) -> list[object]:
    """The command that runs it."""
    return [*JAVA, f"-Xmx{heap}", "-cp", f"{java_classes(name)}:{jars(version)}", name, *arguments]


class Kafka:
    def __init__(
        self,
        folder: Path,
        nodes: int = 1,
        *,
        version: str = "",
        settings: Mapping[str, object] | None = None,
        listeners: Mapping[str, str] | None = None,
        links: Sequence[str] = (),
        java: Sequence[str] = (),
        classes: Sequence[Path] = (),
        start: bool = True,
    ) -> None:
        """`listeners` gives each extra listener's name and protocol.

        Each of `links` names one more, in capitals, that is reached through a proxy at each broker:
        clients of `address(name)` go through `links[name][node]`, and no others do.

        A setting of None is left to the broker's default.
        """
        self.folder, self.version, self.java = folder, version, list(java)
        self.class_path = ":".join([jars(version), *map(str, classes)])
        self.protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **(listeners or {})}
        self.protocols |= dict.fromkeys(links, "PLAINTEXT")
        self.ids = range(1, nodes + 1)
        self.ports = {node: {name: free_port() for name in self.protocols} for node in self.ids}
        self.links = {x: {node: Link(self.ports[node][x]) for node in self.ids} for x in links}
        self.brokers = self.address("PLAINTEXT")
        self.settings = dict(settings or {})
        self.nodes: dict[int, Process] = {}
        folder.mkdir(parents=True, exist_ok=True)
        cluster_id = base64.urlsafe_b64encode(b"A" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
        for node in self.ids:
            config = self.configure(node)
            self.tool("kafka.tools.StorageTool", "format", "-t", cluster_id, "-c", config)
        if start:
            self.start()

    def address(self, listener: str) -> str:
        return ",".join(self._advertised(listener, node) for node in self.ids)

    def _advertised(self, listener: str, node: int) -> str:
        if listener in self.links:
            return self.links[listener][node].address
        return f"127.0.0.1:{self.ports[node][listener]}"

    def configure(self, node: int) -> Path:
        listeners = [f"{name}://127.0.0.1:{port}" for name, port in self.ports[node].items()]
        advertised = [f"{name}://{self._advertised(name, node)}" for name in self.ports[node]]
        voters = (f"{other}@127.0.0.1:{self.ports[other]['CONTROLLER']}" for other in self.ids)
        settings = SETTINGS | {
            "node.id": node,
            "log.dirs": self.folder / f"data-{node}",
            "controller.quorum.voters": ",".join(voters),
            "listeners": ",".join(listeners),
            "advertised.listeners": ",".join(x for x in advertised if "CONTROLLER" not in x),
            "listener.security.protocol.map": ",".join(map(":".join, self.protocols.items())),
            "offsets.topic.replication.factor": len(self.ids),
            "transaction.state.log.replication.factor": len(self.ids),
            **self.settings,
        }
        path = self.folder / f"node-{node}.properties"
        lines = (f"{key}={value}\n" for key, value in settings.items() if value is not None)
        path.write_text("".join(lines))
        return path

    def start(self) -> None:
        for node in self.ids:
            self.launch(node)
        self.await_brokers()

    def launch(self, node: int) -> None:
        command = [*JAVA, "-Xmx512m", *self.java, "-cp", self.class_path, "kafka.Kafka"]
        log = self.folder / f"node-{node}.log"
        self.nodes[node] = Process([*command, self.configure(node)], log)

    def await_brokers(self) -> None:
        def all_up() -> bool:
            for node in self.nodes.values():
                assert node.running(), [x for x in node.output().split("\n") if "Exception" in x]
            self.admin = AdminClient({"bootstrap.servers": self.brokers, **QUIET})
            try:
                return len(self.admin.list_topics(timeout=2).brokers) == len(self.ids)
            except KafkaException:
                return False

        eventually(all_up, 180, lambda: self.nodes[1].output()[-3000:])
        self.producer = Producer({"bootstrap.servers": self.brokers, "linger.ms": 20, **QUIET})

    def tool(self, main: str, *arguments: object) -> str:
        command = [*JAVA, *self.java, "-cp", self.class_path, main, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=False)
        assert done.returncode == 0, done.stdout + done.stderr[-3000:]
        return done.stdout

    def create(
        self, *names: str, partitions: int = 1, replicas: Any = 1, config: Any = None
    ) -> None:
        """`replicas` is a count, or each partition's brokers."""
        key = "replication_factor" if isinstance(replicas, int) else "replica_assignment"
        topics = [NewTopic(x, partitions, config=config or {}, **{key: replicas}) for x in names]
        for future in self.admin.create_topics(topics, operation_timeout=120).values():
            future.result()
        eventually(lambda: set(names) <= set(self.admin.list_topics(timeout=30).topics))

    def allow(self, user: str, *rights: tuple[str, str, str]) -> None:
        """Each right is an operation, a kind of resource and its name."""
        bindings = [
            AclBinding(kind, name, "LITERAL", f"User:{user}", "*", operation, "ALLOW")
            for operation, kind, name in rights
        ]
        for future in self.admin.create_acls(bindings).values():
            future.result()

    def produce(self, topic: str, count: int, partition: int = 0) -> None:
        for sent in range(count):
            self.producer.produce(topic, b"x", partition=partition)
            if sent % 50_000 == 49_999:
                self.producer.flush(60)
        assert self.producer.flush(60) == 0

    def commit(self, group: str | bytes, topic: str, offsets: Mapping[int, int]) -> None:
        """Commits for a group that has no members.

        It speaks OffsetCommit v2 itself: no client sends a name that is empty or not UTF-8, and
        librdkafka's admin client can crash while a coordinator is being elected.
        """
        commit = wire.commit(group, [wire.topic_offsets(topic, offsets)])

        def attempt() -> bool:
            for node in self.ids:
                (reply,) = wire.exchange(self.ports[node]["PLAINTEXT"], [commit])
                errors = reply[-6 * len(offsets) :]
                if not any(code for _, code in struct.iter_unpack(">ih", errors)):
                    return True
            # This makes a new cluster create its offsets topic.
            self._ask(wire.FIND_COORDINATOR, 0, wire.string(group))
            return False

        eventually(attempt, 120, f"committing for {group!r}")

    def has_commits(self, group: str, node: int = 1) -> bool:
        """Only its coordinator knows."""
        reply = self._ask(wire.OFFSET_FETCH, 2, wire.string(group) + struct.pack(">i", -1), node)
        return int.from_bytes(reply[4:8]) > 0

    def end_offset(self, topic: str) -> int:
        """Of partition 0."""
        body = struct.pack(">ii", -1, 1) + wire.string(topic) + struct.pack(">iiq", 1, 0, -1)
        return int.from_bytes(self._ask(wire.LIST_OFFSETS, 1, body)[-8:], signed=True)

    def _ask(self, api: int, version: int, body: bytes, node: int = 1) -> bytes:
        return wire.exchange(self.ports[node]["PLAINTEXT"], [wire.request(api, version, body)])[0]

    def commit_many(self, groups: Sequence[str], topic: str, offsets: Mapping[int, int]) -> None:
        self.commit(groups[0], topic, offsets)
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(lambda group: self.commit(group, topic, offsets), groups))

    def purge(self, topic: str, offsets: Mapping[int, int]) -> None:
        """confluent-kafka's delete_records drops a reference to its argument, and crashes later."""
        partitions = wire.array([struct.pack(">iq", *item) for item in offsets.items()])
        body = wire.array([wire.string(topic) + partitions]) + struct.pack(">i", 30_000)
        reply = self._ask(wire.DELETE_RECORDS, 1, body)
        assert not any(code for *_, code in struct.iter_unpack(">iqh", reply[-14 * len(offsets) :]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for node in self.nodes.values():
            node.kill()
        for links in self.links.values():
            for link in links.values():
                link.close()
