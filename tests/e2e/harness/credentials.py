"""Certificates, signed tokens and a Kerberos realm, made on the spot."""

import base64
import json
import os
import ssl
import subprocess
import time
import uuid
from pathlib import Path

from harness.system import Process, free_port


def openssl(*arguments: object, text: bytes = b"") -> bytes:
    command = ["openssl", *map(str, arguments)]
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout


class Authority:
    key: Path
    crt: Path

    def __init__(self, folder: Path, name: str, parent: "Authority | None" = None) -> None:
        self.folder, self.name = folder, name
        signer = ["-CA", parent.crt, "-CAkey", parent.key] if parent else []
        self.key, self.crt = self._make(name, "-addext", "keyUsage=keyCertSign", *signer)
        self._chain = self.crt.read_text() if parent else ""

    def _make(self, name: str, *options: object) -> tuple[Path, Path]:
        key, crt = (self.folder / f"{self.name}-{name}.{kind}" for kind in ("key", "crt"))
        new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key]
        openssl("req", "-x509", *new_key, "-subj", f"/CN={name}", "-out", crt, *options)
        return key, crt

    def issue(self, name: str, valid_for: str = "IP:127.0.0.1") -> Path:
        """A key and its certificate, in one file."""
        extensions = [
            "-addext",
            f"subjectAltName={valid_for}",
            "-addext",
            "basicConstraints=CA:FALSE",
        ]
        key, crt = self._make(name, "-CA", self.crt, "-CAkey", self.key, *extensions)
        both = key.with_suffix(".pem")
        both.write_text(key.read_text() + crt.read_text() + self._chain)
        return both

    def server(self, name: str) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.issue(f"{name}-{uuid.uuid4().hex}"))
        return context

    def client(self, certificate: Path | None = None) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.crt)
        if certificate:
            context.load_cert_chain(certificate)
        return context


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Issuer:
    """Signs JSON web tokens, and publishes its key as a JWKS file."""

    def __init__(self, folder: Path) -> None:
        self.key, self.jwks = folder / "issuer.key", folder / "jwks.json"
        openssl("genrsa", "-out", self.key, 2048)
        modulus = openssl("rsa", "-in", self.key, "-noout", "-modulus").decode().split("=")[1]
        key = {"kty": "RSA", "kid": "1", "e": "AQAB", "n": _encode(bytes.fromhex(modulus))}
        self.jwks.write_text(json.dumps({"keys": [key]}))

    def token(self, life: int) -> str:
        now = int(time.time())
        claims = {"sub": "admin", "aud": "kafka", "iss": "test", "iat": now, "exp": now + life}
        parts = ({"alg": "RS256", "kid": "1"}, claims)
        signed = ".".join(_encode(json.dumps(part).encode()) for part in parts)
        signature = openssl("dgst", "-sha256", "-sign", self.key, text=signed.encode())
        return f"{signed}.{_encode(signature)}"


class Realm(Process):
    """MIT's KDC, for the realm TEST."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.config = folder, folder / "krb5.conf"
        address = f"127.0.0.1:{free_port()}"
        self.config.write_text(f"""[libdefaults]
  default_realm = TEST
  dns_lookup_kdc = false
  dns_canonicalize_hostname = false
  rdns = false
[realms]
  TEST = {{
    kdc = {address}
    kdc_listen = {address}
    kdc_tcp_listen = {address}
    database_name = {folder}/principals
    key_stash_file = {folder}/stash
  }}
""")
        self._env = {
            "KRB5_CONFIG": str(self.config),
            "KRB5_KDC_PROFILE": str(self.config),
            # The system's, since the environment's has no database back end.
            "PATH": "/usr/sbin:/usr/bin:" + os.environ["PATH"],
        }
        self._run("kdb5_util", "create", "-s", "-P", "master")
        super().__init__(["krb5kdc", "-n"], folder / "kdc.log", self._env)

    def _run(self, *command: str) -> None:
        subprocess.run(command, env=self._env, capture_output=True, check=True)

    def keytab(self, principal: str, name: str) -> Path:
        """Gives the principal new keys, so an earlier keytab of its no longer works."""
        path = self.folder / f"{name}.keytab"
        self._run("kadmin.local", "-q", f"addprinc -randkey {principal}")
        self._run("kadmin.local", "-q", f"ktadd -k {path} {principal}")
        return path
