"""Members, as people write them: a user, `group:NAME` or `serviceaccount:NAMESPACE/NAME`."""

import re
from dataclasses import dataclass
from typing import Literal

from platformkit.errors import InputError
from platformkit.model import Manifest
from platformkit.model.metadata import DNS_LABEL

MAX_LENGTH = 512
_ACCOUNT_USER = "system:serviceaccount:"
_ACCOUNTS = "system:serviceaccounts"
_EVERYONE = {"system:authenticated", "system:unauthenticated", _ACCOUNTS}
_STAND_IN = "platformkit:group-member"
_ACCOUNT = re.compile(rf"serviceaccount:(?P<namespace>{DNS_LABEL})/(?P<name>[a-z0-9]([-.a-z0-9]{{0,251}}[a-z0-9])?)")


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
            return cls("ServiceAccount", account["name"], account["namespace"])
        if colon and prefix.lower() in ("group", "serviceaccount"):
            raise InputError(f"{text!r} would be read as a user's name; write {prefix.lower()}:{rest}")
        return cls("User", text)

    @classmethod
    def from_manifest(cls, manifest: Manifest, namespace: str | None = None) -> "Subject":
        """A subject of a binding in `namespace`, in its canonical spelling."""
        if manifest["kind"] == "ServiceAccount":
            return cls("ServiceAccount", manifest["name"], manifest.get("namespace") or namespace)
        return cls(manifest["kind"], manifest["name"]).canonical

    @property
    def canonical(self) -> "Subject":
        """A service account can also be named as a user. This is the same for both spellings."""
        if self.kind == "User" and self.name.startswith(_ACCOUNT_USER) and self.name.count(":") == 3:
            _, _, namespace, name = self.name.split(":")
            return Subject("ServiceAccount", name, namespace)
        return self

    @property
    def is_everyone(self) -> bool:
        """Whether any user or any workload can act as this subject."""
        return (
            self.name in _EVERYONE if self.kind == "Group" else (self.kind, self.name) == ("User", "system:anonymous")
        )

    @property
    def account_namespace(self) -> str | None:
        """The namespace whose workloads this is: one service account, or the group of them all."""
        if self.kind == "Group" and self.name.startswith(f"{_ACCOUNTS}:"):
            return self.name.removeprefix(f"{_ACCOUNTS}:")
        return self.canonical.namespace

    @property
    def user(self) -> str:
        """The user name of a request by this subject. A group gets a stand-in with no rights of its own."""
        if self.kind == "ServiceAccount":
            return f"{_ACCOUNT_USER}{self.namespace}:{self.name}"
        return _STAND_IN if self.kind == "Group" else self.name

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups that such a request is known to carry. A login may add more."""
        own = [self.name] if self.kind == "Group" else []
        if namespace := self.account_namespace:
            own = [_ACCOUNTS, f"{_ACCOUNTS}:{namespace}"]
        return (*own, "system:authenticated")

    @property
    def named_by(self) -> tuple["Subject", ...]:
        """Every subject of a binding that applies to this one: itself, and its groups."""
        return tuple(dict.fromkeys([self.canonical, *(Subject("Group", group) for group in self.groups)]))

    def __str__(self) -> str:
        if self.kind == "ServiceAccount":
            return f"serviceaccount:{self.namespace}/{self.name}"
        return f"group:{self.name}" if self.kind == "Group" else self.name

    def to_manifest(self) -> Manifest:
        if self.kind == "ServiceAccount":
            return {"kind": self.kind, "name": self.name, "namespace": self.namespace}
        return {"apiGroup": "rbac.authorization.k8s.io", "kind": self.kind, "name": self.name}
