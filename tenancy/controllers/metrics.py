"""Each tenant's state, budget, use and labels, as Prometheus gauges. `platformkit usage` reads their history."""

from datetime import UTC, datetime

from platformkit.model import Manifest
from platformkit.runtime.metrics import RenderedGauges
from tenancy.api import gauges
from tenancy.api.budget import Amounts
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.overdue import overdue
from tenancy.planning.status import Readiness

_UNITS = "in cores, bytes or a count"
_BY_TENANT = ("resource", "tenant")
_BY_NAMESPACE = (*_BY_TENANT, gauges.NAMESPACE_LABEL)
_Shares = dict[tuple[str, ...], tuple[Amounts, Amounts]]
"""Budget and use, by the labels of whose they are."""

FAMILIES = {
    gauges.TENANT_STATE: ("1 for its state and the reason", ("reason", "state", "tenant")),
    gauges.TENANT_REMOVAL_PENDING: ("1 while access is being taken away", ("tenant",)),
    gauges.TENANT_OVERDUE: ("Namespaces, Memberships and approvals that are past their time", ("tenant",)),
    gauges.TENANT_BUDGET: (f"What it may request, {_UNITS}", _BY_TENANT),
    gauges.TENANT_USED: (f"What it requests now, {_UNITS}", _BY_TENANT),
    gauges.NAMESPACE_BUDGET: (f"Its part of the budget, {_UNITS}", _BY_NAMESPACE),
    gauges.NAMESPACE_USED: (f"What it requests now, {_UNITS}", _BY_NAMESPACE),
    gauges.TENANT_LABEL: ("1 for each of its labels", ("key", "tenant", "value")),
}


class TenantGauges(RenderedGauges):
    """As of each tenant's last reconcile, so a replica that does not lead has none."""

    def __init__(self) -> None:
        super().__init__(FAMILIES)

    def record_state(self, tenant: str, readiness: Readiness) -> None:
        self.replace(gauges.TENANT_STATE, tenant, {(readiness.reason, readiness.state, tenant): 1})

    def record_removal(self, tenant: str, *, is_pending: bool) -> None:
        self.replace(gauges.TENANT_REMOVAL_PENDING, tenant, {(tenant,): 1} if is_pending else {})

    def record_overdue(self, observed: ObservedTenant) -> None:
        count = len(list(overdue(observed, datetime.now(UTC))))
        self.replace(gauges.TENANT_OVERDUE, observed.tenant, {(observed.tenant,): count} if count else {})

    def record_usage(self, tenant: Manifest, budget: Amounts, observed: ObservedTenant) -> None:
        name = tenant["metadata"]["name"]

        def with_spare(share: Amounts, used: Amounts, namespace: str | None = None) -> tuple[Amounts, Amounts]:
            return share | observed.spare("spec", "hard", namespace), used | observed.spare("status", "used", namespace)

        shares: _Shares = {
            (name, one): with_spare(observed.slice_of(one), observed.used_in(one), one) for one in observed.namespaces
        }
        whole: _Shares = {(name,): with_spare(budget, observed.used())}
        self._record_shares(gauges.TENANT_BUDGET, gauges.TENANT_USED, name, whole)
        self._record_shares(gauges.NAMESPACE_BUDGET, gauges.NAMESPACE_USED, name, shares)
        for_namespaces = (tenant.get("spec", {}).get("namespaceMetadata") or {}).get("labels", {})
        labels = for_namespaces | tenant["metadata"].get("labels", {})
        self.replace(gauges.TENANT_LABEL, name, {(key, name, value): 1 for key, value in labels.items()})

    def forget(self, tenant: str) -> None:
        """A removal can outlast the Tenant, so that one stays."""
        for gauge in FAMILIES.keys() - {gauges.TENANT_REMOVAL_PENDING}:
            self.replace(gauge, tenant, {})

    def _record_shares(self, budget_gauge: str, used_gauge: str, tenant: str, shares: _Shares) -> None:
        budgets = {}
        uses = {}
        for owner, (budget, used) in shares.items():
            # A report takes cpu as the sign that the owner existed, so it is there even at 0.
            for key in dict.fromkeys(("cpu", *budget, *used)):
                budgets[key, *owner] = float(budget.get(key, 0))
                uses[key, *owner] = float(used.get(key, 0))
        self.replace(budget_gauge, tenant, budgets)
        self.replace(used_gauge, tenant, uses)
