"""What an object takes from a budget, counted as a quota would."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction

from platformkit.model import Manifest, parse_quantity
from platformkit.model.kinds import CLAIMS, PODS, SERVICES
from tenancy.api.allow import Allow
from tenancy.api.budget import GPUS, Amounts, larger, nonzero
from tenancy.api.names import gpu_class
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant
from tenancy.planning import ownership, settings, workloads
from tenancy.planning.limits import limit_range
from tenancy.planning.workloads import may_land_on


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

    @property
    def allow(self) -> Allow:
        return settings.allowances(self.tenant, self.platform)

    @property
    def pod_security(self) -> str:
        return settings.labels(self.tenant, self.platform)["pod-security.kubernetes.io/enforce"]

    def annotations(self) -> dict[str, str]:
        allowed = settings.annotations(self.tenant, self.platform, self.requests)
        return ownership.guard_settings(self.tenant.name, self.held) | allowed


CHARGED_KINDS = (PODS, CLAIMS, SERVICES)
_COMPUTE = {"cpu": "cpu", "memory": "memory", "ephemeral-storage": "ephemeralStorage"}


def use_of(obj: Manifest, proposal: Proposal) -> Amounts:
    """Of a pod, a volume claim or a Service that exists. A GPU counts whether or not its pod names a tier."""
    if obj["kind"] == PODS.kind:
        return {} if has_finished(obj) else pod_use(obj, proposal)
    return claim_use(obj) if obj["kind"] == CLAIMS.kind else service_use(obj)


def has_finished(pod: Manifest) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")


def pod_use(pod: Manifest, proposal: Proposal) -> Amounts:
    """With the default requests that it would be given."""
    defaults = limit_range(proposal.tenant, proposal.platform, proposal.requests)["limits"][0]["defaultRequest"]
    spec = dict(pod["spec"])
    for part in ("containers", "initContainers"):
        spec[part] = [_with_defaults(container, defaults) for container in spec.get(part) or ()]
    use = {}
    for resource, amount in workloads.requests_of({"spec": spec}).items():
        if resource in _COMPUTE:
            use[_COMPUTE[resource]] = amount
        elif tier := tier_of(pod, resource, proposal):
            use[GPUS + tier] = amount
    return nonzero(use)


def _with_defaults(container: Manifest, defaults: Manifest) -> Manifest:
    resources = container.get("resources") or {}
    requests = defaults | (resources.get("limits") or {}) | (resources.get("requests") or {})
    return container | {"resources": {"requests": requests}}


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


def rollout_room(objects: Iterable[Manifest], proposal: Proposal) -> Amounts:
    """What the extra pods of one rolling update take, for the Deployment that takes most."""
    rooms = []
    for obj in (obj for obj in objects if obj["kind"] == "Deployment"):
        strategy = obj["spec"].get("strategy") or {}
        surge = (
            0 if strategy.get("type") == "Recreate" else (strategy.get("rollingUpdate") or {}).get("maxSurge", "25%")
        )
        replicas = obj["spec"].get("replicas", 1)
        pods = math.ceil(replicas * int(surge[:-1]) / 100) if isinstance(surge, str) else min(surge, replicas)
        rooms.append({key: n * pods for key, n in pod_use(workloads.template_of(obj), proposal).items()})
    return larger(*rooms)


def tier_of(pod: Manifest, resource: str, proposal: Proposal) -> str | None:
    """The tier that a pod's GPUs are charged to. Of those that it leaves open: one in the budget, or the smallest."""
    gpu = proposal.platform.spec.gpu
    tiers = [tier.name for tier in gpu.tiers if tier.resource == resource]
    budget = proposal.platform.budget_of(proposal.tenant)
    named = pod["spec"].get("priorityClassName", "").partition(".")[0]

    def preference(tier: str) -> tuple[bool, ...]:
        return not may_land_on(pod, gpu.tier_label, tier), named != gpu_class(tier), GPUS + tier not in budget

    return min(tiers, key=preference, default=None)
