"""What a run over many tenants did."""

from dataclasses import dataclass, field

from platformkit.errors import PlatformkitError
from platformkit.model import ChangeSet, Manifest


@dataclass
class TenantResult:
    """What happened to one tenant."""

    tenant: str
    changes: ChangeSet
    error: PlatformkitError | None = None

    def to_dict(self) -> Manifest:
        return {"tenant": self.tenant, "error": self.error and str(self.error), **self.changes.to_dict()}


@dataclass
class Applied:
    """What `apply` did."""

    installed: ChangeSet
    """What the cluster lacked."""
    tenants: list[TenantResult] = field(default_factory=list)

    @property
    def failed(self) -> list[TenantResult]:
        return [result for result in self.tenants if result.error]

    @property
    def changes(self) -> ChangeSet:
        """All of them, the install first."""
        merged = ChangeSet()
        for part in (self.installed, *(result.changes for result in self.tenants)):
            merged.extend(part)
        return merged

    def or_raise(self) -> ChangeSet:
        """All changes; or the first tenant's error, raised."""
        for result in self.tenants:
            if result.error:
                raise result.error
        return self.changes

    def to_dict(self) -> Manifest:
        return {"installed": self.installed.to_dict(), "tenants": [result.to_dict() for result in self.tenants]}
