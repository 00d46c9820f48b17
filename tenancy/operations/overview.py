"""Tenants as people look at them: members, namespaces, and use against budget. Read live, with no controller."""

from dataclasses import dataclass

from platformkit.client import Client, Unreadable
from platformkit.client.internal import decode
from platformkit.errors import Refused
from platformkit.model import Manifest
from platformkit.model.internal import label, ready_condition, terminating
from tenancy.api import names
from tenancy.api.budget import Amounts
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant, Totals
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import namespace_for
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import no_such_tenant, stored_platform, stored_tenants


@dataclass(frozen=True)
class NamespaceView:
    name: str
    tenant: str
    state: str
    """Ready, Waiting, Refused, Pending, Terminating, Abandoned, or Orphaned once its Subnamespace is gone."""
    message: str
    budget: Totals
    used: Totals

    def to_dict(self) -> Manifest:
        return vars(self) | {"budget": self.budget.to_manifest(), "used": self.used.to_manifest()}


@dataclass(frozen=True)
class TenantView:
    name: str
    state: str
    """Ready, Suspended, Pending, Stalled, or Abandoned: namespaces whose Tenant is gone."""
    message: str
    spec: Manifest
    budget: Totals
    used: Totals
    namespaces: list[NamespaceView]

    def to_dict(self) -> Manifest:
        amounts = {"budget": self.budget.to_manifest(), "used": self.used.to_manifest()}
        return vars(self) | amounts | {"namespaces": [namespace.to_dict() for namespace in self.namespaces]}


async def list_tenants(client: Client) -> list[TenantView]:
    """Every tenant, and every set of namespaces that has lost its Tenant."""
    stored = await stored_tenants(client)
    observed = await observe(client)
    platform = await stored_platform(client)
    return [
        _view(stored.get(name), observed.get(name) or ObservedTenant(name), platform)
        for name in sorted({*stored, *observed})
    ]


async def show(client: Client, name: str) -> TenantView:
    """One tenant."""
    names.check_name(name)
    stored = await client.find(Tenant.resource_kind, name)
    observed = (await observe(client, [name]))[name]
    if not stored and not observed.namespaces:
        raise no_such_tenant(name)
    return _view(stored, observed, await stored_platform(client))


def _view(stored: Manifest | None, observed: ObservedTenant, platform: Platform) -> TenantView:
    budget: Amounts = {}
    state = "Abandoned"
    message = "its Tenant is gone; apply it again to take the namespaces back, or delete it"
    if stored:
        state, message = state_of(stored)
        state = "Stalled" if state == "Refused" else state
        try:
            tenant = decode(Tenant, stored)
            budget = platform.budget_of(tenant)
            state = "Suspended" if state == "Ready" and tenant.spec.suspended else state
        except (Unreadable, Refused) as error:
            state = "Stalled"
            message = str(error)
        home = observed.namespaces.get(observed.tenant)
        if state != "Stalled" and (home is None or terminating(home)):
            state = "Pending"
            message = "it has no home namespace; `platformkit tenant apply` or the controller makes it"
    spec = stored["spec"] if stored else {}
    return TenantView(
        observed.tenant, state, message, spec, Totals.of(budget), Totals.of(observed.used()), namespace_views(observed)
    )


def namespace_views(observed: ObservedTenant) -> list[NamespaceView]:
    requests = {namespace_for(obj): obj for obj in observed.subnamespaces}
    views = []
    for name in sorted({*observed.namespaces, *requests}):
        if observed.is_terminating(name):
            state = "Terminating"
            message = ""
        elif name in observed.namespaces and label(observed.namespaces[name], names.STATE_LABEL) == "abandoned":
            state = "Abandoned"
            message = ""
        elif name in requests:
            state, message = state_of(requests[name])
        elif name == observed.tenant:
            state = "Ready"
            message = ""
        else:
            state = "Orphaned"
            message = "its Subnamespace is gone; create that again, or delete the namespace"
        budget = observed.amounts(name, "spec", "hard")
        used = observed.used_in(name)
        views.append(NamespaceView(name, observed.tenant, state, message, Totals.of(budget), Totals.of(used)))
    return views


def state_of(obj: Manifest) -> tuple[str, str]:
    """What the status of a Tenant or Subnamespace says of its present spec."""
    if ready := ready_condition(obj):
        not_ready = ready.reason if ready.reason in ("Waiting", "Refused") else "Pending"
        return "Ready" if ready.status == "True" else not_ready, ready.message
    return "Pending", "no one has acted on it yet; run the controller, or `platformkit install`"
