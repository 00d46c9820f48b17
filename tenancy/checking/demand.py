"""What a namespace needs for all that is in it to run, with room for a rollout. Pure."""

from collections.abc import Iterator
from fractions import Fraction

from platformkit.model import Manifest
from tenancy.api.budget import Amounts, larger, total
from tenancy.checking import use
from tenancy.checking.inventory import Inventory
from tenancy.checking.proposal import Proposal
from tenancy.planning import workloads

PODS = "pods"


def demand(inventory: Inventory, proposal: Proposal) -> Amounts:
    """By a budget's keys, and the number of PODS. Pods that are wanted count too, though they do not run now."""
    wanted: list[Amounts] = []
    scheduled: list[Amounts] = []
    rollouts = []
    for workload in inventory.workloads():
        pod = use.as_charged(workloads.template_of(workload), inventory, proposal)
        replicas = _replicas(workload, inventory)
        each = use.pod_use(pod, proposal) | {PODS: Fraction(1)}
        pods = {key: amount * replicas for key, amount in each.items()}
        claims = list(_claims_to_come(workload, replicas, inventory))
        (scheduled if workload["kind"] == "CronJob" else wanted).extend([pods, *claims])
        if workload["kind"] == "Deployment":
            rollouts.append(workload | {"spec": workload["spec"] | {"replicas": replicas, "template": pod}})
    wanted += map(use.claim_use, inventory.objects["PersistentVolumeClaim"])
    now = use.use_now(inventory, proposal) | {PODS: Fraction(len(list(use.running(inventory))))}
    return total([larger(now, total(wanted)), *scheduled, use.rollout_room(rollouts, proposal)])


def _replicas(workload: Manifest, inventory: Inventory) -> int:
    """The most pods that it runs at once."""
    status = workload.get("status") or {}
    match workload["kind"]:
        case "Pod":
            return int(status["phase"] not in ("Succeeded", "Failed"))
        case "DaemonSet":
            return int(status.get("desiredNumberScheduled") or 1)
        case "Job":
            ended = any(one["type"] in ("Complete", "Failed") for one in status.get("conditions", ()))
            return 0 if ended else workloads.replicas_of(workload)
    target = workload["kind"], workload["metadata"]["name"]
    scalers = [one["spec"] for one in inventory.objects[workloads.AUTOSCALERS.kind]]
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
        yield {key: amount * missing for key, amount in use.claim_use(template).items()}
