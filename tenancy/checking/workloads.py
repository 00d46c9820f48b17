"""A workload of any kind: the pod that it would make next, and how many. Pure."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from platformkit.model import Manifest
from platformkit.model.kinds import AUTOSCALERS, CLAIMS, LIMIT_RANGES, PODS, RESOURCE_CLAIM_TEMPLATES
from platformkit.model.metadata import terminating
from tenancy.api.budget import total
from tenancy.api.names import gpu_class
from tenancy.checking.findings import merge_grants
from tenancy.checking.inventory import POD_LISTS, PRIORITY, Inventory, is_running
from tenancy.checking.objects import name_of, title_in, title_of
from tenancy.planning import cost, resource_claims, workloads
from tenancy.planning.cost import Proposal
from tenancy.planning.limits import limit_range
from tenancy.planning.own_objects import without_their_defaults

_DEFAULTS = {"requests": "defaultRequest", "limits": "default"}


@dataclass(frozen=True, eq=False)
class Workload:
    title: str
    obj: Manifest
    """It has the template. For another project's controller, it may be one of that one's pods or ReplicaSets."""
    template: Manifest
    pod: Manifest
    """With what others' admission adds to it, and without what ours does, which depends on the proposal."""
    replicas: int
    """How many pods it wants at once. For a CronJob, in one run."""
    pods: Sequence[Manifest] = ()
    autoscaler: Manifest | None = None
    claims: Sequence[Manifest] = ()
    """What its claim templates make."""
    as_running: Manifest | None = None
    """`pod` with the containers that its running pods were given, and a dry run was not."""

    @classmethod
    def of(cls, obj: Manifest, pods: Sequence[Manifest] = (), autoscalers: Iterable[Manifest] = ()) -> Self:
        """From its template and its pods alone."""
        template = workloads.template_of(obj)
        pod = template
        if obj["kind"] == PODS.kind:
            added = obj.get("status", {}).get("added", {}).get("spec", ())
            template = _without(template, added)
            pod = _without(pod, {"nodeName"}.intersection(added))
        elif pods:
            pod = _with_injected(pod, pods[0])
        if node := next(filter(None, (one["spec"].get("nodeName") for one in pods)), None):
            pod = pod | {cost.RAN_ON: node}
        titles = [title_of(obj)]
        if owner := workloads.controller_of(obj):
            titles.append(title_in(owner))
        autoscaler = next((one for one in autoscalers if target_of(one) in titles), None)
        replicas = _wanted(obj, len(list(filter(is_running, pods))))
        if autoscaler and replicas:  # at 0, it leaves the workload alone
            replicas = min(max(replicas, autoscaler["spec"].get("minReplicas", 1)), autoscaler["spec"]["maxReplicas"])
        return cls(titles[0], obj, template, pod, replicas, pods, autoscaler, list(workloads.claims_of(obj)))

    @property
    def running(self) -> list[Manifest]:
        return list(filter(is_running, self.pods))

    @property
    def most(self) -> int:
        return int(max(self.replicas, self.autoscaler["spec"]["maxReplicas"] if self.autoscaler else 0))

    @property
    def is_scheduled(self) -> bool:
        """Whether its pods are there only now and then."""
        return self.obj["kind"] == "CronJob" and not self.running

    @property
    def has_finished(self) -> bool:
        return self.obj["kind"] in ("Job", "Pod") and not (self.replicas or self.obj["spec"].get("suspend"))

    def pace(self, replicas: int) -> tuple[int, int]:
        """The maxSurge and maxUnavailable of its rollouts. One that deletes each pod first has no surge."""
        strategy = self.obj.get("spec", {}).get("strategy") or {}
        # Another project's controller that keeps ReplicaSets rolls them as a Deployment does.
        has_controller = self.obj["kind"] == "ReplicaSet" and workloads.controller_of(self.obj)
        rolls = self.obj["kind"] == "Deployment" or has_controller
        if not (rolls and replicas) or strategy.get("type") == "Recreate":
            return 0, replicas
        given = (strategy.get("rollingUpdate", {}).get(key, "25%") for key in ("maxSurge", "maxUnavailable"))
        surge, unavailable = (replicas * int(one[:-1]) / 100 if isinstance(one, str) else one for one in given)
        return min(math.ceil(surge), replicas), int(unavailable) or int(not surge)

    def made_as(self, made: Manifest, *, is_filled_in: bool) -> Self:
        """With the pod that the API server made of its template. What fill-in gave it is taken off again."""
        pod = self.pod | workloads.template_of(made)
        own = self.template["spec"]
        if is_filled_in:
            contexts = {one["name"]: one.get("securityContext", {}) for one in workloads.containers_of(self.template)}
            pod = workloads.with_containers(
                pod, lambda one: one | {"securityContext": contexts.get(one["name"], one.get("securityContext", {}))}
            )
            is_tiered = pod["spec"].get("priorityClassName", "").startswith(gpu_class(""))
            pod = _as_in(own, pod, ("nodeSelector", "tolerations", *(PRIORITY if is_tiered else ())))
        if "priorityClassName" in own:  # a class that is yet to be made was left out of the dry run
            pod = _as_in(own, pod, PRIORITY)
        fuller = _with_injected(pod, self.running[0]) if self.running and self.obj["kind"] != PODS.kind else pod
        differs = len(workloads.containers_of(fuller)) > len(workloads.containers_of(pod))
        return replace(self, pod=pod, as_running=fuller if differs else None)

    def out_of_its_queue(self, proposal: Proposal) -> Self:
        """With the selector and toleration that Kueue adds from a tier's flavor, as it lets a GPU Job start."""
        asked = workloads.requests_of(self.pod) if workloads.is_queued(self.obj) else {}
        if not (tier := next(filter(None, (cost.tier_of(self.pod, name, proposal) for name in asked)), None)):
            return self

        def selecting(pod: Manifest) -> Manifest:
            selector = {proposal.platform.spec.gpu.tier_label: tier} | (pod["spec"].get("nodeSelector") or {})
            tolerations = [
                *(pod["spec"].get("tolerations") or ()),
                {"key": proposal.platform.spec.gpu.taint_key, "operator": "Exists"},
            ]
            return pod | {"spec": pod["spec"] | {"nodeSelector": selector, "tolerations": tolerations}}

        return replace(self, template=selecting(self.template), pod=selecting(self.pod))

    def without_our_defaults(self, inventory: Inventory) -> Self:
        ours = _defaults(one["spec"] for one in inventory.ours[LIMIT_RANGES.kind])
        # Of a stored pod, an amount that equals the default is taken for it.
        is_stored_pod = self.obj["kind"] == PODS.kind and "uid" in self.obj["metadata"]
        written = () if is_stored_pod else workloads.containers_of(self.template)
        stated = {one["name"]: one.get("resources") or {} for one in written}

        def strip(container: Manifest) -> Manifest:
            own = stated.get(container["name"], {})
            resources = dict(container.get("resources") or {})
            for part, given in ours.items():
                kept = {*(own.get(part) or ()), *(own.get("limits") or ())}
                amounts = (resources.get(part) or {}).items()
                resources[part] = {name: n for name, n in amounts if name in kept or n != given.get(name)}
            return container | {"resources": resources}

        return replace(self, pod=workloads.with_containers(self.pod, strip))

    def for_the_guards(self) -> list[Manifest]:
        """The pod, and then `as_running`. The guards let a pod have the priority that the cluster gives it."""
        return [_as_in(self.template["spec"], pod, PRIORITY) for pod in (self.pod, self.as_running) if pod]

    def charged(self, inventory: Inventory, proposal: Proposal | None) -> Manifest:
        """The pod as quotas would see it under `proposal`, or with None as they do now."""
        theirs = inventory.objects[LIMIT_RANGES.kind]
        ours = [one["spec"] for one in inventory.ours[LIMIT_RANGES.kind]]
        if proposal:
            ours = [without_their_defaults(limit_range(proposal.tenant, proposal.platform, proposal.requests), theirs)]
        given = _defaults([*ours, *(one["spec"] for one in theirs)])
        pod = workloads.with_containers(self.pod, lambda one: cost.with_defaults(one, **given)) | {"kind": PODS.kind}
        templates = resource_claims.templates_of(pod, inventory.objects[RESOURCE_CLAIM_TEMPLATES.kind])
        pod[resource_claims.CLAIMED] = total(map(resource_claims.devices_in, templates))
        if proposal is None or self.template["spec"].get("priorityClassName") or "gpu" in proposal.allow.lift:
            return pod
        counted = [name for name in workloads.requests_of(pod) if name not in proposal.allow.resources]
        tiers = (cost.held_tier(pod, proposal), *(cost.tier_of(pod, name, proposal) for name in counted))
        tier = next(filter(None, tiers), None)
        return _as_in({"priorityClassName": gpu_class(tier)}, pod, ["priorityClassName"]) if tier else pod

    def claims_to_come(self, inventory: Inventory, replicas: int) -> Iterator[tuple[Manifest, int]]:
        """Each of a StatefulSet's claim templates, with the number of pods that have no claim of it yet."""
        spec = self.obj.get("spec", {})
        first = spec.get("ordinals", {}).get("start", 0)
        stored = [claim["metadata"]["name"] for claim in inventory.objects[CLAIMS.kind]]
        for template, claim in zip(spec.get("volumeClaimTemplates") or (), self.claims, strict=False):
            prefix = f"{template['metadata']['name']}-{name_of(self.obj)}-"
            ordinals = (name.removeprefix(prefix) for name in stored if name.startswith(prefix))
            yield claim, replicas - sum(one.isdecimal() and first <= int(one) < first + replicas for one in ordinals)

    @property
    def claims_of_each_pod(self) -> Sequence[Manifest]:
        return self.claims[len(self.obj.get("spec", {}).get("volumeClaimTemplates") or ()) :]


def target_of(autoscaler: Manifest) -> str:
    return title_in(autoscaler["spec"]["scaleTargetRef"])


def find_workloads(inventory: Inventory, autoscalers: Collection[Manifest] = ()) -> list[Workload]:
    """Each once. What another project's controller runs is known by its pods or ReplicaSets, and has its name."""
    autoscalers = autoscalers or inventory.objects[AUTOSCALERS.kind]
    found = []
    by_controller: dict[tuple[str, str], list[Manifest]] = defaultdict(list)
    for obj in (obj for kind in workloads.KINDS for obj in inventory.objects[kind.kind]):
        owner = workloads.controller_of(obj)
        if owner is None or not (workloads.is_workload(owner) or obj["kind"] in (PODS.kind, "ReplicaSet")):
            if not terminating(obj):
                found.append(Workload.of(obj, inventory.pods_of(obj), autoscalers))
        elif not workloads.is_workload(owner) and (
            is_running(obj) if obj["kind"] == PODS.kind else obj["spec"].get("replicas")
        ):
            by_controller[title_in(owner), _shape(obj)].append(obj)
    scaled = set()
    for (title, _), alike in sorted(by_controller.items(), key=lambda item: -len(item[1])):
        pods = [pod for obj in alike for pod in inventory.pods_of(obj)]
        workload = Workload.of(alike[0], pods, () if title in scaled else autoscalers)
        found.append(replace(workload, title=title, replicas=max(workload.replicas, len(alike))))
        scaled.add(title)
    return [workload.without_our_defaults(inventory) for workload in found]


def _shape(obj: Manifest) -> str:
    """The same for pods that take the same, as a controller can run several sorts."""
    if obj["kind"] != PODS.kind:
        return name_of(obj)
    parts = ("name", "image", "resources", "securityContext")
    return str([[one.get(part) for part in parts] for one in workloads.containers_of(obj)])


def _wanted(obj: Manifest, running: int) -> int:
    status = obj.get("status") or {}
    spec = obj.get("spec") or {}
    match obj["kind"]:
        case "Pod":
            return int(not (status and cost.has_finished(obj)))
        case "DaemonSet":
            return int(status.get("desiredNumberScheduled", 1))
        case "CronJob":
            is_held = spec.get("suspend") or spec.get("jobTemplate", {}).get("spec", {}).get("suspend")
            return max(running, 0 if is_held else workloads.replicas_of(obj))
        case "Job":
            ended = any(one["type"] in ("Complete", "Failed") for one in status.get("conditions", ()))
            left = spec.get("completions", math.inf) - status.get("succeeded", 0)
            return 0 if ended or spec.get("suspend") else int(min(workloads.replicas_of(obj), left))
    return workloads.replicas_of(obj)


def _with_injected(pod: Manifest, running: Manifest) -> Manifest:
    """With the containers that admission added to a running pod, and their volumes."""
    added = running["status"]["added"]
    taken = {one["name"] for one in workloads.containers_of(pod)}
    if not {*added.get("containers", ()), *added.get("initContainers", ())} - taken:
        return pod
    spec = dict(pod["spec"])
    for part in POD_LISTS:
        own = spec.get(part) or []
        new = set(added[part]) - ({one["name"] for one in own} if part == "volumes" else taken)
        spec[part] = [*own, *(one for one in running["spec"].get(part, ()) if one["name"] in new)]
    return pod | {"spec": spec}


def _without(pod: Manifest, fields: Iterable[str]) -> Manifest:
    return _as_in({}, pod, fields)


def _as_in(spec: Manifest, pod: Manifest, fields: Iterable[str]) -> Manifest:
    """`pod`, with these fields as `spec` has or lacks them."""
    changed = pod["spec"] | {name: spec.get(name) for name in fields}
    return pod | {"spec": {name: value for name, value in changed.items() if value is not None}}


def _defaults(limit_ranges: Iterable[Manifest]) -> dict[str, Manifest]:
    """A container's default `requests` and `limits`. Of two LimitRanges either may win, so the larger counts."""
    limits = [one for spec in limit_ranges for one in spec.get("limits") or () if one["type"] == "Container"]
    return {part: merge_grants(one.get(name) or {} for one in limits) for part, name in _DEFAULTS.items()}
