"""What objects would add to a namespace's quotas, less what they replace, against the room that is left. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from pydantic import ValidationError

from platformkit.model import Kind, Manifest, parse_quantity
from platformkit.model.kinds import PODS
from tenancy.api import names
from tenancy.api.budget import GPUS, QUOTA_KEYS, ZERO, Amounts, Slice, spell, total
from tenancy.checking.findings import CheckFinding
from tenancy.checking.objects import is_from_helm, is_hook, name_of, title_of
from tenancy.planning import cost, workloads
from tenancy.planning.cost import Proposal
from tenancy.planning.observed import request_level_of
from tenancy.planning.settings import compute_limits

_LIMITS = "limits."
_BUDGET_KEYS = {quota: key for key, quota in QUOTA_KEYS.items()}
_SHORT_COUNTS = ("configmaps", "persistentvolumeclaims", "replicationcontrollers", "secrets", "services")


@dataclass(frozen=True)
class Change:
    obj: Manifest
    kind: Kind
    stored: Manifest | None
    """The object that it would replace."""


@dataclass(frozen=True)
class Contents:
    """What the namespace holds now."""

    quotas: Sequence[Manifest]
    pods: Sequence[Manifest]
    pod_owners: Sequence[Manifest]
    """ReplicaSets and Jobs."""
    claims: Sequence[Manifest]
    network_policies: Sequence[Manifest]
    autoscalers: Sequence[Manifest]

    @property
    def request_level(self) -> str:
        return request_level_of(self.quotas)


class Shortfall(NamedTuple):
    key: str
    added: Fraction
    free: Fraction


def shortfalls(changes: Sequence[Change], contents: Contents, proposal: Proposal) -> list[Shortfall]:
    """Does it fit? Each limit that has no room for what the changes add."""
    added = _all_added(changes, contents, proposal)
    limits = _limits(contents.quotas, added, proposal)
    return [Shortfall(limit.key, added[limit.key], limit.free) for limit in limits if limit.is_short_of(added)]


def _all_added(changes: Sequence[Change], contents: Contents, proposal: Proposal) -> Amounts:
    scaled = _autoscaled(changes)
    added = total(amounts for change in changes for amounts in _added(change, scaled, contents, proposal))
    # Helm keeps each revision of a release in a Secret.
    return total([added, _count("secrets")]) if any(is_from_helm(change.obj) for change in changes) else added


def findings(changes: Sequence[Change], contents: Contents, proposal: Proposal) -> list[CheckFinding]:
    """Amounts go by the budget's keys, and counts by the quota's."""
    added = _all_added(changes, contents, proposal)
    limits = list(_limits(contents.quotas, added, proposal))
    found = [_too_much(limit, added[limit.key], proposal) for limit in limits if limit.is_short_of(added)]
    fits = "even once it fits, it leaves no" if found else "it fits, but leaves no"
    for rule, extra, advice in _later(changes, _autoscaled(changes), proposal):
        needed = {limit: limit.used + added.get(limit.key, ZERO) + extra.get(limit.key, ZERO) for limit in limits}
        short = {limit.key: amount for limit, amount in needed.items() if extra.get(limit.key) and amount > limit.hard}
        if short:
            amounts = (f"{spell(key.removeprefix(_LIMITS), amount)} of {key}" for key, amount in short.items())
            message = f"{fits} room for {advice}, or ask an admin for {' and '.join(amounts)} in all"
            found.append(CheckFinding(rule, f"Namespace/{proposal.namespace}", proposal.namespace, message, "warning"))
    return found


@dataclass(frozen=True)
class _Limit:
    quota: str
    key: str
    hard: Fraction
    used: Fraction

    @property
    def free(self) -> Fraction:
        return max(self.hard - self.used, ZERO)

    def is_short_of(self, added: Amounts) -> bool:
        return added.get(self.key, ZERO) > self.free


def _limits(quotas: Sequence[Manifest], added: Amounts, proposal: Proposal) -> Iterator[_Limit]:
    by_name = {quota["metadata"]["name"]: quota for quota in quotas}
    for quota in quotas:
        if not (quota["spec"].get("scopes") or quota["spec"].get("scopeSelector")):
            for key in quota["spec"].get("hard", {}):
                yield _limit(quota, key, _BUDGET_KEYS.get(key) or _BUDGET_KEYS.get(f"requests.{key}") or key)
    if "gpu" not in proposal.allow.lift:
        for tier in proposal.platform.spec.gpu.tiers:
            name = names.gpu_class(tier.name)
            if name in by_name:
                yield _limit(by_name[name], f"requests.{tier.resource}", GPUS + tier.name)
            elif GPUS + tier.name in added:
                yield _Limit(name, GPUS + tier.name, ZERO, ZERO)


def _limit(quota: Manifest, quota_key: str, key: str) -> _Limit:
    used = quota.get("status", {}).get("used", {}).get(quota_key, 0)
    hard = quota["spec"]["hard"].get(quota_key, 0)
    return _Limit(quota["metadata"]["name"], key, parse_quantity(hard), parse_quantity(used))


def _too_much(limit: _Limit, added: Fraction, proposal: Proposal) -> CheckFinding:
    key = limit.key
    unit = key.removeprefix(_LIMITS)
    needed = limit.used + added
    left = spell(unit, limit.free)
    room = f"{left} of {spell(unit, limit.hard)} is left" if limit.hard else "the namespace may have none"
    message = f"these objects add {spell(unit, added)} of {key}, and {room}"
    where = (f"ResourceQuota/{limit.quota}", proposal.namespace)
    if limit.quota != names.OBJECT_NAME and not key.startswith(GPUS):
        fix = f"raise {key} in that quota, which is not the platform's, to {spell(unit, needed)}"
        return CheckFinding(f"quota/{key}", *where, f"{message}; ask for less", admin_fix=fix)
    if not (unit in QUOTA_KEYS or key.startswith(GPUS)):
        grant = {"allow": {"counts": {key: int(needed)}}}
        return CheckFinding(f"count/{key}", *where, f"{message}; make fewer, or delete some", grant=grant)
    if key.startswith(_LIMITS):  # that quota is a multiple of the slice
        needed /= compute_limits(proposal.tenant, proposal.platform).factors().get(unit, 1)
    try:
        budget = Slice.covering({unit: needed}).to_manifest()
    except ValidationError:
        return CheckFinding(f"budget/{key}", *where, f"{message}; ask for less, as no budget can be that large")
    advice = "do without" if not limit.hard else "ask for less, or free some" if limit.used else "ask for less"
    return CheckFinding(f"budget/{key}", *where, f"{message}; {advice}", grant={"budget": budget})


def _added(change: Change, scaled: dict[str, range], contents: Contents, proposal: Proposal) -> Iterator[Amounts]:
    obj = change.obj
    if change.stored is None and change.kind != PODS:
        yield _count(str(change.kind))
    if workloads.is_workload(obj):
        yield from _added_by_workload(change, _replicas(change, scaled), contents, proposal)
    elif measure := {"services": cost.service_use, "persistentvolumeclaims": cost.claim_use}.get(str(change.kind)):
        yield measure(obj)
        if change.stored:
            yield _times(measure(change.stored), -1)


def _added_by_workload(change: Change, replicas: int, contents: Contents, proposal: Proposal) -> Iterator[Amounts]:
    obj = change.obj
    if change.stored and not is_hook(obj) and "completionTime" in change.stored.get("status", {}):
        return  # applying a finished Job again starts nothing
    yield _times(_pod(workloads.template_of(obj), proposal), replicas)
    if change.stored is None and (child := _CHILDREN.get(obj["kind"])):
        yield _count(child)
    # What its pods hold, and not what its template says: the quota does not count those that are being refused.
    for pod in _pods_of(change.stored, contents) if change.stored else ():
        yield _times(_count("pods", running=False) if cost.has_finished(pod) else _pod(pod, proposal), -1)
    spec = obj.get("spec", {})
    first = spec.get("ordinals", {}).get("start", 0)
    stored = {claim["metadata"]["name"] for claim in contents.claims}
    for template in spec.get("volumeClaimTemplates", ()):
        prefix = f"{template['metadata']['name']}-{name_of(obj)}-"
        ordinals = (name.removeprefix(prefix) for name in stored if name.startswith(prefix))
        kept = sum(text.isdecimal() and first <= int(text) < first + replicas for text in ordinals)
        yield _times(_claim(template), replicas - kept)


_CHILDREN = {
    "Deployment": "replicasets.apps",
    "StatefulSet": "controllerrevisions.apps",
    "DaemonSet": "controllerrevisions.apps",
    "CronJob": "jobs.batch",
}


def _pods_of(workload: Manifest, contents: Contents) -> list[Manifest]:
    if workload["kind"] == "Pod":
        return [workload]
    owners = {workload["metadata"]["uid"]}

    def is_owned(obj: Manifest) -> bool:
        return any(owner["uid"] in owners for owner in obj["metadata"].get("ownerReferences", ()))

    owners |= {obj["metadata"]["uid"] for obj in contents.pod_owners if is_owned(obj)}
    return list(filter(is_owned, contents.pods))


def _autoscaled(changes: Sequence[Change]) -> dict[str, range]:
    """By a workload's KIND/NAME, the replicas that a HorizontalPodAutoscaler in the files allows it."""
    specs = (change.obj["spec"] for change in changes if str(change.kind) == "horizontalpodautoscalers.autoscaling")
    return {
        "{kind}/{name}".format_map(spec["scaleTargetRef"]): range(spec.get("minReplicas", 1), spec["maxReplicas"])
        for spec in specs
    }


def _replicas(change: Change, scaled: dict[str, range]) -> int:
    replicas = workloads.replicas_of(change.obj)
    if change.stored and "replicas" not in change.obj.get("spec", {}):  # an apply leaves the number as it is
        replicas = change.stored["spec"].get("replicas", replicas)
    return max(replicas, scaled.get(title_of(change.obj), range(0)).start)


def _later(
    changes: Sequence[Change], scaled: dict[str, range], proposal: Proposal
) -> Iterator[tuple[str, Amounts, str]]:
    running = [change for change in changes if workloads.is_workload(change.obj)]
    rollout = cost.rollout_room((change.obj for change in running), proposal)
    yield "rollout", rollout, "the extra pods of a rolling update; set maxSurge: 0 and maxUnavailable: 1"
    growth = []
    for change in running:
        more = scaled.get(title_of(change.obj), range(0)).stop - _replicas(change, scaled)
        growth.append(_times(_pod(workloads.template_of(change.obj), proposal), max(more, 0)))
    yield "autoscaling", total(growth), "the autoscalers' maxReplicas; lower them"


def _pod(pod: Manifest, proposal: Proposal) -> Amounts:
    volumes = pod["spec"].get("volumes") or ()
    claims = [_claim(volume["ephemeral"]["volumeClaimTemplate"]) for volume in volumes if volume.get("ephemeral")]
    return total([cost.pod_use(pod, proposal), _pod_limits(pod, proposal), _count("pods"), *claims])


def _pod_limits(pod: Manifest, proposal: Proposal) -> Amounts:
    """They add up over containers as requests do."""
    defaults = compute_limits(proposal.tenant, proposal.platform).defaults()

    def as_requests(holder: Manifest, unsaid: Manifest) -> Manifest:
        return holder | {"resources": {"requests": unsaid | holder.get("resources", {}).get("limits", {})}}

    spec = as_requests(pod["spec"], {})
    for part in ("containers", "initContainers"):
        spec[part] = [as_requests(container, defaults) for container in spec.get(part, ())]
    return {f"{_LIMITS}{name}": amount for name, amount in workloads.requests_of({"spec": spec}).items()}


def _claim(claim: Manifest) -> Amounts:
    return cost.claim_use(claim) | _count("persistentvolumeclaims")


def _count(resource: str, *, running: bool = True) -> Amounts:
    """A quota has a second, shorter key for some core kinds. For pods it leaves out those that have finished."""
    short = [resource] if resource in _SHORT_COUNTS or (resource == "pods" and running) else []
    return dict.fromkeys([f"count/{resource}", *short], Fraction(1))


def _times(amounts: Amounts, factor: int) -> Amounts:
    return {key: value * factor for key, value in amounts.items()}
