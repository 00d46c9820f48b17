"""For each rule that an object breaks, the narrowest thing that an admin can grant, and its risk. Pure."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic import ValidationError

from platformkit.model import Manifest, parse_quantity
from platformkit.model.metadata import annotation
from tenancy.api.allow import Allow
from tenancy.api.budget import GPUS
from tenancy.api.gpus import DEVICE_CLASS_RESOURCE, DEVICES_KEY, claimed_tier
from tenancy.guards.table import GUARDS
from tenancy.planning.cost import Proposal, tier_of
from tenancy.planning.hosts import in_domains, is_one_label_host
from tenancy.planning.resource_claims import devices_in
from tenancy.planning.settings import allowed_domains, compute_limits, device_classes
from tenancy.planning.workloads import containers_of, requests_of

POD_SECURITY = "pod-security/restricted"
NODE_PORT = "services/node-port"
HOST_ACCESS = "pod-security/baseline"

_LIFT_RISKS = {
    "fence": "the tenant can change or delete its own quotas and NetworkPolicies",
    "rights": "the tenant can let other tenants' workloads, or everyone, into its namespaces",
    "host": "a pod can take over its node, and every other tenant's pods on it",
    "placement": "a pod can land on any node, and evict other tenants' pods",
    "traffic": "the tenant can take other tenants' traffic, and reach the cloud's metadata service",
    "storage": "the tenant can mount other tenants' volumes",
    "credentials": "a member can keep a token after being removed",
    "fairness": "the tenant can block node drains, run pods that request nothing, and fill the cluster with objects",
    "gpu": "the tenant can use any number of GPUs",
}
_LIFTS = {guard.name: guard.lift for guard in GUARDS} | {"pod-security": "host"}


@dataclass(frozen=True)
class Remedy:
    grant: Manifest = field(default_factory=dict)
    risk: str | None = None
    admin_fix: str | None = None
    message: str | None = None
    """In place of the rule's own, where that would point to an allowance that cannot help."""


def remedy(rule: str, obj: Manifest, proposal: Proposal) -> Remedy:
    """`obj` is what was judged: for a workload, its pod template or one of its claims."""
    if (narrow := _NARROW.get(rule)) and (found := narrow(obj, proposal)):
        return found
    if lift := _LIFTS.get(rule.partition("/")[0]):
        return _lift(lift)
    return Remedy()


def _lift(kind: str, message: str | None = None) -> Remedy:
    return Remedy({"allow": {"lift": [kind]}}, _LIFT_RISKS[kind], message=message)


def _allow(risk: str | None = None, **allow: object) -> Remedy | None:
    """None if no allowance can say it, as for an empty name."""
    try:
        granted = Allow.model_validate(allow).to_manifest()
    except ValidationError:
        return None
    return Remedy({"allow": granted}, risk) if granted else None


def _domains(hosts: list[str], proposal: Proposal) -> Remedy | None:
    allowed = allowed_domains(proposal.tenant, proposal.platform)
    wanted = (host.strip().removeprefix("*.").removesuffix(".") for host in hosts)
    new = [host for host in wanted if not (in_domains(host, allowed) or is_one_label_host(host, proposal.platform))]
    # A host that is malformed, or another namespace's, is for the team to correct, and no reason for a lift.
    return _allow("no other tenant may be serving these hosts, or any below them", domains=sorted(set(new))) or Remedy()


def _hosts(obj: Manifest, proposal: Proposal) -> Remedy | None:
    spec = obj["spec"]
    served = spec.get("hostnames") or []
    if obj["kind"] == "Ingress":
        served = [rule.get("host") for rule in spec.get("rules") or ()]
    elif "listeners" in spec:
        served = [one.get("hostname") for one in spec["listeners"] if one.get("protocol") in ("HTTP", "HTTPS", "TLS")]
    if not (served and all(served)):
        return _lift("traffic", "with no host it would answer for every tenant's; name a host, and no lift is needed")
    return _domains(served + [host for tls in spec.get("tls") or () for host in tls.get("hosts") or ()], proposal)


def _certified_hosts(certificate: Manifest, proposal: Proposal) -> Remedy | None:
    named = [*(certificate["spec"].get("dnsNames") or ()), certificate["spec"].get("commonName") or ""]
    inside = re.compile(rf"^[^.]*$|[ @]|[.]svc([.]cluster[.]local)?$|[.]{re.escape(proposal.namespace)}$")
    return _domains([name.lower() for name in named if not inside.search(name)], proposal)


def _published_hosts(obj: Manifest, proposal: Proposal) -> Remedy | None:
    annotations = obj["metadata"].get("annotations", {})
    lists = (text for key, text in annotations.items() if key.endswith(("hostname", "/server-alias")))
    return _domains([host for text in lists for host in text.split(",")], proposal)


def _registries(pod: Manifest, proposal: Proposal) -> Remedy | None:
    mounted = [volume["image"]["reference"] for volume in pod["spec"].get("volumes") or () if volume.get("image")]
    repositories = set()
    for image in (*(container["image"] for container in containers_of(pod)), *mounted):
        host, slash, _ = image.partition("/")
        if not (slash and ("." in host or ":" in host or host == "localhost")):
            image = f"docker.io/{image}" if slash else f"docker.io/library/{image}"
        path, _, last = image.partition("@")[0].rpartition("/")
        repositories.add(f"{path}/{last.partition(':')[0]}")
    allowed = proposal.allow.registries
    return _allow(registries=sorted(r for r in repositories if not any(f"{r}/".startswith(f"{a}/") for a in allowed)))


def _token_hours(pod: Manifest, _: Proposal) -> Remedy | None:
    volumes = pod["spec"].get("volumes") or ()
    sources = [source for volume in volumes for source in (volume.get("projected") or {}).get("sources") or ()]
    seconds = max((source.get("serviceAccountToken") or {}).get("expirationSeconds") or 0 for source in sources)
    return _allow("a removed member can use a token for that long", token_hours=math.ceil(seconds / 3600))


def _storage_class(claim: Manifest, _: Proposal) -> Remedy | None:
    if name := claim["spec"]["storageClassName"]:
        return _allow(storage_classes=[name])
    advice = "leave it out to get the default class, and no lift is needed"
    return _lift("storage", f'storageClassName: "" takes any volume that has no class, whoever it is for; {advice}')


def _attributes_classes(obj: Manifest, _: Proposal) -> Remedy | None:
    volumes = obj["spec"].get("volumes") or ()
    ephemeral = [volume["ephemeral"]["volumeClaimTemplate"] for volume in volumes if volume.get("ephemeral")]
    named = (claim["spec"].get("volumeAttributesClassName") for claim in (obj, *ephemeral))
    return _allow(volume_attributes_classes=sorted(set(filter(None, named))))


def _devices(pod: Manifest, proposal: Proposal) -> Remedy | None:
    gpus = {}
    others = []
    for resource, amount in requests_of(pod).items():
        if tier := tier_of(pod, resource, proposal):
            gpus[tier] = int(amount)
        elif resource not in ("cpu", "memory", "ephemeral-storage", *proposal.allow.resources):
            others.append(resource)
    allowed = _allow("no budget counts these devices", resources=others) or Remedy()
    return Remedy(allowed.grant | ({"budget": {"gpus": gpus}} if gpus else {}), allowed.risk)


def _selected_tier(pod: Manifest, proposal: Proposal) -> Remedy:
    """A budget in the tier that the pod selects. A pod that only fails to name its tier is no reason for a lift."""
    budget = proposal.platform.budget_of(proposal.tenant)
    tiers = {tier_of(pod, resource, proposal): int(amount) for resource, amount in requests_of(pod).items()}
    missing = {tier: count for tier, count in tiers.items() if tier and GPUS + tier not in budget}
    return Remedy({"budget": {"gpus": missing}} if missing else {})


def _device_classes(claim: Manifest, proposal: Proposal) -> Remedy:
    """A budget for a class of ours, and an allowance for any other."""
    allowed = device_classes(proposal.tenant, proposal.platform)
    tiers = [tier.name for tier in proposal.platform.spec.gpu.driver_tiers]
    asked = {key: n for key, n in devices_in(claim).items() if key.removesuffix(DEVICES_KEY) not in allowed}
    gpus = {tier: int(n) for key, n in asked.items() if (tier := claimed_tier(key)) in tiers}
    others = [DEVICE_CLASS_RESOURCE + key.removesuffix(DEVICES_KEY) for key in asked if not claimed_tier(key)]
    found = (
        _allow(
            "no budget counts these devices, and a GPU among them is taken from its tier's budgeted pods",
            resources=others,
        )
        or Remedy()
    )
    return Remedy(found.grant | ({"budget": {"gpus": gpus}} if gpus else {}), found.risk)


def follows_its_claim(rule: str, pod: Manifest, proposal: Proposal) -> bool:
    """Whether the grant for its claim's class may admit the pod too."""
    has_no_class = not device_classes(proposal.tenant, proposal.platform)
    return rule in ("gpus/resource-claims", "gpus/taint") and has_no_class and bool(pod["spec"].get("resourceClaims"))


def _limits(pod: Manifest, proposal: Proposal) -> Remedy | None:
    """All of `allow.limits`, as a tenant's replaces the Platform's. The default would otherwise follow the maximum."""
    now = compute_limits(proposal.tenant, proposal.platform)
    maxima = now.maxima()
    defaults = now.defaults()
    for container in containers_of(pod):
        resources = container.get("resources") or {}
        for name in defaults:
            limit = (resources.get("limits") or {}).get(name)
            if limit is None:
                request = (resources.get("requests") or {}).get(name, 0)
                limit = defaults[name] = max(defaults[name], request, key=parse_quantity)
            if name in maxima:
                maxima[name] = max(maxima[name], limit, key=parse_quantity)
    limits = now.to_manifest() | {"default": defaults} | ({"max": maxima} if maxima else {})
    return _allow("its pods can take more of a node than they request", limits=limits)


def _pools(pod: Manifest, proposal: Proposal) -> Remedy | None:
    """Those that the pod selects, or tolerates by their value."""
    tolerated = [(one.get("key"), one.get("value") or "") for one in pod["spec"].get("tolerations") or ()]
    named = [*tolerated, *(pod["spec"].get("nodeSelector") or {}).items()]
    pools = [pool for pool in proposal.platform.spec.node_pools if pool.taint_pair in named or pool.label_pair in named]
    new = [pool.name for pool in pools if pool.name not in proposal.allow.node_pools]
    risk = "its pods share those nodes with whoever else was given them"
    # A member is told of no pool but their own.
    unseen = "if the Platform has a pool for it, add that to allow.nodePools; an admin's check names it"
    return _allow(risk, node_pools=new) or Remedy(admin_fix=unseen, risk=risk)


def _ranges(policy: Manifest, proposal: Proposal) -> Remedy | None:
    rules = policy["spec"].get("egress") or ()
    risk = "pods can send data there"
    if not all(rule.get("to") for rule in rules):
        return _allow("pods can send data anywhere", egress="open")
    blocks = [peer["ipBlock"]["cidr"] for rule in rules for peer in rule["to"] if peer.get("ipBlock")]
    return _allow(risk, egress_ranges=[cidr for cidr in blocks if cidr not in proposal.allow.egress_ranges])


def _ports(service: Manifest, _: Proposal) -> Remedy:
    return Remedy({"budget": {"nodePorts": len(service["spec"].get("ports") or ())}})


_ROOT = "a container may run as root, though it is still kept from the host"
_METADATA = "pods can read the node's cloud credentials, unless the metadata service is protected in another way"
_DRAINS = "the tenant can keep a node from being drained, and so hold up an upgrade"
_NARROW: dict[str, Callable[[Manifest, Proposal], Remedy | None]] = {
    POD_SECURITY: lambda *_: _allow(_ROOT, pod_security="baseline"),
    "placement/priority": lambda pod, _: _allow(
        "its pods can evict other tenants' pods of lower priority", priority_classes=[pod["spec"]["priorityClassName"]]
    ),
    "images/registry": _registries,
    "images/always-pull": lambda *_: _allow("a pod can run an image that another tenant pulled", always_pull=False),
    "services/published-host": _published_hosts,
    NODE_PORT: _ports,
    "services/load-balancer-ports": _ports,
    "services/health-check-port": _ports,
    "services/load-balancer": lambda *_: Remedy({"budget": {"loadBalancers": 1}}),
    "hosts/host": _hosts,
    "hosts/published-host": _published_hosts,
    "hosts/backend": lambda *_: Remedy(
        admin_fix="if the backend is a service for all tenants, add its namespace to the Platform's trustedNamespaces",
        risk="its pods can then reach every tenant's",
    ),
    "listeners/host": _hosts,
    "listeners/published-host": _published_hosts,
    "certificates/host": _certified_hosts,
    "egress/metadata-service": lambda *_: _allow(_METADATA, metadata_service="open"),
    "egress/ranges": _ranges,
    "claims/class": _storage_class,
    "claims/legacy-class": lambda claim, _: _allow(
        storage_classes=[annotation(claim, "volume.beta.kubernetes.io/storage-class")]
    ),
    "claims/attributes-class": _attributes_classes,
    "disks/attributes-class": _attributes_classes,
    "tokens/projected": _token_hours,
    "drains/budget": lambda *_: _allow(_DRAINS, block_drains=True),
    "drains/karpenter": lambda *_: _allow(_DRAINS, block_drains=True),
    "gpus/budget": _devices,
    "gpus/tier": _selected_tier,
    "gpus/spare": lambda *_: Remedy(admin_fix="add the tier to allow.spareGpus, for this namespace"),
    "gpus/spare-grace": lambda *_: Remedy(),
    "gpus/spare-hook": lambda *_: Remedy(),
    "gpus/resource-claims": lambda *_: Remedy(),
    "gpus/taint": lambda pod, proposal: Remedy() if follows_its_claim("gpus/taint", pod, proposal) else None,
    "resource-claims/class": _device_classes,
    "requests/pod-level": lambda *_: Remedy(),
    "limits/max": _limits,
    "limits/default": _limits,
    "node-pools/toleration": _pools,
    "node-pools/selector": _pools,
}
