"""`make test-image` and `make test-clone`."""

import os
import shutil
import subprocess
import sys

from harness.credentials import Authority, Realm
from harness.kafka import Kafka
from harness.lagwatch import Lagwatch
from harness.system import ROOT


def test_the_image_tree_watches_a_secured_broker_from_a_chroot(tmp_path):
    root, ca = tmp_path / "root", Authority(tmp_path, "ca")
    stage = [sys.executable, ROOT / "deploy/package/stage.py", "image", ROOT / "build", root]
    subprocess.run(stage, check=True)
    with Realm(tmp_path) as realm:
        keytab = realm.keytab("kafka/127.0.0.1", "kafka")
        for source in (ca.crt, realm.config, realm.keytab("me", "me")):
            shutil.copyfile(source, root / "etc" / source.name)
        settings = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": ca.issue("broker"),
            "sasl.enabled.mechanisms": "PLAIN,GSSAPI",
            "sasl.kerberos.service.name": "kafka",
            "listener.name.sasl.plain.sasl.jaas.config": "org.apache.kafka.common.security.plain."
            'PlainLoginModule required user_me="secret";',
            "listener.name.sasl.gssapi.sasl.jaas.config": "com.sun.security.auth.module."
            f'Krb5LoginModule required useKeyTab=true storeKey=true isInitiator=false keyTab="{keytab}" '
            'principal="kafka/127.0.0.1@TEST";',
        }
        java = [f"-Djava.security.krb5.conf={realm.config}"]
        # What the Dockerfile sets.
        env = [
            "SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt",
            "SASL_PATH=/usr/lib/lagwatch/sasl2",
            "KRB5_CONFIG=/etc/krb5.conf",
        ]
        chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin")
        program = ["env", "-i", *env, chroot, "--userspec=65532:65532", root, "/usr/bin/lagwatch"]
        with Kafka(tmp_path, settings=settings, listeners={"SASL": "SASL_SSL"}, java=java) as kafka:
            kafka.create("t")
            kafka.produce("t", 5)
            kafka.commit("g", "t", {0: 1})
            flags = f"""--brokers SASL_SSL://{kafka.address("SASL")} --state-dir /var/lib/lagwatch
                --interval 1s -X ssl.ca.location=/etc/{ca.crt.name}"""
            for how in (
                " -X sasl.mechanism=PLAIN -X sasl.username=me -X sasl.password=secret",
                " -X sasl.mechanism=GSSAPI -X sasl.kerberos.keytab=/etc/me.keytab",
            ):
                with Lagwatch(tmp_path, *(flags + how).split(), program=program) as watch:
                    watch.await_value(4, "kafka_consumergroup_lag")
                    watch.await_value(1, "lagwatch_journal_up")
                    assert os.stat(f"/proc/{watch.child.pid}/task").st_uid == 65532


def test_a_clone_builds_installs_and_watches(kafka, tmp_path):
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), clone], check=True)
    subprocess.run(["make", "-C", clone], check=True)
    subprocess.run(["cmake", "--install", clone / "build", "--prefix", tmp_path], check=True)
    for binary in (clone / "build/lagwatch", tmp_path / "bin/lagwatch"):
        with Lagwatch(tmp_path, "--brokers", kafka.brokers, program=["env", "-i", binary]) as watch:
            watch.await_value(1, "kafka_brokers")
