"""Where settings come from, what bad ones cost, and a sidecar that outlives them."""

import json
import os
import resource
import signal
import socket
import ssl
import subprocess
from http.client import HTTPSConnection

import pytest
import yaml
from harness import bad_configs
from harness.credentials import Authority
from harness.lagwatch import BINARY, Lagwatch, Metrics, fetch, run
from harness.system import Process, eventually, free_port

RELOADED = "lagwatch_config_last_reload_successful"
SECRET = "hunter2-secret"


@pytest.fixture
def brokers():
    return f"--brokers=127.0.0.1:{free_port()}"


def through_bash(script):
    """A `program` for which "$@" is lagwatch with its flags."""
    return ["bash", "-c", script, "bash", BINARY]


def reload(watch):
    before = watch.output().count("Reloaded")
    watch.signal(signal.SIGHUP)
    eventually(lambda: watch.output().count("Reloaded") > before, what=watch.output)


def config_error(watch):
    return watch.api("status").get("config_error") or ""


@pytest.mark.parametrize("name", bad_configs.BAD)
def test_bad_input_is_refused_within_a_sidecars_memory(tmp_path, name):
    given = bad_configs.BAD[name]()
    outcome = bad_configs.check(tmp_path, given)
    assert bad_configs.is_refusal(given, outcome), outcome


@pytest.mark.parametrize(
    ("dump", "count", "group"),
    [
        (json.dumps, 9000, "group-{}"),
        (yaml.safe_dump, 20_000, "g{}"),
        (json.dumps, 5000, "/g{}.*/"),
    ],
)
def test_a_large_config_loads_within_a_sidecars_memory(tmp_path, brokers, dump, count, group):
    overrides = [{"group": group.format(n), "expect": "always"} for n in range(count)]
    given = bad_configs.Input("", dump({"overrides": overrides}), flags=[brokers])
    outcome = bad_configs.check(tmp_path, given)
    assert (outcome.status, outcome.error) == (0, "")


def test_what_fits_does_not_depend_on_the_files_path(tmp_path):
    given = bad_configs.Input(r"input:\d+: .*too many values", "group:\n" + "- a\n" * 200_000)
    deep = tmp_path / ("a" * 250) / ("b" * 250)
    deep.mkdir(parents=True)
    near, far = bad_configs.check(tmp_path, given), bad_configs.check(deep, given)
    assert bad_configs.is_refusal(given, far), far
    assert far.error.replace(str(deep), str(tmp_path)) == near.error


def test_a_reload_keeps_the_config_when_the_file_goes_bad(tmp_path, brokers):
    def replace(make):
        make(tmp_path / "next")
        (tmp_path / "next").rename(watch.config)
        watch.signal(signal.SIGHUP)

    with Lagwatch(tmp_path, brokers, config={"interval": "500ms", "window": "7s"}) as watch:
        # Room for the threads' stacks, and an end to a loader that has no bound.
        if bad_configs.data_cap():
            resource.prlimit(watch.child.pid, resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        for make, words in [
            (lambda path: path.write_text('{"brokers": ["k:9092"]},'), ":1: not valid YAML"),
            (lambda path: path.write_text(""), "has become empty"),
            (lambda path: path.symlink_to("/dev/zero"), "larger than the limit"),
        ]:
            replace(make)
            eventually(lambda words=words: words in config_error(watch), what=watch.output)
            assert watch.value("lagwatch_window_seconds") == 7


def test_a_reload_does_not_wait_for_a_fifo_and_reads_it_later(tmp_path, brokers):
    with Lagwatch(tmp_path, brokers, config={"interval": "500ms"}) as watch:
        os.mkfifo(tmp_path / "fifo")
        (tmp_path / "fifo").rename(watch.config)
        eventually(lambda: "writer has not finished" in config_error(watch), what=watch.output)
        watch.config.write_text("interval: 500ms\nwindow: 9s")
        reload(watch)
        watch.await_value(9, "lagwatch_window_seconds")


@pytest.mark.parametrize(
    "script",
    [
        'exec "$@" --config <(echo "$TEXT")',
        'exec "$@" --config /dev/stdin < <(sleep 2; echo "$TEXT")',
        'mkfifo "$FIFO"; echo "$TEXT" > "$FIFO" & exec "$@" --config "$FIFO"',
    ],
)
def test_it_serves_and_reloads_a_config_from_a_pipe(tmp_path, brokers, script):
    env = {"TEXT": "interval: 500ms\nwindow: 7s", "FIFO": str(tmp_path / "fifo")}
    with Lagwatch(tmp_path, brokers, program=through_bash(script), env=env) as watch:
        reload(watch)
        watch.await_polls(2)
        assert (watch.value("lagwatch_window_seconds"), watch.value(RELOADED)) == (7, 1)


def test_the_files_that_a_config_names_may_be_pipes_too(tmp_path, brokers):
    ca = Authority(tmp_path, "ca")
    script = """
        exec 7< <(cat "$PEM")
        exec "$@" --sasl-password-file <(echo secret) \
          --command-config <(echo security.protocol=SASL_PLAINTEXT; echo sasl.mechanism=PLAIN) \
          --web-config-file <(echo 'tls_server_config: {cert_file: /dev/fd/7, key_file: /dev/fd/7}')
    """
    options = {"program": through_bash(script), "env": {"PEM": str(ca.issue("server"))}}
    with Lagwatch(tmp_path, brokers, "--sasl-username=me", "--interval=500ms", **options) as watch:
        reload(watch)
        context = ssl.create_default_context(cafile=ca.crt)
        connection = HTTPSConnection("127.0.0.1", watch.port, timeout=20, context=context)
        connection.request("GET", "/api/v1/status")
        assert not json.load(connection.getresponse()).get("config_error")
        eventually(lambda: "sasl_plaintext://" in watch.output(), what=watch.output)


def test_it_stops_while_it_waits_for_a_fifo(tmp_path, brokers):
    os.mkfifo(fifo := tmp_path / "fifo")
    with Process([BINARY, brokers, "--config", fifo], tmp_path / "log") as process:
        writer = eventually(lambda: os.open(fifo, os.O_WRONLY | os.O_NONBLOCK))
        assert process.stop() == 0
        os.close(writer)


@pytest.mark.parametrize("source", ["flag", "variable", "file"])
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--brokres=a:1"], "--brokres: unknown flag"),
        ([f"--sasl-password {SECRET}"], "--sasl-password: unknown flag"),
        ([f"-p{SECRET}"], "-p: unknown flag"),
        ([SECRET], "unexpected argument"),
        (["--group"], "--group: needs a value"),
        (["--push-info=maybe"], "--push-info"),
        (["-X", f"sasl.password:{SECRET}=="], "-X: takes key=value"),
        (["-X", f"sasl.pasword={SECRET}"], "No such configuration property"),
        (["--sasl.enabled", f"--sasl.password={SECRET}", "--sasl.mechanism=x"], "--sasl.mechanism"),
    ],
)
def test_a_sidecar_stays_up_on_a_bad_flag(tmp_path, brokers, source, flags, words):
    options = {
        "flag": {},
        "variable": {"env": {"LAGWATCH_SIDECAR": "true"}},
        "file": {"config": {"sidecar": True}},
    }[source]
    flags = [brokers, *flags, *["--sidecar"] * (source == "flag")]
    with Lagwatch(tmp_path, *flags, ready=False, **options) as watch:
        assert words in config_error(watch)
        assert (watch.value(RELOADED), watch.value("lagwatch_up")) == (0, 0)
        assert SECRET not in watch.output() + watch.get("/api/v1/status")
        assert "The config is bad" in watch.output()


@pytest.mark.parametrize(
    ("flags", "env", "text", "words"),
    [
        (["--sidecar=maybe"], {}, "", "--sidecar"),
        ([], {"LAGWATCH_SIDECAR": "maybe"}, "", "LAGWATCH_SIDECAR: 'maybe'"),
        ([], {}, "sidecar: maybe", ":2: sidecar: 'maybe'"),
        ([], {}, "sidecar: true\nwindwo: 5m", ":3: windwo: unknown key"),
        ([], {}, "sidecar: true\ngroup: [a", "not valid YAML"),
        (["--window"], {}, "sidecar: true", "--window"),
    ],
)
def test_a_sidecar_is_known_from_what_can_be_read(tmp_path, brokers, flags, env, text, words):
    port = free_port()
    (tmp_path / "c.yaml").write_text(f"listen: 127.0.0.1:{port}\n{text}")
    flags = [brokers, "--config", tmp_path / "c.yaml", *flags]
    with Lagwatch(tmp_path, *flags, env=env, port=port, listen=False, ready=False) as watch:
        assert words in config_error(watch)


@pytest.mark.parametrize("fault", ["not an address", "in use"])
def test_a_sidecar_that_cannot_listen_takes_the_default_port(tmp_path, brokers, fault):
    port = free_port()
    host = f"127.1.{port >> 8}.{port & 255}"  # On which no other test has that port.
    listen = f"--listen={host}:{port if fault == 'in use' else 'http'}"
    with (
        socket.create_server((host, port)) as holder,
        Process([BINARY, "--sidecar", brokers, listen], tmp_path / "log") as process,
    ):
        eventually(lambda: f"address={host}:9308" in process.output(), what=process.output)
        assert fetch(f"http://{host}:9308/healthz") == b"ok"
        assert fault in json.loads(fetch(f"http://{host}:9308/api/v1/status"))["config_error"]
        assert Metrics(fetch(f"http://{host}:9308/metrics").decode()).value(RELOADED) == 0
        if fault == "in use":
            holder.close()
            process.signal(signal.SIGHUP)
            eventually(lambda: fetch(f"http://{host}:{port}/healthz"), what=process.output)
        assert process.stop() == 0


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["--brokres"], 2),
        (["--window"], 2),
        (["config", "check", "--brokers=127.0.0.1:1", "--push-info=maybe"], 2),
        (["config", "check", "--brokers=127.0.0.1:1", "--push-info=on", "--no-sidecar"], 0),
        (["--sidecar", "--no-sidecar", "--brokres"], 2),
        (["config", "check", "--sidecar", "--brokres"], 2),
        (["--sidecar", "replay"], 2),
        (["--sidecar", "check", "--brokres"], 3),
        (["--sidecar", "--help"], 0),
        (["--sidecar", "--version"], 0),
    ],
)
def test_other_commands_and_other_daemons_still_exit(flags, status):
    done = run(f"--listen=127.0.0.1:{free_port()}", *flags, stdin=subprocess.DEVNULL)
    assert done.returncode == status, done.stderr
