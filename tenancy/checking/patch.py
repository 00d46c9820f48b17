"""The Tenant with every finding's grant, and the merge patch that leads to it. Pure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import ValidationError

from platformkit.errors import InputError
from platformkit.model import Manifest
from platformkit.model.patch import merge_patch
from platformkit.model.resource import describe
from tenancy.api.budget import ZERO, Amounts, Budget, Slice, excess, larger, slice_of, total
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant, TenantSpec
from tenancy.checking.findings import CheckFinding, merge_grants
from tenancy.checking.remedies import NODE_PORT

_MOST_ROUNDS = 100
_PORTS = "nodePorts"


@dataclass(frozen=True)
class Split:
    """How the tenant's budget is shared out now, as far as the caller can see."""

    slices: Mapping[str, Amounts] = field(default_factory=dict)
    """By namespace."""
    asked: Mapping[str, Slice] = field(default_factory=dict)
    """What the granted Subnamespaces ask for, by their namespace."""
    home_used: Amounts | None = None
    """None if the home namespace cannot be read. No room in it is counted on then."""


def tenant_patch(tenant: Tenant, platform: Platform, findings: Sequence[CheckFinding], split: Split) -> Manifest | None:
    return merge_patch(_spec(tenant), _spec(granted(tenant, platform, findings, split))) or None


def _spec(tenant: Tenant) -> Manifest:
    return {"spec": tenant.spec.to_manifest()}


def granted(tenant: Tenant, platform: Platform, findings: Sequence[CheckFinding], split: Split) -> Tenant:
    """A namespace that `spec.namespaces` lists gets its grants in its entry, so that the others gain nothing."""
    grants: dict[str, list[Manifest]] = defaultdict(list)
    for finding in findings:
        grants[finding.namespace].append(finding.grant)
    spec = tenant.spec.to_manifest()
    entries = {entry["name"]: entry for entry in spec.get("namespaces", ())}
    needs = {}
    for namespace, listed in grants.items():
        grant = merge_grants(listed)
        holder = entries.get(namespace, spec)
        if "allow" in grant:
            holder["allow"] = merge_grants([holder.get("allow", {}), grant["allow"]])
        if need := Budget.model_validate(grant.get("budget", {})).amounts():
            needs[namespace] = need
            if namespace in entries and namespace != tenant.name:
                holder["budget"] = _whole_slice(tenant, platform, namespace, need, split)
    tenant = _raise_budget(_with_spec(tenant, spec), platform, needs, split)
    if any(finding.rule == NODE_PORT for finding in findings) and not platform.allows_node_port_services(tenant):
        # Those that load balancers bring are enough, but only a budget that states them allows a NodePort Service.
        return _with_budget(tenant, {_PORTS: platform.budget_of(tenant).get(_PORTS, ZERO)})
    return tenant


def _with_spec(tenant: Tenant, spec: Manifest) -> Tenant:
    try:
        return tenant.model_copy(update={"spec": TenantSpec.model_validate(spec)})
    except ValidationError as error:
        raise InputError(f"no Tenant can hold all that this needs ({describe(error)}); check less at once") from None


def _asked(tenant: Tenant, namespace: str) -> Slice:
    entry = tenant.entry(namespace)
    return (entry and entry.budget) or Slice()


def _whole_slice(tenant: Tenant, platform: Platform, namespace: str, need: Amounts, split: Split) -> Manifest:
    """With every amount named, as those that are left out would follow the ones that change."""
    asked = _asked(tenant, namespace)
    now = slice_of(asked, platform.budget_of(tenant), split.slices.get(namespace, {}))
    return merge_grants([asked.to_manifest(), Slice.covering(larger(now, need)).to_manifest()])


def _with_budget(tenant: Tenant, amounts: Amounts) -> Tenant:
    """With these totals. What approvals add is not part of `spec.budget`."""
    approved = tenant.status.approved.amounts() if tenant.status.approved else {}
    spec = tenant.spec.to_manifest()
    spec["budget"] = merge_grants([spec.get("budget", {}), Slice.covering(excess(amounts, approved)).to_manifest()])
    return _with_spec(tenant, spec)


def _raise_budget(tenant: Tenant, platform: Platform, needs: Mapping[str, Amounts], split: Split) -> Tenant:
    """Until every slice fits. One that leaves an amount out takes its share of a rise, so that may take some rounds."""
    before = platform.budget_of(tenant)
    keys = {key for need in needs.values() for key in need}
    for _ in range(_MOST_ROUNDS):
        budget = platform.budget_of(tenant)
        if split.home_used is None:
            demand = total([before, *(excess(need, split.slices.get(name, {})) for name, need in needs.items())])
        else:
            parts = _slices(tenant, budget, split)
            demand = total(larger(parts.get(name, {}), needs.get(name, {})) for name in {*parts, *needs})
        short = {key: demand[key] for key in excess(demand, budget) if key in keys}
        if "loadBalancers" in short:  # they may bring all the node ports that are needed
            short.pop(_PORTS, None)
        if not short:
            break
        tenant = _with_budget(tenant, short)
    return tenant


def _slices(tenant: Tenant, budget: Amounts, split: Split) -> dict[str, Amounts]:
    """What each namespace would hold of this budget. For the home namespace, the least that it must keep."""
    asked = dict(split.asked) | {entry.name: _asked(tenant, entry.name) for entry in tenant.spec.namespaces}
    slices = dict(split.slices) | {
        name: slice_of(one, budget, split.slices.get(name, {})) for name, one in asked.items()
    }
    return slices | {tenant.name: larger(split.home_used or {}, _asked(tenant, tenant.name).amounts())}
