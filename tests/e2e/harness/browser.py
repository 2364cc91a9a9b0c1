"""Real Chromium, through chromedriver's WebDriver protocol."""

import base64
import http.client
import json
from pathlib import Path
from typing import Any

from harness.system import Process, eventually, free_port

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    # It would otherwise call home.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser(Process):
    def __init__(self, folder: Path) -> None:
        self._port = free_port()
        self._session = ""
        super().__init__(["chromedriver", f"--port={self._port}"], folder / "chromedriver.log")
        eventually(lambda: self._call("/status", method="GET")["ready"])
        wanted = {
            "goog:chromeOptions": {"args": [*FLAGS, f"--user-data-dir={folder}/profile"]},
            "goog:loggingPrefs": {"browser": "WARNING"},
        }
        session = self._call("/session", {"capabilities": {"alwaysMatch": wanted}})
        self._session = "/session/" + session["sessionId"]
        self.emulate("light", 1200)

    def _call(self, path: str, body: Any = None, method: str = "POST") -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=120)
        connection.request(method, self._session + path, None if body is None else json.dumps(body))
        reply = connection.getresponse()
        value = json.load(reply)["value"]
        assert reply.status == 200, value
        return value

    def _devtools(self, command: str, **parameters: Any) -> Any:
        return self._call("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def emulate(self, scheme: str, width: int) -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self._devtools("Emulation.setEmulatedMedia", features=features)
        screen = {"width": width, "height": 1150, "deviceScaleFactor": 1, "mobile": False}
        self._devtools("Emulation.setDeviceMetricsOverride", **screen)

    def open(self, url: str) -> None:
        self._call("/url", {"url": "about:blank"})
        self._call("/url", {"url": url})

    def run(self, script: str, *arguments: Any) -> Any:
        return self._call("/execute/sync", {"script": script, "args": arguments})

    def text(self) -> str:
        return str(self.run("return document.body.innerText"))

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((x) => x.textContent)"
        return list(self.run(script, selector))

    def await_text(self, text: str) -> None:
        eventually(lambda: text in self.text(), 30, self.text)

    def _press(self, keys: str) -> None:
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self._call("/actions", {"actions": [{"type": "key", "id": "keys", "actions": strokes}]})

    def click(self, text: str) -> None:
        """Follows the link with that text by keyboard, and waits for the new page."""
        script = """const link = [...document.links].find((a) => a.textContent === arguments[0]);
            link?.focus(); return !!link"""
        eventually(lambda: self.run(script, text), 30, self.text)
        heading = "return document.querySelector('h1')?.textContent"
        before = self.run(heading)
        self._press("\ue007")
        eventually(lambda: self.run(heading) not in (None, before), 30, self.text)

    def press(self, text: str) -> None:
        """The button with that text, by keyboard."""
        script = (
            "[...document.querySelectorAll('button')].find((b) => b.textContent === arguments[0])"
        )
        self.run(script + ".focus()", text)
        self._press("\ue007")

    def clipboard(self) -> str:
        self._call("/permissions", {"descriptor": {"name": "clipboard-read"}, "state": "granted"})
        return str(self.run("return navigator.clipboard.readText()"))

    def type(self, selector: str, text: str) -> None:
        self.run("document.querySelector(arguments[0]).focus()", selector)
        self._press(text)

    def screenshot(self, path: str) -> None:
        Path(path).write_bytes(base64.b64decode(self._call("/screenshot", method="GET")))

    def errors(self) -> list[Any]:
        return list(self._call("/se/log", {"type": "browser"}))

    def expect_errors(self) -> None:
        """Leaves the page. Requests may have failed on it, and nothing else."""
        self._call("/url", {"url": "about:blank"})
        assert [error for error in self.errors() if error["source"] != "network"] == []

    def __exit__(self, *_: object) -> None:
        try:
            self._call("", method="DELETE")
        finally:
            self.kill()
