"""Stand-ins for AWS's sources of credentials, on loopback. Every key is a dummy."""

import hashlib
import hmac
import re
import time
import uuid
from base64 import urlsafe_b64decode
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from harness.monitoring import Endpoint
from harness.secured import MARKER, Secured

ROLE = "arn:aws:iam::123456789012:role/lagwatch"
IDENTITY = MARKER + "-identity"


@dataclass(frozen=True)
class Keys:
    id: str
    secret: str
    token: str
    expiry: int

    def variables(self) -> dict[str, str]:
        session = {"AWS_SESSION_TOKEN": self.token} if self.token else {}
        return {"AWS_ACCESS_KEY_ID": self.id, "AWS_SECRET_ACCESS_KEY": self.secret, **session}

    def profile(self, name: str) -> str:
        return f"[{name}]\n" + "".join(f"{k.lower()} = {v}\n" for k, v in self.variables().items())

    def fields(self, token: str) -> dict[str, str]:
        end = datetime.fromtimestamp(self.expiry, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        keys = {"AccessKeyId": self.id, "SecretAccessKey": self.secret}
        return keys | {token: self.token, "Expiration": end}


def parameters_of(token: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(urlsafe_b64decode(token + "==").decode()).query))


class Aws(ExitStack):
    """One account, whose keys the broker knows. Temporary ones last for `life` seconds."""

    def __init__(self, secured: Secured, life: int = 900) -> None:
        super().__init__()
        self.secured, self.life = secured, life
        self.issued: dict[str, Keys] = {}
        self.requests: list[dict[str, str]] = []
        self.principal, self.down = "admin", False
        self.sts = self.enter_context(Endpoint(self._sts, secured.ca.server("sts")))
        self.container = self.enter_context(Endpoint(self._container, gets=True))

    def issue(self, temporary: bool = True) -> Keys:
        name = "AKID" + uuid.uuid4().hex[:12].upper()
        token = f"{MARKER}/{name}+==" * temporary
        keys = Keys(
            name, f"{MARKER}+{name}", token, int(time.time()) + self.life if temporary else 2**32
        )
        lines = [keys.secret, self.principal, keys.expiry, keys.token]
        (self.secured.tokens / name).write_text("".join(f"{line}\n" for line in lines))
        self.issued[name] = keys
        return keys

    def revoke(self, keys: Keys) -> None:
        (self.secured.tokens / keys.id).unlink()

    def accepted(self) -> list[tuple[Keys, dict[str, str]]]:
        """The tokens that the broker has taken, of those signed with this account's keys."""
        file = self.secured.tokens / "accepted"
        tokens = map(parameters_of, file.read_text().split("\n")[:-1] if file.exists() else [])
        signed = [(token["X-Amz-Credential"].split("/")[0], token) for token in tokens]
        return [(self.issued[name], token) for name, token in signed if name in self.issued]

    def _container(self, _path: str, headers: Message, _body: bytes) -> tuple[int, Any]:
        if self.down or headers["Authorization"] != IDENTITY:
            return 403, {}
        return 200, self.issue().fields("Token")

    def _sts(self, _path: str, headers: Message, body: bytes) -> tuple[int, Any]:
        form = dict(parse_qsl(body.decode()))
        if form["Action"] == "AssumeRole":
            form["Region"] = self._region_if_signed(headers, body)
        self.requests.append(form)
        known = form.get("Region") or form.get("WebIdentityToken") == IDENTITY
        if self.down or not known or form["RoleArn"] != ROLE:
            return 403, b"<Error><Code>AccessDenied</Code><Message>Not yours.</Message></Error>"
        fields = self.issue().fields("SessionToken").items()
        return 200, "".join(f"<{name}>{text}</{name}>\n" for name, text in fields).encode()

    def _region_if_signed(self, headers: Message, body: bytes) -> str:
        form = r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
        ((name, scope, signed, signature),) = re.findall(form, headers["Authorization"])
        keys = self.issued[name]
        lines = [f"{header}:{headers[header]}" for header in signed.split(";")]
        request = "\n".join(["POST", "/", "", *lines, "", signed, hashlib.sha256(body).hexdigest()])
        digest = hashlib.sha256(request.encode()).hexdigest()
        key = f"AWS4{keys.secret}".encode()
        for part in [
            *scope.split("/"),
            f"AWS4-HMAC-SHA256\n{headers['X-Amz-Date']}\n{scope}\n{digest}",
        ]:
            key = hmac.digest(key, part.encode(), "sha256")
        right = key.hex() == signature and headers.get("X-Amz-Security-Token", "") == keys.token
        return str(scope.split("/")[1]) if right and scope.split("/")[2] == "sts" else ""
