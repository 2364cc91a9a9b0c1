"""Configs that are costly to refuse, and a way to offer them under a sidecar's memory limit."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path

from harness.lagwatch import BINARY

CAP_MIB = 96
_LIBRARIES_MIB = 16  # Resident, and not counted by the limit on data.
_FULL = 1_040_000  # Just under the limit of a file.
_FULL_VARIABLE = 130_000  # Just under Linux's limit.

# A child's peak starts at its parent's size, so the parent must be small.
_LAUNCHER = """
import os, resource, sys
if not (child := os.fork()):
    if cap := int(sys.argv[1]):
        resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    os.execv(sys.argv[2], sys.argv[2:])
_, status, usage = os.wait4(child, 0)
print("\\n", os.waitstatus_to_exitcode(status), usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
"""


@dataclass
class Input:
    error: str  # A regex.
    text: str = ""
    flag: str = "--config"  # That names the file with `text`.
    flags: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Outcome:
    status: int
    error: str
    peak_mib: float
    cpu_seconds: float


@cache
def data_cap() -> int:
    """In bytes, or 0 for none: a sanitizer reserves terabytes."""
    sanitized = re.search(rb"__[at]san_init", BINARY.read_bytes())
    return 0 if sanitized else (CAP_MIB - _LIBRARIES_MIB) << 20


def check(folder: Path, given: Input) -> Outcome:
    """Runs `config check`, which stays off the network."""
    path = folder / "input"
    path.write_text(given.text)
    command = [BINARY, "config", "check", given.flag, path, *given.flags]
    done = subprocess.run(
        [sys.executable, "-IS", "-c", _LAUNCHER, str(data_cap()), *map(str, command)],
        env={**os.environ, **given.env},
        capture_output=True,
        text=True,
        check=True,
    )
    status, peak, seconds = done.stdout.split()[-3:]
    return Outcome(int(status), done.stderr, int(peak) / 1024, float(seconds))


def is_refusal(given: Input, outcome: Outcome) -> bool:
    short = outcome.error.count("\n") == 1 and len(outcome.error) < 1000
    return outcome.status == 2 and short and re.search(given.error, outcome.error) is not None


def _fill(head: str, item: str, tail: str = "", size: int = _FULL) -> str:
    """Each @ in `item` becomes the item's number."""
    items = []
    for number in count():
        items.append(item.replace("@", str(number)))
        size -= len(items[-1])
        if size < len(head) + len(tail):
            break
    return head + "".join(items[:-1]) + tail


def _bomb(level: str) -> str:
    rest = [f"a{n}: &a{n} " + level.replace("@", f"*a{n - 1}") for n in range(1, 12)]
    return "{" + ",\n".join(["a0: &a0 {x: y}", *rest]) + "}"


_STRAY = '{"brokers": ["k:9092"]},'
_WIDE = "[" + ",".join("@" * 9) + "]"
_BIG = r"input:\d+: .*(too many values|too long to read|nested more than)"
_ENDLESS = "/dev/zero: is larger than the limit"
_WEB, _JAVA = "--web-config-file", "--command-config"
_BROKERS = "--brokers=127.0.0.1:1"

BAD: dict[str, Callable[[], Input]] = {
    "stray comma": lambda: Input("input:1: not valid YAML: a comma", _STRAY),
    "stray comma in a web config": lambda: Input("input:1: not valid", _STRAY, _WEB, [_BROKERS]),
    "stray comma in a variable": lambda: Input(
        "LAGWATCH_LABELS:1: not valid YAML", env={"LAGWATCH_LABELS": "{a: b},"}
    ),
    "long flow list": lambda: Input(r"input:1: group\[\d+\]: too", _fill("group: [", "a,", "]")),
    "long flow list as the document": lambda: Input(_BIG, _fill("[", "a,", "]")),
    "long flow list in a list": lambda: Input(_BIG, _fill("group:\n- [", "a,", "]")),
    "long flow map": lambda: Input(_BIG, _fill("{", "@,", "}")),
    "long JSON": lambda: Input(_BIG, _fill('{"group": [', '"",', "]}")),
    "long list of pairs": lambda: Input(_BIG, _fill("[", "a: b,", "]")),
    "long run of quotes": lambda: Input("input:1: .*", _fill("[", '""', "]")),
    "long block list": lambda: Input(_BIG, _fill("group:\n", "-\n")),
    "long block map": lambda: Input(
        "input:2: labels.a0: has no value", _fill("labels:\n", " a@:\n")
    ),
    "long web config": lambda: Input(_BIG, _fill("[", "a,", "]"), _WEB, [_BROKERS]),
    "long variable": lambda: Input(
        r"LAGWATCH_GROUP:1: \[\d+\]: too long to read",
        env={"LAGWATCH_GROUP": _fill("[", "[],", "]", _FULL_VARIABLE)},
    ),
    "long key": lambda: Input("input:1: aaa.*unknown key", _fill("? ", "a", "\n: 1")),
    "long key over many values": lambda: Input(
        _BIG, _fill("? " + "a" * 500_000 + "\n:\n", "- a\n")
    ),
    "long value": lambda: Input("input:1: window: .*not a duration", _fill("window: ", "a")),
    "long tags": lambda: Input(_BIG, _fill(f"%TAG !e! {'a' * 500_000}\n---\n", "- !e!a a\n")),
    "many documents": lambda: Input("second YAML document", _fill("", "---\n", "a\n---\nb")),
    "many anchors": lambda: Input(r"input:\d+: group.*the limit", _fill("group:\n", "- &@ a\n")),
    "deep lists": lambda: Input("input:1: .*nested more than", _fill("", "[")),
    "deep maps": lambda: Input("input:1: .*nested more than", _fill("", "{")),
    "deep blocks": lambda: Input("input:1: .*nested more than", _fill("", "- ")),
    "alias bomb": lambda: Input(r"input:\d+: a\d.*aliases expand", _bomb(_WIDE)),
    "merge bomb": lambda: Input(r"input:\d+: .*aliases expand", _bomb("{a: {<<: @}, b: @, c: @}")),
    "aliases of a long text": lambda: Input(
        r"input:\d+: group.*aliases expand", _fill(f"group:\n- &a {'a' * 500_000}\n", "- *a\n")
    ),
    "alias bomb in a variable": lambda: Input(
        r"LAGWATCH_RULES:\d+: .*aliases expand", env={"LAGWATCH_RULES": _bomb(_WIDE)}
    ),
    "many regexes": lambda: Input(
        r"input:\d+: group\[\d+\]: too many regexes", _fill("group:\n", "- /a@.*/\n", size=800_000)
    ),
    "many overrides with regexes": lambda: Input(
        r"overrides\[\d+\].group: too many regexes",
        _fill("overrides:\n", "- group: /(team@)-.*/\n"),
    ),
    "many large regexes": lambda: Input(
        "too many regexes", _fill("group:\n", "- /@" + ".{1000}" * 4 + "/\n")
    ),
    "long regex": lambda: Input("input:1: group: the regex is too", _fill("group: /", "a", "/")),
    "long run of marks in one value": lambda: Input(_BIG, _fill("group: /", "a|", "/")),
    "regex of repeats": lambda: Input(
        "input:1: group: the regex is too", _fill("group: /", "a{0,999}b", "/", 40_000)
    ),
    "regex of nested repeats": lambda: Input(
        "input:1: group: the regex is too", _fill("group: /", "((.{10}){10}){10}", "/", 10_000)
    ),
    "regex of classes": lambda: Input(
        "input:1: group: the regex is too", _fill("group: /", r"\pL", "/", 40_000)
    ),
    "a fault after the most that is allowed": lambda: Input(
        r"input:\d+: series: ",
        _fill("overrides:\n", "- group: /(team@)-.*/\n  labels: {team: $1}\n", size=350_000)
        + _fill("exclude_group:\n", "- a@\n", "series: none", 550_000),
        flags=[_BROKERS],
    ),
    "many brokers": lambda: Input(
        "input:1: brokers: more than", _fill("brokers: ", "a,", size=190_000)
    ),
    "many Alertmanagers": lambda: Input(
        "input:1: alertmanager: more than",
        _fill("alertmanager: ", "http://a,", size=500_000),
        flags=[_BROKERS],
    ),
    "many headers": lambda: Input(
        "input:1: alertmanager_client: is larger",
        _fill("alertmanager_client:\n headers:\n", "  header-@: a\n"),
        flags=[_BROKERS],
    ),
    "many secret files": lambda: Input(
        "input:1: kafka_files: has more", _fill("kafka_files:\n", " a@: /dev/null\n")
    ),
    "many Java properties": lambda: Input(r"input:\d+: \d+: more than", _fill("", "@\n"), _JAVA),
    "many JAAS options": lambda: Input(
        "no brokers", _fill("sasl.jaas.config=", "username=a "), _JAVA
    ),
    "endless config": lambda: Input(_ENDLESS, flag=_WEB, flags=["--config=/dev/zero"]),
    "endless web config": lambda: Input(_ENDLESS, flags=[_BROKERS, f"{_WEB}=/dev/zero"]),
    "endless command config": lambda: Input(_ENDLESS, flags=[f"{_JAVA}=/dev/zero"]),
    "endless password": lambda: Input(
        f"input:1: sasl_password_file: {_ENDLESS}", "sasl_password_file: /dev/zero"
    ),
    "endless token": lambda: Input(_ENDLESS, "token_file: /dev/zero"),
    "endless authority": lambda: Input(_ENDLESS, "kafka: {ssl.ca.location: /dev/zero}"),
    "endless trust store": lambda: Input(_ENDLESS, "ssl.truststore.location=/dev/zero", _JAVA),
    "endless certificate": lambda: Input(
        _ENDLESS, "tls_server_config: {cert_file: /dev/zero}", _WEB, [_BROKERS]
    ),
    "endless authority for Alertmanager": lambda: Input(
        _ENDLESS, "alertmanager_client: {ca_file: /dev/zero}", flags=[_BROKERS]
    ),
}
