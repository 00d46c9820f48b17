"""A tenant's effective settings, and the namespace labels and annotations through which admission reads them."""

from platformkit.model import parse_quantity
from platformkit.nodes import Tier
from platformkit.nodes.settings import POOL_KEY, NodePool
from tenancy.api.allow import Allow
from tenancy.api.gpus import DEVICE_CLASS_RESOURCE
from tenancy.api.limits import Limits
from tenancy.api.names import GROUP, gpu_class, spare_gpu_class
from tenancy.api.namespaces import NamespaceEntry
from tenancy.api.platform import Platform
from tenancy.api.tenant import Tenant

FILL_IN = f"{GROUP}/fill-in"
"""A namespace's annotation. Where it is true it is a label too, so that the policy sees no other namespace's pods."""
TOKEN_HOURS = 24
NAMESPACE_HOURS = 168
EVENT_COUNT = 1000
EVENT_KEYS = ("count/events", "count/events.events.k8s.io")
"""Two names for the same objects. A quota accepts these keys, and never counts them."""
STANDARD = "standard"
MINIMAL = "minimal"
REQUEST_LEVELS = {
    STANDARD: {"cpu": "100m", "memory": "128Mi"},
    "reduced": {"cpu": "50m", "memory": "64Mi"},
    MINIMAL: {"cpu": "1m", "memory": "1Mi"},
}
"""What a container that states no request is given. The lower two are for namespaces that were filled under them."""


def allowances(tenant: Tenant, platform: Platform) -> Allow:
    """The tenant's allowances on top of the platform's."""
    return tenant.spec.allow.over(platform.spec.allow)


def in_namespace(tenant: Tenant, entry: NamespaceEntry | None) -> Tenant:
    """The tenant as one namespace sees it: with the allowances of its entry in `spec.namespaces` on top."""
    if entry is None or entry.allow is None:
        return tenant
    spec = tenant.spec.model_copy(update={"allow": entry.allow.over(tenant.spec.allow)})
    return tenant.model_copy(update={"spec": spec})


def lifted_guards(tenant: Tenant, platform: Platform) -> set[str]:
    return set(allowances(tenant, platform).lift)


def allowed_domains(tenant: Tenant, platform: Platform) -> list[str]:
    """Where the tenant may serve: its name under the base domain, if there is one, comes first."""
    own = [f"{tenant.name}.{platform.spec.base_domain}"] if platform.spec.base_domain else []
    return list(dict.fromkeys([*own, *allowances(tenant, platform).domains]))


def gpu_tiers(tenant: Tenant, platform: Platform) -> dict[str, str]:
    """The device plugins' tiers that the tenant has a budget in, each with its resource name."""
    budget = platform.budget_of(tenant)
    return {tier.name: tier.resource for tier in platform.spec.gpu.resource_tiers if budget.get(f"gpus.{tier.name}")}


def device_classes(tenant: Tenant, platform: Platform) -> list[str]:
    """Those that its resource claims may name: of the tiers in its budget, and from `allow.resources`."""
    budget = platform.budget_of(tenant)
    ours = [gpu_class(tier.name) for tier in platform.spec.gpu.driver_tiers if budget.get(f"gpus.{tier.name}")]
    allowed = allowances(tenant, platform).resources
    return ours + [one.removeprefix(DEVICE_CLASS_RESOURCE) for one in allowed if one.startswith(DEVICE_CLASS_RESOURCE)]


def spare_gpus(tenant: Tenant, platform: Platform, namespace: str) -> list[tuple[Tier, int]]:
    """What one namespace may borrow. The tenant's own allowance is for its home, or each new namespace would add to it.

    Nothing where pods need not name a tier, as those could use the room that the spare GPUs add, and stay.
    """
    allow = allowances(tenant, platform)
    entry = tenant.entry(namespace)
    counts = allow.spare_gpus if namespace == tenant.name else entry.allow.spare_gpus if entry and entry.allow else {}
    return [
        (tier, counts[tier.name])
        for tier in platform.spec.gpu.resource_tiers
        if counts.get(tier.name) and "gpu" not in allow.lift and tier.resource not in allow.resources
    ]


def gpu_classes(tenant: Tenant, platform: Platform) -> list[tuple[str, str]]:
    """The allowed PriorityClasses that a GPU pod may name, each with the tier whose quota counts it.

    A quota sees only the class. So a class serves the tier that it is named after, or one that shares its resource name
    with no other tier of the budget.
    """
    tiers = gpu_tiers(tenant, platform)
    resources = list(tiers.values())
    return [
        (name, tier)
        for name in allowances(tenant, platform).priority_classes
        for tier, resource in tiers.items()
        if name.startswith(f"{gpu_class(tier)}.")
        or (resources.count(resource) == 1 and not name.startswith((gpu_class(""), spare_gpu_class(""))))
    ]


def node_pools(tenant: Tenant, platform: Platform) -> list[NodePool]:
    given = allowances(tenant, platform).node_pools
    return [pool for pool in platform.spec.node_pools if pool.name in given]


def foreign_taints(tenant: Tenant, platform: Platform) -> list[str]:
    """The taints of the pools that the tenant was not given, as KEY=VALUE."""
    own = {pool.taint_pair for pool in node_pools(tenant, platform)}
    return ["=".join(pool.taint_pair) for pool in platform.spec.node_pools if pool.taint_pair not in own]


def compute_limits(tenant: Tenant, platform: Platform) -> Limits:
    return allowances(tenant, platform).limits or Limits()


def default_requests(tenant: Tenant, platform: Platform, level: str) -> dict[str, str]:
    """No higher than the default limit, or the container would be invalid."""
    limits = compute_limits(tenant, platform).defaults()
    requests = REQUEST_LEVELS[level].items()
    return {name: min(amount, limits.get(name, amount), key=parse_quantity) for name, amount in requests}


def fills_in(tenant: Tenant, platform: Platform) -> bool:
    """Whether a pod gets what it left unsaid, in a namespace that is not in audit mode."""
    return platform.can_fill_in and allowances(tenant, platform).fill_in is not False


def may_expose(tenant: Tenant, platform: Platform) -> bool:
    """Whether the label `exposed` opens its pods."""
    return bool(platform.budget_of(tenant).keys() & {"loadBalancers", "nodePorts"})


def token_seconds(tenant: Tenant, platform: Platform) -> int:
    return (allowances(tenant, platform).token_hours or TOKEN_HOURS) * 3600


def kind_counts(tenant: Tenant, platform: Platform) -> dict[str, int]:
    """The counts of the Platform's `kinds` and of the tenant's, by quota key."""
    return {f"count/{kind}": kind.count for kind in (*platform.offered_kinds, *tenant.spec.allow.kinds)}


def event_count(tenant: Tenant, platform: Platform) -> int:
    own = allowances(tenant, platform).counts
    stated = (counts[key] for counts in (own, kind_counts(tenant, platform)) for key in EVENT_KEYS if key in counts)
    return next(stated, EVENT_COUNT)


def labels(tenant: Tenant, platform: Platform) -> dict[str, str]:
    """Pod Security. `warn` makes a Deployment say at once what its pods would be refused for."""
    allow = allowances(tenant, platform)
    level = "privileged" if "host" in allow.lift else allow.pod_security or "restricted"
    filled = fills_in(tenant, platform)
    # It would warn of what is filled in. Our own warnings cover the rest of `restricted`.
    warned = "baseline" if filled and level == "restricted" else level
    return {
        # OpenShift's label syncer can otherwise overwrite these, each time that we put them back.
        "security.openshift.io/scc.podSecurityLabelSync": "false",
        "pod-security.kubernetes.io/enforce": level,
        "pod-security.kubernetes.io/enforce-version": "latest",
        "pod-security.kubernetes.io/warn": warned,
        "pod-security.kubernetes.io/warn-version": "latest",
        **({FILL_IN: "true"} if filled else {}),
    }


def annotations(tenant: Tenant, platform: Platform, namespace: str, requests: str = STANDARD) -> dict[str, str]:
    """The settings that the guards read. Empty ones are written too, to replace what an adopted namespace had."""
    allow = allowances(tenant, platform)
    gpu = platform.spec.gpu
    budget = platform.budget_of(tenant)
    limits = compute_limits(tenant, platform)
    settings = {
        "lifted": ",".join(allow.lift),
        "fill-in": "true" if fills_in(tenant, platform) else "false",
        "domains": ",".join(allowed_domains(tenant, platform)),
        "node-ports": "true" if platform.allows_node_port_services(tenant) else "false",
        "load-balancer-ports": "true" if budget.get("nodePorts") else "false",
        "load-balancers": "true" if budget.get("loadBalancers") else "false",
        "events": str(event_count(tenant, platform)),
        "storage-classes": ",".join(allow.storage_classes),
        "volume-attributes-classes": ",".join(allow.volume_attributes_classes),
        "priority-classes": ",".join(allow.priority_classes),
        "node-pools": ",".join("=".join(pool.label_pair + pool.taint_pair) for pool in node_pools(tenant, platform)),
        # The guard closes our own key as a whole, so those pools need no listing.
        "foreign-taints": ",".join(
            taint for taint in foreign_taints(tenant, platform) if not taint.startswith(f"{POOL_KEY}=")
        ),
        "only-node-pools": "true" if allow.only_node_pools else "false",
        "max-limits": ",".join(map("=".join, limits.maxima().items())),
        "default-limits": ",".join(map("=".join, limits.defaults().items())),
        "requests": requests,
        "default-requests": ",".join(map("=".join, default_requests(tenant, platform, requests).items())),
        "resources": ",".join(allow.resources),
        "registries": "" if "*" in allow.registries else ",".join(allow.registries),
        "always-pull": "true" if allow.always_pull else "false",
        "token-seconds": str(token_seconds(tenant, platform)),
        "token-requests": "true" if allow.token_requests else "false",
        "block-drains": "true" if allow.block_drains else "false",
        "workload-identity": allow.workload_identity or "none",
        "metadata-service": allow.metadata_service or "blocked",
        "egress": allow.egress or "open",
        "egress-ranges": ",".join(allow.egress_ranges),
        "memberships": "false" if allow.memberships is False else "true",
        "namespace-hours": str(NAMESPACE_HOURS if allow.namespace_hours is None else allow.namespace_hours),
        "trusted-namespaces": ",".join(sorted(platform.spec.trusted_namespaces)),
        "gpu-tiers": ",".join(f"{tier}={resource}" for tier, resource in gpu_tiers(tenant, platform).items()),
        "gpu-classes": ",".join(f"{name}={tier}" for name, tier in gpu_classes(tenant, platform)),
        "spare-gpu-tiers": ",".join(f"{one.name}={one.resource}" for one, _ in spare_gpus(tenant, platform, namespace)),
        "device-classes": ",".join(device_classes(tenant, platform)),
        "gpu-tier-label": gpu.tier_label,
        "gpu-taint-key": gpu.taint_key,
        "gpu-tainted": "true" if gpu.taint else "false",
    }
    return {f"platformkit.io/{key}": value for key, value in settings.items()}
