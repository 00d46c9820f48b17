"""Tenants as people look at them: members, namespaces, and use against budget. Read live, with no controller."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from platformkit.client import Client, Forbidden, NotFound, Unreadable
from platformkit.client.batch import each
from platformkit.client.codec import decode
from platformkit.errors import Refused
from platformkit.model import Kind, Manifest, PersistentVolumeClaim, Pod, Service
from platformkit.model.metadata import label, terminating
from platformkit.model.status import ready_condition
from tenancy.api import names
from tenancy.api.budget import Amounts, Slice
from tenancy.api.platform import PROFILES, Platform
from tenancy.api.tenant import Tenant, Totals
from tenancy.planning.approvals import with_approvals
from tenancy.planning.expiry import expiry_of, spell_time
from tenancy.planning.membership import raw_entry
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import is_audited, is_being_released, is_listed, namespace_for
from tenancy.planning.settings import allowances
from tenancy.reconcile.observe import observe
from tenancy.reconcile.storage import no_such_tenant, stored_platform, stored_tenants
from tenancy.reconcile.summary import observe_as_member, read_summary
from tenancy.views.refused_pods import refused_pods

_MY_NAMESPACES = Kind("self.platformkit.io/v1alpha1", "MyNamespace", "mynamespaces", False)
_CHARGED = (Pod.resource_kind, PersistentVolumeClaim.resource_kind, Service.resource_kind)


@dataclass(frozen=True)
class NamespaceView:
    name: str
    tenant: str
    state: str
    """Ready, Audit, Waiting, Refused, Pending, Terminating, Releasing, Abandoned, or Orphaned: nothing asks for it."""
    message: str
    budget: Totals
    used: Totals
    expires: str | None = None
    refused: list[str] = field(default_factory=list)
    """The workloads whose pods are being refused, and why. `list_tenants` leaves it empty."""

    def to_dict(self) -> Manifest:
        return vars(self) | {"budget": self.budget.to_manifest(), "used": self.used.to_manifest()}


@dataclass(frozen=True)
class TenantView:
    name: str
    state: str
    """Ready, Audit, Suspended, Pending, Stalled, or Abandoned: namespaces whose Tenant is gone."""
    message: str
    spec: Manifest
    budget: Totals
    used: Totals
    namespaces: list[NamespaceView]
    allowed: Manifest = field(default_factory=dict)
    """Its allowances, with the Platform's."""
    offered: Manifest = field(default_factory=dict)
    """The Platform's `profiles` and `gpuTiers`. `list_tenants` leaves it empty."""

    def to_dict(self) -> Manifest:
        amounts = {"budget": self.budget.to_manifest(), "used": self.used.to_manifest()}
        return vars(self) | amounts | {"namespaces": [namespace.to_dict() for namespace in self.namespaces]}


async def list_tenants(client: Client) -> list[TenantView]:
    """Every tenant, and every set of namespaces that has lost its Tenant. For a member, their own tenants."""
    try:
        stored = await stored_tenants(client)
    except Forbidden as error:
        return await each(lambda name: _member_view(client, name), await _my_tenants(client, error))
    observed = {name: ObservedTenant(name) for name in stored} | await observe(client)
    platform = await stored_platform(client)
    await measure_audited(client, list(observed.values()), platform)
    return [_view(stored.get(name), observed[name], platform) for name in sorted(observed)]


async def show(client: Client, name: str) -> TenantView:
    """One tenant, for an admin or for any of its members."""
    names.check_name(name)
    try:
        stored = await client.find(Tenant.resource_kind, name)
        observed = (await observe(client, [name]))[name]
    except Forbidden:
        view = await _member_view(client, name)
    else:
        if not stored and not observed.namespaces:
            raise no_such_tenant(name)
        platform = await stored_platform(client)
        await measure_audited(client, [observed], platform)
        view = replace(_view(stored, observed, platform), offered=_offered(platform))
    return replace(view, namespaces=await with_refused_pods(client, view.namespaces))


async def _my_tenants(client: Client, refusal: Forbidden) -> list[str]:
    with contextlib.suppress(NotFound, Forbidden):
        return sorted({label(obj, names.TENANT_LABEL) or "" for obj in await client.list(_MY_NAMESPACES)})
    raise Forbidden(
        refusal.status,
        refusal.reason,
        "only an admin can list tenants here. Run `platformkit tenant show NAME` for one of yours, or ask an admin "
        "for `platformkit install --controller --mynamespaces`, which lets everyone list their own",
    )


async def _member_view(client: Client, name: str) -> TenantView:
    summary = await read_summary(client, name)
    observed = await observe_as_member(client, name, summary.namespaces)
    await measure_audited(client, [observed], summary.platform)
    tenant = summary.tenant
    views = [_as_a_member_sees(view, tenant, observed) for view in namespace_views(observed, tenant.to_manifest())]
    state, message = _mode(tenant, views, "")
    budget = Totals.of(summary.platform.budget_of(tenant))
    allowed = allowances(tenant, summary.platform).to_manifest()
    spec = tenant.spec.to_manifest()
    return TenantView(
        name, state, message, spec, budget, Totals.of(observed.used()), views, allowed, _offered(summary.platform)
    )


def _as_a_member_sees(view: NamespaceView, tenant: Tenant, observed: ObservedTenant) -> NamespaceView:
    """Where they have no role they read no quota, and the ledger only with a role in the home namespace."""
    entry = tenant.entry(view.name)
    if entry and entry.budget and view.name not in observed.ledger and view.budget == Totals():
        view = replace(view, budget=Totals.of(entry.budget.amounts()))
    if view.name not in observed.namespaces or observed.within(view.name):
        return view
    closed = "you have no role here, so its use is not shown"
    if entry and entry.enforcement == "audit":
        return replace(view, state="Audit", message=f"not enforced; {closed}")
    return replace(view, message=view.message or closed)


async def measure_audited(client: Client, tenants: Sequence[ObservedTenant], platform: Platform) -> None:
    """No quota counts the use of a namespace in audit mode, so its pods, claims and Services are read."""
    audited = {name: one for one in tenants for name, namespace in one.namespaces.items() if is_audited(namespace)}
    if not audited:
        return
    # These bring in all the guards, which would slow every `tenant show`.
    from tenancy.checking.inventory import read_inventories
    from tenancy.checking.proposal import Proposal
    from tenancy.checking.use import use_now

    with contextlib.suppress(Forbidden):
        for name, inventory in (await read_inventories(client, audited, _CHARGED)).items():
            tenant = Tenant.new(
                audited[name].tenant,
                owners=["unread"],
                budget=Slice.covering(audited[name].slice_of(name)).to_manifest(),
            )
            with contextlib.suppress(Refused):  # its tier has left the Platform
                proposal = Proposal(tenant, platform, name, requests=audited[name].request_level(name))
                audited[name].measured[name] = use_now(inventory, proposal)


async def with_refused_pods(client: Client, views: list[NamespaceView]) -> list[NamespaceView]:
    refused = await refused_pods(client, [view.name for view in views])
    return [replace(view, refused=refused[view.name]) for view in views]


def _offered(platform: Platform) -> Manifest:
    budgets = {
        name: Totals.of(platform.budget_of(Tenant.new("any", owners=["any"], profile=name))).to_manifest()
        for name in PROFILES | platform.spec.profiles
    }
    return {"profiles": budgets, "gpuTiers": [tier.to_manifest() for tier in platform.spec.gpu.tiers]}


def _mode(tenant: Tenant, views: list[NamespaceView], message: str) -> tuple[str, str]:
    """The state of a tenant that is ready."""
    audited = [view.name for view in views if view.state == "Audit"]
    if tenant.spec.suspended or not audited:
        return "Suspended" if tenant.spec.suspended else "Ready", message
    return "Audit", message if message.startswith("not enforced") else f"not enforced in {', '.join(audited)}"


def _view(stored: Manifest | None, observed: ObservedTenant, platform: Platform) -> TenantView:
    budget: Amounts = {}
    allowed = {}
    views = namespace_views(observed, stored)
    state = "Abandoned"
    message = "its Tenant is gone; apply it again to take the namespaces back, or delete it"
    if stored:
        state, message = state_of(stored)
        state = "Stalled" if state in ("Refused", "Waiting") else state
        try:
            tenant = with_approvals(decode(Tenant, stored), observed.budget_requests, datetime.now(UTC))
            budget = platform.budget_of(tenant)
            allowed = allowances(tenant, platform).to_manifest()
            if state == "Ready":
                state, message = _mode(tenant, views, message)
        except (Unreadable, Refused) as error:
            state = "Stalled"
            message = str(error)
        home = observed.namespaces.get(observed.tenant)
        if state != "Stalled" and (home is None or terminating(home)):
            state = "Pending"
            message = "it has no home namespace; `platformkit tenant apply` or the controller makes it"
    spec = stored["spec"] if stored else {}
    return TenantView(
        observed.tenant, state, message, spec, Totals.of(budget), Totals.of(observed.used()), views, allowed
    )


def namespace_views(observed: ObservedTenant, tenant: Manifest | None) -> list[NamespaceView]:
    requests = {namespace_for(obj): obj for obj in observed.subnamespaces}
    listed = [entry["name"] for entry in tenant["spec"].get("namespaces", ())] if tenant else []
    views = []
    for name in sorted({*observed.namespaces, *requests, *listed}):
        state, message = _namespace_state(observed, tenant, name, requests.get(name))
        expiry = expiry_of(requests[name], None, datetime.now(UTC)) if name in requests else None
        amounts = Totals.of(observed.slice_of(name)), Totals.of(observed.used_in(name))
        expires = spell_time(expiry.time) if expiry else None
        views.append(NamespaceView(name, observed.tenant, state, message, *amounts, expires))
    return views


def _namespace_state(
    observed: ObservedTenant, tenant: Manifest | None, name: str, request: Manifest | None
) -> tuple[str, str]:
    namespace = observed.namespaces.get(name)
    if namespace and terminating(namespace):
        return "Terminating", ""
    if namespace and is_being_released(namespace):
        return "Releasing", f"finish it with `platformkit tenant release {observed.tenant}`"
    if namespace and label(namespace, names.STATE_LABEL) == "abandoned":
        return "Abandoned", ""
    if request:
        return state_of(request)
    if namespace is None:
        return "Pending", "it is listed, and the tenant does not have it yet"
    if is_audited(namespace):
        return "Audit", "not enforced"
    if names.SEPARATOR in name:
        return "Orphaned", "its Subnamespace is gone; create that again, or delete the namespace"
    if tenant and is_listed(observed.tenant, name) and raw_entry(tenant, name) is None:
        return "Orphaned", "it has left spec.namespaces; list it again, release it, or delete it"
    return "Ready", ""


def state_of(obj: Manifest) -> tuple[str, str]:
    """What the status of one of our objects says of its present spec."""
    if ready := ready_condition(obj):
        not_ready = ready.reason if ready.reason in ("Waiting", "Refused", "Ended") else "Pending"
        return "Ready" if ready.status == "True" else not_ready, ready.message
    return "Pending", "no one has acted on it yet; run the controller, or `platformkit install`"
