"""Writes a fuzzer's first inputs, from the samples: seed.py config|decoder|state_logs|journal FOLDER"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"


def config() -> Iterator[bytes]:
    """The first byte is the role that config.cc gives the rest."""
    for page in sorted((SAMPLES.parents[1] / "docs").glob("*.md")):
        for example in page.read_bytes().split(b"```yaml\n")[1:]:
            yield b"\0" + example.partition(b"```")[0]
    yield b'\x85{"bootstrap.servers": "k:9092", ssl.truststore.location: /a}'
    yield b'\0{"brokers": ["SSL://k:9092"], "shard": "1/2", "history_size": "1MiB"}'
    yield b"\0%TAG !e! a\n---\nlabels: &a {b: !e!c d}\nmetric_labels:\n  <<: [*a]\n  ? e\n  : |\n   f"
    yield b"\0alertmanager: http://u:p%41@a/b\nalertmanager_client: {headers: {a: b}, ca_file: c}"
    yield b"\0" + "window: 1h30m\r\nexternal_url: https://[::1]/a".encode("utf-16")
    yield b"\1tls_server_config: {min_version: TLS13, cert_file: a}\nbasic_auth_users: {a: b}"
    yield b"\1http_server_config: {headers: {a: b}}"
    yield b"\2a.b : \\u00e9\nsasl.jaas.config=M username='a' \\\n extension_b=\"c\";"
    yield b"\2ssl.keystore.location=a\nssl.truststore.location=b\n-----BEGIN"
    sasl = b"\x87bootstrap.servers=SASL_SSL://k\nsasl.mechanism="
    yield (
        sasl + b"PLAIN\n#*/ A { B c d='${b}'; }; KafkaClient { e.PlainLoginModule f username=g; };"
    )
    yield sasl + b"AWS_MSK_IAM\nssl.keystore.key=-----BEGIN A----- b= -----END A-----"
    yield sasl + b"OAUTHBEARER\nsasl.jaas.config=oauth.token.endpoint.uri=https://a oauth.scope=b"
    yield sasl + b"${a:b:c}\nconfig.providers=a\nconfig.providers.a.class=.FileConfigProvider\nc=d"
    yield b"\1tls_server_config: {cipher_suites: [a], curve_preferences: [X25519], client_ca: b}"
    yield b"\3- {group: '/(s.*)\\.(\\pL{1,9})/', topic: payments, labels: {a: $2}, max_idle: 1d}"
    yield b"\4[a, '/(?i)b+|c{2}/']"
    yield b"\6[::1]:1,2"


def decoder() -> Iterator[bytes]:
    for path in SAMPLES.glob("offsets-topic-*.hex"):
        for line in path.read_text().splitlines():
            key, value = (bytes.fromhex(word.strip("-")) for word in line.split())
            yield bytes([len(key)]) + key + value


def state_logs() -> Iterator[bytes]:
    for path in [*SAMPLES.glob("groups-*.hex"), *SAMPLES.glob("share-state-*.hex")]:
        records = []
        for line in path.read_text().splitlines():
            key, value = (bytes.fromhex(word.strip("-")) for word in line.split())
            records.append(bytes([len(key)]) + len(value).to_bytes(2) + key + value)
        yield from records
        yield b"".join(records)


def journal() -> Iterator[bytes]:
    for path in sorted(SAMPLES.rglob("*.lwj")):
        whole = path.read_bytes()
        at, records = 16, b""
        for _ in range(5):
            end = at + 8 + int.from_bytes(whole[at : at + 4], "little")
            records += subprocess.check_output(["zstd", "-d"], input=whole[at + 8 : end])
            at = end
        yield records
        yield whole[:at]


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(globals()[sys.argv[1]]()):
        (folder / f"seed-{number}").write_bytes(seed)
