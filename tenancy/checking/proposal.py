"""The settings by which a check judges."""

from collections.abc import Collection
from dataclasses import dataclass

from tenancy.api.allow import Allow
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import ownership, settings


@dataclass(frozen=True)
class Proposal:
    """One namespace as it would be if enforced. Neither it nor the Tenant has to exist."""

    tenant: Tenant
    """With this namespace's allowances: see `settings.in_namespace`."""
    platform: Platform
    namespace: str
    held: Collection[str] = ()
    """All namespaces that the tenant would have."""
    counts_on_fill_in: bool = False
    """Whether a pod may leave the `restricted` settings unsaid. Not while it is unknown if its image runs as root."""
    requests: str = settings.STANDARD
    """The level of the namespace's default requests."""

    @property
    def allow(self) -> Allow:
        return settings.allowances(self.tenant, self.platform)

    @property
    def pod_security(self) -> str:
        return settings.labels(self.tenant, self.platform)["pod-security.kubernetes.io/enforce"]

    def annotations(self) -> dict[str, str]:
        allowed = settings.annotations(self.tenant, self.platform, self.requests)
        return ownership.guard_settings(self.tenant.name, self.held) | allowed
