"""How a tenant's budget is split: from what is asked for to each namespace's slice, by way of the ledger."""

from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import ValidationError

from platformkit.model import Manifest
from platformkit.model.metadata import key_of, terminating
from platformkit.model.resource import describe
from tenancy.api.budget import GPUS, ZERO, Amounts, Slice, excess, larger, nonzero, slice_of, smaller, total
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.planning.approvals import increases
from tenancy.planning.expiry import expiry_of
from tenancy.planning.hand_over import why_taken
from tenancy.planning.ledger import Allocation, Seen, at_rest, next_step
from tenancy.planning.manifests import quotas_of
from tenancy.planning.namespace_config import namespace_config
from tenancy.planning.namespace_life import is_marked_for_deletion
from tenancy.planning.observed import ObservedTenant, enforced, hard_limits
from tenancy.planning.ownership import is_being_released, namespace_for, why_not_made, why_reserved


@dataclass(frozen=True)
class BudgetSplit:
    budget: Amounts
    allocation: Allocation
    slices: dict[str, Amounts]
    """What each namespace's quotas are to be set to, the home first."""
    marked_for_deletion: dict[str, Manifest]
    """Subnamespaces, by their namespace."""
    refused: dict[str, str]
    """Why a Subnamespace, or an entry of `spec.namespaces`, cannot be granted as it stands, by its namespace."""


def split_budget(
    tenant: Tenant, platform: Platform, observed: ObservedTenant, now: datetime, *, all_passes: bool
) -> BudgetSplit:
    """The next safe step, or with `all_passes`, where the steps lead."""
    budget = platform.budget_of(tenant)
    stored = tenant.to_manifest()
    refused = {
        name: why
        for name, other in observed.other_namespaces.items()
        if other and name != tenant.name and (why := why_taken(stored, observed, other, now))
    }
    ledger = {name: entry for name, entry in observed.ledger.items() if name not in refused}
    asked_for = {*(entry.name for entry in tenant.spec.namespaces), *map(namespace_for, observed.subnamespaces)}
    refused = {name: why for name, why in refused.items() if name in asked_for}  # a released one is only let go
    landed = increases(tenant, platform, observed.budget_requests, now)
    shared = excess(budget, total(landed.values()))
    own = {name: entry.grant if entry.own is None else entry.own for name, entry in ledger.items()}
    requests = {}
    marked = {}

    def ask(name: str, asked: Slice) -> None:
        requests[name] = slice_of(asked, shared, own.get(name, {}))

    # The admin's come first.
    for entry in (entry for entry in tenant.spec.namespaces if entry.name != tenant.name):
        unwise = why_not_made(entry.name, tenant, exists=observed.exists(entry.name))
        if problem := why_reserved(entry.name, platform) or unwise:
            refused[entry.name] = problem
        elif entry.name not in refused:
            ask(entry.name, entry.budget or Slice())
    for raw in sorted(observed.subnamespaces, key=_age):
        name = namespace_for(raw)
        if is_marked_for_deletion(raw):
            marked[name] = raw
            refused.pop(name, None)
        elif problem := why_reserved(name, platform):
            refused[name] = problem
        elif (expiry := expiry_of(raw, observed.namespaces.get(name), now)) and expiry.state == "passed":
            refused.setdefault(name, str(expiry))
        elif name not in refused and not terminating(raw):
            try:
                ask(name, Subnamespace.from_manifest(raw).spec.budget)
            except ValidationError as error:  # a tenant wrote it, and it must not hold up the rest
                refused[name] = describe(error)
    for name, namespace in observed.namespaces.items():
        if is_being_released(namespace):
            refused[name] = f"its release has begun; finish it with `platformkit tenant release {tenant.name}`"
    # An increase is for the namespace that it names, so that one asks first.
    kept = (name for name in ledger if name in observed.namespaces and not observed.is_terminating(name))
    had_more = {name for name, line in ledger.items() if line.own is not None}
    raised = (name for name in (*kept, *requests) if name in landed or name in had_more)
    own = {name: requests.get(name, own.get(name, {})) for name in raised if name != tenant.name}
    wanted = {name: total([share, landed.get(name, {})]) for name, share in own.items() if name not in marked}
    requests = wanted | {name: share for name, share in requests.items() if name not in wanted}
    seen = quotas_seen(tenant, platform, observed)
    home = tenant.entry(tenant.name)
    if home and home.budget:  # as if it were in use, so that no slice takes it
        view = seen.get(tenant.name, Seen({}, {}, settled=False))
        seen[tenant.name] = replace(view, used=larger(view.used, smaller(home.budget.amounts(), budget)))
    if observed.is_terminating(tenant.name):
        # The ledger goes with its namespace, so no slice moves.
        allocation = Allocation(ledger, dict.fromkeys(requests, "the home namespace is being deleted"), converged=True)
        slices = {name: view.hard for name, view in seen.items()}
    else:
        allocation = (at_rest if all_passes else next_step)(budget, tenant.name, ledger, seen, requests)
        slices = {tenant.name: {}} | {name: entry.grant for name, entry in allocation.ledger.items()}
        for name, line in allocation.ledger.items():
            is_raised = name in own and (name in landed or excess(line.grant, own[name]))
            allocation.ledger[name] = replace(line, own=own[name] if is_raised else None)
    slices |= {name: {} for name in observed.namespaces if name not in seen and name not in slices}
    return BudgetSplit(budget, allocation, slices, marked, refused)


def quotas_seen(tenant: Tenant, platform: Platform, observed: ObservedTenant) -> dict[str, Seen]:
    """What each namespace's quotas show, for the ledger.

    One that has no line in it, because a tool made or copied it, is left out: it gets a slice only as a new one would.
    """
    ledger = observed.ledger
    views = {}
    for name, namespace in observed.namespaces.items():
        if tenant.name in ledger and name not in ledger and not terminating(namespace):
            continue
        hard = larger(observed.amounts(name, "spec", "hard"), observed.amounts(name, "status", "hard"))
        config = namespace_config(tenant, platform, observed, name)
        if name not in ledger and name != tenant.name and config.entry and config.is_audited:
            hard = slice_of(config.entry.budget or Slice(), platform.budget_of(tenant), {})
        grant = ledger[name].grant if name in ledger else hard
        settled = all(
            (live := observed.live(quota)) is not None
            and enforced(live)
            and hard_limits(live, "spec") == hard_limits(quota, "spec")
            for quota in quotas_of(config, grant)
        )
        used = _with_tiers(observed.used_in(name), grant, platform.budget_of(tenant), platform)
        # Nothing moves in a namespace that is being released, and nothing waits for it.
        is_leaving = terminating(namespace) or is_being_released(namespace)
        views[name] = Seen(hard, used, settled, is_leaving)
    return views


def _with_tiers(used: Amounts, grant: Amounts, budget: Amounts, platform: Platform) -> Amounts:
    """A GPU whose pod names no tier is charged to one with its resource: first where the slice has room."""
    charged = {key: amount for key, amount in used.items() if "/" not in key}
    for resource in (key.removeprefix(GPUS) for key in used if "/" in key):
        left = used[GPUS + resource]
        tiers = [GPUS + tier.name for tier in platform.spec.gpu.resource_tiers if tier.resource == resource]
        for limit in (grant, budget):
            for key in tiers:
                taken = min(left, max(limit.get(key, ZERO) - charged.get(key, ZERO), ZERO))
                charged[key] = charged.get(key, ZERO) + taken
                left -= taken
    return nonzero(charged)


def _age(subnamespace: Manifest) -> tuple[object, ...]:
    """Oldest first; one that is not yet stored comes last."""
    return subnamespace["metadata"].get("creationTimestamp", "~"), key_of(subnamespace)
