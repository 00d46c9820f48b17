"""Whether each of a namespace's pods would come back under a proposal, and as what. Pure.

Our default requests and a GPU's class change the pod, and so what the team's own quotas and LimitRanges say of it.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from platformkit.model.kinds import CLAIMS, LIMIT_RANGES, QUOTAS, SERVICES
from tenancy.api.budget import GPUS, Amounts
from tenancy.checking.findings import CheckFinding, budget_grant
from tenancy.checking.objects import title_of
from tenancy.checking.quotas import Limit, charge_of, is_best_effort, limits_of, why_refused_by, without_repeats
from tenancy.checking.sums import Load, Sums
from tenancy.checking.survey import Survey
from tenancy.checking.workloads import Workload
from tenancy.planning import cost, workloads
from tenancy.planning.cost import Proposal
from tenancy.planning.quotas import render_quotas

_NOT_FOR_PODS = ("storage", "nodePorts", "loadBalancers")
_NO_RETURN = "a pod that ends would not come back"


def over_budget(found: Survey, proposal: Proposal, share: Amounts) -> Iterator[CheckFinding]:
    inventory = found.inventory
    stored = [charge_of(obj) for kind in (CLAIMS, SERVICES) for obj in inventory.objects[kind.kind]]
    stored += map(charge_of, inventory.shared_resource_claims())
    loads = [(Load.of(one, inventory, proposal), cost.is_spare(one.pod)) for one in found.workloads]
    everything = Sums([Load(stored), *(load for load, _ in loads)])
    # A spare pod takes no GPU from the budget, and none is promised to it.
    budgeted = Sums([Load(stored), *(load for load, is_spare in loads if not is_spare)])
    quotas = render_quotas(proposal.tenant, proposal.platform, proposal.namespace, share)
    limits = [one for one in limits_of(quotas, proposal) if one.slice_for(one.hard, proposal) or one.term == "pods"]
    sums_of = {limit: budgeted if limit.key.startswith(GPUS) else everything for limit in limits}
    short = {limit: finding for limit, sums in sums_of.items() if (finding := _if_short(sums, limit, proposal))}
    for limit in without_repeats(list(short)):
        sums = sums_of[limit]
        later = (sums.steady(limit) + one.extra for one in sums.later(limit) if short[limit].outcome == "warning")
        needed = max([sums.peak(limit) + sums.surge(limit), *later])
        if amounts := limit.slice_for(needed, proposal):
            yield replace(
                short[limit],
                rule=f"budget/{next(iter(amounts))}",
                grant=budget_grant(amounts),
            )
        else:
            yield replace(short[limit], rule="count", grant={"allow": {"counts": {"pods": count_for(int(needed))}}})


def count_for(objects: int) -> int:
    return objects + max(objects // 4, 10)


def over_team_limits(found: Survey, proposal: Proposal) -> Iterator[CheckFinding]:
    """What they refuse already is named too, but enforcing is not its cause, and need not wait for it."""
    inventory = found.inventory
    now, then = (Sums([Load.of(one, inventory, under) for one in found.workloads]) for under in (None, proposal))
    for limit in limits_of(inventory.objects[QUOTAS.kind], proposal):
        if not any(limit.of(load.pod[:1]) for load in then.loads):
            continue
        if finding := _if_short(then, limit, proposal):
            before = _if_short(now, limit, proposal)
            is_new = before is None or before.outcome != finding.outcome
            since = "with the platform's defaults" if is_new else "already"
            fix = "raise or delete that quota, which is not the platform's"
            finding = replace(finding, rule=f"quota/{limit.key}", object=title_of(limit.quota), admin_fix=fix)
            yield replace(finding, is_workload=is_new).saying(f"{since}, {finding.cause}", finding.detail)
    for workload in (one for one in found.workloads if not one.has_finished):
        before_it, after_it = (_refusing(workload, found, under) for under in (None, proposal))
        for title, why in after_it.items():
            since = "already" if before_it else "with the platform's defaults"
            fix = "change or delete that, as it is not the platform's"
            blank = CheckFinding(
                "team-limits", workload.title, proposal.namespace, "", admin_fix=fix, is_workload=not before_it
            )
            yield blank.saying(f"{since}, the team's own {title} refuses its pods", why)


def breaks_team_limits(workload: Workload, found: Survey) -> bool:
    """Whether they refuse its pods today. Our default requests may be just what those lack."""
    return bool(_refusing(workload, found, None))


def _refusing(workload: Workload, found: Survey, proposal: Proposal | None) -> dict[str, str]:
    pod = workload.charged(found.inventory, proposal)
    own = (*found.inventory.objects[QUOTAS.kind], *found.inventory.objects[LIMIT_RANGES.kind])
    return {title_of(one): why for one in own if (why := why_refused_by(one, pod))}


def _if_short(sums: Sums, limit: Limit, proposal: Proposal) -> CheckFinding | None:
    is_for_pods = limit.key not in _NOT_FOR_PODS
    what = "its slice" if limit.is_ours else "the team's own quota"
    blank = CheckFinding("", f"Namespace/{proposal.namespace}", proposal.namespace, "", is_workload=is_for_pods)

    def figures(needed: Fraction) -> str:
        # Ours on limits is a multiple of the slice, in whose terms an admin reads it.
        in_slice = limit.slice_for(Fraction(1), proposal) if limit.is_ours else None
        key, part = next(iter(in_slice.items())) if in_slice else (limit.key, Fraction(1))
        return f"{limit.spell(needed * part)} of {key}, and {what} is {limit.spell(limit.hard * part)}"

    if (peak := sums.peak(limit)) > limit.hard:
        effect = _NO_RETURN if is_for_pods else "no more could be made"
        return blank.saying(f"{what} is too small, so {effect}", f"it needs {figures(peak)}")
    for _, later, extra in sums.later(limit):
        if extra and (needed := sums.steady(limit) + extra) > limit.hard:
            return replace(blank, outcome="warning").saying(
                f"{what} has no room for {later}", f"that takes {figures(needed)}"
            )
    return None


def changed_pods(found: Survey, proposal: Proposal) -> Iterator[CheckFinding]:
    """What beginning to enforce does to pods that it admits."""
    for workload in (one for one in found.workloads if not one.has_finished):
        blank = CheckFinding("qos", workload.title, proposal.namespace, "", "warning")
        if is_best_effort(workload.charged(found.inventory, None)):
            yield blank.saying(
                "its pods request nothing, and would get the default requests: they become Burstable, "
                "not BestEffort, and take room on a node; state requests of your own"
            )
    for workload in found.workloads:
        if not (tier := cost.held_tier(workload.pod, proposal)):
            continue
        blank = CheckFinding("gpus/node", workload.title, proposal.namespace, "", is_workload=True)
        nodes = [node for node in proposal.gpu_nodes.values() if workloads.may_land_on(workload.pod, node.labels)]
        last = proposal.gpu_nodes.get(workload.pod.get(cost.RAN_ON, ""))
        if nodes and not any(node.labels.get(proposal.platform.spec.gpu.tier_label) == tier for node in nodes):
            tiers = sorted({node.tier for node in nodes})
            fix = "run `platformkit nodes label`" if tier in tiers else f"move its budget to {' or '.join(tiers)}"
            cause = "its pods would be held to a GPU tier in which no node can take them"
            yield replace(blank, admin_fix=fix).saying(cause, tier)
        elif last and last.tier != tier:
            finding = replace(blank, outcome="unknown", admin_fix=f"move its budget to {last.tier}")
            yield finding.saying(
                "its pods would move to other GPUs, which may not suit them", f"from {last.tier} to {tier}"
            )
