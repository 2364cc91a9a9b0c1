"""Starts and stops the applications. One running copy of an application is a pod.

A pod reads its mode file for each record. The mode is the milliseconds that the record takes,
"fail" or "hang". A record that says "poison" fails in any mode.
"""

from dataclasses import dataclass
from pathlib import Path

from harness.kafka import JAVA
from harness.system import Process

SPRING, STREAMS, SARAMA, KAFKAJS = "Spring Kafka", "Kafka Streams", "sarama", "kafkajs"
JAVA_LOG = [
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss",
    "-Dorg.slf4j.simpleLogger.showShortLogName=true",
]

type Mode = int | str


class Jvm(Process):
    """Holds all of one framework's pods, since a JVM for each would take the whole machine."""

    def __init__(self, name: str, programs: Path, brokers: str, folder: Path) -> None:
        self.commands = folder / f"{name}.commands"
        self.commands.touch()
        java = [*JAVA, *JAVA_LOG, "-Xmx512m", "-cp", f"{programs}/classes:{programs}/libs/*"]
        super().__init__([*java, "Pods", name, brokers, self.commands], folder / f"{name}.log")

    def tell(self, *words: object) -> None:
        with self.commands.open("a") as commands:
            commands.write("\t".join(map(str, words)) + "\n")


@dataclass
class Pod:
    mode_file: Path
    host: Process

    def set_mode(self, mode: Mode) -> None:
        write_mode(self.mode_file, mode)

    def stop(self) -> None:
        if isinstance(self.host, Jvm):
            self.host.tell("stop", self.mode_file)
        else:
            self.host.child.terminate()

    def kill(self) -> None:
        assert not isinstance(self.host, Jvm), "this pod shares its process"
        self.host.kill()


def write_mode(path: Path, mode: Mode) -> None:
    path.with_suffix(".new").write_text(str(mode))
    path.with_suffix(".new").rename(path)


class Launcher:
    def __init__(self, programs: Path, brokers: str, folder: Path) -> None:
        folder.mkdir()
        self.brokers, self.folder = brokers, folder
        self.jvms = {
            SPRING: Jvm("spring", programs, brokers, folder),
            STREAMS: Jvm("streams", programs, brokers, folder),
        }
        self.commands: dict[str, list[object]] = {
            SARAMA: [programs / "sarama"],
            KAFKAJS: ["node", programs / "kafkajs/main.js"],
        }
        self.processes: list[Process] = [*self.jvms.values()]

    def start(
        self, client: str, name: str, mode: Mode, group: str, topics: str, variant: str
    ) -> Pod:
        mode_file = self.folder / f"{name}.mode"
        write_mode(mode_file, mode)
        arguments = [mode_file, group, topics, variant]
        if jvm := self.jvms.get(client):
            jvm.tell("start", *arguments)
            return Pod(mode_file, jvm)
        command = [*self.commands[client], self.brokers, *arguments]
        process = Process(command, self.folder / f"{name}.log")
        self.processes.append(process)
        return Pod(mode_file, process)

    def close(self) -> None:
        for process in self.processes:
            process.kill()
