"""What an object takes from a budget, counted as a quota would."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from platformkit.model import Kind, Manifest, parse_quantity
from platformkit.model.kinds import CLAIMS, PODS, RESOURCE_CLAIMS, SERVICES
from platformkit.model.metadata import label
from tenancy.api.allow import Allow
from tenancy.api.budget import GPUS, SPARE_GPUS, Amounts, nonzero
from tenancy.api.names import gpu_class, spare_gpu_class
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import ownership, resource_claims, settings, workloads
from tenancy.planning.capacity import labelling
from tenancy.planning.hosts import host_setting
from tenancy.planning.limits import limit_range
from tenancy.planning.workloads import may_land_on

RAN_ON = "ranOn"
"""Beside a pod template's `metadata` and `spec`: the node of the last pod that was made from it."""


class GpuNode(NamedTuple):
    tier: str
    """By its card, even if it does not have the tier's label yet."""
    labels: Mapping[str, str]


@dataclass(frozen=True)
class Proposal:
    """One namespace as it would be if enforced. Neither it nor the Tenant has to exist."""

    tenant: Tenant
    """With this namespace's allowances: see `settings.in_namespace`."""
    platform: Platform
    namespace: str
    held: Collection[str] = ()
    """All namespaces that the tenant would have."""
    counts_on_fill_in: bool = False
    """Whether a pod may leave the `restricted` settings unsaid. Not while it is unknown if its image runs as root."""
    requests: str = settings.STANDARD
    """The level of the namespace's default requests."""
    gpu_nodes: Mapping[str, GpuNode] = field(default_factory=dict)
    """By name. Empty if the nodes were not read."""

    @property
    def allow(self) -> Allow:
        return settings.allowances(self.tenant, self.platform)

    @property
    def pod_security(self) -> str:
        return settings.labels(self.tenant, self.platform)["pod-security.kubernetes.io/enforce"]

    def annotations(self) -> dict[str, str]:
        allowed = settings.annotations(self.tenant, self.platform, self.namespace, self.requests)
        return (
            ownership.guard_settings(self.tenant.name, self.held)
            | allowed
            | host_setting(self.namespace, self.platform)
        )


def charged_kinds(platform: Platform) -> list[Kind]:
    return [PODS, CLAIMS, SERVICES, *([RESOURCE_CLAIMS] if platform.spec.gpu.driver_tiers else ())]


_COMPUTE = {"cpu": "cpu", "memory": "memory", "ephemeral-storage": "ephemeralStorage"}


def use_of(obj: Manifest, proposal: Proposal) -> Amounts:
    """Of a pod, a claim or a Service that exists. A GPU counts whether or not its pod names a tier."""
    if obj["kind"] == PODS.kind:
        return {} if has_finished(obj) else pod_use(obj, proposal)
    if obj["kind"] == RESOURCE_CLAIMS.kind:
        devices = resource_claims.by_tier(resource_claims.devices_in(obj))
        return {key: count for key, count in devices.items() if key.startswith(GPUS)}
    return claim_use(obj) if obj["kind"] == CLAIMS.kind else service_use(obj)


def has_finished(pod: Manifest) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")


def pod_use(pod: Manifest, proposal: Proposal) -> Amounts:
    """With the default requests that it would be given."""
    defaults = limit_range(proposal.tenant, proposal.platform, proposal.requests)["limits"][0]["defaultRequest"]
    charged = workloads.with_containers(pod, lambda container: with_defaults(container, defaults, {}))
    use = {}
    for resource, amount in workloads.requests_of(charged).items():
        if resource in _COMPUTE:
            use[_COMPUTE[resource]] = amount
        elif tier := tier_of(pod, resource, proposal):
            use[(SPARE_GPUS if is_spare(pod) else GPUS) + tier] = amount
    return nonzero(use)


def is_spare(pod: Manifest) -> bool:
    return str(pod["spec"].get("priorityClassName", "")).startswith(spare_gpu_class(""))


def with_defaults(container: Manifest, requests: Manifest, limits: Manifest) -> Manifest:
    """As a LimitRange fills it in. A limit that it states is also its request."""
    resources = container.get("resources") or {}
    stated = resources.get("limits") or {}
    filled = {"requests": requests | stated | (resources.get("requests") or {}), "limits": limits | stated}
    return container | {"resources": resources | filled}


def claim_use(claim: Manifest) -> Amounts:
    return {"storage": parse_quantity(claim["spec"].get("resources", {}).get("requests", {}).get("storage", 0))}


def service_use(service: Manifest) -> Amounts:
    spec = service["spec"]
    ports = spec.get("ports") or ()
    if spec.get("type") == "NodePort":
        return {"nodePorts": Fraction(len(ports))}
    if spec.get("type") == "LoadBalancer":
        allocates = spec.get("allocateLoadBalancerNodePorts") is not False
        taken = sum(allocates or bool(port.get("nodePort")) for port in ports)
        return nonzero({"loadBalancers": Fraction(1), "nodePorts": Fraction(taken)})
    return {}


def tier_of(pod: Manifest, resource: str, proposal: Proposal) -> str | None:
    """The tier that a pod's GPUs are charged to.

    Of those that it leaves open: the one of its node, one with a node for it, one in the budget, or the smallest.
    """
    gpu = proposal.platform.spec.gpu
    tiers = [tier.name for tier in gpu.resource_tiers if tier.resource == resource]
    budget = proposal.platform.budget_of(proposal.tenant) if tiers else {}
    named = pod["spec"].get("priorityClassName", "").partition(".")[0]
    node = proposal.gpu_nodes.get(pod.get(RAN_ON) or pod["spec"].get("nodeName") or "")

    def preference(tier: str) -> tuple[bool, ...]:
        has_node = any(one.tier == tier and may_land_on(pod, one.labels) for one in proposal.gpu_nodes.values())
        is_elsewhere = node is None or node.tier != tier
        is_closed = not _leaves_open(pod, tier, proposal)
        is_named = named in (gpu_class(tier), spare_gpu_class(tier))
        return is_closed, not is_named, is_elsewhere, not has_node, GPUS + tier not in budget

    return min(tiers, key=preference, default=None)


def held_tier(pod: Manifest, proposal: Proposal) -> str | None:
    """The one tier of the budget that the guards leave to a GPU pod, and fill in if it names none."""
    asked = workloads.requests_of(pod)
    tiers = [
        tier
        for tier, resource in settings.gpu_tiers(proposal.tenant, proposal.platform).items()
        if asked.get(resource) and resource not in proposal.allow.resources and _leaves_open(pod, tier, proposal)
    ]
    return tiers[0] if len(tiers) == 1 and not ("gpu" in proposal.allow.lift or is_spare(pod)) else None


def _leaves_open(pod: Manifest, tier: str, proposal: Proposal) -> bool:
    key = proposal.platform.spec.gpu.tier_label
    return may_land_on(pod, {key: tier}, only=key)


def gpu_nodes(nodes: Iterable[Manifest], platform: Platform) -> dict[str, GpuNode]:
    found = {}
    for node in nodes:
        plan = labelling(node, platform)
        by_cards = [plan.gpu.tier if plan.gpu else None, *(cards.tier for cards in plan.dra)]
        if tier := label(node, platform.spec.gpu.tier_label) or next(filter(None, by_cards), None):
            found[plan.name] = GpuNode(tier, node["metadata"].get("labels", {}))
    return found
