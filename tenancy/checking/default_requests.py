"""Moves a namespace from an earlier release's low default requests to higher ones, once all its pods could restart."""

from dataclasses import replace

from platformkit.errors import PlatformkitError
from platformkit.model import Manifest, parse_quantity
from platformkit.model.kinds import NAMESPACES, QUOTAS
from tenancy.api import names
from tenancy.api.budget import ZERO, excess, spell, total
from tenancy.api.platform import Platform
from tenancy.checking.demand import demand
from tenancy.checking.inventory import FOR_PODS, Inventory, read_inventories
from tenancy.checking.judge import Judge
from tenancy.checking.namespaces import MOST_BYTES, Target, targets
from tenancy.checking.workloads import find_workloads
from tenancy.planning import settings, workloads
from tenancy.planning.approvals import decision
from tenancy.planning.plan import Plan
from tenancy.planning.settings import REQUEST_LEVELS, STANDARD
from tenancy.reconcile.writer import Writer

_LEVELS = list(REQUEST_LEVELS)
_LOW_DEFAULTS = {pair for level in _LEVELS[1:] for pair in REQUEST_LEVELS[level].items()}


def below_standard(plan: Plan) -> list[str]:
    return [name for name in plan.objects if plan.observed.request_level(name) != STANDARD]


async def raise_default_requests(writer: Writer, plan: Plan, platform: Platform | PlatformkitError | None) -> bool:
    """After `plan` was carried out. True if a namespace got a new level, which the next pass then writes out."""
    if not (plan.tenant and plan.now and isinstance(platform, Platform) and (low := below_standard(plan))):
        return False
    if plan.tenant.spec.suspended:  # pods that it cannot start now would be missing from the sum
        return False
    inventories = await read_inventories(writer.client, low, FOR_PODS, most_bytes=MOST_BYTES)
    # A level never goes down again, so it must not rest on an approval that ends.
    decisions = (decision(one, plan.tenant.to_manifest(), plan.now) for one in plan.observed.budget_requests)
    passing = total(one.amounts for one in decisions if one.ends)
    raised = False
    for target in targets(plan.tenant, platform, plan.observed, plan.now, low):
        name = target.proposal.namespace
        inventory = inventories[name]
        inventory.objects["Pod"] = list(map(_without_low_defaults, inventory.objects["Pod"]))
        level, obstacle = await _highest_level(writer, replace(target, share=excess(target.share, passing)), inventory)
        defaults = " and ".join(REQUEST_LEVELS[level].values())
        if obstacle:
            writer.warnings.append(f"{name} keeps default requests of {defaults}; with the standard ones, {obstacle}")
        elif writer.dry_run:
            writer.warnings.append(f"{name} would get default requests of {defaults}, unless a pod would be refused")
        if level != target.proposal.requests and not writer.dry_run:
            patch = {"uid": target.live["metadata"]["uid"], "annotations": {names.REQUESTS_ANNOTATION: level}}
            await writer.client.patch(NAMESPACES, name, {"metadata": patch})
            raised = True
    return raised


async def _highest_level(writer: Writer, target: Target, inventory: Inventory) -> tuple[str, str | None]:
    """With what stands in the way of the standard one."""
    obstacles: list[str] = []
    for level in _LEVELS[: _LEVELS.index(target.proposal.requests)]:
        why = _why_no_room(target, inventory, level)
        if not (why or writer.dry_run):  # before an install, the guards that judge may be the old ones
            why = await _why_refused(Judge(writer.client), target, inventory, level)
        if not why:
            return level, next(iter(obstacles), None)
        obstacles.append(why)
    return target.proposal.requests, obstacles[0]


def _without_low_defaults(pod: Manifest) -> Manifest:
    """A live pod as it would be made again. A request that equals a low default is taken for one."""

    def as_written(container: Manifest) -> Manifest:
        resources = container.get("resources", {})
        stated = {
            name: amount
            for name, amount in resources.get("requests", {}).items()
            if (name, amount) not in _LOW_DEFAULTS
        }
        return container | {"resources": resources | {"requests": stated}}

    return workloads.with_containers(pod, as_written)


def _why_no_room(target: Target, inventory: Inventory, level: str) -> str | None:
    if inventory.is_partial:
        return "its workloads would have to be checked, and are too large for that"
    found = find_workloads(inventory)
    before = demand(found, inventory, target.proposal)
    after = demand(found, inventory, replace(target.proposal, requests=level))
    for key in ("cpu", "memory"):
        own = (quota["spec"].get("hard", {}) for quota in inventory.objects[QUOTAS.kind])
        bounds = [parse_quantity(hard[term]) for hard in own for term in (key, f"requests.{key}") if term in hard]
        room = min([target.share.get(key, ZERO), *bounds])
        if after.get(key, ZERO) > max(room, before.get(key, ZERO)):
            return (
                f"its workloads would take {spell(key, after[key])} of {key}, and it has {spell(key, room)}; "
                f"have them state their requests, or raise its {'own quota' if room in bounds else 'budget'}"
            )
    return None


async def _why_refused(judge: Judge, target: Target, inventory: Inventory, level: str) -> str | None:
    fills_in = target.is_enforced and settings.fills_in(target.proposal.tenant, target.proposal.platform)
    proposal = replace(target.proposal, requests=level, counts_on_fill_in=fills_in)
    for workload in find_workloads(inventory):
        for finding in await judge.findings(workload, proposal):
            if finding.rule.startswith("requests/") or finding.outcome == "unknown":
                return f"{finding.object} might be refused: {finding.message}"
    return None
