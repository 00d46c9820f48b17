"""Members, as people write them: a user, `group:NAME` or `serviceaccount:NAMESPACE/NAME`."""

import re
from dataclasses import dataclass
from typing import Literal

from platformkit.errors import InputError
from platformkit.model import Manifest

MAX_LENGTH = 512
_ACCOUNT = re.compile(r"serviceaccount:([a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?)/([a-z0-9](?:[-.a-z0-9]{0,251}[a-z0-9])?)")


@dataclass(frozen=True, slots=True)
class Subject:
    """Someone that a binding can name."""

    kind: Literal["User", "Group", "ServiceAccount"]
    name: str
    namespace: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Subject":
        """Names are kept exactly as typed: Kubernetes compares them byte for byte."""
        prefix, colon, rest = text.partition(":")
        name = rest if colon and prefix == "group" else text
        if not name or name != name.strip() or not name.isprintable() or len(text) > MAX_LENGTH:
            raise InputError(
                f"{text[:60]!r} cannot be a member: write 1 to {MAX_LENGTH} printable characters, "
                "with no space at either end of the name"
            )
        if colon and prefix == "group":
            return cls("Group", name)
        if colon and prefix == "serviceaccount":
            if not (account := _ACCOUNT.fullmatch(text)):
                raise InputError(f"{text!r} is not a service account; write serviceaccount:NAMESPACE/NAME")
            return cls("ServiceAccount", account[2], account[1])
        if colon and prefix.lower() in ("group", "serviceaccount"):
            raise InputError(f"{text!r} would be read as a user's name; write {prefix.lower()}:{rest}")
        return cls("User", text)

    def __str__(self) -> str:
        if self.kind == "ServiceAccount":
            return f"serviceaccount:{self.namespace}/{self.name}"
        return f"group:{self.name}" if self.kind == "Group" else self.name

    def to_manifest(self) -> Manifest:
        if self.kind == "ServiceAccount":
            return {"kind": self.kind, "name": self.name, "namespace": self.namespace}
        return {"apiGroup": "rbac.authorization.k8s.io", "kind": self.kind, "name": self.name}
