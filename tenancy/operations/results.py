"""What a run over many tenants did."""

from pydantic import ConfigDict, model_serializer

from platformkit.errors import PlatformkitError
from platformkit.model import ChangeSet, Manifest
from platformkit.model.results import Result


class TenantResult(Result):
    """What happened to one tenant."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    tenant: str
    changes: ChangeSet
    error: PlatformkitError | None = None

    @model_serializer
    def _as_a_change_set(self) -> Manifest:
        return {"tenant": self.tenant, "error": self.error and str(self.error), **self.changes.model_dump()}


class Applied(Result):
    """What `apply` did."""

    installed: ChangeSet = ChangeSet()
    """What the cluster lacked."""
    tenants: list[TenantResult] = []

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
