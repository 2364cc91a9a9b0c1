"""What befalls the brokers, the links, lagwatch and its outputs. Each call ends its own fault."""

import random
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from harness.link import METADATA, Link, Mode
from harness.system import Process

from chaos.site import LINK, PUSHES_PER_SECOND, Site


def _pause(process: Process, seconds: float) -> None:
    process.signal(signal.SIGSTOP)
    time.sleep(seconds)
    process.signal(signal.SIGCONT)


def _restart(processes: Sequence[Process], end: Callable[[Process], object], away: float) -> None:
    for process in processes:
        end(process)
    time.sleep(away)
    for process in processes:
        process.start()


class Faults:
    def __init__(self, site: Site, seed: int) -> None:
        self._site, self._dice = site, random.Random(seed)
        dice, nodes = self._dice, list(site.kafka.nodes.values())
        # lagwatch can see through these, so the guarantees' clocks run on.
        self.hindering: dict[str, Callable[[], None]] = {
            "slow link": lambda: self._set_links(dice.choice(self._slow_modes())),
            "throttled link": lambda: self._set_links(
                Mode(bytes_per_second=dice.randrange(3000, 10_000))
            ),
            "step the clock": self._step_clock,
        }
        self.blinding: dict[str, Callable[[], None]] = {
            "half-open link": lambda: self._set_links(Mode(half_open=True)),
            "kill": lambda: _restart([dice.choice(nodes)], Process.kill, dice.uniform(1, 20)),
            "restart": lambda: _restart([dice.choice(nodes)], Process.stop, 0),
            "freeze": lambda: _pause(dice.choice(nodes), dice.uniform(3, 20)),
            "stutter": lambda: self._stutter(dice.choice(nodes)),
            # Broker 1 stays where it is, as a bootstrap name would.
            "move": lambda: self._move(dice.choice([2, 3])),
            "kill all": lambda: _restart(nodes, Process.kill, dice.uniform(1, 20)),
            "pause lagwatch": lambda: _pause(site.watch, dice.uniform(3, 20)),
        }
        self._of_outputs = {"blocked log": self._blocked_log, "only 429s": self._only_429s}

    def deal(self) -> Iterator[tuple[str, str]]:
        """Each fault, with one of the outputs' to go with it.

        The links' come first, so that a short run has them. Then all come once before any again.
        """
        names = ["slow link", "half-open link", "throttled link"]
        beside = sorted(self._of_outputs)
        while True:
            for name in names:
                beside.reverse()
                yield name, beside[0]
            names = sorted(self.hindering | self.blinding)
            self._dice.shuffle(names)

    def of_outputs(self, name: str) -> AbstractContextManager[None]:
        return self._of_outputs[name]()

    def _slow_modes(self) -> list[Mode]:
        return [
            Mode(delay=self._dice.uniform(0.5, 3)),
            Mode(service=self._dice.uniform(0.04, 0.3)),
            Mode(service_of={METADATA: 2.1}),
        ]

    def _set_links(self, mode: Mode) -> None:
        """Of one broker, or of all."""
        links = list(self._site.kafka.links[LINK].values())
        for link in self._dice.sample(links, self._dice.choice([1, 3])):
            link.mode = mode
        time.sleep(self._dice.uniform(8, 20))
        for link in links:
            link.mode = Mode()

    def _stutter(self, node: Process) -> None:
        for _ in range(8):
            _pause(node, 0.8)
            time.sleep(0.2)

    def _move(self, node: int) -> None:
        kafka = self._site.kafka
        old = kafka.links[LINK][node]
        old.close()
        kafka.links[LINK][node] = Link(old.target)
        kafka.configure(node)
        _restart([kafka.nodes[node]], Process.stop, 0)

    def _step_clock(self) -> None:
        """Pushed times follow the wall clock, and Alertmanager's cannot be stepped with it."""
        with self._only_429s():
            self._site.clock.set_ahead(self._dice.randrange(-86_400, 86_400))
            time.sleep(self._dice.uniform(3, 10))
            self._site.clock.set_ahead(0)
            self._site.watch.await_polls(2)

    @contextmanager
    def _blocked_log(self) -> Iterator[None]:
        self._site.log.block()
        try:
            yield
        finally:
            self._site.log.unblock()

    @contextmanager
    def _only_429s(self) -> Iterator[None]:
        self._site.front.per_second = 0
        try:
            yield
        finally:
            self._site.front.per_second = PUSHES_PER_SECOND
