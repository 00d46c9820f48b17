"""What a plan can ask for. `tenancy.reconcile.executor` carries each one out."""

from dataclasses import dataclass
from typing import Literal

from platformkit.model import Manifest
from rbac import Subject
from tenancy.planning import ownership
from tenancy.planning.membership import member_name


@dataclass(frozen=True)
class Removal:
    """Who must leave the RoleBindings that a tenant made in one namespace."""

    tenant: str
    members: frozenset[str]
    reason: Literal["member-removed", "tenant-deleted", "handed-over"] = "member-removed"
    """When the Tenant is deleted, guests go too. When other owners get its name, so do its service accounts."""
    namespaces: frozenset[str] = frozenset()
    """The tenant's, whose service accounts are no guests."""
    keeps_copies: bool = False
    """Whether to note each binding first, so that `tenant release` can give it back to an adopted namespace's team."""
    accounts_of: str | None = None
    """A namespace that has gone to another tenant, whose service accounts go too."""

    def covers(self, subject: Subject) -> bool:
        home = subject.account_namespace or ""
        if self.reason == "handed-over" or member_name(subject) in self.members or home == self.accounts_of:
            return True
        return self.reason == "tenant-deleted" and not (
            home in self.namespaces or ownership.can_have(self.tenant, home)
        )


@dataclass(frozen=True)
class RecordAccess:
    """Patch a namespace's record of members, and its suspended or abandoned label. The guards read both.

    With an empty patch, only make sure that the namespace has not changed since it was read.
    """

    namespace: Manifest
    patch: Manifest


@dataclass(frozen=True)
class NarrowBinding:
    """Leave only these subjects in one of our RoleBindings."""

    binding: Manifest
    subjects: list[Manifest]


@dataclass(frozen=True)
class DeleteBinding:
    """Delete one of our RoleBindings, whatever finalizer it has."""

    binding: Manifest


@dataclass(frozen=True)
class RemoveFromBinding:
    """Take subjects out of a RoleBinding that the tenant made; if that is refused, delete it."""

    binding: Manifest
    removal: Removal


@dataclass(frozen=True)
class Put:
    """Create an object, or correct it."""

    wanted: Manifest
    live: Manifest | None


@dataclass(frozen=True)
class Keep:
    """An object is already as wanted."""

    wanted: Manifest
    live: Manifest


@dataclass(frozen=True)
class Delete:
    """Delete an object of ours that is no longer wanted, a Subnamespace whose namespace is gone, or a Membership."""

    live: Manifest


@dataclass(frozen=True)
class Amend:
    """Patch an object, under the resourceVersion at which it was read."""

    live: Manifest
    patch: Manifest


class AdoptNamespace(Put):
    """Take over a namespace that exists."""


@dataclass(frozen=True)
class HandOver:
    """Make another tenant's namespace this one's, if that tenant still does not list it."""

    namespace: Manifest
    patch: Manifest
    holder: Manifest | None


class KeepReading(Put):
    """Bind a suspended tenant's members as viewers, before their other bindings go. If that fails, those go anyway."""


class Copy(Put):
    """Copy a Secret or ConfigMap of the admin's, or write the tenant's summary. If that fails, the rest goes on."""


class Bind(Put):
    """Write one of our RoleBindings. If the tenant has filled their quota, the rest goes on."""


@dataclass(frozen=True)
class CreateDefaultServiceAccount:
    namespace: str


@dataclass(frozen=True)
class DeleteNamespace:
    """Delete a namespace with all that is in it, if its Subnamespace is still marked for that, or is still gone."""

    namespace: Manifest
    subnamespace: Manifest | None


@dataclass(frozen=True)
class AwaitQuota:
    quota: Manifest

    def __str__(self) -> str:
        return f'the quota in "{self.quota["metadata"]["namespace"]}" to be enforced'


@dataclass(frozen=True)
class AwaitGuards:
    def __str__(self) -> str:
        return "the admission policies to take effect"


@dataclass(frozen=True)
class AwaitAccess:
    """Wait until the authorizer lets a subject of this binding in."""

    binding: Manifest
    subject: Manifest

    def __str__(self) -> str:
        return f'the members to be let into "{self.binding["metadata"]["namespace"]}"'


Revoke = RecordAccess | NarrowBinding | DeleteBinding | RemoveFromBinding | Put | Delete | Amend
Await = AwaitQuota | AwaitGuards | AwaitAccess
Action = Revoke | Await | Keep | HandOver | CreateDefaultServiceAccount | DeleteNamespace
