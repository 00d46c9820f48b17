"""What a namespace needs for all that is in it to run, with room for a rollout. Pure."""

from collections.abc import Iterable
from fractions import Fraction

from tenancy.api.budget import SPARE_GPUS, ZERO, Amounts, larger, times, total
from tenancy.checking.inventory import Inventory
from tenancy.checking.workloads import Workload
from tenancy.planning import cost
from tenancy.planning.cost import Proposal
from tenancy.planning.resource_claims import CLAIMED, by_tier, devices_in
from tenancy.planning.settings import compute_limits
from tenancy.planning.workloads import limits_of, replicas_of

POD_COUNT = "pods"


def demand(workloads: Iterable[Workload], inventory: Inventory, proposal: Proposal) -> Amounts:
    """By a budget's keys, and the number of POD_COUNT. Pods that are wanted count too, though they do not run now.

    Suspended Jobs wait their turn, so they are not added up, but each could run by itself.
    The devices of a class that is no tier's are under a quota's key.
    """
    wanted = list(map(cost.claim_use, inventory.objects["PersistentVolumeClaim"]))
    wanted += (by_tier(devices_in(claim)) for claim in inventory.shared_resource_claims())
    scheduled: list[Amounts] = []
    rollouts = []
    alone = []
    for workload in workloads:
        pod = _one_pod(workload, inventory, proposal)
        claims = [times(cost.claim_use(claim), n) for claim, n in workload.claims_to_come(inventory, workload.most)]
        (scheduled if workload.is_scheduled else wanted).extend([times(pod, workload.most), *claims])
        rollouts.append(times(pod, workload.pace(workload.most)[0]))
        if workload.obj["kind"] in ("CronJob", "Job") and not (workload.replicas or workload.has_finished):
            alone.append(times(pod, replicas_of(workload.obj)))
    now = inventory.use_now(proposal) | {POD_COUNT: Fraction(len(inventory.running()))}
    most = larger(total([larger(now, total(wanted)), *scheduled, larger(*rollouts)]), *alone)
    return {key: amount for key, amount in most.items() if not key.startswith(SPARE_GPUS)}


def _one_pod(workload: Workload, inventory: Inventory, proposal: Proposal) -> Amounts:
    pod = workload.charged(inventory, proposal)
    use = cost.pod_use(pod, proposal) | {POD_COUNT: Fraction(1)}
    # The quota on limits is this many times the slice.
    factors = compute_limits(proposal.tenant, proposal.platform).factors()
    least = {key: limits_of(pod).get(key, ZERO) / factor for key, factor in factors.items()}
    return total([larger(use, least), by_tier(pod[CLAIMED]), *map(cost.claim_use, workload.claims_of_each_pod)])
