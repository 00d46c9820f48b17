"""How a tenant's budget is split: from its Subnamespaces to each namespace's slice, by way of the ledger."""

from dataclasses import dataclass

from pydantic import ValidationError

from platformkit.model import Manifest
from platformkit.model.internal import annotation, describe, key_of, terminating
from tenancy.api import names
from tenancy.api.budget import Amounts, slice_of
from tenancy.api.platform import Platform
from tenancy.api.subnamespace import Subnamespace
from tenancy.api.tenant import Tenant
from tenancy.planning.ledger import Allocation, at_rest, next_step
from tenancy.planning.observed import ObservedTenant
from tenancy.planning.ownership import namespace_for, why_reserved, why_taken


@dataclass(frozen=True)
class BudgetSplit:
    budget: Amounts
    allocation: Allocation
    slices: dict[str, Amounts]
    """What each namespace's quotas are to be set to, the home first."""
    marked_for_deletion: dict[str, Manifest]
    """Subnamespaces, by their namespace."""
    refused: dict[str, str]
    """Why a Subnamespace can never be granted as it stands, by its namespace."""


def split_budget(tenant: Tenant, platform: Platform, observed: ObservedTenant, *, to_the_end: bool) -> BudgetSplit:
    """The next safe step, or with `to_the_end`, where the steps lead."""
    budget = platform.budget_of(tenant)
    refused = {
        name: why
        for name, other in observed.other_namespaces.items()
        if other and name != tenant.name and (why := why_taken(tenant.name, other))
    }
    ledger = {name: entry for name, entry in observed.ledger.items() if name not in refused}
    requests = {}
    marked = {}
    for raw in sorted(observed.subnamespaces, key=_age):
        name = namespace_for(raw)
        if is_marked_for_deletion(raw):
            marked[name] = raw
            refused.pop(name, None)
        elif problem := why_reserved(name, platform):
            refused[name] = problem
        elif name not in refused and not terminating(raw):
            try:
                held = ledger[name].grant if name in ledger else {}
                requests[name] = slice_of(Subnamespace.from_manifest(raw).spec.budget, budget, held)
            except ValidationError as error:  # a tenant wrote it, and it must not hold up the rest
                refused[name] = describe(error)
    seen = observed.seen(tenant, platform)
    if observed.is_terminating(tenant.name):
        # The ledger goes with its namespace, so no slice moves.
        allocation = Allocation(ledger, dict.fromkeys(requests, "the home namespace is being deleted"), converged=True)
        slices = {name: view.hard for name, view in seen.items()}
    else:
        allocation = (at_rest if to_the_end else next_step)(budget, tenant.name, ledger, seen, requests)
        slices = {tenant.name: {}} | {name: entry.grant for name, entry in allocation.ledger.items()}
    return BudgetSplit(budget, allocation, slices, marked, refused)


def is_marked_for_deletion(obj: Manifest) -> bool:
    """The mark is the namespace's full name, so that a copy of the object under another name deletes nothing."""
    return obj["kind"] == "Subnamespace" and annotation(obj, names.DELETE_MARK) == namespace_for(obj)


def _age(subnamespace: Manifest) -> tuple[object, ...]:
    """Oldest first; one that is not yet stored comes last."""
    return subnamespace["metadata"].get("creationTimestamp", "~"), key_of(subnamespace)
