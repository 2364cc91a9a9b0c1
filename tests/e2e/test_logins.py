"""The files that people already have. Kafka's own tool, or kcat, logs in with each one first."""

import subprocess
from contextlib import ExitStack

import pytest
import yaml
from harness import packaged
from harness.aws import IDENTITY, ROLE, Aws
from harness.credentials import openssl
from harness.kubernetes import tool
from harness.lagwatch import BINARY, Lagwatch, run
from harness.monitoring import Endpoint
from harness.pod import by_kind, mount
from harness.secured import (
    LAG,
    MARKER,
    MODULES,
    ODD_PASSWORD,
    OPAQUE_TOKEN,
    REGION,
    guarded,
    refused,
    works,
)
from harness.system import ROOT, eventually, free_port

PLAIN = f"{MODULES}.plain.PlainLoginModule required"
BEARER = f"{MODULES}.oauthbearer.OAuthBearerLoginModule required"
ALLOWED_URLS = "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls="
STRIMZI = "io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler"
FILES = {}


class Login(ExitStack):
    """What a case needs to write its file. It returns the listener, and the file's own lines."""

    def __init__(self, secured, folder):
        super().__init__()
        self.secured, self.folder, self.env = secured, folder, {}
        self.trust = f"ssl.truststore.type=PEM\nssl.truststore.location={secured.ca.crt}\n"

    def sasl(self, mechanism):
        return f"security.protocol=SASL_SSL\nsasl.mechanism={mechanism}\n{self.trust}"

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def trust_store(self, certificate, *java):
        path = self.folder / "trust.p12"
        store = ["-keystore", path, "-storetype", "PKCS12", "-storepass", MARKER]
        command = ["keytool", *java, "-importcert", "-noprompt", "-file", certificate, *store]
        subprocess.run(command, check=True, capture_output=True)
        return path

    def token_url(self):
        """Its authority is one that brokers know nothing of."""
        return self.enter_context(self.secured.identity_provider(self.secured.stranger)).url


def java_file(write):
    FILES[write.__name__] = write
    return write


@java_file
def a_jaas_file_named_by_kafka_opts(login):
    text = f"""/* The broker's section comes first. */
KafkaServer {{ {PLAIN} username="other" password="other" user_other="other"; }};
KafkaClient {{
  {PLAIN}
  // username="retired"
  username="${{who}}"
  password="{MARKER}";
}};
"""
    named = f"-Djava.security.auth.login.config={login.write('jaas.conf', text)}"
    login.env["KAFKA_OPTS"] = f"-Xss1m {named} -Dwho=admin"
    return "SASL", login.sasl("PLAIN")


@java_file
def pem_in_place_over_continuation_lines(login):
    pem = login.secured.ca.issue("admin")
    secret = ["-topk8", "-v1", "PBE-SHA1-3DES", "-passout", f"pass:{MARKER}"]
    blocks = {
        "ssl.truststore.certificates": login.secured.stranger.crt.read_text()
        + login.secured.ca.crt.read_text(),
        "ssl.keystore.certificate.chain": pem.with_suffix(".crt").read_text(),
        "ssl.keystore.key": openssl("pkcs8", "-in", pem.with_suffix(".key"), *secret).decode(),
    }
    lines = [f"{key}=" + " \\\n  ".join(text.splitlines()) for key, text in blocks.items()]
    lines += ["ssl.keystore.type=PEM", "ssl.truststore.type=PEM", f"ssl.key.password={MARKER}"]
    return "MTLS", "\n".join(["security.protocol=SSL", *lines])


@java_file
def pkcs12_under_the_ciphers_of_java_8(login):
    pem, keys = login.secured.ca.issue("admin"), login.folder / "user.p12"
    openssl("pkcs12", "-export", "-legacy", "-in", pem, "-out", keys, "-passout", f"pass:{MARKER}")
    trust = login.trust_store(login.secured.ca.crt, "-J-Dkeystore.pkcs12.legacy")
    for store in (keys, trust):
        with pytest.raises(subprocess.CalledProcessError):
            openssl("pkcs12", "-in", store, "-nokeys", "-passin", f"pass:{MARKER}")
    stores = {"keystore": keys, "truststore": trust}.items()
    lines = [f"ssl.{x}.location={path}\nssl.{x}.password={MARKER}\n" for x, path in stores]
    return "MTLS", "security.protocol=SSL\nssl.enabled.protocols=TLSv1.2\n" + "".join(lines)


@java_file
def config_providers(login):
    login.env["KAFKA_USER"] = "admin"
    secrets = login.write("secrets.properties", f"other=1\npassword={MARKER}\n")
    login.write("mechanism", "SCRAM-SHA-512\n")
    classes = {"env": "EnvVar", "vault": "File", "dir": "Directory"}.items()
    package = "org.apache.kafka.common.config.provider"
    lines = [f"config.providers.{x}.class={package}.{kind}ConfigProvider" for x, kind in classes]
    lines += [
        "config.providers=env,vault,dir",
        f"sasl.jaas.config={MODULES}.scram.ScramLoginModule required "
        f'username="${{env:KAFKA_USER}}" password="${{vault:{secrets}:password}}";',
    ]
    return "SASL", login.sasl(f"${{dir:{login.folder}:mechanism}}") + "\n".join(lines)


@java_file
def strimzis_oauth_options(login):
    login.env["OAUTH_CLIENT_SECRET"] = MARKER
    return "SASL", login.sasl("OAUTHBEARER") + (
        f"sasl.login.callback.handler.class={STRIMZI}\n"
        f'sasl.jaas.config={BEARER} \\\n oauth.client.id="lagwatch" \\\n'
        f' oauth.token.endpoint.uri="{login.token_url()}/token" \\\n'
        f' oauth.ssl.truststore.location="{login.trust_store(login.secured.stranger.crt)}" \\\n'
        f' oauth.ssl.truststore.password="{MARKER}" oauth.ssl.truststore.type="PKCS12" ;'
    )


@java_file
def a_trust_store_inside_the_jaas_line(login):
    url = login.token_url()
    login.env["KAFKA_OPTS"] = ALLOWED_URLS + url
    return "SASL", login.sasl("OAUTHBEARER") + (
        f"sasl.oauthbearer.token.endpoint.url={url}\n"
        f"sasl.login.callback.handler.class={MODULES}.oauthbearer.OAuthBearerLoginCallbackHandler\n"
        f'sasl.jaas.config={BEARER} clientId="lagwatch" clientSecret="{MARKER}" '
        f'ssl.truststore.type="PEM" ssl.truststore.location="{login.secured.stranger.crt}";'
    )


@java_file
def a_token_at_a_file_url(login):
    url = login.write("token", login.secured.issuer.token(600)).as_uri()
    login.env["KAFKA_OPTS"] = ALLOWED_URLS + url
    return "SASL", login.sasl("OAUTHBEARER") + (
        f"sasl.oauthbearer.token.endpoint.url={url}\nsasl.jaas.config={BEARER};\n"
        f"sasl.login.callback.handler.class={MODULES}.oauthbearer.OAuthBearerLoginCallbackHandler"
    )


@java_file
def strimzis_fixed_access_token(login):
    return "SASL", login.sasl("OAUTHBEARER") + (
        f"sasl.login.callback.handler.class={STRIMZI}\n"
        f'sasl.jaas.config={BEARER} oauth.access.token="{login.secured.issuer.token(600)}";'
    )


@java_file
def an_assertion_as_the_grant(login):
    issuer = login.secured.issuer
    file = login.write("assertion", assertion := issuer.token(600))

    def grant(_path, _headers, body):
        right = assertion in body.decode() and "jwt-bearer" in body.decode()
        return (200, {"access_token": issuer.token(60)}) if right else (401, {})

    url = login.enter_context(Endpoint(grant)).url
    allowed_files = ALLOWED_URLS.replace("urls", "files")
    login.env["KAFKA_OPTS"] = f"{ALLOWED_URLS}{url} {allowed_files}{file}"
    return "SASL", login.sasl("OAUTHBEARER") + (
        f"sasl.oauthbearer.token.endpoint.url={url}\nsasl.jaas.config={BEARER};\n"
        f"sasl.login.callback.handler.class={MODULES}.oauthbearer.OAuthBearerLoginCallbackHandler\n"
        f"sasl.oauthbearer.jwt.retriever.class={MODULES}.oauthbearer.JwtBearerJwtRetriever\n"
        f"sasl.oauthbearer.assertion.file={file}"
    )


@java_file
def only_the_issuing_intermediate_in_the_jvms_trust_store(login):
    store = f"-Djavax.net.ssl.trustStore={login.trust_store(login.secured.intermediate.crt)}"
    login.env["KAFKA_OPTS"] = f"{store} -Djavax.net.ssl.trustStorePassword={MARKER}"
    return "CHAIN", "security.protocol=SSL"


@java_file
def the_second_principal_of_a_keytab(login):
    realm = login.secured.realm
    keytab = [realm.keytab(principal, "shared") for principal in ("nobody", "admin")][-1]
    login.env["KAFKA_OPTS"] = f"-Djava.security.krb5.conf={realm.config}"
    return "SASL", (
        f"security.protocol=SASL_SSL\n{login.trust}sasl.kerberos.service.name=kafka\n"
        "sasl.kerberos.kinit.cmd=/usr/bin/kinit\n"
        "sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true "
        f'storeKey=true keyTab="{keytab}" principal="admin@TEST";'
    )


@java_file
def amazons_oauthbearer_callback(login):
    login.env |= login.enter_context(Aws(login.secured)).issue().variables()
    login.env["AWS_REGION"] = REGION
    handler = "software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler"
    return "TOKEN", login.sasl("OAUTHBEARER") + (
        f"sasl.jaas.config={BEARER};\nsasl.login.callback.handler.class={handler}\n"
        f"sasl.client.callback.handler.class={handler}"
    )


@pytest.mark.parametrize("name", FILES)
def test_a_file_for_kafkas_own_tools_logs_in(secured, tmp_path, name):
    with Login(secured, tmp_path) as login:
        listener, text = FILES[name](login)
        servers = f"bootstrap.servers={listener}://{secured.kafka.address(listener)}\n"
        file = login.write("client.properties", servers + text)
        secured.kafkas_tool_logs_in(listener, file, login.env)
        with guarded(tmp_path, "--command-config", file, env=login.env) as watch:
            works(watch)


def test_a_store_that_does_not_open_says_why(secured, tmp_path):
    pem, store = secured.ca.issue("admin"), tmp_path / "user.p12"
    openssl("pkcs12", "-export", "-legacy", "-in", pem, "-out", store, "-passout", f"pass:{MARKER}")
    for use in ("ssl.keystore", "ssl.truststore"):
        for password, cause in [(MARKER + "?", "has another password"), ("", "needs its password")]:
            flags = [f"-X{use}.location={store}", f"-X{use}.password={password}"]
            done = run("config", "check", "--brokers=SSL://127.0.0.1:1", *flags)
            assert (done.returncode, f"{store} {cause}" in done.stderr) == (2, True)
            assert MARKER not in done.stderr


def test_a_file_for_kcat_logs_in_with_its_backslashes(secured, tmp_path):
    file = tmp_path / "kcat.conf"
    file.write_text(f"""metadata.broker.list=sasl_ssl://{secured.kafka.address("SASL")}/
security.protocol=SASL_SSL
sasl.mechanisms=PLAIN
sasl.password={ODD_PASSWORD}
sasl.username=odd
ssl.ca.location={secured.ca.crt}
session.timeout.ms=45000
""")
    assert 'topic "t"' in subprocess.check_output(["kcat", "-F", file, "-L", "-m", "60"], text=True)
    with guarded(tmp_path, "--command-config", file) as watch:
        works(watch)
        assert watch.api("status")["cluster_name"] == "127.0.0.1"
    shown = run("config", "check", "--command-config", file).stdout.partition(f"from {file}:\n")[2]
    taken = yaml.safe_load(shown.replace("#", ""))
    assert (taken["sasl.username"], taken["sasl.password"]) == ("odd", "<hidden>")
    assert "session.timeout.ms" not in taken


def test_any_certificate_in_a_trust_store_vouches_for_those_below_it(secured, tmp_path):
    def trusting(file, host="127.0.0.1"):
        address = secured.kafka.address("CHAIN").replace("127.0.0.1", host)
        return guarded(tmp_path, f"--brokers=SSL://{address}", "-X", f"ssl.ca.location={file}")

    for file in (secured.ca.crt, secured.intermediate.crt, secured.chained.with_suffix(".crt")):
        with trusting(file) as watch:
            works(watch)
    for file in (secured.stranger.crt, secured.intermediate.issue("sibling").with_suffix(".crt")):
        with trusting(file) as watch:
            refused(watch, "tls", "not trusted")
    with trusting(secured.intermediate.crt, "localhost") as watch:
        refused(watch, "tls", "another name")


def test_an_intermediate_vouches_for_alertmanager(secured, tmp_path):
    paths = []
    server = secured.intermediate.server("alertmanager")
    with Endpoint(lambda path, *_: paths.append(path) or (200, []), server) as endpoint:
        config = {"alertmanager": endpoint.url, "brokers": f"127.0.0.1:{free_port()}"}
        config["alertmanager_client"] = {"ca_file": str(secured.intermediate.crt)}
        with guarded(tmp_path, config=config) as watch:
            eventually(lambda: "/api/v2/alerts" in paths, what=watch.output)


def test_a_token_file_goes_with_its_extensions(secured, tmp_path):
    (tmp_path / "token").write_text(OPAQUE_TOKEN + "\r\n", encoding="utf-8-sig")
    extensions = r"logicalCluster=lkc-1, identityPoolId=pool-a\,pool-b"
    kafka = {"ssl.ca.location": str(secured.ca.crt), "sasl.oauthbearer.extensions": extensions}
    config = {"kafka": kafka, "token_file": str(tmp_path / "token")}
    address = secured.kafka.address("TOKEN")
    with guarded(tmp_path, f"--brokers=SASL_SSL://{address}", config=config) as watch:
        works(watch)
    sent = (secured.tokens / "extensions").read_text().splitlines()[-1]
    assert sent == "{identityPoolId=pool-a,pool-b, logicalCluster=lkc-1}"


def test_a_reload_takes_another_keytab_and_drops_the_old_tickets(secured, tmp_path):
    def config(principal):
        keytab = secured.realm.keytab(principal, f"reload-{principal}-{free_port()}")
        kafka = {"ssl.ca.location": str(secured.ca.crt), "sasl.kerberos.keytab": str(keytab)}
        return {"kafka": kafka, "krb5_config": str(secured.realm.config)}

    address = secured.kafka.address("SASL")
    with guarded(tmp_path, f"--brokers=SASL_SSL://{address}", config=config("nobody")) as watch:
        watch.await_value(1, "kafka_brokers")
        watch.await_polls(3)
        assert watch.value(LAG) is None
        watch.config.write_text(yaml.safe_dump(config("admin")))
        works(watch)


def test_tickets_from_kinit_are_enough(secured, tmp_path):
    env = {"KRB5_CONFIG": str(secured.realm.config), "KRB5CCNAME": f"FILE:{tmp_path}/tickets"}
    flags = [f"--brokers=SASL_SSL://{secured.kafka.address('SASL')}", "-Xsasl.mechanism=GSSAPI"]
    flags.append(f"-Xssl.ca.location={secured.ca.crt}")
    assert "tickets from kinit" in run("config", "check", *flags, env=env).stderr
    keytab = secured.realm.keytab("admin", f"kinit-{free_port()}")
    subprocess.run(
        ["env", *map("=".join, env.items()), "kinit", "-kt", keytab, "admin"], check=True
    )
    with guarded(tmp_path, *flags, env=env) as watch:
        works(watch)


@pytest.mark.parametrize("flag", ["--config", "--command-config", "--web-config-file"])
def test_a_second_file_is_refused(tmp_path, flag):
    for name in "ab":
        (tmp_path / name).write_text("# Nothing.\n")
    check = ["config", "check", "--brokers=127.0.0.1:1", flag, tmp_path / "a", flag]
    assert run(*check, tmp_path / "a").returncode == 0
    done = run(*check, tmp_path / "b")
    assert (done.returncode, f"{flag}: is given twice" in done.stderr) == (2, True)


@pytest.mark.parametrize("how", ["oidc", "token", "kerberos", "irsa", "pod-identity", "properties"])
def test_what_the_chart_renders_logs_in(secured, tmp_path, how):
    (tmp_path / "identity").write_text(IDENTITY)
    ca, keytab = secured.ca.crt.read_bytes(), secured.realm.keytab("admin", f"chart-{how}")
    properties = f"""bootstrap.servers={secured.kafka.address("TLS")}
security.protocol=SSL
ssl.truststore.location=ca.crt"""
    contents = {
        "ca": {"ca.crt": ca},
        "login": {"password": MARKER.encode(), "ca.crt": secured.stranger.crt.read_bytes()},
        "token": {"token": OPAQUE_TOKEN.encode()},
        "krb5": {
            "krb5.keytab": keytab.read_bytes(),
            "krb5.conf": secured.realm.config.read_bytes(),
        },
        "client": {"client.properties": properties.encode(), "ca.crt": ca},
    }
    with Aws(secured) as aws, secured.identity_provider(secured.stranger) as provider:
        oidc = {"username": "lagwatch", "passwordSecret": "login"}
        oidc["oauth"] = {"tokenUrl": provider.url, "caSecret": "login", "scope": "kafka"}
        listener, mechanism, sasl = {
            "oidc": ("SASL", "OAUTHBEARER", oidc),
            "token": (
                "TOKEN",
                "OAUTHBEARER",
                {"oauth": {"tokenSecret": "token", "extensions": {"pool": "a,b"}}},
            ),
            "kerberos": (
                "SASL",
                "GSSAPI",
                {"kerberos": {"keytabSecret": "krb5", "configMap": "krb5"}},
            ),
            "irsa": ("TOKEN", "AWS_MSK_IAM", {"aws": {"region": REGION, "irsaRoleArn": ROLE}}),
            "pod-identity": (
                "TOKEN",
                "AWS_MSK_IAM",
                {"aws": {"region": REGION, "assumeRoleArn": ROLE}},
            ),
            "properties": ("", "", {}),
        }[how]
        values = {"clientProperties": {"secret": "client"}}
        if mechanism:
            values = {"brokers": [secured.kafka.address(listener)], "tls": {"caSecret": "ca"}}
            values["sasl"] = {"mechanism": mechanism, **sasl}
        chart = ["helm", "template", ROOT / "helm/lagwatch", "--values=-"]
        manifests = tool(*chart, text=yaml.safe_dump(values))
        flags, items = mount(manifests, tmp_path, contents), by_kind(manifests)
        # What EKS adds to a pod.
        env = {"SSL_CERT_FILE": str(secured.ca.crt), "AWS_ENDPOINT_URL_STS": aws.sts.url}
        annotations = items["ServiceAccount"]["metadata"].get("annotations", {})
        if role := annotations.get("eks.amazonaws.com/role-arn"):
            env |= {"AWS_ROLE_ARN": role, "AWS_WEB_IDENTITY_TOKEN_FILE": f"{tmp_path}/identity"}
        if how == "pod-identity":
            env["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = aws.container.url
            env["AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"] = f"{tmp_path}/identity"
        (container,) = items["Deployment"]["spec"]["template"]["spec"]["containers"]
        program = ["env", "--chdir", f"{tmp_path}{container.get('workingDir', '')}", BINARY]
        with Lagwatch(tmp_path, *flags, "--interval=500ms", env=env, program=program) as watch:
            works(watch)
        assert bool(aws.requests) == (mechanism == "AWS_MSK_IAM")
    if how == "token":
        assert (secured.tokens / "extensions").read_text().endswith("{pool=a,b}\n")


def test_every_tls_client_of_the_tarball_uses_the_systems_trust_store(secured, tmp_path):
    """`make test-packaged` runs all of these files' tests on both the tarball and the image."""
    program, paths = [packaged.tarball(tmp_path)], []
    (tmp_path / "identity").write_text(IDENTITY)
    with (
        Aws(secured) as aws,
        secured.identity_provider(secured.ca) as provider,
        Endpoint(lambda path, *_: paths.append(path) or (200, []), secured.ca.server("am")) as am,
    ):
        env = {"SSL_CERT_FILE": str(secured.ca.crt), "AWS_ENDPOINT_URL_STS": aws.sts.url}
        env |= {"AWS_ROLE_ARN": ROLE, "AWS_WEB_IDENTITY_TOKEN_FILE": str(tmp_path / "identity")}
        oidc = {
            "client.id": "lagwatch",
            "client.secret": MARKER,
            "token.endpoint.url": provider.url,
        }
        kafka = {f"sasl.oauthbearer.{key}": value for key, value in oidc.items()}
        for listener, config in {
            "SASL": {"kafka": kafka | {"sasl.mechanism": "OAUTHBEARER"}},
            "TOKEN": {"aws_msk_iam": True, "aws_region": REGION},
        }.items():
            flags = [
                f"--brokers=SASL_SSL://{secured.kafka.address(listener)}",
                "--alertmanager",
                am.url,
            ]
            with guarded(tmp_path, *flags, config=config, env=env, program=program) as watch:
                works(watch)
                eventually(lambda: paths, what=watch.output)
