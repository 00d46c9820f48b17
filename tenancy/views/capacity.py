"""All tenants' budgets and requests, beside what the nodes offer."""

import asyncio
from collections import Counter
from fractions import Fraction
from typing import Annotated

from pydantic import PlainSerializer

from platformkit.client import Client
from platformkit.model import Manifest
from platformkit.model.results import Result
from platformkit.nodes.labelling import read_nodes
from tenancy.api.budget import GPUS, QUOTA_KEYS, SPARE_GPUS, ZERO, Amounts, total
from tenancy.api.platform import Platform
from tenancy.planning.capacity import capacity_warnings, labelling, offered, why_unschedulable
from tenancy.reconcile.storage import stored_platform
from tenancy.views.gpus import NodeGpus, idle_by_tier, read_gpus
from tenancy.views.reading import list_tenants


def _number(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 else float(value)


Number = Annotated[Fraction, PlainSerializer(_number)]


class ResourceCapacity(Result):
    """In cores, bytes or a count."""

    resource: str
    offered: Number | None
    """None for what nodes do not provide, such as volumes."""
    budgeted: Number
    requested: Number
    spare: int | None = None
    """Of a GPU tier: what spare pods request, beside `requested`."""
    idle: int | None = None
    """Of a GPU tier: the cards that no pod holds. None if the caller may not list all pods."""


class NodeCounts(Result):
    schedulable: int
    unschedulable: dict[str, int]
    """How many nodes are left out, for each reason."""


class Capacity(Result):
    nodes: NodeCounts
    tenants: int
    resources: list[ResourceCapacity]
    gpus: list[NodeGpus] = []
    warnings: list[str]


async def read_capacity(client: Client) -> Capacity:
    """Read live, with no controller."""
    platform = await stored_platform(client)
    nodes, tenants = await asyncio.gather(read_nodes(client, platform.spec.gpu), list_tenants(client))
    budgets = {tenant.name: tenant.budget.amounts() for tenant in tenants}
    used = total(tenant.used.amounts() for tenant in tenants)
    return capacity_of(nodes, platform, budgets, used, await read_gpus(client, nodes, platform))


def capacity_of(
    nodes: list[Manifest],
    platform: Platform,
    budgets: dict[str, Amounts],
    used: Amounts,
    gpus: list[NodeGpus] | None = None,
) -> Capacity:
    idle = {GPUS + tier: count for tier, count in idle_by_tier(gpus or ()).items()}
    offer = offered(nodes, platform)
    budgeted = total(budgets.values())
    tiers = [GPUS + tier.name for tier in platform.spec.gpu.tiers]
    untiered = sorted(key for key in used if key.startswith(GPUS) and key not in tiers)
    resources = [
        ResourceCapacity(
            resource=key,
            offered=offer.get(key, ZERO if key in tiers else None),
            budgeted=budgeted.get(key, ZERO),
            requested=used.get(key, ZERO),
            spare=int(used.get(SPARE_GPUS + key.removeprefix(GPUS), 0)) if key in tiers else None,
            idle=idle.get(key),
        )
        for key in (*QUOTA_KEYS, *tiers, *untiered)
        if key in ("cpu", "memory") or key in offer or budgeted.get(key) or used.get(key)
    ]
    warnings = [warning for tenant, budget in budgets.items() for warning in capacity_warnings(tenant, budget, offer)]
    if behind := sum(platform.spec.gpu.tier_label in labelling(node, platform).changes.labels for node in nodes):
        warnings.append(
            f"the tier label is missing or out of date on {behind} of {len(nodes)} nodes, so pods cannot find "
            "their GPUs; run `platformkit nodes label`, or the controller"
        )
    left_out = Counter(filter(None, map(why_unschedulable, nodes)))
    counts = NodeCounts(schedulable=len(nodes) - left_out.total(), unschedulable=left_out)
    return Capacity(nodes=counts, tenants=len(budgets), resources=resources, gpus=gpus or [], warnings=warnings)
