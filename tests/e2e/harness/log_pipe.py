"""A lagwatch whose standard error is a pipe, as under a container runtime."""

import fcntl
import os
import select
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from harness.lagwatch import BINARY
from harness.system import free_port


class LogPipe:
    """Copies a pipe to lagwatch's usual log file, except while it is blocked:

    with LogPipe(folder) as pipe, Lagwatch(folder, ..., **pipe.options()) as watch:
        pipe.block()
    """

    def __init__(self, folder: Path) -> None:
        self._port = free_port()
        self._log = folder / f"lagwatch-{self._port}.log"
        self._path = self._log.with_suffix(".pipe")
        os.mkfifo(self._path)
        # Open for writing too, so that the pipe outlasts a restart of lagwatch.
        self._pipe = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
        fcntl.fcntl(self._pipe, fcntl.F_SETPIPE_SZ, select.PIPE_BUF)
        self._lock = threading.Lock()
        self._blocked = False
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._copy, daemon=True)
        self._thread.start()

    def options(self, program: Sequence[object] = (BINARY,)) -> dict[str, Any]:
        """For Lagwatch. The shell replaces itself, so signals reach lagwatch."""
        return {
            "port": self._port,
            "program": ["sh", "-c", 'exec "$@" 2>"$0"', self._path, *program],
        }

    def block(self) -> None:
        """Stops reading and fills the pipe, so that the very next write blocks."""
        with self._lock:
            self._blocked = True
            try:
                while True:
                    os.write(self._pipe, b"\0")
            except BlockingIOError:
                pass

    def unblock(self) -> None:
        with self._lock:
            self._blocked = False

    def drain(self) -> bool:
        """Copies what is in the pipe now, unless it is blocked. Returns whether it did."""
        with self._lock:
            if self._blocked:
                return False
            try:
                data = os.read(self._pipe, 1 << 16)
            except BlockingIOError:
                return True
            with self._log.open("ab") as log:
                log.write(data.replace(b"\0", b""))
            return True

    def _copy(self) -> None:
        while not self._closed.is_set():
            if select.select([self._pipe], [], [], 0.1)[0] and not self.drain():
                self._closed.wait(0.05)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()
        self.unblock()
        self.drain()
        os.close(self._pipe)
