"""Moves a namespace from an earlier release's low default requests to higher ones, once all its pods could restart."""

from dataclasses import replace

from platformkit.errors import PlatformkitError
from platformkit.model.internal import LIMIT_RANGES, NAMESPACES
from tenancy.api import names
from tenancy.api.budget import ZERO, spell
from tenancy.api.platform import Platform
from tenancy.checking.demand import demand
from tenancy.checking.inventory import Inventory, read_inventories
from tenancy.checking.judge import Judge
from tenancy.checking.namespaces import MOST_BYTES, Target, targets
from tenancy.planning import settings, workloads
from tenancy.planning.plan import Plan
from tenancy.reconcile.writer import Writer

_KINDS = (*workloads.KINDS, workloads.AUTOSCALERS, LIMIT_RANGES)


def below_standard(plan: Plan) -> list[str]:
    return [name for name in plan.objects if plan.observed.request_level(name) != settings.STANDARD]


async def raise_default_requests(writer: Writer, plan: Plan, platform: Platform | PlatformkitError | None) -> bool:
    """After `plan` was carried out. True if a namespace got a new level, which the next pass then writes out."""
    if not (plan.tenant and plan.now and isinstance(platform, Platform) and (low := below_standard(plan))):
        return False
    if writer.dry_run:  # the guards that judge may not be installed yet
        return False
    chosen = targets(plan.tenant, platform, plan.observed, plan.now, low)
    inventories = await read_inventories(writer.client, low, _KINDS, most_bytes=MOST_BYTES)
    judge = Judge(writer.client)
    raised = False
    for target in chosen:
        name, present = target.proposal.namespace, target.proposal.requests
        inventory = inventories[name]
        inventory.objects["Pod"] = list(map(workloads.without_default_requests, inventory.objects["Pod"]))
        obstacles = []
        for level in list(settings.REQUEST_LEVELS)[: list(settings.REQUEST_LEVELS).index(present)]:
            if why := _why_no_room(target, inventory, level) or await _why_refused(judge, target, inventory, level):
                obstacles.append(why)
                continue
            patch = {"uid": target.live["metadata"]["uid"], "annotations": {names.REQUESTS_ANNOTATION: level}}
            await writer.client.patch(NAMESPACES, name, {"metadata": patch})
            present, raised = level, True
            break
        if obstacles:
            kept = " and ".join(settings.REQUEST_LEVELS[present].values())
            writer.warnings.append(f"{name} keeps default requests of {kept}; with the standard ones, {obstacles[0]}")
    return raised


def _why_no_room(target: Target, inventory: Inventory, level: str) -> str | None:
    if inventory.is_partial:
        return "its workloads would have to be checked, and are too large for that"
    before = demand(inventory, target.proposal)
    after = demand(inventory, replace(target.proposal, requests=level))
    for key in ("cpu", "memory"):
        share = target.share.get(key, ZERO)
        if after.get(key, ZERO) > max(share, before.get(key, ZERO)):
            return (
                f"its workloads would take {spell(key, after[key])} of {key}, and it has {spell(key, share)}; "
                "have them state their requests, or raise its budget"
            )
    return None


async def _why_refused(judge: Judge, target: Target, inventory: Inventory, level: str) -> str | None:
    fills_in = target.is_enforced and settings.fills_in(target.proposal.tenant, target.proposal.platform)
    proposal = replace(target.proposal, requests=level, counts_on_fill_in=fills_in)
    for workload in inventory.workloads():
        for finding in await judge.findings(workload, proposal):
            if finding.rule.startswith("requests/") or finding.outcome == "unknown":
                return f"{finding.object} might be refused: {finding.message}"
    return None
