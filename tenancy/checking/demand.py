"""What a namespace needs for all that is in it to run, with room for a rollout. Pure."""

import math
from collections.abc import Iterator
from fractions import Fraction

from platformkit.model import Manifest, format_quantity, parse_quantity
from platformkit.model.kinds import AUTOSCALERS
from tenancy.api.budget import Amounts, larger, total
from tenancy.checking.findings import merge_grants
from tenancy.checking.inventory import Inventory
from tenancy.planning import cost, workloads
from tenancy.planning.cost import Proposal
from tenancy.planning.settings import compute_limits

POD_COUNT = "pods"


def demand(inventory: Inventory, proposal: Proposal) -> Amounts:
    """By a budget's keys, and the number of POD_COUNT. Pods that are wanted count too, though they do not run now."""
    wanted: list[Amounts] = []
    scheduled: list[Amounts] = []
    rollouts = []
    for workload in inventory.workloads():
        pod = as_charged(workloads.template_of(workload), inventory, proposal)
        replicas = _replicas(workload, inventory)
        each = cost.pod_use(pod, proposal) | {POD_COUNT: Fraction(1)}
        pods = {key: amount * replicas for key, amount in each.items()}
        claims = list(_claims_to_come(workload, replicas, inventory))
        (scheduled if workload["kind"] == "CronJob" else wanted).extend([pods, *claims])
        if workload["kind"] == "Deployment":
            rollouts.append(workload | {"spec": workload["spec"] | {"replicas": replicas, "template": pod}})
    wanted += map(cost.claim_use, inventory.objects["PersistentVolumeClaim"])
    now = inventory.use_now(proposal) | {POD_COUNT: Fraction(len(inventory.running()))}
    return total([larger(now, total(wanted)), *scheduled, cost.rollout_room(rollouts, proposal)])


def _replicas(workload: Manifest, inventory: Inventory) -> int:
    """The most pods that it runs at once."""
    status = workload.get("status") or {}
    match workload["kind"]:
        case "Pod":
            return int(not cost.has_finished(workload))
        case "DaemonSet":
            return int(status.get("desiredNumberScheduled") or 1)
        case "Job":
            ended = any(one["type"] in ("Complete", "Failed") for one in status.get("conditions", ()))
            return 0 if ended else workloads.replicas_of(workload)
    target = workload["kind"], workload["metadata"]["name"]
    scalers = [one["spec"] for one in inventory.objects[AUTOSCALERS.kind]]
    most = [
        one["maxReplicas"]
        for one in scalers
        if (one["scaleTargetRef"]["kind"], one["scaleTargetRef"]["name"]) == target
    ]
    return int(max([workloads.replicas_of(workload), *most]))


def _claims_to_come(workload: Manifest, replicas: int, inventory: Inventory) -> Iterator[Amounts]:
    """Those of a StatefulSet's pods that have not yet started."""
    existing = [claim["metadata"]["name"] for claim in inventory.objects["PersistentVolumeClaim"]]
    for template in workload["spec"].get("volumeClaimTemplates") or ():
        prefix = f"{template['metadata'].get('name')}-{workload['metadata']['name']}"
        missing = max(replicas - sum(name.rpartition("-")[0] == prefix for name in existing), 0)
        yield {key: amount * missing for key, amount in cost.claim_use(template).items()}


def as_charged(pod: Manifest, inventory: Inventory, proposal: Proposal) -> Manifest:
    """With the defaults of the team's own LimitRanges, which stay, and the requests that `overcommit` implies."""
    bounds = compute_limits(proposal.tenant, proposal.platform)
    default_requests: Manifest = {}
    default_limits: Manifest = bounds.defaults()
    for theirs in inventory.objects["LimitRange"]:
        for limit in theirs["spec"].get("limits") or ():
            default_requests |= limit.get("defaultRequest") or {}
            default_limits = merge_grants([default_limits, limit.get("default") or {}])  # either may be applied

    def filled(container: Manifest) -> Manifest:
        given = container.get("resources") or {}
        limits = given.get("limits") or {}
        requests = default_requests | limits | (given.get("requests") or {})
        for key, factor in bounds.factors().items():
            # The quota on limits is this many times the slice.
            least = Fraction(math.ceil(parse_quantity((default_limits | limits)[key]) * 1000 / factor), 1000)
            requests[key] = format_quantity(max(least, parse_quantity(requests.get(key, 0))))
        return container | {"resources": {"requests": requests}}

    parts = {part: [filled(one) for one in pod["spec"].get(part) or ()] for part in ("containers", "initContainers")}
    return pod | {"spec": pod["spec"] | parts}
