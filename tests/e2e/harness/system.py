"""Processes, ports and waiting."""

import ctypes
import os
import random
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parents[3]
CACHE = Path(os.environ.get("LAGWATCH_CACHE", ROOT / ".cache"))
PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None)
# A child gets its death signal when the thread that started it ends, so one thread starts them all.
_spawner = ThreadPoolExecutor(1)
_reserved: list[socket.socket] = []


def claim_port(port: int) -> bool:
    """If it is free, no other test takes it, even before it is bound or while its server restarts."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0lagwatch-test-port-{port}")
        with socket.socket() as probe:
            # A child that another thread is just starting holds on to it for a moment.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(("127.0.0.1", port))
    except OSError:
        claim.close()
        return False
    _reserved.append(claim)
    return True


def free_port() -> int:
    while not claim_port(port := random.SystemRandom().randrange(15000, 32000)):
        pass
    return port


def eventually[T](
    probe: Callable[[], T | None], timeout: float = 60, what: object = "", every: float = 0.25
) -> T:
    """Returns the probe's first true result. One that cannot connect is tried again."""
    deadline = time.monotonic() + timeout
    while True:
        result: object
        try:
            if result := probe():
                return result
        except OSError as error:
            result = error
        if time.monotonic() > deadline:
            detail = what() if callable(what) else what
            raise AssertionError(f"still {result!r} after {timeout} s: {detail}")
        time.sleep(every)


class Process:
    """A child with its output in a file. It dies with its parent."""

    def __init__(
        self, command: Sequence[object], log: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self.command = [str(word) for word in command]
        self.log = log
        self.env = {**os.environ, **(env or {})}
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as out:
            self.child = _spawner.submit(
                lambda: subprocess.Popen(
                    self.command,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=out,
                    env=self.env,
                    preexec_fn=lambda: _libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL),
                )
            ).result()

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def running(self) -> bool:
        return self.child.poll() is None

    def signal(self, number: int) -> None:
        self.child.send_signal(number)

    def stop(self, timeout: float = 60) -> int:
        self.child.terminate()
        return self.child.wait(timeout)

    def kill(self) -> None:
        self.child.kill()
        self.child.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
