"""All tenants' budgets and requests, beside what the nodes offer."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from platformkit.client import Client
from platformkit.model import Manifest
from tenancy.api.budget import GPUS, QUOTA_KEYS, ZERO, Amounts, total
from tenancy.api.platform import Platform
from tenancy.planning.capacity import capacity_warnings, labelling, offered, why_unschedulable
from tenancy.reconcile.observe import read_nodes
from tenancy.reconcile.storage import stored_platform
from tenancy.views.tenants import list_tenants


@dataclass(frozen=True)
class ResourceCapacity:
    """In cores, bytes or a count."""

    resource: str
    offered: Fraction | None
    """None for what nodes do not provide, such as volumes."""
    budgeted: Fraction
    requested: Fraction

    def to_dict(self) -> Manifest:
        amounts = {"offered": self.offered, "budgeted": self.budgeted, "requested": self.requested}
        return {"resource": self.resource} | {key: _number(value) for key, value in amounts.items()}


@dataclass(frozen=True)
class Capacity:
    schedulable: int
    unschedulable: dict[str, int]
    """How many nodes are left out, for each reason."""
    tenants: int
    resources: list[ResourceCapacity]
    warnings: list[str]

    def to_dict(self) -> Manifest:
        return {
            "nodes": {"schedulable": self.schedulable, "unschedulable": self.unschedulable},
            "tenants": self.tenants,
            "resources": [resource.to_dict() for resource in self.resources],
            "warnings": self.warnings,
        }


async def read_capacity(client: Client) -> Capacity:
    """Read live, with no controller."""
    nodes, platform, tenants = await asyncio.gather(read_nodes(client), stored_platform(client), list_tenants(client))
    budgets = {tenant.name: tenant.budget.amounts() for tenant in tenants}
    return capacity_of(nodes, platform, budgets, total(tenant.used.amounts() for tenant in tenants))


def capacity_of(nodes: list[Manifest], platform: Platform, budgets: dict[str, Amounts], used: Amounts) -> Capacity:
    offer = offered(nodes, platform)
    budgeted = total(budgets.values())
    tiers = [GPUS + tier.name for tier in platform.spec.gpu.tiers]
    untiered = sorted(key for key in used if key.startswith(GPUS) and key not in tiers)
    resources = [
        ResourceCapacity(
            key, offer.get(key, ZERO if key in tiers else None), budgeted.get(key, ZERO), used.get(key, ZERO)
        )
        for key in (*QUOTA_KEYS, *tiers, *untiered)
        if key in ("cpu", "memory") or key in offer or budgeted.get(key) or used.get(key)
    ]
    warnings = [warning for tenant, budget in budgets.items() for warning in capacity_warnings(tenant, budget, offer)]
    if behind := sum(platform.spec.gpu.tier_label in labelling(node, platform).labels for node in nodes):
        warnings.append(
            f"the tier label is missing or out of date on {behind} of {len(nodes)} nodes, so pods cannot find "
            "their GPUs; run `platformkit nodes label`, or the controller"
        )
    left_out = Counter(filter(None, map(why_unschedulable, nodes)))
    return Capacity(len(nodes) - left_out.total(), dict(left_out), len(budgets), resources, warnings)


def _number(value: Fraction | None) -> float | None:
    if value is None:
        return None
    return int(value) if value.denominator == 1 else float(value)
