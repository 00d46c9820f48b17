"""What a namespace's objects take from a budget, counted as its quota would. Pure."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from platformkit.model import Manifest, format_quantity, parse_quantity
from tenancy.api.budget import GPUS, Amounts, larger, nonzero, total
from tenancy.checking.findings import merge_grants
from tenancy.checking.inventory import Inventory
from tenancy.checking.proposal import Proposal
from tenancy.checking.remedies import tier_of
from tenancy.planning import workloads
from tenancy.planning.limits import limit_range
from tenancy.planning.settings import compute_limits

_COMPUTE = {"cpu": "cpu", "memory": "memory", "ephemeral-storage": "ephemeralStorage"}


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


def running(inventory: Inventory) -> Iterator[Manifest]:
    return (pod for pod in inventory.objects["Pod"] if pod["status"]["phase"] not in ("Succeeded", "Failed"))


def use_now(inventory: Inventory, proposal: Proposal) -> Amounts:
    """A GPU counts whether or not its pod names a tier."""
    return total(
        [
            *(pod_use(pod, proposal) for pod in running(inventory)),
            *map(claim_use, inventory.objects["PersistentVolumeClaim"]),
            *map(service_use, inventory.objects["Service"]),
        ]
    )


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
