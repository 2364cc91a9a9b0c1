"""The real binary, and what it serves."""

import gzip
import json
import os
import re
import subprocess
import urllib.parse
import urllib.request
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from harness.system import ROOT, Process, eventually, free_port

BINARY = Path(os.environ.get("LAGWATCH_BINARY", ROOT / "build/lagwatch"))
WINDOW = 15
FAST = ["--interval", "500ms", "--window", f"{WINDOW}s"]

_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def fetch(url: str, timeout: float = 20) -> bytes:
    request = urllib.request.Request(url, headers={"Accept-Encoding": "gzip"})
    with _opener.open(request, timeout=timeout) as reply:
        body: bytes = reply.read()
        return gzip.decompress(body) if reply.headers["Content-Encoding"] == "gzip" else body


def run(*arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
    command = [str(word) for word in (BINARY, *arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def preloading(library: object, **env: str) -> dict[str, str]:
    """An environment for a lagwatch, which may be a sanitized one."""
    sanitized = {"ASAN_OPTIONS": "verify_asan_link_order=0", "NSS_WRAPPER_DISABLE_DEEPBIND": "1"}
    return {"LD_PRELOAD": str(library), **sanitized, **env}


class WallClock:
    """The wall clock of a lagwatch that is started with `env`."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "clock-step"
        self.env = preloading(ROOT / "build/libclock_step.so", CLOCK_STEP_FILE=str(self._file))

    def set_ahead(self, seconds: int) -> None:
        self._file.with_suffix(".new").write_text(str(seconds))
        self._file.with_suffix(".new").rename(self._file)


class Metrics:
    """One scrape. It refuses a series that appears twice."""

    def __init__(self, text: str) -> None:
        self.series: dict[str, dict[frozenset[tuple[str, str]], float]] = {}
        for line in text.split("\n"):
            if not line or line.startswith("#"):
                continue
            head, _, value = line.rpartition(" ")
            labels = frozenset(
                (name, re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], text))
                for name, text in _LABEL.findall(head)
            )
            family = self.series.setdefault(head.partition("{")[0], {})
            assert labels not in family, f"twice: {line}"
            family[labels] = float(value)

    def find(self, name: str, /, **labels: object) -> list[tuple[dict[str, str], float]]:
        wanted = {(key, str(value)) for key, value in labels.items()}
        return [(dict(k), v) for k, v in self.series.get(name, {}).items() if wanted <= k]

    def value(self, name: str, /, **labels: object) -> float | None:
        """The sum of the matching series, or None if there are none."""
        found = self.find(name, **labels)
        return sum(value for _, value in found) if found else None


class Lagwatch(Process):
    def __init__(
        self,
        folder: Path,
        *arguments: object,
        config: Mapping[str, Any] | None = None,
        env: Mapping[str, str] | None = None,
        program: Sequence[object] = (BINARY,),
        listen: bool = True,
        ready: bool = True,
        port: int = 0,
    ) -> None:
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.config = folder / f"lagwatch-{self.port}.yaml"
        command = [*program, *arguments, *[f"--listen=127.0.0.1:{self.port}"] * listen]
        if config is not None:
            self.config.write_text(yaml.safe_dump(dict(config)))
            command += ["--config", self.config]
        super().__init__(command, folder / f"lagwatch-{self.port}.log", env)
        eventually(lambda: self.get("/-/ready" if ready else "/healthz"), 60, self.output)

    def get(self, path: str) -> str:
        return fetch(self.url + path).decode()

    def api(self, path: str) -> Any:
        return json.loads(self.get("/api/v1/" + path))

    def group(self, name: str) -> Any:
        return self.api("groups/" + urllib.parse.quote(name, safe=""))

    def metrics(self) -> Metrics:
        return Metrics(self.get("/metrics"))

    def value(self, name: str, /, **labels: object) -> float | None:
        return self.metrics().value(name, **labels)

    def await_value(self, expected: float | None, name: str, /, **labels: object) -> None:
        eventually(
            lambda: self.value(name, **labels) == expected,
            90,
            lambda: f"{name}{labels} is {self.value(name, **labels)}\n{self.output()[-3000:]}",
        )

    def await_polls(self, count: int) -> None:
        name = "lagwatch_poll_duration_seconds_count"
        wanted = (self.value(name) or 0) + count
        eventually(lambda: (self.value(name) or 0) >= wanted, 90, lambda: self.output()[-3000:])

    def firing(self) -> list[str]:
        return sorted(alert["name"] for alert in self.api("alerts?state=firing")["alerts"])

    def fired(self) -> list[str]:
        """The names of all alerts that have fired, from its log."""
        return re.findall(r"FIRING .* alert=(\w+)", self.output())

    def __exit__(self, *failure: object) -> None:
        """Every test also shows that lagwatch did not crash, and that it stops cleanly."""
        try:
            if failure[0] is None and self.child.returncode is None:
                assert self.running(), self.output()[-3000:]
                assert self.stop() == 0, self.output()[-3000:]
        finally:
            self.kill()
