"""One broker with a listener for each way to log in, and a group whose lag shows that it worked."""

import os
import subprocess
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from email.message import Message
from pathlib import Path
from typing import Any

from confluent_kafka import admin

from harness.credentials import Authority, Issuer, Realm
from harness.kafka import JAVA, Kafka, jars, java_classes
from harness.lagwatch import BINARY, WINDOW, Lagwatch
from harness.monitoring import Endpoint
from harness.system import eventually

MARKER = "MARKER-s3cret"
LAG = "kafka_consumergroup_lag"
MODULES = "org.apache.kafka.common.security"
REGION = "eu-west-1"
ODD_PASSWORD = MARKER + r"\n\\ #=" + "\\"
OPAQUE_TOKEN = MARKER + "-token"


class Secured(ExitStack):
    """TLS and MTLS have a certificate from `ca`, and CHAIN one from `intermediate`, below it.
    SASL takes passwords, Kerberos and the issuer's tokens. TOKEN takes what TokenChecker does.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.ca, self.stranger = Authority(folder, "ca"), Authority(folder, "stranger")
        self.intermediate = Authority(folder, "intermediate", self.ca)
        self.issuer, self.realm = Issuer(folder), self.enter_context(Realm(folder))
        self.keystore, self.chained = self.ca.issue("broker"), self.intermediate.issue("broker")
        self.tokens = folder / "tokens"
        self.tokens.mkdir()
        jwks = f"file:{self.issuer.jwks}"
        java = [
            f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={jwks}",
            f"-Djava.security.krb5.conf={self.realm.config}",
        ]
        listeners = dict.fromkeys(["TLS", "MTLS", "CHAIN"], "SSL")
        listeners |= dict.fromkeys(["SASL", "TOKEN"], "SASL_SSL")
        settings, classes = self._settings(jwks), [java_classes("TokenChecker")]
        self.kafka = self.enter_context(
            Kafka(folder, settings=settings, listeners=listeners, java=java, classes=classes)
        )
        self.kafka.create("t")
        self.kafka.produce("t", 10)
        self.kafka.commit("ok-group", "t", {0: 3})
        self.set_password("admin", MARKER)

    def _settings(self, jwks: str) -> dict[str, object]:
        service = self.realm.keytab("kafka/127.0.0.1", "kafka")
        sasl, token = "listener.name.sasl.", "listener.name.token."
        bearer = f"{MODULES}.oauthbearer.OAuthBearerLoginModule required"
        users = ["admin", "limited", "app", "describer"]
        passwords = " ".join(f'user_{user}="{MARKER}"' for user in users)
        # Once for the properties file, and once for JAAS.
        passwords += ' user_odd="{}"'.format(ODD_PASSWORD.replace("\\", "\\" * 4))
        return {
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:admin;User:CN=admin;User:rotated;User:odd",
            "connections.max.reauth.ms": 5000,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.keystore,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.ca.crt,
            "listener.name.mtls.ssl.client.auth": "required",
            "listener.name.chain.ssl.keystore.location": self.chained,
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER,GSSAPI",
            "sasl.kerberos.service.name": "kafka",
            "sasl.oauthbearer.jwks.endpoint.url": jwks,
            "sasl.oauthbearer.expected.audience": "kafka",
            "sasl.oauthbearer.expected.issuer": "test",
            "sasl.oauthbearer.clock.skew.seconds": 0,
            sasl
            + "plain.sasl.jaas.config": f"{MODULES}.plain.PlainLoginModule required {passwords};",
            sasl + "scram-sha-256.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule required;",
            sasl + "scram-sha-512.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule required;",
            sasl + "oauthbearer.sasl.jaas.config": f"{bearer};",
            sasl + "oauthbearer.sasl.server.callback.handler.class": f"{MODULES}.oauthbearer."
            "OAuthBearerValidatorCallbackHandler",
            sasl + "gssapi.sasl.jaas.config": "com.sun.security.auth.module.Krb5LoginModule "
            f'required useKeyTab=true storeKey=true isInitiator=false keyTab="{service}" '
            'principal="kafka/127.0.0.1@TEST";',
            token + "sasl.enabled.mechanisms": "OAUTHBEARER",
            token + "oauthbearer.sasl.jaas.config": f'{bearer} folder="{self.tokens}" '
            f'region="{REGION}" opaque="{OPAQUE_TOKEN}" unsecuredLoginStringClaim_sub="broker";',
            token + "oauthbearer.sasl.server.callback.handler.class": "TokenChecker",
        }

    def set_password(self, user: str, password: str) -> None:
        for mechanism in (admin.ScramMechanism.SCRAM_SHA_256, admin.ScramMechanism.SCRAM_SHA_512):
            info = admin.ScramCredentialInfo(mechanism, 4096)
            change = admin.UserScramCredentialUpsertion(user, info, password.encode())
            self.kafka.admin.alter_user_scram_credentials([change])[user].result()

    def identity_provider(self, authority: Authority | None = None, life: int = 60) -> Endpoint:
        """Gives tokens to the client lagwatch, whose secret is the marker."""
        right = "Basic " + b64encode(f"lagwatch:{MARKER}".encode()).decode()

        def grant(_path: str, headers: Message, _body: bytes) -> tuple[int, Any]:
            if headers["Authorization"] != right:
                return 401, {"error": "invalid_client"}
            return 200, {"access_token": self.issuer.token(life), "expires_in": life}

        return Endpoint(grant, authority.server("idp") if authority else None)

    def kafkas_tool_logs_in(self, listener: str, file: Path, env: Mapping[str, str]) -> None:
        main = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
        # With no names for addresses, it asks Kerberos for kafka/127.0.0.1, as librdkafka does.
        options = ["-Djdk.net.hosts.file=/dev/null", *env.get("KAFKA_OPTS", "").split()]
        flags = ["--bootstrap-server", self.kafka.address(listener), "--command-config", str(file)]
        command = [*JAVA, *options, "-cp", f"{jars()}:{jars('logins')}", main, *flags, "--list"]
        done = subprocess.run(
            command, env={**os.environ, **env}, capture_output=True, text=True, timeout=180
        )
        assert "ok-group" in done.stdout.split(), done.stdout + done.stderr[-3000:]


@contextmanager
def guarded(
    folder: Path,
    *flags: object,
    config: Mapping[str, Any] | None = None,
    env: Mapping[str, str] | None = None,
    interval: float = 0.5,
    program: Sequence[object] = (BINARY,),
) -> Iterator[Lagwatch]:
    """A lagwatch whose every output is searched for the marker secret at the end."""
    flags += ("--log-level=debug", f"--interval={interval}s", f"--window={WINDOW}s")
    with Lagwatch(folder, *flags, config=config or {}, env=env, program=program) as watch:
        yield watch
        check = map(str, [*program, "config", "check", "--config", watch.config, *flags])
        shown = subprocess.run([*check], env=watch.env, capture_output=True, text=True, timeout=60)
        assert shown.returncode == 0, shown.stderr
        outputs = [watch.get(path) for path in ("/metrics", "/api/v1/status", "/api/v1/alerts")]
        assert MARKER not in "".join([*outputs, watch.output(), shown.stdout, shown.stderr])


def works(watch: Lagwatch) -> None:
    watch.await_value(7, LAG, consumergroup="ok-group")
    watch.await_value(1, "lagwatch_offsets_topic_up")


def refused(watch: Lagwatch, reason: str, words: str) -> None:
    def spots() -> Any:
        return watch.api("status")["blind_spots"]

    eventually(
        lambda: any(s["reason"] == reason and words in s["message"] for s in spots()), 30, spots
    )
    assert watch.value(LAG) is None
