"""What a namespace holds, with each workload's next pod and scale as the cluster tells them."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from platformkit.client import ApiError, Client
from platformkit.client.retries import each
from platformkit.errors import InputError
from platformkit.model import Manifest
from platformkit.model.kinds import AUTOSCALERS, PODS
from tenancy.checking import dry_runs
from tenancy.checking.findings import CheckFinding
from tenancy.checking.inventory import Inventory
from tenancy.checking.objects import MALFORMED
from tenancy.checking.workloads import Workload, find_workloads, target_of
from tenancy.planning import workloads

_WIDTH = 8


@dataclass
class Survey:
    inventory: Inventory
    workloads: list[Workload]
    refusals: dict[Workload, list[dry_runs.RefusedObject]] = field(default_factory=dict)
    """For each workload that was tried, what the cluster says of its next pod today."""
    unknown: list[CheckFinding] = field(default_factory=list)

    def to_judge(self) -> Iterator[Workload | Manifest]:
        yield from self.workloads
        yield from self.inventory.guarded()


async def survey(client: Client, namespace: str, inventory: Inventory, *, is_filled_in: bool = False) -> Survey:
    """It takes the right to make pods. Without that, `find_workloads` tells what templates and running pods can."""
    found = find_workloads(inventory)
    result = Survey(inventory, [])
    known = {target_of(workload.autoscaler) for workload in found if workload.autoscaler}
    for autoscaler in (one for one in inventory.objects[AUTOSCALERS.kind] if target_of(one) not in known):
        if not (obj := await _find(client, autoscaler["spec"]["scaleTargetRef"], namespace)):
            continue
        if workload := await _by_template(client, obj, autoscaler):
            found.append(workload)
        else:
            message = (
                "an autoscaler scales it, and it has neither a pod nor a template, so its pods could not be judged"
            )
            result.unknown.append(CheckFinding("unknown", target_of(autoscaler), namespace, message, "unknown"))
    counts = Counter[str]()
    firsts = {}
    for one in reversed(found):
        counts[one.title] += one.replicas
        firsts[one.title] = one

    async def ask(workload: Workload) -> Workload:
        if workload.obj["kind"] == PODS.kind:  # admission has already made it what it is
            owner = workloads.controller_of(workload.obj)
            scale = owner and workload is firsts[workload.title] and await _find(client, owner, namespace, "scale")
            missing = scale["spec"].get("replicas", 0) - counts[workload.title] if scale else 0
            return replace(workload, replicas=workload.replicas + max(missing, 0))
        workload, refusals = await dry_runs.try_parts(client, workload, namespace, (), is_filled_in=is_filled_in)
        workload = workload.without_our_defaults(inventory)
        result.refusals[workload] = refusals
        return workload

    result.workloads = await each(ask, found, _WIDTH)
    return result


async def _by_template(client: Client, obj: Manifest, autoscaler: Manifest) -> Workload | None:
    """None unless the API server can make a pod of it, as nothing has validated another project's template."""
    with contextlib.suppress(*MALFORMED):
        if workloads.has_template(obj):
            workload = Workload.of(obj, autoscalers=[autoscaler])
            _, refusals = await dry_runs.try_parts(
                client, workload, obj["metadata"]["namespace"], (), is_filled_in=False
            )
            return None if any(one.is_invalid for one in refusals) else workload
    return None


async def _find(client: Client, reference: Manifest, namespace: str, subresource: str | None = None) -> Manifest | None:
    """None if there is none, or it has no such subresource. A team wrote the reference, so it may be anything."""
    with contextlib.suppress(ApiError, InputError):
        kind = await client.resolve({"apiVersion": reference.get("apiVersion") or "apps/v1", "kind": reference["kind"]})
        if kind.namespaced:
            return await client.get(kind, reference["name"], namespace=namespace, subresource=subresource)
    return None
