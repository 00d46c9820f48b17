"""What an import starts from, and what it gives."""

from collections.abc import Collection
from dataclasses import dataclass, field

from platformkit.model import Manifest
from rbac import Subject
from tenancy.api.tenant import Tenant
from tenancy.checking.findings import CheckFinding

Path = tuple[str, ...]
"""A place in a Tenant's spec. An item of a list goes by its value, or by its name."""


@dataclass
class Team:
    """Namespaces that belong together, with what the tool that manages them says of them all."""

    name: str
    namespaces: list[str]
    origin: str = ""
    """Such as `Capsule's Tenant solar`."""
    bindings: list[tuple[Subject, str]] = field(default_factory=list)
    """Who gets which ClusterRole in each of the namespaces."""
    shared_quotas: list[Manifest] = field(default_factory=list)
    """The specs of quotas on the sum over the namespaces."""
    quotas: list[Manifest] = field(default_factory=list)
    """The specs of quotas on each namespace."""
    copied_quota_labels: tuple[str, ...] = ()
    """A ResourceQuota with one of these labels is the tool's copy of one of those."""
    namespace_limit: int = 0
    allow: Manifest = field(default_factory=dict)
    """Restrictions that go on."""
    metadata: Manifest = field(default_factory=dict)
    """The `labels` and `annotations` of all of the namespaces."""
    no_equal: list[str] = field(default_factory=list)
    enforced: Collection[str] = ()
    """The namespaces in which the tool enforces its own rules until the move."""
    losses: list[str] = field(default_factory=list)
    """What people can do only while the tool runs."""


@dataclass(frozen=True)
class Draft:
    tenant: Tenant
    origin: str
    losses: list[str]
    """What people may do now, and may not by our roles alone."""
    findings: list[CheckFinding]
    """What enforcing it as it is would break, or change."""
    gains: list[str]
    """What people may do once it is applied, and may not now."""
    no_equal: list[str]
    """What the Tenant does not express."""
    risks: list[str]
    """Allowances that weaken isolation."""
    comments: dict[Path, list[str]]


@dataclass(frozen=True)
class Import:
    warnings: list[str]
    """To be read before any of the drafts."""
    drafts: list[Draft]
